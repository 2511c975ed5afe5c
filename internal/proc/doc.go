// Package proc runs a program so that nothing it starts outlives it.
//
// Agents start their tools in new sessions, so killing a process group is not
// enough. Each program therefore runs under a keeper: this same binary,
// re-executed, which adopts orphans and holds one end of a pipe from its
// starter. When the program exits or the pipe closes, as it does when the
// starter is killed, the keeper ends every descendant. If none is left, it may
// then keep another program.
//
// # Processes
//
// Every turn and check runs under a keeper, a second ralph process named `ralph-keeper`. When the
// program exits, or ralph stops it or dies, the keeper sends SIGINT to the program's group, allows
// it 2 s, and then kills every descendant. If the keeper is itself killed, ralph kills the
// processes that carry the turn's `RALPH_TURN`. A process that runs as another user, or that a
// service such as Docker started, is out of reach.
//
// macOS has no way to adopt orphans, and ralph is not tested there. The keeper kills the program's
// group, the descendants that it can still trace, and whatever carries `RALPH_TURN`. A daemon that
// has left the group and hides that variable survives. If ralph and the keeper are both killed, the
// agent runs on until ralph next recovers the run.
package proc
