// Package branch is the target that lands each task as one commit on a branch.
//
// The commit has the task's tick, unless the plan is untracked or edited: that is ticked in place,
// so the user's edits are not committed. Ticks that an agent makes in another of the project's
// plans are taken back.
//
// The subject follows the recent commits that ralph did not make. The body has an agent's words, so
// it is masked, and cannot close an issue or skip CI.
package branch
