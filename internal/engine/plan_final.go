package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/prompt"
	"ralph/internal/text"
)

// finalID is the item that runs verify_final. It is no task of the plan, gets no
// turn and makes no commit, so people see it only if it fails.
const finalID = "verify_final"

const repairTitle = "Repair the final checks, which fail at "

func isHidden(it *core.Item) bool { return it.ID == finalID && !it.Failed }

// finalSource adds the slow checks to a plan once it has no open task, and turns
// their failure into a task of the plan.
type finalSource struct {
	*planSource
	commands []string
	tasks    []item
	last     core.Spec // the final item as last returned
	repaired string    // the tip for which a repair task has been asked
}

func (s *finalSource) items(state *core.State) ([]item, error) {
	var repairErr error
	if it := state.Items[finalID]; it != nil && it.Mark == core.Open && it.Failed && s.repaired != state.Tip && state.Run.Stop == nil {
		s.repaired = state.Tip
		repairErr = s.addRepair(it.Failure)
	}
	tasks, err := s.planSource.items(state)
	for i := range tasks {
		if task := &tasks[i]; strings.HasPrefix(task.Title, repairTitle) {
			// The failure may have been a flake, and not every format can hold a check.
			task.MayNotChange, task.Verify = true, commandsOf(withChecks(nil, slices.Concat(task.Verify, s.commands), false))
		}
	}
	if tasks != nil {
		s.tasks = tasks
	}
	spec := s.finalSpec(state)
	if tasks == nil && spec.Mark == s.last.Mark {
		return nil, errors.Join(err, repairErr)
	}
	if s.last = spec; spec.ID == "" {
		return s.tasks, errors.Join(err, repairErr)
	}
	return append(slices.Clone(s.tasks), item{Spec: spec, kind: "build"}), errors.Join(err, repairErr)
}

// addRepair writes as much of the task as the plan's format can hold.
func (s *finalSource) addRepair(failure *core.Failure) (err error) {
	title := fmt.Sprintf("%s%.7s", repairTitle, s.repaired)
	body := failure.Summary + "\n\n" + prompt.Fence(text.Tail(failure.Output, evidenceSize/2))
	for _, draft := range []plan.Draft{{Title: title, Body: body, Verify: s.commands}, {Title: title, Body: body}, {Title: title}} {
		if _, err = s.file.propose(draft); err == nil {
			break
		}
	}
	return err
}

// finalSpec returns the final item if it is due, or else an empty spec.
func (s *finalSource) finalSpec(state *core.State) core.Spec {
	for _, task := range s.tasks {
		it := state.Items[task.ID]
		passedThem := it != nil && it.Commit == state.Tip && !slices.ContainsFunc(s.commands, func(c string) bool { return !slices.Contains(it.Verify, c) })
		if task.Mark == core.Open || passedThem {
			return core.Spec{}
		}
	}
	if it := state.Items[finalID]; it != nil && it.Commit == state.Tip {
		return core.Spec{}
	}
	return core.Spec{ID: finalID, Title: "The final checks", Mark: core.Open, Verify: s.commands, ReadOnly: true, Checkpoint: true}
}
