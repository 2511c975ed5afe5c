package format

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// A Draft is a task to add. Its title and body may come from an agent: nothing in them can become another task or a
// setting.
type Draft struct {
	ID     string // empty: the next free one
	Title  string
	Body   string
	Gate   string
	Needs  []string // nil: follow the task above; empty: need nothing
	Verify []string
}

// Add tries the format's ways to write a draft, and keeps the first that reads back as it was meant.
func Add(path string, data []byte, opts graph.Options, d Draft) (out []byte, id string, err error) {
	// A last task closes no cycle by following another, and the plan may be one that is only ever built with
	// --independent.
	opts.Independent, opts.BySection = true, false
	doc, f := read(path, data, opts)
	if doc.Fault != nil {
		return nil, "", doc.Fault
	}
	d.ID = cmp.Or(d.ID, doc.NextID())
	d.Title = text.Line(d.Title, 0)
	d.Body = textfile.JoinLines(strings.Split(text.Clean(d.Body), "\n"))
	want, err := d.task(doc)
	var ways []textfile.Splice
	if err == nil {
		ways, err = f.add(doc, d)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: cannot add the task: %w", path, err)
	}
	for _, change := range ways {
		out := doc.Apply(change)
		if after := Read(path, out, opts); gainsTask(doc, after, want) {
			if err := after.Link(); err != nil {
				return nil, "", err
			}
			return out, d.ID, nil
		}
	}
	return nil, "", fmt.Errorf("%s: cannot add the task, as it would not read back: give it an id like the others, "+
		"and close any code fence or comment left open", path)
}

// task checks the draft and returns what it should read back as, its body aside.
func (d Draft) task(doc *graph.Document) (graph.Task, error) {
	t := graph.Task{ID: d.ID, Title: d.Title, Mark: graph.Open, Needs: d.Needs}
	if err := doc.CheckID(d.ID); err != nil {
		return t, fmt.Errorf("%q cannot be an id: %w", textfile.Shown(d.ID), err)
	}
	sameID := func(e *graph.Entry) bool { return graph.FoldID(e.ID) == graph.FoldID(d.ID) }
	if i := slices.IndexFunc(doc.Entries, sameID); i >= 0 {
		return t, fmt.Errorf("%s is already the id of the task on line %d", d.ID, doc.Entries[i].Line)
	}
	if d.Title == "" {
		return t, fmt.Errorf("%s has no title", d.ID)
	}
	if !doc.Native() {
		return t, d.fitsForeign(doc)
	}
	for _, id := range d.Needs {
		if !slices.Equal(textfile.Words(id), []string{id}) || strings.EqualFold(id, "none") {
			return t, fmt.Errorf("needs: %q is not an id", textfile.Shown(id))
		}
	}
	for _, command := range d.Verify {
		if textfile.IsBlank(command) || strings.ContainsAny(command, "\r\n") {
			return t, fmt.Errorf("verify: %q is not a command on one line", textfile.Shown(command))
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
func (d Draft) fitsForeign(doc *graph.Document) error {
	switch {
	case d.Gate != "":
		return cannotHold(doc, "a gate")
	case len(d.Verify) > 0:
		return cannotHold(doc, "a task's own check")
	}
	for _, id := range d.Needs {
		if !slices.ContainsFunc(doc.Entries, func(e *graph.Entry) bool { return e.ID == id }) {
			return fmt.Errorf("it needs %s, which is not in the plan", textfile.Shown(id))
		}
	}
	return nil
}

// gainsTask reports whether after is before with one more task, the one wanted.
func gainsTask(before, after *graph.Document, want graph.Task) bool {
	n := len(before.Tasks)
	if after.Fault != nil || after.Format != before.Format || len(after.Tasks) != n+1 || after.WarnsMore(before.File) {
		return false
	}
	got := after.Tasks[n].Task
	if !after.Native() {
		return got.ID == want.ID && got.Mark == graph.Open && strings.HasPrefix(got.Title, want.Title)
	}
	want.Line, want.Heading, want.Body = got.Line, got.Heading, got.Body
	return reflect.DeepEqual(got, want)
}

// cannotHold is the refusal of a draft that a format has no place for.
func cannotHold(doc *graph.Document, what string) error {
	return fmt.Errorf("a %s plan has no place for %s; leave that out, or make a native plan: ralph convert %s",
		doc.Format, what, doc.Path)
}

// inOrderOnly refuses a draft with needs, for a format that has only an order. To need the last task is to follow it,
// which is what a new task does.
func inOrderOnly(doc *graph.Document, d Draft) error {
	if n := len(doc.Tasks); d.Needs == nil || n > 0 && slices.Equal(d.Needs, []string{doc.Tasks[n-1].ID}) {
		return nil
	}
	return cannotHold(doc, "what a task needs")
}

// needsOf returns what a draft needs, as a list spells ids. That is the last task unless it says.
func needsOf(doc *graph.Document, d Draft, list *value.Value) []any {
	if n := len(doc.Tasks); d.Needs == nil && n > 0 {
		d.Needs = []string{doc.Tasks[n-1].Section().ID}
	}
	ids := []any{}
	for _, id := range d.Needs {
		ids = append(ids, list.IDLike(id))
	}
	return ids
}

// addBox returns the ways to write a box after the last task.
func addBox(o *outline.Outline, title, body string, settings ...string) (ways []textfile.Splice) {
	for _, body := range bodies(body) {
		ways = append(ways, o.Insert(o.Render(title, body, settings)))
	}
	return ways
}

// bodies offers the body as it is, and then fenced, where nothing has a meaning.
func bodies(body string) []string {
	// A body that repeats one of the draft's settings must not pass for it.
	if slices.ContainsFunc(strings.Split(body, "\n"), isSetting) {
		return []string{outline.Fenced(body)}
	}
	return []string{body, outline.Fenced(body)}
}
