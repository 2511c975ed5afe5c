// Package notify tells people how a run is going, through the commands in their config.
//
// Commands run one at a time, in order, beside the work. One that fails is reported and not tried
// again. One from the repository's config runs in the sandbox. A command by hand sends nothing,
// since the person is there.
package notify
