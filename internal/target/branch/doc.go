// Package branch is the target that lands each task as one commit on a branch.
//
// # Your checkout
//
// Work lands on the current branch, or on `--branch NAME`, which is made from `HEAD` if it is new.
// Commits are signed if the repository signs. `--push` pushes after each landing, Git LFS files
// included, and retries three times; if it still fails, the build exits 1 and the next `--push`
// tries again. A refusal for good, as of a protected branch, is not retried: use `--branch`.
// [`--push-work`](#carrying-on-elsewhere) pushes work that has not landed too.
//
// Every push runs your `pre-push` hook, and none takes your tags or your unpushed commits. If the
// branch has a commit that ralph did not make and the remote lacks, a build that pushes lists it
// and exits 2 before any turn. Push it yourself, or move it to another branch. If you commit in
// mid-run, or before an `approve`, tasks still land, but they are not pushed and the command
// exits 1. A commit of ralph's that you have amended counts as yours.
//
//   - While it runs, you | Then
//   - commit or amend | Work is merged and checked on your new tip.
//   - edit the plan | New tasks run. A task that you tick, skip or delete has its turn ended and
//     its work kept. One that you untick runs again, and one whose title or description you change
//     [starts afresh](plans.md#editing-a-task). A broken plan is reported, by `status` and the
//     dashboards too, and the last good one is used.
//   - switch branch | The build goes on with the plan it had, and moves only its branch's ref.
//   - have changes where a landing would write, in an ignored file too | The task is
//     `BLOCKED(manual)`. It lands once the file is out of the way: at once in a waiting build, or
//     else at the next one, with no new turn.
//   - rebase or merge | Landings wait.
//
// Ticks that an agent makes in another of the project's plans are taken back. An untracked or
// edited plan is ticked in place, and your edits are not committed.
//
// # The commit
//
//	feat(shop): add the mean
//
//	Adds mean(), which the basket's summary needs. An empty basket raises
//	ValueError.
//
//	Checks that passed:
//	- python3 -m unittest
//
//	Ralph-Task: T1
//	Ralph-Plan: PLAN.md
//	Ralph-Evidence: proven
//
// The subject is the agent's `commit:` line, or else `commit_message`, or else the task's title in
// the convention of the last 50 commits that ralph did not make: Conventional Commits, `area:`,
// `[area]`, or the case of the first word.
//
// The body is the agent's last message, up to 2,000 bytes, then the checks and any doubts. The
// task's description goes first if that message is very short, and replaces the long output of a
// `text` command. Secrets are masked, and the body cannot close an issue or skip CI.
package branch
