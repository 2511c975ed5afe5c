// Package plan reads a file of tasks and writes progress back into it.
//
// A format's reader turns text into a document, leniently. Ids, the graph and
// its faults, encodings and the editing of files are common to all formats.
// Everything but Edit is a pure function on bytes.
package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/text"
)

var (
	// ErrNoTasks is the fault of a plan that holds no task.
	ErrNoTasks = errors.New("the plan has no tasks")
	// ErrNoTask reports an id that is not in the plan.
	ErrNoTask = errors.New("no such task")
)

// Native is the name of ralph's own format.
const Native = "markdown"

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
	Digest   string // of its title and description, whatever their spacing and ticks
	Twin     bool   // another task of the plan has that digest too
	Line     int
	Mark     Mark
	Needs    []string // with the implicit "follows the one above" filled in
	Verify   []string
	Gate     string // "", "manual" or "approval"
	ReadOnly bool
	Allow    struct{ NoChange, Tests, Protected bool }
	Agent    string
	Model    string

	// Checkpoint says that it only asks to confirm that the checks pass.
	Checkpoint bool
	// Parent is the phase, parent or epic that it is a step of, which is no task itself.
	Parent *Task
}

// Background describes what the task is a step of, from the outside in.
func (t *Task) Background() string {
	if t.Parent == nil {
		return ""
	}
	return paragraphs(t.Parent.Background(), "Part of: "+t.Parent.Title, text.Head(t.Parent.Body, 8<<10))
}

// A Plan has at least one task, unique ids, no unknown need and no cycle.
type Plan struct {
	Path     string
	Format   string
	Context  string // the text outside the tasks
	Tasks    []Task
	Warnings []string // each starts with the path
	Advice   string   // why to build it by section, if that would be better

	// Companions are documents that go with the plan if they exist, relative to its folder.
	Companions []string
}

// Options change how a plan is read. They decide what an id means, so write
// to a plan with the options that it was read with.
type Options struct {
	// Independent drops the order that the file only implies, and keeps the needs that it states.
	Independent bool
	// BySection makes each phase or parent one task.
	BySection bool
	// Tag picks one of the lists in a task-master file.
	Tag string
}

// Parse reads and checks a plan. The path only names it, in errors and in the result.
func Parse(path string, data []byte, opts Options) (*Plan, error) {
	return read(path, data, opts).plan()
}

func (doc *document) plan() (*Plan, error) {
	switch {
	case doc.fault != nil:
		return nil, doc.fault
	case doc.opts.Tag != "" && doc.format.name() != taskmasterName:
		return nil, fmt.Errorf("%s: only a task-master plan has tags, and this is a %s plan: leave out --tag", doc.path, doc.format.name())
	case len(doc.tasks) == 0:
		return nil, doc.noTasks()
	}
	if err := doc.link(); err != nil {
		return nil, err
	}
	p := &Plan{Path: doc.path, Format: doc.format.name(), Context: doc.context, Companions: doc.companions, Advice: doc.advice()}
	p.Tasks = doc.list()
	if doc.opts.BySection && !slices.ContainsFunc(doc.tasks, func(e *entry) bool { return e.group }) {
		doc.warn(doc.tasks[0].Line, "the plan has no phases or parents, so --by section changes nothing")
	}
	p.Warnings = doc.report()
	return p, nil
}

func (doc *document) noTasks() error {
	err := fmt.Errorf("%s: %w", doc.path, ErrNoTasks)
	if doc.native() {
		err = fmt.Errorf(`%w: write each as a line like "- [ ] T1: Add login"`, err)
	}
	if report := doc.report(); len(report) > 0 {
		err = fmt.Errorf("%w\n%s", err, report[0])
	}
	return err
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
func Marks(path string, data []byte, opts Options) map[string]Mark {
	tasks := read(path, data, opts).tasks
	marks := make(map[string]Mark, len(tasks))
	for _, e := range tasks {
		if _, seen := marks[e.ID]; !seen {
			marks[e.ID] = e.Mark
		}
	}
	return marks
}

// SetMark returns data with only the task's mark changed, and those of its
// parents where they follow from it. It is as lenient as Marks, because it also
// ticks older copies of a plan.
func SetMark(path string, data []byte, opts Options, id string, m Mark) ([]byte, error) {
	if m != Open && m != Done && m != Skipped {
		return nil, fmt.Errorf("%s: %q is not a mark", path, m)
	}
	return read(path, data, opts).mark(data, id, m)
}

func (doc *document) mark(data []byte, id string, m Mark) ([]byte, error) {
	var ids []string
	for _, e := range doc.tasks {
		switch {
		case e.ID != id:
			ids = append(ids, e.ID)
		case e.Mark == m:
			return data, nil
		default:
			splices, err := doc.setMark(e, m)
			if err != nil {
				return nil, err
			}
			return doc.apply(splices...), nil
		}
	}
	return nil, errors.Join(doc.fault, noTask(doc.path, id, ids))
}

func noTask(path, id string, ids []string) error {
	return fmt.Errorf("%s: %w: %s%s", path, ErrNoTask, shown(id), text.Suggest(id, ids))
}
