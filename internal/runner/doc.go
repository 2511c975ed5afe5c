// Package runner runs turns and commands as child processes, each under a
// keeper, with time limits and a bounded log. All that they print comes out masked.
//
// # Built-in agents
//
// [The guide](../agents.md#built-in-agents) lists them. All take `model`, which opencode wants as
// `provider/model`. If an agent no longer has a conversation, the turn starts a new one. Tokens
// include those of sub-agents and of failed turns; where the output lacks them, ralph reads them
// from the agent's own records. A cost that nobody reported is shown as unknown, and a total that
// lacks one as "at least".
//
// `path` and `args` adjust a built-in agent. The arguments follow ralph's own flags, in unattended
// and interactive runs alike.
//
//	[agents.claude]
//	path = "tools/claude"     # relative to your checkout; a bare name is looked up on PATH
//	args = ["--effort", "high"]
//
// # Permissions
//
// `permissions` applies to unattended turns. A task with `access: read` gets the read-only form
// whatever the setting. An interactive conversation gets none of these flags.
//
//   - Agent | `"bypass"` | `"edits"` | Read-only
//   - `claude` | `--dangerously-skip-permissions` | `--permission-mode acceptEdits` | reading
//     tools, and shell commands that claude takes for harmless or your settings allow
//   - `cline` | `--yolo` | refused, as cline approves every tool or none | `--plan`, which removes
//     the editor but not the shell
//   - `codex` | `--dangerously-bypass-approvals-and-sandbox` | `--sandbox workspace-write` |
//     `--sandbox read-only`
//   - `gemini` | `--approval-mode yolo` | `--approval-mode auto_edit` | `--approval-mode default`
//   - `opencode` | `--auto` | no shell | `--agent plan`, with no editor or shell
//   - `copilot` | `--allow-all` | `--allow-tool=write` | writing and the shell are denied
//   - `pi` | its usual tools | no shell or MCP | reading tools
//   - `qwen` | `--approval-mode yolo` | `--approval-mode auto-edit` | `--approval-mode default`
//   - ACP | every request is granted | reading, and edits in the workspace | reading
//
// These are the agents' own controls, inside [ralph's sandbox](../sandbox.md). An ACP agent is
// bound only where it asks first.
//
// claude refuses to skip permissions as root. Run ralph as another user, set
// `permissions = "edits"`, or set `IS_SANDBOX=1` on a disposable machine.
//
// If you have told claude, codex or pi to trust your checkout, ralph has it trust the workspace
// too; likewise copilot, in unattended turns with `"bypass"`. gemini works only in a trusted
// folder, so ralph tells it to trust the workspace.
//
// A turn gets your [local settings](projects.md#uncommitted-files) for each agent, but three things
// are withheld: the tool with which claude or qwen moves to a worktree of its own, copilot's
// built-in GitHub server, and every tool of `ralph mcp`. Work left in another worktree is
// [kept](workspaces.md#what-cannot-land).
//
// # Custom agents
//
//	agent = "mine"                            # above any table
//
//	[agents.mine]
//	command = ["./my-agent", "--flag"]        # the prompt comes on stdin
//	interactive = ["./my-agent", "{prompt}"]  # optional, for conversations
//	format = "text"
//
// ralph runs `command` in the task's workspace, and adds no flags. The agent edits files there and
// exits; ralph makes the commit. A prompt of over 100 KiB replaces `{prompt}` as a sentence that
// points to a file.
//
//   - `format` | The turn ends well when | Its answer is
//   - `text` (the default) | the program exits 0 | the last 32 KiB of stdout
//   - the name of a built-in agent other than `api` | it prints that agent's JSON event for
//     success | its last message
//   - `acp` | it answers the prompt with `end_turn` | its last message
//
// With `acp`, ralph speaks the Agent Client Protocol on stdin and stdout, as `["gemini", "--acp"]`
// and `["opencode", "acp"]` expect. It resumes a conversation through the protocol, and chooses the
// model if the agent offers that. No other custom agent is resumed. Token counts over ACP are what
// the agent reports: opencode counts only its last request. gemini may fail to load a conversation
// over ACP, and then starts a new one.
//
// # How a turn ends
//
// Real agents exit 0 after a denied write or a Ctrl-C, so ralph goes by their structured events. It
// never looks for meaning in what the model wrote.
//
//   - Event | Result
//   - `turn_timeout` (30m) passes | The turn fails.
//   - no output for `idle_timeout` (10m) | The turn fails. The clock stops while one of the agent's
//     tools runs.
//   - the agent is still running 3 s after its last result, or claude 10 s after a success | It is
//     ended, and the result stands.
//   - claude gives a result while a command or sub-agent runs in the background | The turn goes on.
//     If claude is then silent for `idle_timeout`, it is ended, and the result stands.
//   - the provider refuses the login, or has no such model | The run stops with the cause and the
//     way out, at no attempt.
//   - the account has no credit | A [fallback](scheduling.md#usage-limits) takes over, or the run
//     stops, at no attempt.
//   - a usage or rate limit outlasts the agent's retries | The agent is
//     [paused](scheduling.md#usage-limits). The reset time is known for codex, for a claude
//     subscription, and for opencode if the provider gave one.
//
// opencode names a tool only after it has run, so its idle clock stops while it has a descendant in
// a separate session, where its shell commands run. A `text` agent has no tools that ralph can see:
// any byte on stdout or stderr restarts the clock, and one that prints only at the end needs an
// `idle_timeout` as long as its turns.
//
// Each log in `.ralph/logs/` holds up to about 8 MB, and of more output keeps the start and the
// end. A turn's log has one JSON object a line: the prompt, the events, then the outcome with its
// time, tokens and cost.
package runner
