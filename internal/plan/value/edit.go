package value

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// Set returns the change that gives an object's key a literal, adding the key if need be.
func (v *Value) Set(key, literal string) textfile.Splice { return v.SetField(v.Get(key), key, literal) }

// SetField is Set for a field that has been looked up.
func (v *Value) SetField(field *Value, key, literal string) textfile.Splice {
	switch {
	case field != nil && !field.Borrowed && field.From == field.To: // YAML's "key:" and nothing
		return textfile.Splice{From: field.From, To: field.To, With: " " + literal}
	case field != nil && !field.Borrowed:
		return textfile.Splice{From: field.From, To: field.To, With: literal}
	case v.To == 0:
		return v.addYAMLKey(key + ": " + literal)
	}
	return v.appendJSON(strconv.Quote(key) + v.colon() + literal)
}

// Quoted spells a word as a value of this object: in the quotes of the one that it replaces, and in YAML with none if
// it can.
func (v *Value) Quoted(word string, old *Value) string {
	quote := byte(0)
	if old != nil && old.From < old.To {
		quote = v.File.Text[old.From]
	}
	switch {
	case quote == '\'':
		return "'" + strings.ReplaceAll(word, "'", "''") + "'"
	case quote != '"' && v.To == 0 && plainWord().MatchString(word):
		return word
	}
	return literal(word)
}

var plainWord = text.Regexp(`^\pL[\pL\pN _-]*$`)

// Replaceable reports whether a field of this object can be set, or added, with no effect on any other.
func (v *Value) Replaceable(field *Value) bool {
	switch {
	case v.Shared, len(v.Items) > 0 && v.Items[0].Borrowed:
		return false
	case field == nil, field.Borrowed, v.To != 0:
		return true
	}
	source := v.File.Text[field.From:field.To]
	return !field.Shared && (strings.HasPrefix(source, "*") || strings.Contains(source, field.Text))
}

// AppendRecord adds an object of keys and values, given in turn, to a JSON array or to a YAML list that is laid out by
// indentation. For anything else it returns nil.
func (v *Value) AppendRecord(pairs ...any) []textfile.Splice {
	switch {
	case v != nil && v.Kind == Array && v.To != 0:
		return []textfile.Splice{v.appendJSON(v.First().Record(pairs...))}
	case v.First() != nil && v.block:
		return []textfile.Splice{v.appendYAML(pairs)}
	}
	return nil
}

// IDLike returns an id as a number if the list's first record has such an id.
func (v *Value) IDLike(id string) any {
	model := v.First().Get("id")
	isNumber := strings.Trim(id, "0123456789") == "" && id[0] != '0'
	if isNumber && (model == nil || v.File.Text[model.From] != '"') {
		return json.Number(id)
	}
	return id
}

// Record renders keys and values, given in turn, as a JSON object laid out like v, which may be nil.
func (v *Value) Record(pairs ...any) string {
	opening, gap, colon, closing := "", " ", ": ", ""
	if n := len(v.Fields()); n > 0 {
		opening, closing = v.File.Text[v.From+1:v.Items[0].Key.From], v.File.Text[v.Items[n-1].To:v.To-1]
		gap, colon = v.gap(), v.colon()
	}
	var fields []string
	for pair := range slices.Chunk(pairs, 2) {
		fields = append(fields, literal(pair[0])+colon+literal(pair[1]))
	}
	return "{" + opening + strings.Join(fields, ","+gap) + closing + "}"
}

// gap returns the white space before the last item of an array or object.
func (v *Value) gap() string {
	last := v.Items[len(v.Items)-1]
	before := v.File.Text[:cmp.Or(last.Key, last).From]
	return before[len(strings.TrimRight(before, jsonSpace)):]
}

// colon returns what an object has between a key and its value.
func (v *Value) colon() string {
	if len(v.Items) == 0 {
		return ": "
	}
	return v.File.Text[v.Items[0].Key.To:v.Items[0].From]
}

// appendJSON adds an item to an array or object, laid out like the last one.
func (v *Value) appendJSON(item string) textfile.Splice {
	if len(v.Items) == 0 {
		return textfile.Insert(v.From+1, item)
	}
	return textfile.Insert(v.Items[len(v.Items)-1].To, ","+v.gap()+item)
}

// addYAMLKey adds "key: value" to a mapping, on a line of its own if it can. The parser does not say where a value
// ends, only where the next key starts.
func (v *Value) addYAMLKey(entry string) textfile.Splice {
	own := slices.DeleteFunc(slices.Clone(v.Items), func(field *Value) bool { return field.Borrowed })
	last := own[len(own)-1]
	at := last.Key.From
	if !v.block {
		return textfile.Insert(at, entry+", ")
	}
	start, end := v.File.LineAround(at)
	newline := v.File.EOL() + strings.Repeat(" ", at-start)
	if last.Text != "" && last.From < end && strings.Contains(v.File.Text[last.From:end], last.Text) &&
		!strings.ContainsAny(v.File.Text[last.From:last.From+1], "|>") {
		return textfile.Insert(end, newline+entry)
	}
	return textfile.Insert(at, entry+newline)
}

// appendYAML adds a mapping after the last line that belongs to a list.
func (v *Value) appendYAML(pairs []any) textfile.Splice {
	start, _ := v.File.LineAround(v.From)
	indent, end := v.File.Text[start:v.From], 0
	for _, l := range textfile.SplitLines(v.File.Text) {
		s, width := strings.TrimSpace(l.Text), textfile.IndentOf(l.Text)
		if l.End() <= v.From || s == "" || s[0] == '#' && width <= len(indent) {
			continue
		}
		if width < len(indent) || width == len(indent) && s != "-" && !strings.HasPrefix(s, "- ") {
			break
		}
		end = l.Start + len(l.Text)
	}
	var lines []string
	for pair := range slices.Chunk(pairs, 2) {
		lines = append(lines, fmt.Sprintf("%s: %s", pair[0], literal(pair[1])))
	}
	newline := v.File.EOL() + indent
	return textfile.Insert(end, newline+"- "+strings.Join(lines, newline+"  "))
}

// literal writes JSON, which YAML reads too.
func literal(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // plain data, into memory
	return strings.TrimSpace(out.String())
}
