// Package schedule decides what a run does next. Like core, it has no I/O, clock
// or randomness. Each decision is an event in the journal, so its choices can
// change between versions, and old journals still mean what they did.
//
// # Starting early
//
// A task has its first turn as soon as the work that it needs is merged and being checked, on top
// of that work. It lands only after that work has. A task that shares a file with such work starts
// on top of it too, to save a conflict. `start_early = false` turns this off.
//
// If the work under it is sent back, the task keeps its own changes, and only those. They are
// merged onto the repaired work and checked again. Where they conflict, the refused lines and files
// are left out of its side, so neither its agent nor a merge driver brings them along. What it
// copied or reworded counts as its own. It gets another turn, at no attempt, only if they then
// conflict or fail, or if it had changed nothing. `report` counts those turns as wasted, with any
// that stand on a task that has failed; so does `wasted_turns` in `status --json`.
//
//   - Bound | Rule
//   - Depth | A turn stands on at most three unlanded tasks in a row. Each failed check or review
//     halves that, down to none, and each landing adds one.
//   - People | Nothing starts on work that has a gate or a finding of the guard, or in interactive
//     mode.
//   - [Doubts](evidence.md#evidence) | Nothing starts on work with a doubt, or on work that edits
//     old tests until those have run. Code that only lacks a test can be built on once it is
//     reviewed, or at once if no agent can review it. A claim that a task is already done must be
//     reviewed.
//   - Tasks | Read-only tasks, checkpoints and tasks with several tries wait for their needs to
//     land. So do all reviews and later turns.
//   - Runs | It is off with `--max-iterations`, with an [operator](delegation.md#the-operator) as
//     the agent, in a shared checkout, and when there is no check, hook or reviewer to wait for.
//
// # Losing a race
//
// A conflict with work that landed meanwhile costs no attempt. The task gets the next free slot,
// and from then on nothing lands ahead of it unless you approve, undo or commit it yourself. Other
// agents work on meanwhile. It gives up that place while it waits for a person, or if its repair
// fails. A fourth such conflict in one task does cost an attempt.
//
// # Usage limits
//
// When a provider turns an agent away, the turn costs no attempt and no iteration, its work is
// kept, and that agent is paused. ralph goes by the agent program's structured errors, never by
// what the model wrote, so it cannot see the limit of a `text` agent.
//
//   - Cause | The pause lasts
//   - a usage limit with a reset time | until then
//   - a limit with none, overload or another server error (5xx), or a lost network | 2 s, doubling
//     at each refusal up to 10 minutes
//   - a turn that fails after the machine slept, or ralph was stopped, for over 30 s | the same
//
// An account with no credit is not waited for. Its turns go to a fallback, and it is tried again
// after 10 minutes or in the next run. With no fallback that has credit, the build exits 1.
//
// An agent that is still retrying after 3 minutes is ended and paused in the same way. A sleep
// takes at most 5 s from any timeout.
//
// Meanwhile its turns go to the first free agent in `fallback = ["codex", "gemini"]`, with that
// agent's default model. If there is none, the build waits. Progress and `ralph status` say until
// when, and a restart goes on waiting. If the wait would pass `max_limit_wait` (6h), the build
// exits 4 as soon as nothing else can move.
//
// `ralph turn send TASK TEXT` tries the agent at once, for when you know that the limit is lifted.
// Planning, the REPL's turns and turns sent with no build running neither wait nor fall back: they
// stop, and say why and when the limit resets. A refused login or an unknown model stops any run at
// once.
//
// cline passes on a provider's words without the status, so an outage in unusual words costs an
// attempt. So does a long limit that an agent over ACP waits out in silence. On macOS, ralph holds
// off idle sleep with `caffeinate` while it runs; a closed lid still sleeps.
//
// # Reserve
//
// `reserve = 20` leaves a fifth of a subscription's window for your own day. Once an agent reports
// 80% or more of its 5-hour or 7-day window used, it is paused until that window resets, as at a
// usage limit. ralph says so, and waits or moves to the `fallback`. A build with a lower `reserve`
// lifts the pause.
//
// The journal keeps each report, so a later build or job of the repository starts paused too,
// whichever run heard it. Planning, the REPL and turns that you send are your own day, and are not
// held back.
//
// Only claude reports its use, and only in the course of a turn; from a pane or a worker, ralph
// hears it when the turn ends. Running turns finish, so they can overshoot, and use elsewhere shows
// only in the next turn.
//
// # Budgets
//
//   - Flag | No turn starts once
//   - `--max-cost USD`, or `max_cost_usd` | the run has cost that much
//   - `--max-tokens N` | it has used that many tokens, in and out, cached ones included
//   - `--max-time 8h` | that long has passed, waiting included
//   - `--until 06:00` | the local clock next shows that time
//
// Running turns finish, finished work is checked and lands, and the build exits 4 if work is left.
// A review is a turn, so unreviewed work waits for the next run. Each run has the whole budget
// anew.
//
// A cost is known when its turn ends, so the turns in flight can overshoot a cap. What is left is
// split between the turns and reviews that can run side by side. claude is told its share and stops
// itself within one answer of it, at no attempt; if the run has more left, its conversation goes on
// with a new share.
//
// Several agents [report no cost](../agents.md#built-in-agents). ralph says at the start that
// `--max-cost` cannot hold them; use `--max-tokens`. On a claude subscription the cost is a list
// price that you do not pay, and is marked `(estimate)`.
//
// # Stuck
//
// When two attempts in a row end with the same diff and the same failure, the next starts a new
// conversation, with a fallback agent if there is one. It finds the work so far in its workspace,
// and is told to take another approach. Different work that fails with the same words is not stuck.
//
// When three tasks in a row fail with the same failure and output, timings aside, the run starts no
// more turns and exits 1. Merge conflicts do not count.
//
// # Escalate
//
// `escalate` names who takes the second attempt, the third, and so on, each as `AGENT` or
// `AGENT:MODEL`. The last takes all that are left of `max_attempts`. Each starts a new
// conversation, with the work so far and a short account of the last five attempts: who made each,
// what they said, and why it failed.
//
// A task whose own `agent:` and `model:` are on the list goes on from there. Retrying a failed task
// starts from the first agent again. If an agent is paused, [`fallback`](#usage-limits) stands in.
// Escalation applies to builds and jobs, and not to a turn that you send with no build running.
//
// `ralph report` ends with the figures to choose by, over all of the plan's runs. `--json` has them
// as `agents`.
//
//   - Column | For each agent and model
//   - Tasks | those that it had a turn on
//   - Landed | those that landed with its turn as their last
//   - At first try | of those, the ones at their first attempt
//   - Cost, For each landed | all its turns, landed or not, without reviews; and that divided by
//     Landed
//
// # Best of N
//
//	ralph build --best-of 3
//
// `best_of = 3` does the same, and `best-of: 3` under a task does it for that task. The first
// attempt is then made three times at once, within `-j` and the [budget](#budgets). The tries go in
// turn to the task's agent, those in `escalate`, and those in `fallback`. Each is checked and
// reviewed like any work. Those that pass are ranked:
//
//  1. Work that needs no person comes before work that [the guard](evidence.md#the-guard) holds,
//     and a change before `already-done:`.
//  2. By [evidence](evidence.md#evidence): `proven`, `unproven`, `not-code`,
//     `changed-expectations`.
//  3. By fewer doubts, the grave ones first.
//  4. Work that a reviewer has passed comes first.
//  5. By fewer changed lines.
//
// The task takes over the best try's work, and lands once, behind any gate of its own. If none
// passes, it goes on from one of them: with its question, or with its second attempt. Work that has
// passed does not wait for a try that the budget or a pause holds up.
//
// Every try's work stays under `refs/ralph/`, even after `ralph clean`. `ralph status` lists the
// tries, best first, and `--json` has them as a task's `tries`.
//
//	ralph diff T1+2      # a try's patch
//	ralph logs T1+2      # its turn and its checks
//
// `ralph tell T1` reaches every try. A try itself can only be read. Sending its task a turn,
// verifying it or taking it over between turns ends the tries. `--push-work` pushes the task's work
// once a try is picked. A read-only task gets no tries.
//
// # Split
//
// An agent that finds a task too big writes two to eight lines `split: TITLE` to its
// [outbox](agents.md#the-outbox). That costs no attempt. ralph writes the parts into the plan in
// your checkout, uncommitted, where the task stood:
//
//	## Orders
//	- [ ] T4.1: Add the table
//	- [ ] T4.2: Add the endpoint
//	  - needs: T4.1
//	- [ ] T4: Add orders
//	  - verify: `make test-orders`
//	  - needs: T4.2
//
// The parts have the task's needs, gate, `allow`, `agent`, `model` and `best-of`, and are shown its
// description and what you have told it. What the task had written stays under `refs/ralph/`, and
// does not land. A try that splits ends the other tries.
//
// Once the parts have landed, the task's checks run and a [reviewer](evidence.md#review), if there
// is one, reads the files against its criteria. It gets a turn only if that fails, or if you skip a
// part. Tasks that need it wait until then.
//
// Other tools' plans take the parts in their own spelling, and no existing line is reworded. In
// those, ralph reads tasks such as `T4.1` and `T4.2` that stand right above `T4` as its parts, with
// `--independent` too.
//
//   - [Format](plans.md#formats) | A part is
//   - `spec-kit`, `kiro`, `openspec`, a `bmad` story | a box above the task's
//   - `ralphex`, `sections`, `gsd` | a heading, an item or a `<task>` above it
//   - `prd`, `features`, `subtasks`, `ralphy`, `cursor` | an entry above it
//   - `taskmaster` | a subtask with `"ralphPart": true`, which keeps its parent a task to be checked
//
// A part can be split once more, and a task only once. Beyond those limits, the agent's list comes
// to you as a question. So it does in a job, an issue, a build `--by section`, a `beads` or
// `backlog` plan, a `sprint-status.yaml`, for a subtask of task-master's, and wherever the plan
// would not read back with the parts in it.
package schedule
