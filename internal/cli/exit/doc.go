// Package exit says how a command ends: its code, the errors that carry one, and signals.
//
// # Exit codes and JSON
//
//   - Exit code | Meaning
//   - 0 | Everything asked for is done.
//   - 1 | A task, a check, the agent or the push failed.
//   - 2 | Bad usage, config or plan, or the machine is not ready. No agent was started.
//   - 3 | Work is left that waits for a person.
//   - 4 | `--max-iterations`, a [budget](scheduling.md#budgets) or `max_limit_wait` was reached
//     with work left.
//   - 130, 143 | Ended by SIGINT, or by SIGTERM or SIGHUP.
//
// Where several apply, the order is 130 or 143, then 4, 1, 3.
//
// With `--headless`, progress goes to stderr and stdout is exactly one object, on any error too. It
// has `ok`, `session_id` (the run's), `result`, `cost_usd`, `error`, and `counts` and `tasks` as
// below. An unknown cost is `null`.
//
// [`status --json`](../reference.md#json) has `plan`, `format`, `branch`, `mode`, `running`,
// `cost_usd`, `review_cost_usd`, `counts` (`total`, `done`, and `skipped` and `failed` if any),
// `warnings` about the plan and `wasted_turns` if any, `paused` (`agent`, `until`, `reason`) while
// an agent is, `cost_is_estimate` on a subscription, `cost_is_partial` if some turns reported no
// cost, and `tasks`:
//
//   - Field | Value
//   - `id`, `title`, `needs`, `attempts`, `cost_usd` | –
//   - `state` | `ready`, `running`, `verifying`, `blocked`, `done`, `failed` or `skipped`
//   - `blocked`, `cause` | `null`, or [what holds it up](steering.md#what-blocks-a-task)
//   - `evidence`, `doubts` | [its evidence](evidence.md#evidence), or `null` before it is judged; a
//     list of sentences
//   - `reviewed`, `review_cost_usd` | whether a reviewer has passed its work; the part of
//     `cost_usd` that reviews took
//   - `tries` | if it had [several](scheduling.md#best-of-n), each with `id`, `agent`, `model`,
//     `state` (`passed`, `failed`, `held` or `unfinished`), `picked`, `ref`, `evidence`, `doubts`,
//     `findings`, `reviewed`, `lines`, `cost_usd` and `reason`
//   - `parts` | the ids of the tasks that it was [split](scheduling.md#split) into, if any
//   - `commit` | the landed commit
//   - `ref` | the newest work that has not landed
//   - `work` | the [id of that work](steering.md#what-an-approval-covers), with any edits in its
//     workspace, or `null`
//   - `question_id` | the id of its agent's open question, if there is one
//   - `workspace` | its folder, while it has one to itself
//   - `issue`, `pull_request` | their addresses, for [an issue's task](pull-requests.md#issues). A
//     plan has its `pull_request` beside `tasks`.
//   - `reason`, `next` | for people: why, and what to type
package exit
