// Package runner runs turns and commands as child processes, each under a keeper, with time limits
// and a bounded log. All that they print comes out masked.
//
// Real agents exit 0 after a denied write or a Ctrl-C, so a turn's end is told from their
// structured events, and never from what the model wrote. The idle clock stops while the agent
// waits for a tool, a command in the background, a sub-agent or a time that it set to wake up. A
// text agent shows none of those, so any byte restarts its clock.
//
// An agent that has reported success may still have work running, so it is ended only once it has
// shown no sign of that for a while; see grace.go. A server cannot be told from a slow, silent
// command. claude does not wait for an async hook, a job from CronCreate or a command started with
// "&", so those end with the turn.
//
// A turn's log has one JSON object a line: the prompt, the events, then the outcome. Lines with
// "progress" note the conversation's id and the usage so far, for a run that takes over after a
// kill.
package runner
