// Package apiagent is ralph-agent: a coding agent that speaks the Agent Client
// Protocol and calls a model's API. ralph runs it as a program, and links none of it.
//
// # The agent api
//
// The agent `api` runs `ralph-agent`, which comes with ralph and calls a model's API. ralph chooses
// it, and says so, when no agent is set, none is installed and a key is set. It never does inside
// another agent. Otherwise name it: `--agent api`. ralph looks for `ralph-agent` beside itself,
// then on `PATH`.
//
// The tests run it against a scripted model. No real provider was reached, and how well a real
// model works with its tools is not measured.
//
// # Its providers
//
//   - Set | API | Default model
//   - `ANTHROPIC_API_KEY` or `ANTHROPIC_AUTH_TOKEN`, and `ANTHROPIC_BASE_URL` for another address |
//     Anthropic's Messages | `claude-sonnet-5-5`
//   - `OPENAI_API_KEY` | OpenAI's Responses | `gpt-6.2-sol`
//   - `OPENAI_BASE_URL`, with `OPENAI_API_KEY` if the server wants one | Chat Completions, as
//     Ollama, vLLM and OpenRouter serve it | the same, so name yours
//
// ralph's `model` key and `--model` name another. With both makers' keys, Anthropic's is used
// unless you name a model that does not start with `claude`.
//
//	agent = "api"
//	model = "qwen3-coder"
//
//	[agents.api]
//	args = ["--context=32000"]   # the model's window in tokens; 200000 unless set
//
// `--api` with `anthropic`, `chat` or `responses` overrides the choice of API. It reports tokens
// and no cost, so cap it with `--max-tokens`.
//
// # Its tools
//
//   - Tool | Does
//   - `read_file`, `search` | Read by lines; find lines or list files, less what git ignores.
//   - `edit_file`, `write_file` | Replace exact text; write a whole file.
//   - `bash` | Runs a command for 2 minutes, or up to 30 if the model asks. What it starts ends
//     with it.
//
// A result has about 30 KiB at most. A call that is cut off or malformed does not run, and the
// model is told why.
//
//   - `--mode` | Asks before | ralph uses it for
//   - `ask`, the default | all but reading in its folder | conversations, on a plain prompt that
//     `/exit` leaves
//   - `edits` | commands, reads or edits outside its folder, and edits in `.git` |
//     `permissions = "edits"`, which refuses commands and edits outside
//   - `bypass` | nothing | `permissions = "bypass"`
//   - `read-only` | reading outside its folder; it has only `read_file` and `search` | reviews, and
//     `access: read`
//
// Commands do not get the key: it is in neither their environment nor that of `ralph-agent` in
// `/proc`, and a copy in a tool's output is masked. [The sandbox](../sandbox.md) keeps them from
// reading ralph's own environment. With no sandbox they can read that, like any of your processes.
// Checks [keep the key](sandbox.md#variables), as with every agent.
//
// # Its conversations
//
//   - It reads each `AGENTS.md` from the top of the repository down to its folder.
//   - Requests are streamed, and made so that the provider can cache them.
//   - A limit, an outage or a broken stream is tried again four times, after the provider's
//     `Retry-After` if it gives one. For a wait of over a minute the turn ends, and ralph [pauses
//     the agent](scheduling.md#usage-limits).
//   - When the context is three quarters full, the oldest tool output is removed. Messages stay, so
//     a conversation can still outgrow the window, and then the turn fails.
//   - Conversations are saved in `ralph-agent` under `$XDG_STATE_HOME` or `~/.local/state`, and
//     removed after 30 days unused. With neither that variable nor `HOME`, none is saved.
//
// # In an editor
//
// Give any client of the Agent Client Protocol the command `ralph-agent`, with the key in its
// environment. It asks through the client, loads sessions, takes a mode and a model, and uses the
// client's stdio MCP servers. It takes no images, and reads files from disk, not from unsaved
// buffers.
//
// A bad key is the error `auth_required`. The `data` of every provider's error has `status`,
// `type`, `code` and `retryAfter` in seconds, as far as they are known, and the turn's `usage`.
package apiagent
