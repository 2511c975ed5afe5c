// Package control carries out what a person asks for. It hands an intent to the process that owns
// the plan or job, or else becomes the owner for just as long as it takes. It then uses the last
// build's branch and flags, and starts no turn that was not asked for. A second command hands its
// intent to the first, which stays until both are done.
//
// An approval, rejection or answer carries what the person saw (core/seen.go). A later turn, a file
// saved in the workspace and a hook's rewrite each make a new version of the work, and an approval
// lapses with it. Edits that are made during the checks do not land, and are kept under a ref.
//
// [Say] is "tell" for every face: it picks the intent that the task's state calls for. Every later
// prompt has all of a person's words in full, which is why their size is limited. Each word from a
// person gives the task a full set of attempts again.
//
// Each checkout has one ledger of applied proposals and landed jobs, for undo and redo. A proposal
// is taken back whole or not at all, from the bytes that were on disk. A job is taken back by a
// revert, which must pass the checks. After a crash, the same command carries on.
package control
