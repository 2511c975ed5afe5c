// Package graph turns the entries that a format has read into tasks, with their ids, groups, marks and needs.
package graph

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// ErrNoTasks is the fault of a plan that holds no task.
var ErrNoTasks = errors.New("the plan has no tasks")

// Native is the name of ralph's own format.
const Native = "markdown"

// Whole is the title of a group that only lends its mark to all of a plan's tasks.
const Whole = "The whole plan"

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
	Heading  string // the nearest above it. "Write the tests" means nothing without it
	Digest   string // of its heading, title and description, whatever their spacing and ticks
	Twin     bool   // another task of the plan has that digest too
	File     string // only in a plan of several
	Line     int
	Priority int // of tasks that are ready, the highest starts first
	Mark     Mark
	Needs    []string // with the implicit "follows the one above" filled in
	Verify   []string
	Gate     string // "", "manual" or "approval"
	ReadOnly bool
	Allow    struct{ NoChange, Tests, Protected bool }
	Agent    string
	Model    string
	BestOf   int // 0: as configured

	// Documents go with this task as Companions go with a plan. One that starts with "/" is named from the top.
	Documents []string
	// Checkpoint says that it only asks to confirm that the checks pass.
	Checkpoint bool
	// Parent is the phase, parent or epic that it is a step of, which is no task itself.
	Parent *Task
	// IsLast says that it is the last step of a parent whose description may ask for more than its steps do.
	IsLast bool
}

// theRest leaves no work of a parent undone, since the parent is ticked with its last step.
const theRest = "This is the last step of that, so also do whatever it asks for that is in none of its steps."

// Background describes what the task is a step of, from the outside in.
func (t *Task) Background() string {
	if t.Parent == nil {
		return ""
	}
	about := textfile.Paragraphs(t.Parent.Background(), "Part of: "+t.Parent.Title, text.Head(t.Parent.Body, 8<<10))
	if t.IsLast {
		return textfile.Paragraphs(about, theRest)
	}
	return about
}

// Options change how a plan is read. They decide what an id means, so write to a plan with the options that it was read
// with.
type Options struct {
	// Independent drops the order that the file only implies, and keeps the needs that it states.
	Independent bool
	// BySection makes each phase or parent one task.
	BySection bool
	// Tag picks one of the lists in a task-master file.
	Tag string
	// Unit says what the tasks of a Markdown file are. If it is empty, the file must show that.
	Unit string
	// SkipReadings saves working out the other ways to read the plan, for a caller that shows no warnings.
	SkipReadings bool

	// Summarized says that a GSD plan has its summary beside it.
	Summarized bool
	// Statuses are the columns of a Backlog.md project, one on each line.
	Statuses string
	// User has the names that beads may know the user by, one on each line.
	User string
	// Now is when the plan is read, for issues that are deferred until some time.
	Now time.Time
}

// The units that a plan can be read by. All but the first are values of Unit.
const (
	BySection    = "section"
	ByHeading    = "heading"
	BySubheading = "subheading"
	ByItem       = "item"
	BySubitem    = "subitem"
	ByBox        = "box"
)

// Units lists them, the coarsest first.
var Units = []string{BySection, ByHeading, BySubheading, ByItem, BySubitem, ByBox}

// By returns the options that read a plan by one of the Units. Any other word leaves the choice to the plan.
func (o Options) By(unit string) Options {
	if o.BySection, o.Unit = unit == BySection, ""; slices.Contains(Units[1:], unit) {
		o.Unit = unit
	}
	return o
}

var anyBox = strings.NewReplacer("[x]", "[ ]", "[X]", "[ ]", "[-]", "[ ]")

// unwrapped is a description, however it is wrapped and ticked.
func unwrapped(body string) string { return strings.Join(strings.Fields(anyBox.Replace(body)), " ") }

// Extends reports whether a description only adds to an earlier one.
func Extends(body, earlier string) bool {
	return unwrapped(earlier) == "" || strings.HasPrefix(unwrapped(body), unwrapped(earlier)+" ")
}

// digest tells a task by what it says. Its id is not enough, since people number their next plan from T1 again, and
// renumber the one that they have.
func (e *Entry) digest() string {
	sum := sha256.New()
	if e.Group != nil && e.Heading == "" && e.Group.Title != Whole {
		fmt.Fprintln(sum, e.Group.Title)
	}
	fmt.Fprintln(sum, e.Heading)
	for _, part := range append([]*Entry{e}, e.steps...) {
		body := part.Body
		if part.Asks != nil {
			body = *part.Asks
		}
		fmt.Fprintf(sum, "%s\n%s\n", part.Title, unwrapped(body))
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
