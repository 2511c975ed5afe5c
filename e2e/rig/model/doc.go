// Package model is a scripted stand-in for the model providers. The real agent programs talk to it
// over loopback, and a Go function decides each answer.
//
// One script serves every agent. It chooses a [Reply] from the request's Prompt and Step, and
// parallel turns call it concurrently. To hold a turn open, block, and select on the request's
// Done. Closing the server stands for a lost network. Requests for titles, routing and token counts
// never reach the script.
//
// The agents differ:
//
//   - ToolOutput is in each agent's own wrapping, JSON for cline and codex. Match a part of it.
//   - claude retries a failure for minutes unless CLAUDE_CODE_MAX_RETRIES=0.
//   - codex returns from a shell command after 30 seconds, finished or not.
//   - cline --yolo needs a final text of ten characters, so a shorter one is padded with spaces.
//   - The interactive screens of cline and codex start a daemon that outlives them. The rig turns
//     that off, but cline's still starts after a while, and ralph sweeps it away.
package model
