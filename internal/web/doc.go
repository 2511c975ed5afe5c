// Package web is the dashboard in a browser: an HTTP face on status and control, and
// the page that draws it. It is the only package that opens a TCP socket.
//
// # The page
//
// `ralph serve` prints an address to open. The page is part of the binary and needs no network. It
// shows the current or last build, or the `PLAN` that you name. Builds and jobs are other
// processes, so they go on when the dashboard ends.
//
//   - View | Shows
//   - Inbox | What needs you, what waits for a build, what is at work, and what has landed unread,
//     [riskiest first](evidence.md#evidence). The tab's title counts what waits.
//   - Plan | The graph, progress, time left and cost. On a fleet, a running task names its worker.
//   - Timeline | A bar for each turn, check and review, sorted by start, time or cost.
//   - Jobs | A box that starts a [job](steering.md#jobs), and the jobs so far.
//   - Runs | Past builds, each with its timeline.
//   - A task | Its story, from the ask to its cost and pull request, with each step's log and
//     prompt; its diff; its [tries](scheduling.md#best-of-n), side by side.
//
// Press `n` for each task that waits, and then for each that landed. Approve, reject, answer, retry
// or [tell](steering.md#tell-a-task-something) it. A decision is for [the version on
// show](steering.md#what-an-approval-covers).
//
// A diff has doubts and the guard's findings at their lines. Click a line's number to comment; on a
// phone, press Comment first, which makes each line big enough to tap. Your comments go to the agent
// as one message. When the work changes, "Since you last read" shows the difference. What you have
// read is kept in `.git/ralph/read.json`. Unsent words are kept in the browser, for that port.
//
// With no build running, a task that you send back stays in the inbox, with a button that resumes
// the build. So does one whose checks fail after you approve it, and the page says so. The button
// runs the last build's command, which it shows first. "New goal" has an agent [write a
// plan](planning.md#build-a-goal), which you read before it is built. The page says when a build
// has died or the connection is lost, and catches up by itself.
//
// # Keys of the page
//
//   - Key | Does
//   - `1` to `5` | Opens a view.
//   - `n`, `/` | Opens the next task to review; finds a task.
//   - `j`, `k`, arrows | Moves through a list, the graph or a diff's lines, where Enter comments.
//   - `s`, `d`, `l`, `c`, `p` | Opens a task's story, diff, log, checks or prompt.
//   - `a`, `r`, `t`, `R`, `T`, `x`, `o` | Approves, rejects, sends a turn, retries, tells, cancels
//     a job, attaches. Each opens a dialog first.
//   - `g`, `B`, `S`, `m` | Takes a goal; starts the build; stops it; switches the mode, asking
//     first if that would land work.
//   - `?` | Lists the keys, and can turn them off.
//
// # Who can get in
//
// Whoever has the token can run commands as you.
//
//   - Lock | Rule
//   - Address | 127.0.0.1, on a free port. `--host` and `--port` change that.
//   - Token | Random, and new at each start. The page moves it from the address bar to the
//     browser's storage for that port, once it has worked. The API takes it only as a bearer.
//   - `Host` | `localhost`, a loopback address or the `--host`. Beyond loopback, also any IP
//     address and the machine's name.
//   - `Origin` | Absent, or the page's own.
//   - Content policy | The page's own files and API alone: no inline script or style, no framing,
//     and no string as markup.
//   - Size | 256 KB for a body, about 16 KB for headers, and 32 open streams.
//
// Nothing is encrypted. To reach another machine's dashboard, prefer a tunnel to `--host`:
//
//	ssh -t -L 7777:127.0.0.1:7777 HOST ralph -C PROJECT serve --port 7777
//
// # Routes
//
//	curl -H "Authorization: Bearer $TOKEN" -d '{"text": "Use bcrypt"}' \
//	  http://127.0.0.1:7777/api/tasks/T2/reject
//
// Every route under `/api/` needs the token.
//
//   - Route | Body | Answer or effect
//   - `GET /api/status` | – | What `status --json` prints, or 409 where that fails, as with no
//     plan.
//   - `GET /api/overview` | – | `build` (the status, with times and each task's `actions`),
//     `layers`, `jobs`, `goal`, and `seq`, the event to follow on from.
//   - `GET /api/pulse` | – | A value that differs once anything has changed. The page polls it, and
//     holds no stream open.
//   - `GET /api/events` | – | The journal, as a stream.
//   - `GET /api/tasks/ID` | – | Its `story` and `attempts`. `job:N` is a job, even if the plan has
//     a task `job-N`.
//   - `GET /api/tasks/ID/diff` | – | `plan`, `work`, and all the `files`, with their modes and
//     their lines as tokens. Past 5,000 lines or 1 MB, a file has `cut`; `?file=N&work=ID` gives
//     the Nth from 0, up to 200,000 lines or 16 MB. With `read_before`, `?since` gives what is new.
//   - `GET /api/tasks/ID/steps/STEP` | – | The last 64 KB of a step's log, or with `?before=FROM`
//     the part before. `/prompt` has its prompt.
//   - `GET /api/tasks/ID/log` | – | Its log from the start, and then live, as a stream.
//   - `GET /api/runs`, `/api/runs/ID` | – | The builds, latest first; one build with its `spans`,
//     and their sums `in_turns`, `in_checks` and `by_task`.
//   - `GET /api/jobs` | – | The jobs, oldest first.
//   - `POST /api/mode` | `mode`; `releases`, optional | Sets `auto` or `interactive`. With the
//     overview's `releases`, it is refused if `auto` would land any other task's work.
//   - `POST /api/build` | `plan` and `command`, optional | Runs the overview's `resume`, unless
//     that is no longer the `command`.
//   - `POST /api/goal` | `text` | Has the goal's plan written. `GET` then gives its `text` and
//     `work`.
//   - `POST /api/goal/build` | `work` and `command`, optional | Builds that plan, or goes on with
//     the planning.
//   - `POST /api/read`, `/api/tasks/ID/read` | `commits`; `work` | Marks them as read.
//   - `POST /api/stop` | – | As `run stop`.
//   - `POST /api/tasks/ID/approve` | `plan` and `work`, optional | As `approve --work`. Without
//     them, it takes the newest work.
//   - `POST /api/tasks/ID/reject`, `/retry` | `text`, optional | As `reject -m` and
//     `task retry -m`.
//   - `POST /api/tasks/ID/tell` | `text` | As `tell`. The answer has `effect` too.
//   - `POST /api/tasks/ID/turn` | `text` | As `turn send`.
//   - `POST /api/jobs` | `text` | As `do --detach`.
//   - `POST /api/jobs/ID/cancel` | – | As `jobs cancel`.
//
// Any `POST` on a task takes the `plan`, `work` and `question_id` that you were shown, with `null`
// for none. If one is [out of date](steering.md#what-an-approval-covers), the answer is 409 with
// `"stale": true`.
//
// A job's id works as a task's. A `POST` answers `{"id": …, "message": …}` once the action is
// accepted, which is before its turn or its checks end.
//
// A refusal is `{"error": …}`, with 400 for a bad body, 401 for the token, 403 for `Host` or
// `Origin`, 404 for an unknown route or id, 409 when the project's state forbids it, 413 for size,
// and 503 for one stream too many. [`types.js`](../../internal/web/page/js/types.js) lists the
// fields that the page reads.
//
// # Events
//
// Streams are server-sent events. `/api/events` sends those of the checkout's builds and jobs:
//
//	id: 12
//	data: {"seq":12,"time":"…","task":"T1","name":"Landed","data":{…},"plan":"PLAN.md"}
//
// It starts after `Last-Event-ID`, or at the journal's beginning. Ids are the journal's own, so
// they hold across restarts of the server. An event of the type `changed`, with no id, says that
// something outside the journal may have changed, such as the plan's file.
//
// Each client reads the journal at its own pace, and nothing is queued for it. One that blocks a
// write for 30 seconds is dropped, and can resume.
//
// # Limits of the page
//
//   - "Since you last read" also shows what others have landed in the same files meanwhile.
//   - Task pages are those of the plan on show. For another plan's, run `ralph serve PLAN`, which
//     takes no goal.
//   - The page is tested in Chromium and, briefly, in Firefox; not in Safari, and not with a real
//     screen reader. It uses CSS nesting and `light-dark()`, so it needs a browser from mid-2024 or
//     later.
package web
