// Package plan reads a file of tasks and writes progress back into it.
//
// A format's reader turns text into a document, leniently. Ids, the graph and
// its faults, encodings and the editing of files are common to all formats.
// Everything but Edit is a pure function on bytes.
package plan

import (
	"errors"
	"fmt"
	"strings"

	"ralph/internal/text"
)

var (
	// ErrNoTasks is the fault of a plan that holds no task.
	ErrNoTasks = errors.New("the plan has no tasks")
	// ErrNoTask reports an id that is not in the plan.
	ErrNoTask = errors.New("no such task")
)

// A Mark is what the plan says of a task's progress.
type Mark string

// The marks, written [ ], [x] and [-].
const (
	Open    Mark = "open"
	Done    Mark = "done"
	Skipped Mark = "skipped"
)

// A Task is one node of the plan's graph.
type Task struct {
	ID       string
	Title    string
	Body     string // the description, dedented, without its settings
	Line     int
	Mark     Mark
	Needs    []string // with the implicit "follows the one above" filled in
	Verify   []string
	Gate     string // "", "manual" or "approval"
	ReadOnly bool
	Allow    struct{ NoChange, Tests, Protected bool }
	Agent    string
	Model    string
}

// A Plan has at least one task, unique ids, no unknown need and no cycle.
type Plan struct {
	Path     string
	Format   string
	Context  string // the text outside the tasks
	Tasks    []Task
	Warnings []string // each starts with "path:line: "
}

// Options change how a plan is read.
type Options struct {
	// Independent makes a task with no needs line wait for nothing.
	Independent bool
}

// Parse reads and checks a plan. The path only names it, in errors and in the result.
func Parse(path string, data []byte, opts Options) (*Plan, error) {
	doc := read(path, data)
	if doc.fault != nil {
		return nil, doc.fault
	}
	if len(doc.entries) == 0 {
		err := fmt.Errorf(`%s: %w: write each as a line like "- [ ] T1: Add login"`, path, ErrNoTasks)
		if len(doc.warnings) > 0 {
			err = fmt.Errorf("%w\n%s", err, doc.warnings[0])
		}
		return nil, err
	}
	if err := doc.link(opts); err != nil {
		return nil, err
	}
	p := &Plan{Path: path, Format: doc.format.name(), Context: doc.context, Warnings: doc.warnings}
	p.Tasks = make([]Task, len(doc.entries))
	for i, e := range doc.entries {
		p.Tasks[i] = e.Task
	}
	return p, nil
}

// Find returns the task with this id, in any case, or an ErrNoTask that
// suggests the nearest id.
func (p *Plan) Find(id string) (*Task, error) {
	ids := make([]string, len(p.Tasks))
	for i := range p.Tasks {
		if strings.EqualFold(p.Tasks[i].ID, id) {
			return &p.Tasks[i], nil
		}
		ids[i] = p.Tasks[i].ID
	}
	return nil, noTask(p.Path, id, ids)
}

// Marks returns each task's mark, even if the plan has faults. Of tasks that
// share an id, the first counts.
func Marks(path string, data []byte) map[string]Mark {
	entries := read(path, data).entries
	marks := make(map[string]Mark, len(entries))
	for _, e := range entries {
		if _, seen := marks[e.ID]; !seen {
			marks[e.ID] = e.Mark
		}
	}
	return marks
}

// SetMark returns data with only the task's mark changed. It is as lenient as
// Marks, because it also ticks older copies of a plan.
func SetMark(path string, data []byte, id string, m Mark) ([]byte, error) {
	if m != Open && m != Done && m != Skipped {
		return nil, fmt.Errorf("%s: %q is not a mark", path, m)
	}
	doc := read(path, data)
	var ids []string
	for _, e := range doc.entries {
		switch {
		case e.ID != id:
			ids = append(ids, e.ID)
		case e.Mark == m:
			return data, nil
		default:
			return doc.apply(doc.format.mark(e, m)), nil
		}
	}
	return nil, noTask(path, id, ids)
}

func noTask(path, id string, ids []string) error {
	return fmt.Errorf("%s: %w: %s%s", path, ErrNoTask, shown(id), text.Suggest(id, ids))
}
