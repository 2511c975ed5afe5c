// Package model is a scripted stand-in for the model providers. The real agent
// programs talk to it over loopback, and a Go function decides each answer.
//
// A script is a `func(model.Request) model.Reply`, and the same one serves every agent. Choose the
// reply from `Prompt` (the latest user message) and `Step` (the tool results since then). Parallel
// turns call it concurrently. To hold a turn open, block, and select on `Request.Done`.
// `server.Requests()` returns what it was asked, and `server.Close()` stands for a lost network.
// Requests for titles, routing and token counts never reach it.
//
//   - Reply | The model
//   - `Say(text)` | ends the turn
//   - `Shell(command)` | runs a command with the agent's shell tool
//   - `Write(path, content)` | creates a file with the agent's file tool; use `Shell` to change one
//   - `Call(tool, args)` | uses a tool by name
//   - `Fail(status)`, `UsageLimit(reset)` | answers with the provider's error
//   - `RateLimit()`, `NoCredit()`, `UnknownModel()` | refuses in each provider's own words, and
//     asks for the shortest wait
//
// # How the agents differ
//
//   - `ToolOutput` is in each agent's own wrapping, JSON for cline and codex. Match a part of it.
//   - claude retries a failure for minutes unless `CLAUDE_CODE_MAX_RETRIES=0`.
//   - codex returns from a shell command after 30 seconds, finished or not.
//   - `cline --yolo` needs a final text of ten characters, so a shorter one is padded with spaces.
//   - The interactive screens of cline and codex start a daemon that outlives them. The rig turns
//     that off, but cline's still starts after a while, and ralph sweeps it away.
package model
