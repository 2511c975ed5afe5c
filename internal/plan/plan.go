package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/format"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

type (
	// A Task is one node of the plan's graph.
	Task = graph.Task
	// A Mark is what the plan says of a task's progress.
	Mark = graph.Mark
	// Options change how a plan is read.
	Options = graph.Options
	// A Draft is a task to add.
	Draft = format.Draft
)

// The marks, and names that callers need.
const (
	Open        = graph.Open
	Done        = graph.Done
	Skipped     = graph.Skipped
	Native      = graph.Native          // ralph's own format
	DefaultTag  = format.DefaultTag     // the list of a task-master file that is read by default
	BeadsExport = ".beads/issues.jsonl" // where bd keeps a copy of its issues
)

// Units are what Options.By can make the tasks of a plan.
var Units = graph.Units

// The errors that callers tell apart.
var (
	ErrNoTasks = graph.ErrNoTasks           // the plan holds no task
	ErrNoTask  = errors.New("no such task") // an id is not in the plan
)

// Places are where plans usually are, as globs from the top of a repository.
var Places = []string{
	"PLAN.md", "PRD.md", "TODO.md", "IMPLEMENTATION_PLAN.md", ".ralph/fix_plan.md",
	"prd.json", "tasks/prd.json", "scripts/ralph/prd.json",
	"specs/*/tasks.md", ".kiro/specs/*/tasks.md", "docs/plans/*.md",
	".taskmaster/tasks/tasks.json", "tasks/tasks.json",
	"tasks.yaml", ".ralphy/tasks.yaml", BeadsExport, "docs/planning/milestones/*/subtasks.json",
	"docs/superpowers/plans/*.md", ".cursor/plans/*.plan.md", ".planning/phases/*/*-PLAN.md", "backlog/tasks",
	".backlog/tasks", "_bmad-output/implementation-artifacts/sprint-status.yaml", "docs/sprint-status.yaml",
	"docs/sprint-artifacts/sprint-status.yaml", "feature_list.json", "openspec/changes/*/tasks.md",
}

// A Plan has at least one task, unique ids, no unknown need and no cycle.
type Plan struct {
	Path     string
	Format   string
	Context  string // the text outside the tasks
	Tasks    []Task
	Warnings []string // each starts with the path
	Advice   string   // why to build it by section, if that would be better
	Unmarked bool     // it has only headings or bullets, so it may as well be a specification

	// Companions are documents that go with the plan if they exist, as globs relative to its folder.
	Companions []string

	noParts, bySection bool
	parsed             *graph.Document // that a Reader made it of
}

// Parse reads and checks a plan. The path only names it, in errors and in the result.
func Parse(path string, data []byte, opts Options) (*Plan, error) {
	return newPlan(format.Read(path, data, opts), readings)
}

func newPlan(doc *graph.Document, readings func(*graph.Document) []string) (*Plan, error) {
	switch {
	case doc.Fault != nil:
		return nil, doc.Fault
	case doc.Doubt != nil:
		return nil, doc.Doubt
	case doc.Opts.Tag != "" && doc.Format != format.Taskmaster:
		return nil, fmt.Errorf("%s: only a task-master plan has tags, and this is a %s plan: leave out --tag",
			doc.Path, doc.Format)
	case len(doc.Tasks) == 0:
		return nil, noTasks(doc)
	}
	doc = copyOf(doc)
	if err := doc.Link(); err != nil {
		return nil, err
	}
	p := &Plan{Path: doc.Path, Format: doc.Format, Context: doc.Context, Companions: doc.Companions}
	p.Tasks, p.Advice, p.Unmarked = doc.List(), doc.Advice(), doc.Unmarked
	p.noParts, p.bySection = doc.NoParts, doc.Opts.BySection
	if doc.Opts.BySection && !slices.ContainsFunc(doc.Tasks, func(e *graph.Entry) bool { return e.IsGroup }) {
		doc.Warn(doc.Tasks[0].Line, "the plan has no phases or parents, so --by section changes nothing")
	}
	p.Warnings = slices.Concat(readings(doc), doc.Report())
	return p, nil
}

// copyOf takes the warnings that depend on marks, since a Reader uses the document again with others.
func copyOf(doc *graph.Document) *graph.Document {
	doc = new(*doc)
	doc.File = new(*doc.File)
	return doc
}

func noTasks(doc *graph.Document) error {
	err := fmt.Errorf("%s: %w", doc.Path, ErrNoTasks)
	if doc.Native() {
		err = fmt.Errorf(`%w: write each as a line like "- [ ] T1: Add login", or pass --by heading or --by item`, err)
	}
	if report := doc.Report(); len(report) > 0 {
		err = fmt.Errorf("%w\n%s", err, report[0])
	}
	return err
}

// Summary says how the plan was read: its format and counts.
func (p *Plan) Summary() string {
	marks := map[Mark]int{}
	for _, t := range p.Tasks {
		marks[t.Mark]++
	}
	line := fmt.Sprintf("%s format, %s: %d open, %d done", p.Format, text.Count(len(p.Tasks), "task"),
		marks[Open], marks[Done])
	if marks[Skipped] > 0 {
		line += fmt.Sprintf(", %d skipped", marks[Skipped])
	}
	return line
}

// Find returns the task with this id, in any case, or an ErrNoTask that suggests the nearest id.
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

// Marks returns each task's mark, even if the plan has faults. Of tasks that share an id, the first counts.
func Marks(path string, data []byte, opts Options) map[string]Mark {
	tasks := format.Read(path, data, opts).Tasks
	marks := make(map[string]Mark, len(tasks))
	for _, e := range slices.Backward(tasks) {
		marks[e.ID] = e.Mark
	}
	return marks
}

// SetMark returns data with only the task's mark changed, and those of its parents where they follow from it. It is as
// lenient as Marks, because it also ticks older copies of a plan.
func SetMark(path string, data []byte, opts Options, id string, m Mark) ([]byte, error) {
	if m != Open && m != Done && m != Skipped {
		return nil, fmt.Errorf("%s: %q is not a mark", path, m)
	}
	return markTask(format.Read(path, data, opts), data, id, m)
}

func markTask(doc *graph.Document, data []byte, id string, m Mark) ([]byte, error) {
	var ids []string
	for _, e := range doc.Tasks {
		switch {
		case e.ID != id:
			ids = append(ids, e.ID)
		case e.Mark == m:
			return data, nil
		default:
			splices, err := doc.SetMark(e, m)
			if err != nil {
				return nil, err
			}
			return doc.Apply(splices...), nil
		}
	}
	return nil, errors.Join(doc.Fault, noTask(doc.Path, id, ids))
}

func noTask(path, id string, ids []string) error {
	return fmt.Errorf("%s: %w: %s%s", path, ErrNoTask, textfile.Shown(id), text.Suggest(id, ids))
}

// Add returns data with the draft written after the last task, in the file's own style, and the new task's id. It
// refuses a result that is not a valid plan.
func Add(path string, data []byte, opts Options, d Draft) (out []byte, id string, err error) {
	return format.Add(path, data, opts, d)
}
