// Package apiagent is ralph-agent: a coding agent that speaks the Agent Client Protocol and calls a
// model's API. ralph runs it as a program, and links none of it.
//
// Commands do not get the key. It is in neither their environment nor this process's in /proc, and
// a copy in a tool's output is masked. Only the sandbox keeps them from reading ralph's own
// environment.
//
// When the context is three quarters full, the oldest tool output is removed. Messages stay, so a
// conversation can still outgrow the window, and then the turn fails. A refusal is tried again a
// few times, but a wait of over a minute ends the turn, so that ralph can pause the agent.
//
// An editor can load sessions, choose a mode and a model, and give it stdio MCP servers. It takes
// no images, and reads files from disk, not from unsaved buffers. A bad key is the error
// auth_required. The data of a provider's error has status, type, code and retryAfter in seconds,
// as far as they are known, and the turn's usage.
package apiagent
