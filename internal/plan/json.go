package plan

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

const jsonSpace = " \t\r\n"

// A jsonReader finds where the values are in text that encoding/json has passed.
type jsonReader struct {
	doc      *document
	at, line int
}

// parseJSON reads one value, or several as in JSON Lines, from text[from:to],
// which starts on the given line. After a fault it returns nil.
func (doc *document) parseJSON(from, to, line int) (values []*value) {
	r := &jsonReader{doc, from, line}
	decoder := json.NewDecoder(strings.NewReader(doc.text[from:to]))
	for {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) && values != nil {
			return values
		}
		if err != nil {
			r.explain(to)
			return nil
		}
		if raw[0] != '{' && raw[0] != '[' {
			r.skip()
			doc.fail(r.line, "%s stands outside any JSON object: remove it", shown(string(raw)))
			return nil
		}
		v := r.value(1)
		if v == nil {
			return nil
		}
		values = append(values, v)
	}
}

// explain reports the fault in the value that starts here.
func (r *jsonReader) explain(to int) {
	rest := strings.TrimRight(r.doc.text[r.at:to], jsonSpace)
	err := json.Unmarshal([]byte(rest), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		rest = rest[:min(len(rest), int(syntax.Offset))]
	}
	line := r.line + max(len(splitLines(rest))-1, 0)
	if strings.Contains(err.Error(), "exceeded max depth") {
		r.doc.tooDeep(line)
	}
	r.doc.fail(line, "this is not valid JSON: %v; "+
		"look for a comment or a code fence, or a missing or extra comma, quote or bracket", err)
}

// skip moves past white space and punctuation.
func (r *jsonReader) skip() {
	for s := r.doc.text; strings.IndexByte(jsonSpace+",:", s[r.at]) >= 0; r.at++ {
		if s[r.at] == '\n' || s[r.at] == '\r' && s[r.at+1] != '\n' {
			r.line++
		}
	}
}

func (r *jsonReader) value(depth int) *value {
	r.skip()
	s := r.doc.text
	v := &value{doc: r.doc, kind: scalar, line: r.line, from: r.at}
	switch s[r.at] {
	case '{', '[':
		if !r.items(v, depth) {
			return nil
		}
	case '"':
		for r.at++; s[r.at] != '"'; r.at++ {
			if s[r.at] == '\\' {
				r.at++
			}
		}
		r.at++
		if v.text = s[v.from+1 : r.at-1]; strings.Contains(v.text, `\`) {
			_ = json.Unmarshal([]byte(s[v.from:r.at]), &v.text) // it is known to be valid
		}
	default:
		for r.at++; r.at < len(s) && strings.IndexByte(jsonSpace+`,]}[{"`, s[r.at]) < 0; {
			r.at++
		}
		if v.text = s[v.from:r.at]; v.text == "null" {
			v.kind, v.text = null, ""
		}
	}
	v.to = r.at
	return v
}

func (r *jsonReader) items(v *value, depth int) bool {
	if depth > maxDepth {
		r.doc.tooDeep(r.line)
		return false
	}
	if v.kind = array; r.doc.text[r.at] == '{' {
		v.kind = object
	}
	r.at++
	for r.skip(); r.doc.text[r.at] != '}' && r.doc.text[r.at] != ']'; r.skip() {
		var key *value
		if v.kind == object {
			key = r.value(depth)
		}
		item := r.value(depth + 1)
		if item == nil {
			return false
		}
		item.key, v.items = key, append(v.items, item)
	}
	r.at++
	return true
}
