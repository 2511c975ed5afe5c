// Package engine is the loop of a run. It asks schedule what to do next, writes that
// to the journal, has one of the run's parts do it, and writes down the result.
// It knows the parts only by the interfaces in package work.
//
// A task has one step in flight at most. Logs and JSON call amend, test and read `hook`, `check`
// and `review`, after their usual judges. The queue (`schedule/queue.go`) builds each candidate on
// those ahead of it, so checks overlap, and a failure counts only once all that is ahead has
// landed.
//
// Where tasks name branches of their own (`work.Branches`), as issues do, each branch has its own
// tip and queue. Such a task's first step, `branch`, takes a turn's slot and has the target make
// the branch. So an issue is claimed only when the schedule has room for it.
//
// A first turn may start *early*, on the candidates of the tasks that it needs (`core/early.go`,
// `schedule/early.go`). Work is a base and a commit, and only their difference is ever merged, so
// it brings nothing of that base along. The task is in the queue only while its needs are ahead of
// it, and no verdict counts until they have landed. A task that has lost a race is the *leader*
// (`core/race.go`) from the start of its repair: other work queues only behind it.
// `schedule/choice.go` picks who starts next.
//
// A proof (`work/proof.go`) is a candidate's evidence and doubts. The commit's message gives it, so
// merge writes the likeliest one. If the runs show another, the candidate is built again with the
// same tree, and its pass stands.
//
// A *try* (`core/tries.go`) is a task with one attempt that stops where it would land. Its own task
// then takes over the best one's work, so only one can land. The *parts* of a split task
// (`core/split.go`) are tasks of the plan, which it needs. The loop writes them there once the
// journal has the split.
//
// The loop is fast because of these mechanisms, here and in the packages below it:
//
//   - Mechanism | Saves
//   - The core's **ranking** orders the tasks once, and marks those that a decision could
//     concern. | A pass over the plan at each decision.
//   - A **snapshot** of the state is stored every 2,000 events, or four for each task if that is
//     more. | Folding the whole journal.
//   - A **batch** is a git process that answers one request after another. | A process for each
//     object, diff or moved ref.
//   - Checkouts take turns, one for every two cores. A step that waits to make a workspace takes
//     any that falls vacant. | Every agent waiting for the slowest checkout.
//   - The **store** (`workspace/setup`) has a copy of what setup made, taken only where the reset
//     had kept nothing of a turn or a check. | A run of setup for each workspace.
//   - Setup's inputs are found from the difference between two trees. | Listing every file for each
//     step.
//   - A workspace's record fits one disk sector, and is written in place. | Replacing a file at
//     each claim.
//   - A keeper with no descendant left waits 250 ms for another program. | Starting the binary for
//     each step.
//   - `plan.Reader` knows the texts that ticks make of a plan in any format, and reads it again
//     only after another change. | Parsing the plan twice for each landing.
//   - A folder of a commit is listed again only when its id changes. | Reading every folder to
//     detect setup and checks for each step.
//   - Nothing runs `text/template`, for which the linker would keep every method. | A sixth of the
//     binary.
//   - `text.Regexp` compiles a pattern on first use. | Start-up time. Watch it with
//     `GODEBUG=inittrace=1 ralph version`.
//
// The workspaces that checks will need are made while the first agents work. A run with no checks
// keeps one workspace for each slot, and refills the slot once that is free. Unless it starts
// early, a turn starts on the tip of the moment that it gets its slot, because a stale base makes
// conflicts and a conflict costs a whole turn. docs/figures.md has the measurements.
//
// # A build
//
// `ralph build [PLAN]` works through a [plan](plans.md#the-native-format), native or [another
// tool's](plans.md#formats). On a terminal it shows [the
// dashboard](dashboards.md#the-terminal-view), and with `--plain`, lines. `--dry-run` shows the
// order, the checks and the first prompt, and starts nothing. `ralph doctor` checks the machine,
// and tries [your project](projects.md) in a fresh workspace. Every command takes `-C DIR`, and
// works from any folder of the repository.
//
// # A task's way
//
//  1. When its needs are done, skipped or [being checked](scheduling.md#starting-early), it gets a
//     [workspace](workspaces.md#workspaces) and a fresh [agent](../agents.md). Up to
//     `max_parallel_turns` run at once, the longest chain of open tasks first. While other work is
//     ready, a task waits for any that names or has changed one of its files.
//  2. What the agent leaves in the workspace, committed or not, is saved under `refs/ralph/`. Its
//     edits to the plan are left out of the work.
//  3. Your [commit hooks](projects.md#commit-hooks) run on it. Then it is merged onto the branch,
//     the task is ticked, and the checks run on a clean checkout of that commit, in another
//     workspace.
//  4. Beside them, ralph works out its [evidence](evidence.md#evidence). If they pass, work with
//     doubts is reviewed.
//  5. [The commit](#the-commit) lands.
//
// A failed check, a hook's or a reviewer's refusal, a conflict that the agent leaves unresolved, a
// failed turn and a turn that changes nothing without saying [`already-done:`](agents.md#giving-up)
// each cost one of `max_attempts`. The next turn starts from the branch plus the task's own work,
// with what went wrong. A failed task blocks only the tasks that need it, and stays failed until
// `ralph task retry`.
//
// Work joins the queue as it is saved, so independent tasks can land out of the plan's order, even
// with `-j 1`. The queue is speculative: a task is checked on top of those ahead of it, while they
// are. Its failure counts only once they have landed. If one of them fails, it is checked again at
// no attempt. Each failure halves how far the queue runs ahead, and each pass widens it by one, up
// to `max_parallel_checks`.
//
// # Stopping and carrying on
//
//   - Event | Result
//   - Ctrl-C, or `ralph run stop` | Running turns finish, and what passes lands.
//   - a second Ctrl-C, SIGTERM, SIGHUP | Turns and checks end at once.
//   - `kill -9` | Each turn's [keeper](agents.md#processes) ends its processes. The next run [mends
//     what was half done](workspaces.md#what-mends-itself).
//
// In each case the work is kept, an interrupted turn costs no attempt, and the same command carries
// on. A refused login also stops the run at no attempt. A [usage limit](scheduling.md#usage-limits)
// pauses the agent.
//
// When only a person can move things on, a build waits if it has `--wait` or `--detach`, or is on a
// terminal. Otherwise it exits 3.
package engine
