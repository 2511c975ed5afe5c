package freeform

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// A Task is a section, an item of a list, a row of a table or a line, with no box of its own.
type Task struct {
	outline.Span
	name
	text   field  // its name, with any signs
	status *field // its status line or cell
	done   bool   // something outside it says so, which holds unless it says otherwise itself

	section *section // if it is one
	block   *block   // if it is in one
	number  string   // its place in a numbered list that is the whole plan
	topic   string   // the items that it is under
	cells   *string  // the rest of its row
}

func (f *layout) newTask(span outline.Span, name field) *Task {
	t := &Task{Span: span, text: name, status: f.status(span)}
	t.title = strings.Trim(strings.ReplaceAll(t.signed().unsigned(), "**", ""), ": ")
	return t
}

func (f *layout) asTasks(found []*section) (tasks []*Task) {
	for _, s := range found {
		t := &Task{Span: s.Span, name: s.name, text: s.heading, status: f.status(s.Span), section: s}
		t.done = s.parent.done || s.rest != "" && (opensDone().MatchString(s.rest) ||
			signed{text: s.rest}.mark() == graph.Done)
		tasks = append(tasks, t)
	}
	return tasks
}

func (t *Task) signed() signed { return signed{t.text.String(), t.section != nil} }

func (t *Task) scope() scope {
	if t.section != nil {
		return t.section.scope
	}
	return t.block.scope
}

// mentions returns the phase or step that an item or a row speaks of.
func (t *Task) mentions() name {
	if t.id != "" {
		return t.name
	}
	return parseName(t.title)
}

// ownMark returns what a task says of itself, its boxes aside, if anything.
func (t *Task) ownMark() graph.Mark {
	sign, status := t.signed().mark(), graph.Mark("")
	if t.status != nil {
		status = statusMark(t.status.String())
	}
	if sign == graph.Done || t.signed().endsIn(openSign) {
		return sign
	}
	return cmp.Or(status, sign)
}

// Read makes the tasks the document's, each after the one above, and accounts for the rest of the file. Body returns
// what is under an item of a list.
func (f *File) Read(tasks []*Task, body func(outline.Item) string) {
	doc := f.doc
	doc.Unmarked, f.Items = len(f.Boxes) == 0, nil
	uses, entries, listedAsDone := map[string]int{}, map[*Task]*graph.Entry{}, map[*graph.Entry]bool{}
	for _, t := range tasks {
		uses[t.key()]++
	}
	f.applyClaims(tasks, uses)
	for _, t := range tasks {
		e := f.entry(t, body)
		if t.section != nil && t.kind != phase && t.id != "" && uses[t.key()] > 1 && t.section.parent.id != "" {
			e.ID = t.section.parent.id + "." + e.ID
		} else if t.kind <= numbered && uses[t.key()] > 1 && t.id != "" { // each list counts from one
			e.ID = ""
		}
		entries[t], f.Items, doc.Entries = e, append(f.Items, outline.Item{Span: t.Span}), append(doc.Entries, e)
		listedAsDone[e] = t.isListedAsDone()
	}
	inOrder := slices.Clone(doc.Entries)
	f.group(tasks, entries)
	f.warnOfClaims(inOrder)
	open := only(tasks, func(t *Task) bool { return entries[t].Written == graph.Open })
	f.warnOfAbsent(open)
	if !f.warnOfProse(open) && len(open) == len(tasks) {
		f.warnOfProgress()
	}
	// Lists of finished work go first, so that a new task can follow the last one and not be taken for done.
	first := func(e *graph.Entry) bool { return listedAsDone[e] }
	doc.Entries = append(only(doc.Entries, first), slices.DeleteFunc(doc.Entries, first)...)
	doc.Waves = graph.InTurn(only(doc.Entries, func(e *graph.Entry) bool { return !e.IsGroup }))
	f.account(false)
	f.ReadRest(doc, "here the tasks are headings or plain items, and this is in none of them; "+
		"to take the boxes, pass --by box")
}

func (t *Task) isListedAsDone() bool { return t.block != nil && t.block.role == finished }

// group puts headings in their phases, or else items under their headings.
func (f *File) group(tasks []*Task, entries map[*Task]*graph.Entry) {
	if !slices.ContainsFunc(tasks, isSection) {
		f.GroupByHeading(f.doc)
		return
	}
	groups := map[*section]*graph.Entry{}
	for _, t := range tasks {
		up := f.sectionAt(t.First)
		if t.section != nil {
			up = up.parent
		} else {
			entries[t].Heading = up.full()
		}
		if up.kind <= numbered {
			continue
		}
		if groups[up] == nil {
			groups[up] = &graph.Entry{Task: graph.Task{Title: up.full(), Line: f.Number(up.First)}}
			f.doc.Entries = append(f.doc.Entries, groups[up])
		}
		groups[up].Adopt(entries[t])
	}
}

// entry returns a task that is done if its name, its status or all its boxes say so, or else something outside it.
func (f *File) entry(t *Task, body func(outline.Item) string) *graph.Entry {
	boxes := outline.StartingIn(f.Boxes, t.Span)
	e := f.BoxesEntry(boxes)
	e.ID, e.Title, e.Line = cmp.Or(t.id, t.number), text.Line(t.title, 0), f.Number(t.First)
	if t.word != "" && (t.kind <= phase || t.section == nil) {
		e.ID, e.Title = strings.ToLower(t.word)+"-"+t.id, text.Line(t.full(), 0)
	}
	switch {
	case t.section != nil:
		e.Body = strings.TrimPrefix(t.section.rest+"\n"+f.TextOf(outline.Span{First: t.First + 1, End: t.End}), "\n")
		e.Body = strings.TrimSuffix(e.Body, "\n")
	case t.cells != nil:
		e.Body = *t.cells
	default:
		if e.Body = body(outline.Item{Span: t.Span}); e.ID == "" {
			e.ID, e.Title = graph.CutID(e.Title)
		}
	}
	if t.status != nil && t.cells == nil {
		e.Asks = new(strings.Replace(e.Body, strings.TrimSpace(t.status.line.Text), "", 1))
	}
	if t.topic != "" {
		e.Title = text.Line(t.topic+": "+e.Title, 0)
	}
	switch own := t.ownMark(); {
	case own == graph.Done, own == graph.Skipped && !t.signed().endsIn(openSign):
		e.Written = own
	case own == "" && t.done:
		e.Written = graph.Done
	case own == "" && e.Written == graph.Open && t.status != nil && hasLetter(t.status.String()):
		f.doc.Warn(t.status.line.Number, "the status %q is not known, so the task counts as open",
			textfile.Shown(t.status.String()))
	case own == "" && t.section == nil && headingDone().MatchString(t.title):
		f.doc.Warn(e.Line, "this task is taken as open: if it is done, end its line with %s", doneSign)
	}
	tickBoxes := e.Write
	e.Write = func(m graph.Mark) []textfile.Splice { return append(tickBoxes(m), f.write(t, m, len(boxes) > 0)...) }
	return e
}

// write changes the signs that a task has, and adds one only if none of them says enough.
func (f *File) write(t *Task, m graph.Mark, hasBoxes bool) (splices []textfile.Splice) {
	if t.status != nil {
		splices = append(splices, t.status.replace(statusFor(m, t.status.String())))
	}
	name, sign := t.signed().reopened(), ""
	if m == graph.Done {
		name = t.signed().ticked(f.tick)
	}
	switch says := name.mark(); {
	case m == graph.Done && says != m && !hasBoxes && t.status == nil && (says != "" || !t.done):
		sign = " " + f.tick
	case m == graph.Open && (says == graph.Done || says == "" && t.done && t.status == nil):
		sign = " " + openSign
	}
	return append(splices, t.text.replace(name.text+sign))
}

// Next returns the line that would start a task after the last one, and the indentation of what is under it. It is
// empty if a task can only be written by hand.
func (f *File) Next(tasks []*Task, id, title string) (line, indent string, after outline.Span) {
	open := only(tasks, func(t *Task) bool { return !t.isListedAsDone() })
	if len(open) == 0 {
		return "", "", after
	}
	switch last := open[len(open)-1]; {
	case last.section != nil && last.kind > phase || last.section != nil && last.kind == numbered && last.word == "":
		if last.section.level < labelLevel && !slices.ContainsFunc(tasks,
			func(t *Task) bool { return t.kind == phase }) {
			line = strings.Repeat("#", last.section.level) + " " + strings.TrimSpace(last.word+" "+id) + ": " + title
		}
		return line, "", last.Span
	case last.section == nil && last.cells == nil && last.number == "" && last.topic == "":
		if space, bullet, _ := outline.CutBullet(f.Lines[last.First].Text); bullet != "" {
			return space + bullet + " " + id + ": " + title, space + strings.Repeat(" ", len(bullet)+1), last.Span
		}
	}
	return "", "", after
}
