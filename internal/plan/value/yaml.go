package value

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// A yamlReader turns the parser's nodes into values. Aliases are never expanded, only measured.
type yamlReader struct {
	file             *textfile.File
	at, line, column int // a cursor, which only moves on
	anchors          map[*yaml.Node]measured
	verbatim         map[int]string // by line, the values that the parser was not shown
}

// A measured value has the size and depth that it would expand to.
type measured struct {
	*Value
	size, depth int
}

var yamlFault = text.Regexp(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// ParseYAML reads each document in the text. After a fault it returns nil.
func ParseYAML(f *textfile.File) (roots []*Value) { return parseYAML(f, f.Text, nil) }

// looseValue matches text that YAML would want in quotes, and that the tools with front matter take as it is.
var looseValue = text.Regexp("^(\\s*(?:- +)?[\\w-]+: +|\\s*- +)(@.*|\\[@.*)$|" +
	"^(\\s*(?:- +)?[\\w-]+: +)([`*].*|[^\\s\"'\\[{|>].*:(?: .*)?)$")

// ParseFrontMatter reads the YAML that the text starts with. After a fault it returns nil.
func ParseFrontMatter(f *textfile.File, source string) *Value {
	if roots := parseLoosely(f, source, looseValue()); len(roots) > 0 {
		return roots[0]
	}
	return nil
}

var variablePath = text.Regexp(`^([\w-]+: +)(\{[\w-]+\}/.*)$`)

// ParseYAMLWithPaths is ParseYAML for a file that may have a value such as {project-root}/docs with no quotes.
func ParseYAMLWithPaths(f *textfile.File) []*Value { return parseLoosely(f, f.Text, variablePath()) }

// parseLoosely takes some values as they are if the source is no YAML. The groups of loose are a key and its value, or
// several such pairs.
func parseLoosely(f *textfile.File, source string, loose *regexp.Regexp) []*Value {
	verbatim := map[int]string{}
	if yaml.Unmarshal([]byte(source), new(yaml.Node)) != nil {
		var mended strings.Builder
		done := 0
		for _, l := range textfile.SplitLines(source) {
			if m := loose.FindStringSubmatch(l.Text); m != nil {
				m = slices.DeleteFunc(m[1:], func(s string) bool { return s == "" })
				verbatim[l.Number] = m[1]
				mended.WriteString(source[done:l.Start] + m[0] + standIn)
				done = l.Start + len(l.Text)
			}
		}
		source = mended.String() + source[done:]
	}
	return parseYAML(f, source, verbatim)
}

const standIn = "(verbatim)"

// parseYAML reads a source that has its values where the file has them.
func parseYAML(f *textfile.File, source string, verbatim map[int]string) (roots []*Value) {
	r := &yamlReader{file: f, line: 1, column: 1, anchors: map[*yaml.Node]measured{}, verbatim: verbatim}
	decoder := yaml.NewDecoder(strings.NewReader(source))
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
		if root.Value == nil {
			return nil
		}
		roots = append(roots, root.Value)
	}
}

func (r *yamlReader) explain(err error) {
	m := yamlFault().FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(cmp.Or(m[1], "1"))
	if strings.Contains(m[2], "exceeded max depth") {
		r.file.TooDeep(line)
	}
	r.file.Fail(line, "this is not valid YAML: %s; indent with spaces, and quote text that holds a colon",
		textfile.Shown(m[2]))
}

// seek returns the offset of a node, whose place the parser counts in characters.
func (r *yamlReader) seek(node *yaml.Node) int {
	for s := r.file.Text; r.at < len(s) && (r.line < node.Line || r.line == node.Line && r.column < node.Column); {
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
	v := &Value{File: r.file, Line: node.Line, From: r.seek(node), block: node.Style&yaml.FlowStyle == 0}
	m := measured{v, 1 + len(node.Value), 0}
	switch node.Kind {
	case yaml.AliasNode:
		target := r.anchors[node.Alias]
		if target.Value == nil {
			r.file.Fail(v.Line, "the alias *%s is inside what it stands for, so it would never end",
				textfile.Shown(node.Value))
			return measured{}
		}
		target.Shared, v.Shared = true, target.Kind == Object
		v.Kind, v.Text, v.Items, m.size, m.depth = target.Kind, target.Text, target.Items, target.size, target.depth
	case yaml.ScalarNode:
		if node.Tag != "!!null" {
			v.Kind, v.Text = Scalar, node.Value
		}
		if v.Text == standIn {
			v.Text = cmp.Or(r.verbatim[node.Line], v.Text)
		}
	default:
		if depth <= textfile.MaxDepth && !r.items(&m, node, depth) {
			return measured{}
		}
		m.depth++
	}
	isPlain := node.Kind == yaml.ScalarNode && node.Style == 0 && v.Text != ""
	if isPlain && strings.HasPrefix(r.file.Text[v.From:], v.Text) {
		v.To = v.From + len(v.Text)
	} else if v.Kind <= Scalar {
		v.To = v.From + len(yamlWord().FindString(r.file.Text[v.From:min(len(r.file.Text), v.From+64)]))
	}
	switch {
	case depth+m.depth-1 > textfile.MaxDepth:
		r.file.TooDeep(v.Line)
	case m.size > textfile.MaxBytes:
		r.file.Fail(v.Line, "its aliases would expand this past %d MB, which is the limit for a plan: use fewer",
			textfile.MaxBytes>>20)
	default:
		if node.Anchor != "" {
			r.anchors[node] = m
		}
		return m
	}
	return measured{}
}

func (r *yamlReader) items(m *measured, node *yaml.Node, depth int) bool {
	if m.Kind = Array; node.Kind == yaml.MappingNode {
		m.Kind = Object
	}
	var key *Value
	var merged []*Value
	for i, child := range node.Content {
		item := r.value(child, depth+1)
		if item.Value == nil {
			return false
		}
		m.size, m.depth = m.size+item.size, max(m.depth, item.depth)
		switch {
		case m.size > textfile.MaxBytes:
			return true
		case m.Kind == Object && i%2 == 0:
			key = item.Value
		case key != nil && node.Content[i-1].Tag == "!!merge":
			m.size += mergeCost * len(item.Items)
			merged = append(merged, borrow(item.Value)...)
		default:
			item.Key, m.Items = key, append(m.Items, item.Value)
		}
	}
	m.Items = append(m.Items, merged...)
	return true
}

// mergeCost is about the bytes that a borrowed field takes.
const mergeCost = 128

// borrow copies the fields that a merge key brings in.
func borrow(source *Value) (fields []*Value) {
	for _, item := range source.Items {
		if source.Kind == Array {
			fields = append(fields, borrow(item)...)
			continue
		}
		field := *item
		field.Borrowed = true
		fields = append(fields, &field)
	}
	return fields
}
