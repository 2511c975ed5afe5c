// Package repl is the conversation that `ralph` holds: a thin face on a
// chat.Chat. One dialogue serves a terminal and a pipe alike.
//
// # A conversation
//
// `ralph` with no arguments opens a conversation with your agent. You say what you want, see
// exactly what would change, and decide.
//
//	ralph:build> Greet the whole world
//	Task: Greet the whole world
//	Start this task? [y/n] y
//	  [Edit] main.go
//	  I changed the greeting.
//
//	Proposal: 1 file
//	  main.go  +1 -1
//
//	diff --git a/main.go b/main.go
//	…
//	-	println("hello")
//	+	println("hello, world")
//
//	Checks pass: go test ./...
//	Apply this change? [y/n/e/q/v] y
//	Applied 1 file, uncommitted. /undo takes it back.
//
// The agent works in a workspace that holds your files as they are, uncommitted work included.
// Later messages go on in the same conversation, and one that changes nothing just gets its answer.
// `ralph repl` is the same, and takes `--agent`, `--model` and `--verify`.
//
// # Deciding
//
//   - Answer | Does
//   - `y` | Applies the proposal to your files, uncommitted. The index is left alone.
//   - `n` | Asks for feedback for another round. With none, drops the proposal.
//   - `e` | Opens its text files in `$VISUAL` or `$EDITOR`, then shows and checks it again.
//   - `q` | Leaves ralph, and prints the command that gets the proposal back.
//   - `v` | Shows each file in full, to take or leave. If you leave any, the checks run on just
//     what you took, and ralph asks again if they fail.
//   - Ctrl-C | Returns to the prompt. The proposal waits for `/apply`, `/discard` or another
//     message.
//
// An empty line or an unknown answer repeats the question, and the end of input leaves. Nothing
// that was typed or pasted before a question showed can answer it.
//
// Edits that you made meanwhile are merged. On a conflict nothing changes and the proposal waits:
// ask the agent to resolve it, and it is given both sides.
//
// A diff that is taller than the screen goes to `$PAGER`, or `less`. Control characters in it are
// spelled out, as `^[` or `<U+202E>`. Every path is listed first. Past 8 MB the diff ends with the
// git command that shows the rest, and `v` shows each file by itself.
//
// # Commands
//
// `/help` prints the table at the end of this section. Some commands have more to them:
//
//   - `/fix` with no text is `/test`, which checks your files and any proposal.
//   - `/refactor` runs the checks before and after. `/plan` takes feedback at each step.
//   - `/commit` shows the files of the proposals that you applied, as they are now, and a message
//     to accept or edit. It leaves out your other files, and any that adds a
//     [secret](sandbox.md#what-is-masked). It runs your hooks.
//   - `/apply` first shows a proposal that you have not seen, and asks.
//   - `/undo` and `/redo` work to any depth, across conversations, whole or not at all. They never
//     overwrite a later edit.
//   - `/dry-run` piles each proposal on the last, until `/apply` or `/discard`. `/interactive` also
//     ends it.
//   - `/agent` holds for this conversation.
//
// A file in `.ralph/commands/` is a command too. With `explain.md` holding
// `Explain $ARGUMENTS to a newcomer.`, `/explain the cache` is that task. Its first line is its
// help. It cannot replace a built-in command.
//
// # Roles and prompts
//
//   - Role | The agent | Changes files
//   - `build` | makes the change that you ask for | yes
//   - `debug` | finds a fault's cause before it mends it | yes
//   - `review` | is shown your uncommitted changes, and lists faults | no
//   - `triage` | sorts reports by what to do first | no
//
// A role's prompt is `repl-ROLE.md`. The commands use `repl-fix.md`, `repl-refactor.md`,
// `repl-analysis.md`, `repl-plan.md` and `repl-commit.md`, and every turn gets `repl.md`. A file of
// the same name in `.ralph/prompts/` replaces one.
//
// # Background
//
// After `/background` each task starts at once as `job-N`, as `ralph do --detach` would start it,
// and lands as a commit if it passes the checks. A job starts from your last commit, and knows
// nothing of the conversation or your uncommitted work. Jobs run together and outlive the REPL.
// Each one's end is announced above the line that you are typing. The read-only roles still answer
// in the foreground.
//
// # Keys
//
//   - Key | Does
//   - Tab | Completes a command, its argument, or a path from the top of the checkout.
//   - Up, Down, Ctrl-R | Browse and search the last 1,000 lines, kept in `.git/ralph/history`.
//   - Alt-Enter, or `\` then Enter | Starts a new line. A paste keeps its lines, and a long one
//     shows as a label until you enter it.
//   - Ctrl-A, E, B, F, K, U, W; Alt-B, F, D | Move and delete, as in a shell.
//   - Ctrl-C | Ends a turn or the checks, and keeps the work so far. At the prompt, clears the
//     line.
//   - Ctrl-D, Ctrl-L, Ctrl-Z | Leave; clear the screen; suspend.
//
// You can type your next message while the agent works.
//
// # Piped input
//
//	printf '%s\n' 'Add a --quiet flag' y y | ralph repl
//
// Each line is a message, a command or an answer, and the whole dialogue goes to stdout as plain
// text, prompts included. No agent or editor reads those lines. A turn that changes nothing asks no
// second question, so a script cannot count on one.
//
// The exit code is 0 after `/quit` or the end of input, whatever became of the tasks, 143 after
// SIGTERM or SIGHUP, and 130 after SIGINT at a prompt. For an exit code that judges the work, use
// `ralph do`.
package repl
