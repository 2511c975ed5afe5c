package viz

import (
	"slices"
	"strings"

	"ralph/internal/status"
	"ralph/internal/text"
)

const (
	leastTitle   = 20 // columns that a title keeps, before a note or it moves to another line
	longestCause = 200
)

// table sets the words to the right of the drawing.
type table struct {
	width, id, state int
	paint            func(status.TaskStatus, string) string
}

func newTable(sketches []sketch, width int, paint func(status.TaskStatus, string) string) table {
	t := table{width: width, paint: paint}
	for _, s := range sketches {
		t.state = max(t.state, len(s.Label()))
	}
	for _, s := range sketches {
		if id := columns(s.ID); id+t.state+4+leastTitle <= width { // a longer one moves only its own row
			t.id = max(t.id, id)
		}
	}
	return t
}

// lines says what a task is and how it stands. Ids and commands are never cut.
func (t table) lines(s sketch) []string {
	id, label := pad(text.Line(s.ID, 0), t.id), s.Label()
	var lines []string
	if columns(id)+2+len(label) > t.width {
		lines, id = wrap(id, t.width), ""
	}
	head := id + "  " + t.paint(s.TaskStatus, label)
	gap := strings.Repeat(" ", t.state-len(label)+2)
	room := t.width - columns(id) - t.state - 4

	needs, notes := needsInWords(s), why(s.TaskStatus)
	if needs != "" {
		needs = " (" + needs + ")"
	}
	switch least := min(leastTitle, columns(cut(s.Title, t.width))); {
	case room-columns(needs) >= least:
		head += gap + cut(s.Title, room-columns(needs)) + needs
	case room >= least:
		head, notes = head+gap+cut(s.Title, room), slices.Insert(notes, 0, needs)
	default:
		notes = slices.Insert(notes, 0, cut(s.Title, t.width-2), needs)
	}
	lines = append(lines, head)
	for _, note := range notes {
		for _, line := range wrap(note, t.width-2) {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

// needsInWords names the tasks that one waits for, and any other need that no line shows.
func needsInWords(s sketch) string {
	var parts, named []string
	if waitsOnTasks(s.TaskStatus) && s.Reason != "" {
		parts, named = []string{s.Reason}, strings.Fields(strings.ReplaceAll(s.Reason, ",", " "))
	}
	others := slices.DeleteFunc(slices.Clone(s.undrawn), func(id string) bool { return slices.Contains(named, id) })
	if len(others) > 0 {
		parts = append(parts, "after "+strings.Join(others, ", "))
	}
	return text.Line(strings.Join(parts, "; "), 0)
}

// why says what holds a task up, other than tasks, and what to type about it.
func why(t status.TaskStatus) (notes []string) {
	reason, workspace, editable := strings.Cut(t.Reason, "\n"+status.EditHint)
	if t.Blocked == nil {
		reason, _, _ = strings.Cut(reason, "\n") // the rest is a check's output
	}
	if reason != "" && !waitsOnTasks(t) {
		notes = append(notes, cut(reason, longestCause))
	}
	if editable {
		notes = append(notes, cut(status.EditHint+workspace, longestCause))
	}
	if t.Next != "" {
		notes = append(notes, "next: "+t.Next)
	}
	return notes
}
