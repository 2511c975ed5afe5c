package format

import (
	"ralph/internal/plan/graph"
	"ralph/internal/plan/value"
)

// PartKey marks a subtask of task-master's as a part. Its parent then stays a task, and is checked after it.
const PartKey = "ralphPart"

// readParts says whether the format has a place for parts and, unless it states their order itself, gives them that.
func readParts(doc *graph.Document, f format) {
	switch f.(type) {
	case *beads, *backlog, bmadSprint: // a new task there takes a tracker's id, or a file of its own
		doc.NoParts = true
	case *markdown:
	default:
		doc.FollowParts()
	}
}

// isSplit looks only at the first subtask, so that a person can add to the parts.
func isSplit(task *value.Value) bool { return task.Get("subtasks").First().Get(PartKey).Flag() }

// SettingLines returns a task's settings as the native format has them.
func SettingLines(t graph.Task) []string { return settingLines(t) }

// CutSetting splits a line that may be a native setting.
func CutSetting(line string) (key, value string) { return cutSetting(line) }
