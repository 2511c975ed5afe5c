// Package proc runs a program so that nothing it starts outlives it.
//
// Agents start their tools in new sessions, so killing a process group is not enough. Each program
// therefore runs under a keeper: this same binary, re-executed, which adopts orphans and holds one
// end of a pipe from its starter. When the program exits or the pipe closes, as it does when the
// starter is killed, the keeper ends every descendant. If none is left, it may then keep another
// program. If the keeper is itself killed, ralph kills the processes that carry the turn's
// RALPH_TURN.
//
// macOS has no way to adopt orphans. There the keeper kills the program's group, the descendants
// that it can still trace, and whatever carries that variable.
package proc
