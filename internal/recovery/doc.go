// Package recovery takes a scope over from whoever had it last, and mends what a process that died
// has left: its steps, its workspaces, and git's half-done work. It also removes what is no longer
// needed.
//
// After kill -9:
//
//  1. The keeper of each turn and check sees ralph go, and ends its processes. A turn in a pane,
//     with the operator or on a worker lives on.
//  2. The next command mends git's locks and half-written files ([Checkout]), takes the scope's
//     lock, which the kernel has dropped, and records RunEnded ([TakeOver]). Then begin, in
//     app/execute.go, makes any tick that is owed, and saves workspaces that the journal missed.
//  3. RunEnded forgets the steps in flight, which are then decided on again. A turn that was cut
//     short costs no attempt; the event has its conversation and usage, from its log.
//  4. Two kinds of step stay, and are resumed: a turn that lives on, and a landing.
//
// A crash is safe because of these, which a change must keep:
//
//   - A workspace's lock is an flock that the keeper inherits, so recovery waits until the last
//     process in it is dead.
//   - A workspace's claim is cleared only after a snapshot, so no work is reset unsaved, even with
//     the journal gone.
//   - A ref under refs/ralph/held/ holds each commit that a workspace starts from, so the user's
//     git gc cannot delete what it borrows.
//   - A landing holds the branch's ref lock while it updates the checkout, and takes a file that is
//     already right for done. So it can be repeated, and a user's commit falls wholly before or
//     after it.
//   - A landing notes its progress in .git/ralph/landing/, and its index.lock is a link to
//     held-by-ralph. So the next run can tell its own stale locks and torn files from the user's;
//     see checkout/progress.go. What a torn file held is kept under refs/ralph/cut-short/.
//   - A run's owner holds an flock and watches a file that others write to wake it. So there is no
//     stale lock, and an idle run uses no CPU.
package recovery
