// Package notify tells people how a run is going, through the commands in their config.
//
// # Notifications
//
// In `~/.config/ralph/config.toml`:
//
//	notify = ['notify-send ralph "$RALPH_MESSAGE"', 'cat >>~/ralph-events.jsonl']
//
// Each command runs through `sh -c` in your checkout; one from the repository's config runs in the
// [sandbox](../sandbox.md). It gets one JSON object on stdin, and that object's `event` and
// `message` in `RALPH_EVENT` and `RALPH_MESSAGE`. A message may quote an agent, so keep it in
// quotes.
//
//   - `event` | When | Also has
//   - `needs_person` | A task waits for an approval, an answer, a start by hand, or a file of yours
//     to move. | `task`, as in `status --json`
//   - `task_failed` | A task is given up on. | `task`
//   - `paused` | An agent is [paused](scheduling.md#usage-limits). | `agent`, `until`
//   - `limit` | A limit on cost, tokens, time, turns or waiting stops the run. | –
//   - `run_ended` | The run ends, in any way but `kill -9`. | `result` (`done`, `waiting`, `failed`
//     or `limit`), any `pull_request`
//
// All have `message` (one line), `time`, `run`, `plan`, `branch`, `counts` and `cost_usd` (the
// run's).
//
// Commands run one at a time, in order, beside the work. Each has 10 seconds, and one that fails is
// reported and not tried again. When the run is over, ralph waits up to 15 seconds for what is
// left, or 2 after SIGTERM. A command by hand, such as `approve`, sends nothing, and neither does a
// task that waits only because you took over.
package notify
