package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// recordEntry returns a record as a task. All but the keys that are named describe it.
func recordEntry(v *value.Value, bookkeeping ...string) *graph.Entry {
	e := &graph.Entry{Asks: new(""), Record: v}
	title := cmp.Or(v.Get("title"), v.Get("name")).Str()
	e.ID, e.Line = v.Get("id").ID(), v.Line
	if e.Title = text.Line(title, 0); title == "" {
		e.Title = text.Line(v.Get("description").Str(), 72)
	}
	e.Body = describe(v, append(bookkeeping, "id", "title", "name")...)
	for _, field := range v.Fields() {
		if isAmong(field.Key.Text, askingKeys) {
			*e.Asks += prose(field) + "\n"
		}
	}
	return e
}

func isAmong(key string, keys []string) bool {
	return slices.ContainsFunc(keys, func(other string) bool { return value.SameKey(key, other) })
}

// askingKeys are those with which the formats say what a task is.
var askingKeys = strings.Fields("description details design acceptanceCriteria testStrategy body")

// describe renders an object as prose, less the given keys and its timestamps.
func describe(v *value.Value, except ...string) string {
	parts := []string{""} // the description goes first
	seen := map[string]bool{}
	for _, field := range v.Fields() {
		key := field.Key.Text
		overridden := field.Borrowed && seen[key]
		seen[key] = true
		if strings.HasSuffix(key, "At") || strings.HasSuffix(strings.ToLower(key), "_at") ||
			overridden || isAmong(key, except) {
			continue
		}
		switch s := prose(field); {
		case s == "":
		case value.SameKey(key, "description") && parts[0] == "":
			parts[0] = s
		case field.Kind == value.Scalar && !strings.Contains(s, "\n"):
			parts = append(parts, label(key)+": "+s)
		default:
			parts = append(parts, label(key)+":\n"+s)
		}
	}
	return textfile.Paragraphs(parts...)
}

func prose(v *value.Value) string {
	var lines []string
	for _, item := range v.Items {
		s := strings.ReplaceAll(prose(item), "\n", "\n  ")
		switch {
		case s == "":
		case item.Key == nil:
			lines = append(lines, "- "+s)
		case item.Kind == value.Scalar:
			lines = append(lines, item.Key.Text+": "+s)
		default:
			lines = append(lines, item.Key.Text+":\n  "+s)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), strings.TrimSpace(text.Clean(v.Text)))
}

// label turns acceptanceCriteria and acceptance_criteria into "Acceptance criteria".
func label(key string) string {
	var out []rune
	last := ' '
	for _, r := range strings.ReplaceAll(key, "_", " ") {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			out = append(out, ' ')
		}
		out, last = append(out, unicode.ToLower(r)), r
	}
	if len(out) > 0 {
		out[0] = unicode.ToUpper(out[0])
	}
	return string(out)
}

// flagEntry is recordEntry for a record that keeps its mark as true or false, under key.
func flagEntry(v *value.Value, key string, bookkeeping ...string) *graph.Entry {
	if !v.Has(key) && v.Has("status") { // people adapt these formats, and a finished task must not run again
		return statusEntry(v, commonStatuses, bookkeeping...)
	}
	e := recordEntry(v, append(bookkeeping, key)...)
	e.Written, e.NoSkip = graph.Open, true
	if v.Get(key).Flag() {
		e.Written = graph.Done
	}
	e.Write = func(m graph.Mark) []textfile.Splice {
		return []textfile.Splice{v.Set(key, strconv.FormatBool(m == graph.Done))}
	}
	refuseShared(e, v, v.Get(key))
	return e
}

// A vocabulary has a format's words for each mark. The first is the one to write.
type vocabulary map[graph.Mark][]string

// held stands in a vocabulary for an open task that its tool would not start. It gets a manual gate.
const held graph.Mark = "held"

var commonStatuses = vocabulary{
	graph.Open:    {"pending", "todo", "open", "in-progress", "not-started", "failing", "planned", "ready", "active"},
	graph.Done:    {"done", "completed", "complete", "passing", "passed", "pass", "implemented", "verified", "closed"},
	graph.Skipped: {"cancelled", "canceled", "skipped", "deferred"},
	held:          {"blocked", "review"},
}

func (words vocabulary) markOf(status string) graph.Mark {
	for _, mark := range []graph.Mark{graph.Done, graph.Open, graph.Skipped, held} {
		if isAmong(status, words[mark]) {
			return mark
		}
	}
	return ""
}

// statusEntry is recordEntry for a record that keeps its mark as a word.
func statusEntry(v *value.Value, words vocabulary, bookkeeping ...string) *graph.Entry {
	e := recordEntry(v, append(bookkeeping, "status")...)
	readStatus(e, v, v.Get("status"), words)
	return e
}

// readStatus gives an entry the mark in a field of an object. With no field, it is open, and a tick adds one.
func readStatus(e *graph.Entry, v, field *value.Value, words vocabulary) {
	status := field.Str()
	switch e.Written = words.markOf(status); {
	case e.Written == held:
		e.Written = graph.Open
		hold(v.File, e, "its status is "+textfile.Shown(status))
	case e.Written == "" && status != "":
		v.File.Warn(field.Line, "the status %q is not known, so the task counts as open", textfile.Shown(status))
	}
	e.Written = cmp.Or(e.Written, graph.Open)
	e.Write = func(m graph.Mark) []textfile.Splice {
		return []textfile.Splice{v.SetField(field, "status", v.Quoted(words[m][0], field))}
	}
	refuseShared(e, v, field)
}

// hold keeps the scheduler from starting an open task, and says why.
func hold(file *textfile.File, e *graph.Entry, why string) {
	if e.Written == graph.Open && e.Gate == "" {
		e.Gate = "manual"
		file.Warn(e.Line, "%s is not ready, so ralph does not start it: %s", strconv.Quote(textfile.Shown(e.Title)), why)
	}
}

func refuseShared(e *graph.Entry, v, field *value.Value) {
	if !v.Replaceable(field) {
		v.File.Fail(e.Line, "an alias shares this task's status, or that takes several lines, "+
			"so it cannot be ticked alone: write the task out in full")
		e.Write = nil
	}
}

// priorityOf reads a priority that is a word. Medium is zero.
func priorityOf(v *value.Value) int {
	return map[string]int{"critical": 2, "high": 1, "low": -1}[strings.ToLower(v.Get("priority").Str())]
}

// inFileOrder makes each task follow the one above, unless one says that it needs a later one.
func inFileOrder(doc *graph.Document) {
	below := map[string]bool{}
	for _, e := range slices.Backward(doc.Entries) {
		if slices.ContainsFunc(e.Needs, func(id string) bool { return below[graph.FoldID(id)] }) {
			return
		}
		below[graph.FoldID(e.ID)] = true
	}
	doc.Waves = graph.InTurn(doc.Entries)
}
