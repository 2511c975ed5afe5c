// Package journal stores events, in order, for any number of processes. It also settles which
// process owns a run, and carries other processes' intents to that owner.
//
// Events are grouped by scope: one plan, or one job. A scope's state is the fold of its events.
// Bulk output is never stored here, nor any environment.
//
// Events are stored under the names in core/event.go, with their JSON fields, and a test pins both.
// format1.go reads those that only format 1 has, and core/format1.go keeps its rules. Package core
// gives stored events their meaning, so a change there must keep old journals whole. Package
// schedule only chooses the next event, and is free to change. Raise snapshotVersion when
// core.State changes; old snapshots are then ignored. Raise formatVersion when an older ralph would
// misread what is stored.
//
// Each pull request has a project.Pull as JSON in .git/ralph/pulls/, which also only gains fields.
// Commits fetched from a forge or from a push address are held under refs/ralph/fetched/.
package journal
