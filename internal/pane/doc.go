// Package pane gives a task a tmux window with a shell in its workspace, and runs its turns there.
// A turn in a pane outlives ralph.
//
// The windows are in a session of their own on the user's server, and no option outside it is
// changed. ralph starts a turn by typing "ralph turn run ID", and reads its end from the journal.
// The environment and the prompt go through a pipe, so no key is written to disk.
//
// A task is left alone while a client is on its window, or its shell has a command running,
// suspended or half entered. An agent that a person starts there is recorded as a turn with no
// tokens or cost, and ralph does not learn the id of a conversation that begins this way.
//
// A killed pane or server is a failed turn, with its work kept. A window closes when its task is
// done and nobody is in it. The log has what the pane showed as plain text, so full-screen programs
// come out roughly.
package pane
