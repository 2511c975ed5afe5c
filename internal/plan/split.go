package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/format"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/parts"
)

// The limits on splitting, which an agent could otherwise do for ever.
const (
	MostParts   = 8
	DeepestPart = 2
)

func (p *Plan) indexOf(id string) int {
	return slices.IndexFunc(p.Tasks, func(t Task) bool { return t.ID == id })
}

// Wholes returns the task that this one is a part of, then the one that that is a part of, and so on.
func (p *Plan) Wholes(part *Task) (wholes []*Task) {
	for id := part.ID; strings.Contains(id, "."); {
		at := p.indexOf(id[:strings.LastIndexByte(id, '.')])
		if at < p.indexOf(id) {
			break
		}
		wholes, id = append(wholes, &p.Tasks[at]), p.Tasks[at].ID
	}
	return wholes
}

// Parts returns those that a task has been split into.
func (p *Plan) Parts(whole *Task) (found []Task) {
	for _, t := range p.Tasks[:p.indexOf(whole.ID)] {
		if graph.IsPart(t.ID, whole.ID) {
			found = append(found, t)
		}
	}
	return found
}

// Unsplittable returns why a task may not be split, or nil.
func (p *Plan) Unsplittable(t *Task) error {
	switch {
	case p.bySection:
		return errors.New("the plan is built by section")
	case p.noParts:
		return fmt.Errorf("this %s plan has no place for parts (see ralph convert)", p.Format)
	case p.Format == format.Taskmaster && strings.Contains(t.ID, "."):
		return errors.New("task-master has no place for the parts of a subtask")
	case t.ReadOnly:
		return errors.New("it is read-only")
	case len(p.Wholes(t)) >= DeepestPart:
		return fmt.Errorf("parts go at most %d deep", DeepestPart)
	case len(p.Parts(t)) > 0:
		return errors.New("it has been split already")
	}
	return nil
}

// Split returns data with new tasks ahead of one that is too big, in the order of their titles, and their ids.
func Split(path string, data []byte, opts Options, whole Task, titles []string) (out []byte, ids []string, err error) {
	opts.SkipReadings = true
	p, err := Parse(path, data, opts)
	if err != nil {
		return nil, nil, err
	}
	at := p.indexOf(whole.ID)
	if at < 0 || p.Tasks[at].Digest != whole.Digest || p.Tasks[at].Mark != Open {
		return nil, nil, errors.New("it has changed in the plan")
	}
	if len(titles) > MostParts {
		return nil, nil, fmt.Errorf("a task has at most %d parts", MostParts)
	}
	if err := p.Unsplittable(&p.Tasks[at]); err != nil {
		return nil, nil, err
	}
	return parts.Write(path, data, opts, whole.ID, titles)
}
