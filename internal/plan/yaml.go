package plan

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"ralph/internal/text"
)

// A yamlReader turns the parser's nodes into values. Aliases are never
// expanded, only measured.
type yamlReader struct {
	doc              *document
	at, line, column int // a cursor, which only moves on
	anchors          map[*yaml.Node]measured
}

// A measured value has the size and depth that it would expand to.
type measured struct {
	*value
	size, depth int
}

var yamlFault = text.Regexp(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// parseYAML reads each document in the text. After a fault it returns nil.
func (doc *document) parseYAML() (roots []*value) {
	r := &yamlReader{doc: doc, line: 1, column: 1, anchors: map[*yaml.Node]measured{}}
	decoder := yaml.NewDecoder(strings.NewReader(doc.text))
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			return roots
		}
		if err != nil {
			r.explain(err)
			return nil
		}
		root := r.value(node.Content[0], 1)
		if root.value == nil {
			return nil
		}
		roots = append(roots, root.value)
	}
}

func (r *yamlReader) explain(err error) {
	m := yamlFault().FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(cmp.Or(m[1], "1"))
	if strings.Contains(m[2], "exceeded max depth") {
		r.doc.tooDeep(line)
	}
	r.doc.fail(line, "this is not valid YAML: %s; indent with spaces, and quote text that holds a colon", shown(m[2]))
}

// seek returns the offset of a node, whose place the parser counts in characters.
func (r *yamlReader) seek(node *yaml.Node) int {
	for s := r.doc.text; r.at < len(s) && (r.line < node.Line || r.line == node.Line && r.column < node.Column); {
		c, size := utf8.DecodeRuneInString(s[r.at:])
		r.at, r.column = r.at+size, r.column+1
		if c == '\n' || c == '\r' && !strings.HasPrefix(s[r.at:], "\n") ||
			c == '\u0085' || c == '\u2028' || c == '\u2029' {
			r.line, r.column = r.line+1, 1
		}
	}
	return r.at
}

// yamlWord matches a scalar or alias such as a status is, with its tag or anchor.
var yamlWord = text.Regexp(`^(?:[!&]\S*[ \t]+)*(?:"[^"\r\n]*"|'[^'\r\n]*'|[^\s,\]}]*)`)

func (r *yamlReader) value(node *yaml.Node, depth int) measured {
	v := &value{doc: r.doc, line: node.Line, from: r.seek(node), block: node.Style&yaml.FlowStyle == 0}
	m := measured{v, 1 + len(node.Value), 0}
	switch node.Kind {
	case yaml.AliasNode:
		target := r.anchors[node.Alias]
		if target.value == nil {
			r.doc.fail(v.line, "the alias *%s is inside what it stands for, so it would never end", shown(node.Value))
			return measured{}
		}
		target.shared, v.shared = true, target.kind == object
		v.kind, v.text, v.items, m.size, m.depth = target.kind, target.text, target.items, target.size, target.depth
	case yaml.ScalarNode:
		if node.Tag != "!!null" {
			v.kind, v.text = scalar, node.Value
		}
	default:
		if depth <= maxDepth && !r.items(&m, node, depth) {
			return measured{}
		}
		m.depth++
	}
	if v.kind <= scalar {
		v.to = v.from + len(yamlWord().FindString(r.doc.text[v.from:min(len(r.doc.text), v.from+64)]))
	}
	switch {
	case depth+m.depth-1 > maxDepth:
		r.doc.tooDeep(v.line)
	case m.size > maxBytes:
		r.doc.fail(v.line, "its aliases would expand this past %d MB, which is the limit for a plan: use fewer",
			maxBytes>>20)
	default:
		if node.Anchor != "" {
			r.anchors[node] = m
		}
		return m
	}
	return measured{}
}

func (r *yamlReader) items(m *measured, node *yaml.Node, depth int) bool {
	if m.kind = array; node.Kind == yaml.MappingNode {
		m.kind = object
	}
	var key *value
	var merged []*value
	for i, child := range node.Content {
		item := r.value(child, depth+1)
		if item.value == nil {
			return false
		}
		m.size, m.depth = m.size+item.size, max(m.depth, item.depth)
		switch {
		case m.size > maxBytes:
			return true
		case m.kind == object && i%2 == 0:
			key = item.value
		case key != nil && node.Content[i-1].Tag == "!!merge":
			m.size += mergeCost * len(item.items)
			merged = append(merged, borrow(item.value)...)
		default:
			item.key, m.items = key, append(m.items, item.value)
		}
	}
	m.items = append(m.items, merged...)
	return true
}

// mergeCost is about the bytes that a borrowed field takes.
const mergeCost = 128

// borrow copies the fields that a merge key brings in.
func borrow(source *value) (fields []*value) {
	for _, item := range source.items {
		if source.kind == array {
			fields = append(fields, borrow(item)...)
			continue
		}
		field := *item
		field.borrowed = true
		fields = append(fields, &field)
	}
	return fields
}

// lineAround returns where the line that holds an offset starts and ends.
func (doc *document) lineAround(at int) (start, end int) {
	end = len(doc.text)
	if i := strings.IndexAny(doc.text[at:], "\r\n"); i >= 0 {
		end = at + i
	}
	return strings.LastIndexAny(doc.text[:at], "\r\n") + 1, end
}

// addYAMLKey adds "key: value" to a mapping, on a line of its own if it can.
// The parser does not say where a value ends, only where the next key starts.
func (v *value) addYAMLKey(entry string) splice {
	own := slices.DeleteFunc(slices.Clone(v.items), func(field *value) bool { return field.borrowed })
	last := own[len(own)-1]
	at := last.key.from
	if !v.block {
		return splice{at, at, entry + ", "}
	}
	start, end := v.doc.lineAround(at)
	newline := v.doc.eol() + strings.Repeat(" ", at-start)
	if last.text != "" && last.from < end && strings.Contains(v.doc.text[last.from:end], last.text) &&
		!strings.ContainsAny(v.doc.text[last.from:last.from+1], "|>") {
		return splice{end, end, newline + entry}
	}
	return splice{at, at, entry + newline}
}
