// Package delegate puts prompts to an operator, an outside agent or person, and
// brings the answers back: through files, or through lines on stdout and stdin.
//
// # The operator
//
// ralph can start no agent at all, and put its prompts to whoever called it: the **operator**,
// usually a coding agent. ralph keeps the plan, the workspaces, the checks and the landing. This
// works for `build`, `do`, `calibrate` and unattended planning, and needs no terminal, stdin or
// network.
//
//	ralph build                   # inside an agent, this goes to the background
//	ralph delegate list --wait    # prints a request: its id, workspace and prompt
//	# do what the prompt asks, in that workspace
//	ralph delegate answer ID --result 'What you did'
//
// Repeat the last three steps until `list` says that nothing is running. It then shows how each
// task stands, and what to type next. If the config or a flag names the operator, or you are a
// person, start with `ralph build --agent operator --detach`.
//
//   - **Work only in the request's workspace.** It is a git repository of its own under
//     `$XDG_STATE_HOME/ralph/`, by default `~/.local/state/ralph/`. A sandboxed agent needs leave
//     to write there, or `workspace = "shared"`. Begin each shell command with a `cd` to it: Claude
//     Code puts its shell back after every one. ralph's commands work from there.
//   - **Do not commit or edit the plan.** ralph runs the checks and makes the commit. Work that
//     fails comes back as a new request, with the evidence.
//   - **Your result is your last message.** Later tasks read it, and for a read-only task it is the
//     whole work. `--error WHY` gives up the attempt.
//   - **Leave the workspace once you have answered,** or if `answer` says that the request is no
//     longer open. It may be another task's by then.
//   - **Each open request has 600 s from when it is written.** Parallel tasks have one each. If you
//     take them one at a time, build with `-j 1` or raise the timeout.
//
// These commands serve the operator:
//
//   - Command | Does
//   - `delegate list` | Lists the open requests of all projects, and prints the oldest one's
//     prompt.
//   - `delegate list --wait` | First waits until a request is open, or nothing runs that could make
//     one without a person. It allows 2 s for a run to start.
//   - `delegate list --json` | Prints `requests` (each as in its file, with `project`, and
//     `awaited: false` if its run has died), `running`, and the last run's `status` once both are
//     empty.
//   - `delegate answer ID` | Takes `--result TEXT`, `--error TEXT`, or the response object from
//     `--file FILE` or stdin.
//
// # When ralph delegates
//
// The first row that applies decides, and `ralph doctor` says which.
//
//   - If | Then ralph
//   - a flag, `RALPH_AGENT` or the config names an agent | uses it. `operator` and `operator-stdio`
//     delegate, and a task's own `agent:` line can name them too.
//   - an agent is running ralph | delegates through files. In auto mode the command detaches, since
//     you cannot answer while you wait on it, and its output goes to `.ralph/logs/`. With
//     `--headless` it stays.
//   - an [agent](../agents.md) is installed | starts that one.
//   - none is | uses [`api`](agents.md#the-agent-api) if a key is set, and else says how to get an
//     agent.
//
// An agent shows by one of the variables listed below. Conversations, the REPL and a ralph inside
// one of ralph's own turns ignore these. gemini hides the global git config from its commands, so
// give the repository its own `user.name` and `user.email`.
//
//	[delegation]
//	project = "shop"    # one folder's name; unset: that of the checkout
//	timeout = "600s"    # for each request, in place of turn_timeout and idle_timeout
//
// # The files
//
// A request is `workspaces/PROJECT/.delegation/request_UUID.json` in the checkout, written
// atomically. The folder ignores itself.
//
//	{"type": "INTELLIGENCE_DELEGATION", "request_id": "UUID", "agent": "build", "task_id": "T2",
//	 "prompt": "…", "timestamp": "2026-01-31T09:30:00Z",
//	 "metadata": {"delegator": "ralph", "mode": "file_based_delegation", "workspace": "/the/folder/to/work/in",
//	              "request_file": "workspaces/PROJECT/.delegation/request_UUID.json",
//	              "response_file": "workspaces/PROJECT/.delegation/response_UUID.json"}}
//
// `agent` is the kind of work: `build`, `plan`, `calibrate` or `chat`. To answer, write
// `{"result": ANY JSON}` or `{"error": "why"}`, of up to 16 MB, to `response_file`. ralph sees it
// at once through file events, and within 250 ms without them.
//
//   - Event | Result
//   - an answer or an error | It goes in the journal, and then both files are deleted.
//   - a half-written answer | It is waited for. One that stays malformed and unchanged for 10 s
//     fails the attempt, with the cause.
//   - the timeout | The request is deleted at no attempt. The task keeps its workspace and is
//     `BLOCKED(manual)` until the next build or `task retry`. That asks again or, if the workspace
//     has changed since, checks what it holds.
//   - Ctrl-C or `run stop` | Open requests are still waited for.
//   - SIGTERM, a second Ctrl-C, or the task is skipped | The request is withdrawn at no attempt,
//     and the work is kept.
//   - ralph is killed | The request stands. The same command picks it up, with any answer that came
//     meanwhile. Files that belong to no turn are removed.
//
// The folder and its files are yours alone. For an operator who is another user, give the folder to
// a group that you share, and build with `workspace = "shared"`, since other workspaces are
// private:
//
//	mkdir -p workspaces/shop/.delegation
//	chgrp agents workspaces/shop/.delegation
//	chmod 2770 workspaces/shop/.delegation   # requests are then 0640
//
// # Stdio
//
// With `agent = "operator-stdio"`, each request is a line on stdout and each answer a line on
// stdin. Progress goes to stderr, and the `--headless` object is the last line of stdout.
//
//	{"type": "INTELLIGENCE_REQUEST", "request_id": "UUID", "agent": "build", "task_id": "T2", …}
//	{"type": "INTELLIGENCE_RESPONSE", "request_id": "UUID", "result": "Added the endpoint."}
//
// A request also has `prompt` and `workspace`. `error` can stand in place of `result`, and
// `request_id` may be left out while only one request is open. Other lines are reported and
// ignored. The end of stdin acts as a timeout. It cannot be used with `--detach`, `turn send` or
// the REPL.
//
// # The bridge
//
//	ralph bridge --project shop -- python3 orchestrate.py
//
// This runs any program that speaks those lines, in a repository or not. Each
// `INTELLIGENCE_REQUEST` that it prints becomes a request file with a new UUID. Each answer, error
// or timeout (`--timeout`) goes to its stdin as an `INTELLIGENCE_RESPONSE` with its own
// `request_id`. Its other output, its exit code and your signals pass through, and requests that
// are open when it exits are withdrawn.
package delegate
