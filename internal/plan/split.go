package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/format"
)

// The limits on splitting, which an agent could otherwise do for ever.
const (
	MostParts   = 8
	DeepestPart = 2
)

// Wholes returns the task that this one is a part of, then the one that that is a part of, and so on.
func (p *Plan) Wholes(part *Task) (wholes []*Task) {
	for {
		dot := strings.LastIndexByte(part.ID, '.')
		if dot < 0 {
			return wholes
		}
		whole, err := p.Find(part.ID[:dot])
		if err != nil || whole.Line < part.Line {
			return wholes
		}
		wholes, part = append(wholes, whole), whole
	}
}

// Parts returns those that a task has been split into.
func (p *Plan) Parts(whole *Task) (parts []Task) {
	for _, t := range p.Tasks {
		if n, ok := strings.CutPrefix(t.ID, whole.ID+"."); ok && !strings.Contains(n, ".") && t.Line < whole.Line {
			parts = append(parts, t)
		}
	}
	return parts
}

// Unsplittable returns why a task may not be split, whatever the plan's format, or nil.
func (p *Plan) Unsplittable(t *Task) error {
	switch {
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
	p, err := Parse(path, data, opts)
	if err != nil {
		return nil, nil, err
	}
	at := slices.IndexFunc(p.Tasks, func(t Task) bool { return t.ID == whole.ID && t.Digest == whole.Digest })
	if at < 0 || p.Tasks[at].Mark != Open {
		return nil, nil, errors.New("it has changed in the plan")
	}
	if len(titles) > MostParts {
		return nil, nil, fmt.Errorf("a task has at most %d parts", MostParts)
	}
	if err := p.Unsplittable(&p.Tasks[at]); err != nil {
		return nil, nil, err
	}
	return format.Split(path, data, opts, whole.ID, titles)
}
