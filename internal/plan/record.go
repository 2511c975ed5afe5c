package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ralph/internal/text"
)

// entry returns a record as a task. All but the keys that are named describe it.
func (v *value) entry(bookkeeping ...string) *entry {
	e := &entry{}
	title := cmp.Or(v.get("title"), v.get("name")).str()
	e.ID, e.Line = v.get("id").id(), v.line
	if e.Title = text.Line(title, 0); title == "" {
		e.Title = text.Line(v.get("description").str(), 72)
	}
	e.Body = v.describe(append(bookkeeping, "id", "title", "name")...)
	asks := ""
	for _, field := range v.fields() {
		if slices.ContainsFunc(askingKeys, func(key string) bool { return sameKey(field.key.text, key) }) {
			asks += field.prose() + "\n"
		}
	}
	e.asks = &asks
	return e
}

// askingKeys are those with which the formats say what a task is.
var askingKeys = strings.Fields("description details design acceptanceCriteria testStrategy body")

// describe renders an object as prose, less the given keys and its timestamps.
func (v *value) describe(except ...string) string {
	parts := []string{""} // the description goes first
	seen := map[string]bool{}
	for _, field := range v.fields() {
		key := field.key.text
		overridden := field.borrowed && seen[key]
		seen[key] = true
		if strings.HasSuffix(key, "At") || strings.HasSuffix(strings.ToLower(key), "_at") || overridden ||
			slices.ContainsFunc(except, func(other string) bool { return sameKey(key, other) }) {
			continue
		}
		switch s := field.prose(); {
		case s == "":
		case sameKey(key, "description") && parts[0] == "":
			parts[0] = s
		case field.kind == scalar && !strings.Contains(s, "\n"):
			parts = append(parts, label(key)+": "+s)
		default:
			parts = append(parts, label(key)+":\n"+s)
		}
	}
	return paragraphs(parts...)
}

func (v *value) prose() string {
	var lines []string
	for _, item := range v.items {
		s := strings.ReplaceAll(item.prose(), "\n", "\n  ")
		switch {
		case s == "":
		case item.key == nil:
			lines = append(lines, "- "+s)
		case item.kind == scalar:
			lines = append(lines, item.key.text+": "+s)
		default:
			lines = append(lines, item.key.text+":\n  "+s)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), strings.TrimSpace(text.Clean(v.text)))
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

// markByFlag gives an entry the mark that its record keeps as true or false.
func (v *value) markByFlag(e *entry, key string) {
	e.written, e.noSkip = Open, true
	if v.get(key).flag() {
		e.written = Done
	}
	e.write = func(m Mark) []splice { return []splice{v.set(key, strconv.FormatBool(m == Done))} }
}

// A vocabulary has a format's words for each mark. The first is the one to write.
type vocabulary map[Mark][]string

// markByStatus gives an entry the mark that its record keeps as a word.
func (v *value) markByStatus(e *entry, words vocabulary) {
	status := v.get("status").str()
	for mark, known := range words {
		if slices.ContainsFunc(known, func(word string) bool { return sameKey(word, status) }) {
			e.written = mark
		}
	}
	if e.written == "" && status != "" {
		v.doc.warn(v.get("status").line, "the status %q is not known, so the task counts as open", shown(status))
	}
	e.written = cmp.Or(e.written, Open)
	e.write = func(m Mark) []splice { return []splice{v.set("status", strconv.Quote(words[m][0]))} }
}

// set returns the change that gives an object's key a literal, adding the key if need be.
func (v *value) set(key, literal string) splice {
	switch field := v.get(key); {
	case field != nil && !field.borrowed && field.from == field.to: // YAML's "key:" and nothing
		return splice{field.from, field.to, " " + literal}
	case field != nil && !field.borrowed:
		return splice{field.from, field.to, literal}
	case v.to == 0:
		return v.addYAMLKey(key + ": " + literal)
	}
	return v.appendJSON(strconv.Quote(key) + v.colon() + literal)
}
