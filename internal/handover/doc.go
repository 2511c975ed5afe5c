// Package handover takes work that has not landed from one clone to another, through their remote.
//
// # Carrying on elsewhere
//
// `--push-work`, or `push_work = true`, does what `--push` does. After each turn it also pushes
// that task's work, under `refs/ralph/work/`. Any clone can then carry on, with no flag:
//
//	git fetch && git switch ralph/PLAN
//	ralph diff T2      # fetches the work that CI left waiting
//	ralph approve T2   # checks it here and lands it, with no turn
//	git push
//
// These commands ask the remote:
//
//   - Command | Fetches a task's work
//   - `build`, `diff` | if this clone has none, or has only what was pushed before
//   - `approve`, `reject`, `verify`, `turn send`, `task retry`, `attach` | only if this clone has
//     none, so an approval is for what `diff` showed
//
// Work that exists only in this clone is never replaced, nor are your edits in a task's workspace.
// `status` does not ask the remote. A secret that stayed behind is the exception: newer work leaves
// it only under this clone's `refs/ralph/`.
//
// `reject` and `task retry` push nothing, so the next CI job does not hear of them. Follow them
// with `ralph build --push-work`, which takes the turn here.
//
//   - Travels | Stays behind
//   - The files, and a read-only task's answer | What [the guard](evidence.md#the-guard) takes for
//     a secret, and edits to [your uncommitted files](projects.md#uncommitted-files). The other
//     clone holds the task for approval, and names the file.
//   - The last failure, a question, what people have said, and the commit's subject.
//     [Secrets](sandbox.md#what-is-masked) are masked. | Logs, costs, the agent's conversation, and
//     the lessons and tasks that it added to the checkout
//   - The count of attempts. A failed task gets `max_attempts` more. | Verdicts and approvals:
//     hooks, checks, the guard and any reviewer see the work anew, by the other clone's config. So
//     set `verify` there, not with a flag.
//
// The finer rules are:
//
//   - Work is matched by the plan's path and the task's id, title and description. Jobs and
//     `--prompt` loops push only their branch.
//   - Your `pre-push` hook runs on each push of work. In the commit that it is given, the project's
//     files are under `files/`.
//   - After SIGTERM or a second Ctrl-C, ralph takes up to 20 seconds to push what the running turns
//     had written. After `kill -9` that stays in this clone, where the next build carries on from it.
//   - If two clones push work for one task, both are kept, and the later one is fetched. Once the
//     task has landed, a run with `--push-work` deletes them.
//   - With `--push-work`, a remote that cannot be read exits 2, and work that cannot be fetched
//     exits 1, both before any turn. A failed push exits 1. Without the flag, a remote that fails,
//     or takes over 5 seconds to list its refs, counts as having no work.
//   - Only people with write access to the remote can offer work, though branch protection does not
//     cover `refs/ralph/work/`. It is judged like any agent's, in the sandbox, and lands if it passes.
//     `fetch_work = false` stops ralph from asking for it.
//
// The remote is the one that the branch is pushed to. This is tested with bare repositories, never
// a forge.
package handover
