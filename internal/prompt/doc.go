// Package prompt holds ralph's instructions to agents. An unattended prompt is
// the context, a blank line, then one instruction file. The files are plain
// Markdown with no placeholders, so an override cannot lose the task.
//
// # The prompt
//
// A prompt is the context, a blank line, then `build-auto.md`. The context starts with what tasks
// share, so that a provider can cache it: how ralph takes work, the plan's text outside the tasks,
// the lessons in `.ralph/notes.md` and the checks. Then come the last words of each task needed,
// the task, and what went wrong last time. Each part is capped. A file of the same name in
// `.ralph/prompts/` replaces an embedded one; it needs no placeholders. `ralph logs TASK --prompts`
// shows what was sent.
//
// A retry resumes the agent's conversation by its id. [Most agents](../agents.md#built-in-agents)
// need the same workspace back for that.
package prompt
