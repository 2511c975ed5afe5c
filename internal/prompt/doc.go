// Package prompt holds ralph's instructions to agents. An unattended prompt is the context, a blank
// line, then one instruction file. The files are plain Markdown with no placeholders, so an
// override cannot lose the task.
//
// The context starts with what tasks share, so that a provider can cache it: how ralph takes work,
// the plan's text outside the tasks, the lessons and the checks. Then come the last words of each
// task needed, the task, and what went wrong last time. Each part is capped.
package prompt
