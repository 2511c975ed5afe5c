// Package dialogue is what ralph and an agent say to each other: a turn's prompt, and its outbox.
//
// # Environment
//
// Agents and checks start in the task's workspace with ralph's environment. ralph sets `PWD`, and
// removes the variables that point git elsewhere, such as `GIT_DIR`, and those that mark an agent's
// child, such as `CLAUDECODE`. It adds a folder to [`PYTHONPATH`](projects.md#python), and tells
// pnpm and uv to copy files from their stores, not link them. Checks also get
// [`CI=true`](building.md#checks).
//
//   - Variable | Value
//   - `RALPH_TASK` | the task's id
//   - `RALPH_ATTEMPT` | the attempt, from 1
//   - `RALPH_TRY` | which of the task's [tries](scheduling.md#best-of-n) it is, from 1
//   - `RALPH_TURN` | an id that no other turn has
//   - `RALPH_BASE` | the commit that the work builds on
//   - `RALPH_SLOT` | a small number that no other running task has, for ports and database names
//   - `RALPH_KIND` | `build`, [`review`](evidence.md#review), `plan`, `calibrate` or `chat`
//   - `RALPH_PLAN` | in the planning of a [goal](planning.md#build-a-goal), the file to write, from
//     the top of the workspace
//   - `RALPH_OUTBOX` | the file described below
//   - `RALPH_REPO` | the repository's git directory; ralph refuses to start or steer a build of it
//     from inside the turn
//   - `RALPH_ACCESS` | `read` or `write`; custom agents only
//   - `RALPH_MODEL` | the model, if one is set; custom agents only
//
// # The outbox
//
// An agent talks back by appending lines to `$RALPH_OUTBOX`, a file in its workspace that never
// lands.
//
//   - Line | Effect
//   - `incomplete: WHY` | The agent [gives up](#giving-up). Its work is kept, and the task waits
//     for a person.
//   - `already-done: WHY` | With no change, the task is done if the checks pass and no reviewer
//     objects.
//   - `question: TEXT` | The task waits for a person, who also sees the lines below it, up to the
//     next key. Its work is kept and no attempt is spent.
//   - `task: TITLE` | A task is added to the plan with `gate: manual`.
//   - `split: TITLE`, two or more | Those tasks [take this one's place](scheduling.md#split), in
//     that order.
//   - `lesson: TEXT` | The text goes into `.ralph/notes.md`, and so into later prompts.
//   - `commit: SUBJECT` | The landed commit gets this subject.
//   - `keep: FILE` | A conflict with no markers, over a binary or deleted file, is resolved as the
//     workspace has it.
//
// # Giving up
//
// The prompt of every task, job, round and planning turn offers two lines for [the
// outbox](#the-outbox). A repair's prompt also says to report a test that seems wrong, and not to
// change it.
//
//   - Line | Then
//   - `incomplete: WHY` | Nothing lands, the work is kept, and no more attempts are spent. The task
//     is `BLOCKED(manual)` with the cause `incomplete`, until you `tell` it how to go on.
//   - `already-done: WHY` | With no change, the task is done if the checks pass and no reviewer
//     objects. It is `unproven`.
package dialogue
