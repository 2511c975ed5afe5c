package value

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"ralph/internal/plan/textfile"
)

const jsonSpace = " \t\r\n"

// A jsonReader finds where the values are in text that encoding/json has passed.
type jsonReader struct {
	file     *textfile.File
	at, line int
}

// ParseJSON reads one value, or several as in JSON Lines, from text[from:to], which starts on the given line. After a
// fault it returns nil.
func ParseJSON(f *textfile.File, from, to, line int) (values []*Value) {
	r := &jsonReader{f, from, line}
	decoder := json.NewDecoder(strings.NewReader(f.Text[from:to]))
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
			f.Fail(r.line, "%s stands outside any JSON object: remove it", textfile.Shown(string(raw)))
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
	rest := strings.TrimRight(r.file.Text[r.at:to], jsonSpace)
	err := json.Unmarshal([]byte(rest), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		rest = rest[:min(len(rest), int(syntax.Offset))]
	}
	line := r.line
	if lines := textfile.SplitLines(rest); len(lines) > 0 {
		line += lines[len(lines)-1].Number - 1
	}
	if strings.Contains(err.Error(), "exceeded max depth") {
		r.file.TooDeep(line)
	}
	r.file.Fail(line, "this is not valid JSON: %v; "+
		"look for a comment or a code fence, or a missing or extra comma, quote or bracket", err)
}

// skip moves past white space and punctuation.
func (r *jsonReader) skip() {
	for s := r.file.Text; strings.IndexByte(jsonSpace+",:", s[r.at]) >= 0; r.at++ {
		if s[r.at] == '\n' || s[r.at] == '\r' && s[r.at+1] != '\n' {
			r.line++
		}
	}
}

func (r *jsonReader) value(depth int) *Value {
	r.skip()
	s := r.file.Text
	v := &Value{File: r.file, Kind: Scalar, Line: r.line, From: r.at}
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
		if v.Text = s[v.From+1 : r.at-1]; strings.Contains(v.Text, `\`) {
			_ = json.Unmarshal([]byte(s[v.From:r.at]), &v.Text) // it is known to be valid
		}
	default:
		for r.at++; r.at < len(s) && strings.IndexByte(jsonSpace+`,]}[{"`, s[r.at]) < 0; {
			r.at++
		}
		if v.Text = s[v.From:r.at]; v.Text == "null" {
			v.Kind, v.Text = Null, ""
		}
	}
	v.To = r.at
	return v
}

func (r *jsonReader) items(v *Value, depth int) bool {
	if depth > textfile.MaxDepth {
		r.file.TooDeep(r.line)
		return false
	}
	if v.Kind = Array; r.file.Text[r.at] == '{' {
		v.Kind = Object
	}
	r.at++
	for r.skip(); r.file.Text[r.at] != '}' && r.file.Text[r.at] != ']'; r.skip() {
		var key *Value
		if v.Kind == Object {
			key = r.value(depth)
		}
		item := r.value(depth + 1)
		if item == nil {
			return false
		}
		item.Key, v.Items = key, append(v.Items, item)
	}
	r.at++
	return true
}
