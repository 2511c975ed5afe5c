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
	e := &graph.Entry{Asks: new("")}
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
	e := recordEntry(v, append(bookkeeping, key)...)
	e.Written, e.NoSkip = graph.Open, true
	if v.Get(key).Flag() {
		e.Written = graph.Done
	}
	e.Write = func(m graph.Mark) []textfile.Splice {
		return []textfile.Splice{v.Set(key, strconv.FormatBool(m == graph.Done))}
	}
	return e
}

// A vocabulary has a format's words for each mark. The first is the one to write.
type vocabulary map[graph.Mark][]string

// statusEntry is recordEntry for a record that keeps its mark as a word.
func statusEntry(v *value.Value, words vocabulary, bookkeeping ...string) *graph.Entry {
	e, status := recordEntry(v, append(bookkeeping, "status")...), v.Get("status").Str()
	for mark, known := range words {
		if isAmong(status, known) {
			e.Written = mark
		}
	}
	if e.Written == "" && status != "" {
		v.File.Warn(v.Get("status").Line, "the status %q is not known, so the task counts as open",
			textfile.Shown(status))
	}
	e.Written = cmp.Or(e.Written, graph.Open)
	e.Write = func(m graph.Mark) []textfile.Splice {
		return []textfile.Splice{v.Set("status", strconv.Quote(words[m][0]))}
	}
	return e
}
