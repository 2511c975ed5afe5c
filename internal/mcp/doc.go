// Package mcp is the Model Context Protocol server: a thin face on status and control,
// for an agent that operates ralph.
//
// # MCP
//
// `ralph init --mcp` adds ralph to the project's `.mcp.json`, and keeps what is there. An agent
// that ralph has started gets no tools from it. For any other, `ralph mcp` serves these tools on
// stdio:
//
//   - Tool | Takes | Does
//   - `start_build` | `delegate` | Builds in the background, outliving the server. You are the
//     operator, unless the config names an agent and `delegate` is not set.
//   - `next_request` | `wait_seconds` (50) | Returns a `request`, preferring one that it has not
//     handed out. With none, call again while `running` is true.
//   - `answer_request` | `request_id`, and `result` or `error` | Answers it.
//   - `status` | – | As `status --json`.
//   - `diff` | `task`, `offset` | Its commit or newest work: `work`, a list of all `files`, and 64
//     KB of `diff`. If there is more, call again with `next_offset`.
//   - `set_mode` | `mode` | As [`run mode`](steering.md#the-switch).
//   - `tell` | `task`, `text`, `work`, `question_id` | As
//     [`ralph tell`](steering.md#tell-a-task-something). Feedback on held work is for the version
//     that `diff` last gave.
//   - `add_task` | `title`, `description`, `needs`, `verify`, `gate` | Appends a task.
//   - `approve` | `task`, `work` | Lands that version, or else the one that `diff` last gave, or
//     else the newest. Offered only by `ralph mcp --allow-approve`, so that an agent does not pass
//     its own gate by default.
//
// All but the two for requests also take `plan`.
package mcp
