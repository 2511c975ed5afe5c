// Package recovery takes a scope over from whoever had it last, and mends what a
// process that died has left: its steps, its workspaces, and git's half-done work.
// It also removes what is no longer needed.
//
// After `kill -9`:
//
//  1. The keeper of each turn and check (`proc`) sees ralph go, and ends its processes. A turn in a
//     pane, with the operator or on a worker lives on.
//  2. The next command mends git's locks and half-written files (`recovery.Checkout`), takes the
//     scope's lock, which the kernel has dropped, and records `RunEnded` (`recovery.TakeOver`).
//     Then `begin`, in `app/execute.go`, makes any tick that is owed, and saves workspaces that the
//     journal missed.
//  3. `RunEnded` (`core/run.go`) forgets the steps in flight, which `Next` then decides on again. A
//     turn that was cut short costs no attempt.
//  4. Two kinds of step stay, and `leftInFlight` resumes them: a turn that lives on, and a landing,
//     which is safe to repeat.
//  5. A workspace's *claim*, in a record beside it, is cleared only after a snapshot, so no work is
//     reset unsaved, even with the journal gone.
//
// A crash is safe because of these mechanisms, which a change must keep:
//
//   - Mechanism | Holds
//   - A workspace's **lock** is an flock that the keeper inherits. | Recovery waits until the last
//     process in it is dead.
//   - A ref under `refs/ralph/held/` holds each commit that a workspace starts from. | The user's
//     `git gc` cannot delete what it borrows.
//   - A landing holds the branch's ref lock while it updates the checkout, and takes a file that is
//     already right for done. | It can be repeated, and a user's commit falls wholly before or
//     after it.
//   - A landing notes its **progress**, and changes a draft of the index under a lock that names
//     ralph. | The next run can tell its own stale locks and torn files from the user's.
//   - A run's owner holds an flock and watches a file that others write to wake it. | There is no
//     stale lock, and an idle run uses no CPU.
//
// # What mends itself
//
//   - Mishap | Then
//   - ralph and its git are killed in a landing | The next build, or `ralph clean`, clears that
//     landing's locks on the branch, `HEAD` and the index. Files that were missing or cut short are
//     put back, and what a short one held is kept under `refs/ralph/cut-short/`. A build then
//     finishes the landing.
//   - a stale lock under `refs/ralph/`, or on `packed-refs` from deleting old refs | The next build
//     clears it.
//   - a half-made or deleted workspace | It is made anew. What a turn had written in a deleted one
//     is gone; earlier turns' work is under `refs/ralph/`.
//   - deleted logs | New ones are written.
//   - a lost or corrupt journal | ralph says so and starts a new one, keeping a corrupt one as
//     `.git/ralph/journal-damaged-*.db`. Ticks, commits and saved work stay; open tasks start
//     afresh. Damage deep in the file fails the one command that meets it, and the next sets it
//     aside.
//   - a full disk | Below 16 MB free, the run ends its turns and exits 1, at no attempt. A build
//     needs 100 MB to start.
//
// A journal from a newer ralph is refused and left as it is.
//
// # Whose lock it is
//
// A landing notes its progress in `.git/ralph/landing/`. A lock is cleared only on this evidence:
//
//   - Lock | Is ralph's if
//   - `index.lock` | it is a symbolic link to `held-by-ralph`, or holds that text where the disk
//     has no links
//   - the branch's | it holds the id of the commit that was landing
//   - `HEAD.lock` | it is the very file that the landing's git held
//   - the branch's, empty, and `HEAD.lock` with it | the landing died just as git was taking them,
//     and they stay empty for a second
//   - `packed-refs.lock` | ralph died while deleting refs, and the lock was made within 5 seconds
//     of its starting to
//
// Any other lock stays, and the task is `BLOCKED(manual)` with the file's name. So it is with a
// file that you have edited since the crash. A kill in a reftable repository can leave
// `tables.list.lock`: delete that yourself.
//
// # Retention
//
// Applied at the end of each run. `ralph clean` does the same at once, whatever the age.
//
//   - What | Is kept
//   - refs and logs of a task that has not landed | always
//   - refs of [what could not land](#what-cannot-land), of tries, and of the last work of a task whose
//     text was changed | always
//   - a landed task's earlier attempts, and its logs | for 14 days, and for the newest 200 of a plan. `diff`
//     still shows its commit afterwards.
//   - ignored files in `kept/` | while their task is open; after that, until they are 14 days old or
//     newer ones fill 10 GB. `clean` removes them no sooner.
//   - a workspace with unsaved work, or that waits for a person | always
//   - an idle workspace | for 14 days after its last use
//   - the output of a detached run | for 14 days; `clean` leaves it
//   - the journal | always
package recovery
