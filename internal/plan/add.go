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
func Add(path string, data []byte, d Draft) (out []byte, id string, err error) {
	doc := read(path, data)
	if doc.fault != nil {
		return nil, "", doc.fault
	}
	d.ID = cmp.Or(d.ID, doc.nextID())
	d.Title = text.Line(d.Title, 0)
	d.Body = joinLines(strings.Split(text.Clean(d.Body), "\n"))
	want, err := d.task(doc)
	if err != nil {
		return nil, "", fmt.Errorf("%s: cannot add the task: %w", path, err)
	}
	for _, change := range doc.format.add(doc, d) {
		out := doc.apply(change)
		if after := read(path, out); after.extends(doc, want) {
			// A last task closes no cycle by following another, and the plan
			// may be one that is only ever built with --independent.
			if err := after.link(Options{Independent: true}); err != nil {
				return nil, "", err
			}
			return out, d.ID, nil
		}
	}
	return nil, "", fmt.Errorf("%s: cannot add the task, as it would not read back: close any code fence or comment left open", path)
}

// task checks the draft and returns what it should read back as, its body aside.
func (d Draft) task(doc *document) (Task, error) {
	t := Task{ID: d.ID, Title: d.Title, Mark: Open, Needs: d.Needs}
	if err := checkID(d.ID); err != nil {
		return t, fmt.Errorf("%q cannot be an id: %w", shown(d.ID), err)
	}
	if i := slices.IndexFunc(doc.entries, func(e *entry) bool { return fold(e.ID) == fold(d.ID) }); i >= 0 {
		return t, fmt.Errorf("%s is already the id of the task on line %d", d.ID, doc.entries[i].Line)
	}
	if d.Title == "" {
		return t, fmt.Errorf("%s has no title", d.ID)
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

// extends reports whether doc is before with one more task, the one wanted.
func (doc *document) extends(before *document, want Task) bool {
	n := len(before.entries)
	if doc.fault != nil || len(doc.entries) != n+1 || len(doc.warnings) > len(before.warnings) {
		return false
	}
	got := doc.entries[n].Task
	want.Line, want.Body = got.Line, got.Body
	return reflect.DeepEqual(got, want)
}
