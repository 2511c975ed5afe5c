package plan

import (
	"encoding/json"
	"strings"
)

// gap returns the white space before the last item of an array or object.
func (v *value) gap() string {
	if len(v.items) == 0 {
		return ""
	}
	last := v.items[len(v.items)-1]
	if last.key != nil {
		last = last.key
	}
	before := v.doc.text[:last.from]
	return before[len(strings.TrimRight(before, jsonSpace)):]
}

// colon returns what an object has between a key and its value.
func (v *value) colon() string {
	if len(v.items) == 0 {
		return ": "
	}
	return v.doc.text[v.items[0].key.to:v.items[0].from]
}

// appendJSON adds an item to an array or object, laid out like the last one.
func (v *value) appendJSON(item string) splice {
	if len(v.items) == 0 {
		return splice{v.from + 1, v.from + 1, item}
	}
	end := v.items[len(v.items)-1].to
	return splice{end, end, "," + v.gap() + item}
}

// A pair is a key of a new record, with its value.
type pair struct {
	key   string
	value any
}

// record renders an object that is laid out like v, which may be nil.
func (v *value) record(pairs []pair) string {
	opening, gap, colon, closing := "", " ", ": ", ""
	if n := len(v.fields()); n > 0 {
		opening, closing = v.doc.text[v.from+1:v.items[0].key.from], v.doc.text[v.items[n-1].to:v.to-1]
		gap, colon = v.gap(), v.colon()
	}
	fields := make([]string, len(pairs))
	for i, p := range pairs {
		fields[i] = literal(p.key) + colon + literal(p.value)
	}
	return "{" + opening + strings.Join(fields, ","+gap) + closing + "}"
}

// appendRecord adds an object to a JSON array.
func (v *value) appendRecord(pairs ...pair) []splice {
	if v == nil || v.kind != array {
		return nil
	}
	return []splice{v.appendJSON(v.first().record(pairs))}
}

// literal writes JSON, which YAML reads too.
func literal(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // plain data, into memory
	return strings.TrimSpace(out.String())
}

// idLike returns an id as a number if the list's first record has such an id.
func (v *value) idLike(id string) any {
	model := v.first().get("id")
	isNumber := strings.Trim(id, "0123456789") == "" && id[0] != '0'
	if isNumber && (model == nil || v.doc.text[model.from] != '"') {
		return json.Number(id)
	}
	return id
}
