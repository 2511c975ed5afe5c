package render

import (
	"strings"

	"ralph/internal/core"
	"ralph/internal/status"
)

// PaintState paints a label in the colour of a task's state.
func (s *Stream) PaintState(task status.TaskStatus, label string) string {
	switch {
	case task.Blocked == nil:
		return s.Paint(stateStyles[task.State], label)
	case *task.Blocked == core.ByDependency:
		return s.Paint(Dim, label)
	}
	return s.Paint(Yellow, label)
}

// Folded breaks a line to the stream's width.
func (s *Stream) Folded(line string) string { return strings.Join(Fold(line, s.Width()), "\n") }
