package tui

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/status"
)

// snapshot is the last reading of the plan that succeeded, with the error of any since.
type snapshot struct {
	reading
	byID map[string]status.TaskOverview
}

// mostActive is the task most worth looking at. It is the given one if none is better.
func (s *snapshot) mostActive(otherwise status.TaskOverview) status.TaskOverview {
	for _, worth := range []func(status.TaskOverview) bool{
		busy,
		waits,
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

// waits is true of a task that needs a person, if only to start a build.
func waits(t status.TaskOverview) bool { return t.Waits || t.AwaitsBuild }

func active(t status.TaskOverview) bool { return busy(t) || waits(t) }
