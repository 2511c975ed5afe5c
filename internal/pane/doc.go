// Package pane gives a task a tmux window with a shell in its workspace, and
// runs its turns there. A turn in a pane outlives ralph.
//
// # tmux
//
// With `runner = "tmux"` or `--runner tmux` (tmux 3.2 or later, and bash), each task gets a window,
// named after it, with a shell in its workspace. The windows are in a session of their own on your
// tmux server, and ralph changes no option outside it. ralph starts a turn by typing
// `ralph turn run ID` there, and reads the turn's end from the journal.
//
//   - Command | Does
//   - `attach [TASK]` | Enters the pane: with no TASK, that of a running task. From inside tmux it
//     switches your client there.
//   - `attach TASK --chat` | Opens the agent's own screen on the task's conversation, between
//     turns. It works with any runner, and in the pane.
//
// ralph leaves a task alone while a client is on its window, or its shell has a command running,
// suspended or half entered, as after an open quote. When you leave, a running build saves your
// edits and carries on, so work at hand is checked and landed. With no build, `attach` saves them
// as it returns; from inside tmux, the next `build` does.
//
//   - In the pane | What happens
//   - Typing during a turn | It is discarded: neither the agent nor the shell gets it.
//   - Ctrl-C during a turn | The turn ends, with its work kept and no attempt spent.
//   - An agent's name, such as `claude --continue` | It runs with your arguments, and is recorded
//     as a turn with no tokens or cost. ralph does not learn the id of a conversation that you
//     begin this way.
//   - `ralph` commands | They act on your checkout's plan. `turn send` shows its turn there, but
//     that turn does not outlive ralph.
//   - A line with no Enter | ralph clears it before the next turn.
//
// The shell reads ralph's start-up file, not your `.bashrc`. It and the agent get ralph's
// environment, whatever the server's is. That and the prompt go through a pipe, so no key is
// written to disk. If no server is running, ralph starts one, which inherits its environment as any
// tmux server does.
//
// `ralph logs TASK` ends with what the pane showed, as plain text, up to 4 MB. Full-screen programs
// come out roughly.
//
// A killed pane or server is a failed turn, with its work kept. A turn in a pane outlives ralph,
// under its own timeouts, and shows as `running` until the next `build` picks it up. A window
// closes when its task is done or skipped and nobody is in it. That of a failed task stays.
package pane
