package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"ralph/internal/text"
)

// A Draft is a task to add. Its title and body may come from an agent: nothing
// in them can become another task or a setting.
type Draft struct {
	ID     string // empty: the next free one
	Title  string
	Body   string
	Gate   string
	Needs  []string // nil: follow the task above; empty: need nothing
	Verify []string
}

// Add returns data with the draft written after the last task, in the file's
// own style, and the new task's id. It refuses a result that is not a valid plan.
func Add(path string, data []byte, opts Options, d Draft) (out []byte, id string, err error) {
	// A last task closes no cycle by following another, and the plan may be one
	// that is only ever built with --independent.
	opts.Independent, opts.BySection = true, false
	doc := read(path, data, opts)
	if doc.fault != nil {
		return nil, "", doc.fault
	}
	d.ID = cmp.Or(d.ID, doc.nextID())
	d.Title = text.Line(d.Title, 0)
	d.Body = joinLines(strings.Split(text.Clean(d.Body), "\n"))
	want, err := d.task(doc)
	var ways []splice
	if err == nil {
		ways, err = doc.format.add(doc, d)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: cannot add the task: %w", path, err)
	}
	for _, change := range ways {
		out := doc.apply(change)
		if after := read(path, out, opts); after.extends(doc, want) {
			if err := after.link(); err != nil {
				return nil, "", err
			}
			return out, d.ID, nil
		}
	}
	return nil, "", fmt.Errorf("%s: cannot add the task, as it would not read back: give it an id like the others, "+
		"and close any code fence or comment left open", path)
}

// cannotHold is the refusal of a draft that a format has no place for.
func (doc *document) cannotHold(what string) error {
	return fmt.Errorf("a %s plan has no place for %s; leave that out, or make a native plan: ralph convert %s",
		doc.format.name(), what, doc.path)
}

// inOrderOnly refuses a draft with needs, for a format that has only an order.
// To need the last task is to follow it, which is what a new task does.
func (doc *document) inOrderOnly(d Draft) error {
	if n := len(doc.tasks); d.Needs == nil || n > 0 && slices.Equal(d.Needs, []string{doc.tasks[n-1].ID}) {
		return nil
	}
	return doc.cannotHold("what a task needs")
}

// task checks the draft and returns what it should read back as, its body aside.
func (d Draft) task(doc *document) (Task, error) {
	t := Task{ID: d.ID, Title: d.Title, Mark: Open, Needs: d.Needs}
	if err := doc.checkID(d.ID); err != nil {
		return t, fmt.Errorf("%q cannot be an id: %w", shown(d.ID), err)
	}
	if i := slices.IndexFunc(doc.entries, func(e *entry) bool { return fold(e.ID) == fold(d.ID) }); i >= 0 {
		return t, fmt.Errorf("%s is already the id of the task on line %d", d.ID, doc.entries[i].Line)
	}
	if d.Title == "" {
		return t, fmt.Errorf("%s has no title", d.ID)
	}
	if !doc.native() {
		return t, d.fitsForeign(doc)
	}
	for _, id := range d.Needs {
		if !slices.Equal(words(id), []string{id}) || strings.EqualFold(id, "none") {
			return t, fmt.Errorf("needs: %q is not an id", shown(id))
		}
	}
	for _, command := range d.Verify {
		if isBlank(command) || strings.ContainsAny(command, "\r\n") {
			return t, fmt.Errorf("verify: %q is not a command on one line", shown(command))
		}
		t.Verify = append(t.Verify, command)
	}
	if d.Gate != "" {
		if err := setGate(&t, d.Gate); err != nil {
			return t, fmt.Errorf("gate: %w", err)
		}
	}
	return t, nil
}

// fitsForeign refuses what no other format has, and needs that its reader would only warn of.
func (d Draft) fitsForeign(doc *document) error {
	switch {
	case d.Gate != "":
		return doc.cannotHold("a gate")
	case len(d.Verify) > 0:
		return doc.cannotHold("a task's own check")
	}
	for _, id := range d.Needs {
		if !slices.ContainsFunc(doc.entries, func(e *entry) bool { return e.ID == id }) {
			return fmt.Errorf("it needs %s, which is not in the plan", shown(id))
		}
	}
	return nil
}

// extends reports whether doc is before with one more task, the one wanted.
func (doc *document) extends(before *document, want Task) bool {
	n := len(before.tasks)
	if doc.fault != nil || doc.format.name() != before.format.name() || len(doc.tasks) != n+1 ||
		len(doc.warnings) > len(before.warnings) || len(doc.omissions) > len(before.omissions) {
		return false
	}
	got := doc.tasks[n].Task
	if !doc.native() {
		return got.ID == want.ID && got.Mark == Open && strings.HasPrefix(got.Title, want.Title)
	}
	want.Line, want.Body = got.Line, got.Body
	return reflect.DeepEqual(got, want)
}
