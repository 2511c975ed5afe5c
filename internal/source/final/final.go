// Package final adds verify_final to another source: one more task once none is
// open, and a task to repair it if it fails.
package final

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

const repairTitle = "Repair the final checks, which fail at "

// Source is another with the final checks.
type Source struct {
	work.Source
	Commands []string
	// Propose adds a task to that source.
	Propose func(plan.Draft) (id string, err error)

	tasks    []work.Definition
	due      bool
	repaired string // the tip for which a repair has been asked
}

// Tasks ends with that of the final checks, while they are due.
func (s *Source) Tasks(h work.History) ([]work.Definition, bool, error) {
	var repairErr error
	t := h.Tasks[work.FinalChecks]
	if t != nil && t.Mark == work.Open && t.Failed() && s.repaired != h.Tip && !h.Stopping {
		s.repaired = h.Tip
		repairErr = s.addRepair(t.Failure)
	}
	tasks, changed, err := s.Source.Tasks(h)
	if changed || s.tasks == nil {
		s.tasks = slices.Clone(tasks)
		for i := range s.tasks {
			// The failure may have been a flake, and not every format can hold a check.
			if t := &s.tasks[i]; strings.HasPrefix(t.Title, repairTitle) {
				t.MayNotChange, t.Verify = true, slices.Concat(t.Verify, s.notIn(t.Verify))
			}
		}
	}
	wasDue := s.due
	if tasks, s.due = s.tasks, s.isDue(h); s.due {
		spec := work.Spec{
			ID: work.FinalChecks, Title: "The final checks", Mark: work.Open, Verify: s.Commands,
			ReadOnly: true, Checkpoint: true,
		}
		tasks = append(slices.Clip(tasks), work.Definition{Spec: spec, Kind: work.BuildKind})
	}
	return tasks, changed || s.due != wasDue, errors.Join(err, repairErr)
}

func (s *Source) notIn(checks []string) []string {
	return slices.DeleteFunc(slices.Clone(s.Commands), func(c string) bool { return slices.Contains(checks, c) })
}

func (s *Source) isDue(h work.History) bool {
	passedThem := func(id string) bool {
		t := h.Tasks[id]
		return t != nil && t.Commit() != "" && t.Commit() == h.Tip && len(s.notIn(t.Verify)) == 0
	}
	inTheWay := func(def work.Definition) bool { return def.Mark == work.Open || passedThem(def.ID) }
	return !slices.ContainsFunc(s.tasks, inTheWay) && !passedThem(work.FinalChecks)
}

// addRepair writes as much of the task as the plan's format can hold.
func (s *Source) addRepair(failure *work.Failure) (err error) {
	title := fmt.Sprintf("%s%.7s", repairTitle, s.repaired)
	body := failure.Summary + "\n\n" + prompt.Fence(text.Tail(failure.Output, work.EvidenceSize/2))
	drafts := []plan.Draft{{Title: title, Body: body, Verify: s.Commands}, {Title: title, Body: body}, {Title: title}}
	for _, draft := range drafts {
		if _, err = s.Propose(draft); err == nil {
			break
		}
	}
	return err
}
