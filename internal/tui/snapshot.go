package tui

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/status"
)

// snapshot is the last reading of the plan that succeeded, with the error of any since.
type snapshot struct {
	reading
	index map[string]int // into Tasks
}

func newSnapshot(r reading) snapshot {
	s := snapshot{r, make(map[string]int, len(r.Tasks))}
	for i, task := range r.Tasks {
		s.index[task.ID] = i
	}
	return s
}

func (s *snapshot) task(id string) (status.TaskOverview, bool) {
	i, ok := s.index[id]
	if !ok {
		return status.TaskOverview{}, false
	}
	return s.Tasks[i], true
}

// liveliest is the task most worth looking at. It is the given one if none is better.
func (s *snapshot) liveliest(otherwise status.TaskOverview) status.TaskOverview {
	for _, worth := range []func(status.TaskOverview) bool{
		busy,
		func(t status.TaskOverview) bool { return t.Waits },
		func(t status.TaskOverview) bool { return t.ID == otherwise.ID },
		func(t status.TaskOverview) bool { return t.State == core.Ready },
		func(status.TaskOverview) bool { return true },
	} {
		if i := slices.IndexFunc(s.Tasks, worth); i >= 0 {
			return s.Tasks[i]
		}
	}
	return status.TaskOverview{}
}

func (s *snapshot) working() bool { return s.Running && slices.ContainsFunc(s.Tasks, busy) }

func (s *snapshot) attachable(task status.TaskOverview) bool {
	return s.Panes || slices.Contains(task.Actions, status.SendTurn)
}

func busy(t status.TaskOverview) bool { return t.Doing != "" }

func lively(t status.TaskOverview) bool { return busy(t) || t.Waits }
