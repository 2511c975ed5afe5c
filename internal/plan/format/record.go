package format

import (
	"cmp"
	"slices"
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

// describeAround is describe for a whole file, less the fields that hold its tasks.
func describeAround(root *value.Value, records []*value.Value, except ...string) string {
	isTask := make(map[*value.Value]bool, len(records))
	for _, v := range records {
		isTask[v] = true
	}
	var holdsTask func(v *value.Value) bool
	holdsTask = func(v *value.Value) bool { return isTask[v] || slices.ContainsFunc(v.Items, holdsTask) }
	rest := &value.Value{Kind: value.Object, Items: slices.DeleteFunc(slices.Clone(root.Fields()), holdsTask)}
	return describe(rest, except...)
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
