package plan

import (
	"regexp"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
)

// A place is the kind of Markdown block that a line is in.
type place uint8

const (
	inProse    place = iota
	inSublist        // below a task's own bullets
	inExample        // a fence or a comment, where boxes are meant to be inert
	inUnclosed       // a fence or a comment that runs to the end of the file
	inIndentedCode
	inHTML
	inQuote
	inFrontMatter
)

// An item is a task's list item, on lines[first:end].
type item struct {
	box
	first, end int
}

// An outline is the block structure of a Markdown file, by line. The parser
// only tells where things are: all text is then taken from the source.
type outline struct {
	lines  []line
	places []place
	items  []item

	starts []int // of each line, in the text that the parser saw
}

func newOutline(text string) *outline {
	o := &outline{lines: splitLines(text)}
	o.places = make([]place, len(o.lines))
	o.starts = make([]int, len(o.lines))
	front := frontMatter(o.lines)
	source := make([]byte, 0, len(text)+1)
	for i, l := range o.lines {
		o.starts[i] = len(source)
		if i < front {
			o.places[i] = inFrontMatter
		} else {
			source = append(source, forParser(l.text)...)
		}
		source = append(source, '\n')
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	o.walk(blocks.Parse(gmtext.NewReader(source)), len(o.lines), outsideTasks)
	return o
}

// forParser gives numbered boxes a plain bullet. CommonMark would not let
// "2. [ ]" follow a paragraph, nor nest text indented by two under it, and
// people write both. Wider numbers keep their width, or their text would be code.
func forParser(s string) string {
	s = plainSpaces(s)
	if b, ok := parseBox(s); ok && len(b.bullet) <= len("100.") {
		return b.indent + "- [ ] " + b.title
	}
	return s
}

const outsideTasks = -1

// walk visits the blocks in parent, which ends before line end. Depth counts
// the list items between the enclosing task and those blocks.
func (o *outline) walk(parent ast.Node, end, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		first, stop := o.lineOf(node), end
		if next := node.NextSibling(); next != nil {
			stop = o.lineOf(next)
		}
		switch node.Kind() {
		case ast.KindList:
			o.walk(node, stop, depth)
		case ast.KindListItem:
			o.walkItem(node, first, stop, depth)
		default:
			place := o.placeOf(node, first, depth)
			for i := first; i < stop; i++ {
				o.places[i] = place
			}
		}
	}
}

func (o *outline) walkItem(node ast.Node, first, end, depth int) {
	if depth != outsideTasks {
		o.walk(node, end, depth+1)
		return
	}
	if b, ok := parseBox(o.lines[first].text); ok {
		last := end
		for isBlank(o.lines[last-1].text) {
			last--
		}
		o.items = append(o.items, item{box: b, first: first, end: last})
		depth = 0
	}
	o.walk(node, end, depth)
}

func (o *outline) placeOf(node ast.Node, first, depth int) place {
	switch node := node.(type) {
	case *ast.FencedCodeBlock:
		if first+node.Lines().Len() == len(o.lines)-1 {
			return inUnclosed
		}
		return inExample
	case *ast.HTMLBlock:
		switch {
		case node.HTMLBlockType != ast.HTMLBlockType2:
			return inHTML
		case node.HasClosure() || node.Lines().Len() == 1:
			return inExample
		}
		return inUnclosed
	case *ast.CodeBlock:
		return inIndentedCode
	case *ast.Blockquote:
		return inQuote
	}
	if depth > 1 {
		return inSublist
	}
	return inProse
}

func (o *outline) lineOf(node ast.Node) int {
	return sort.SearchInts(o.starts, node.Pos()+1) - 1
}

var metadataLine = regexp.MustCompile(`^["']?[\pL_][\pL\pN_.-]*["']?\s*[:=]`)

// frontMatter returns how many lines of YAML or TOML the file starts with. A
// rule with no key below it is only a rule.
func frontMatter(lines []line) int {
	trimmed := func(i int) string { return strings.TrimRight(lines[i].text, " \t") }
	if len(lines) == 0 || trimmed(0) != "---" && trimmed(0) != "+++" {
		return 0
	}
	hasKey := false
	for i := 1; i < len(lines); i++ {
		s := trimmed(i)
		switch {
		case hasKey && (s == trimmed(0) || s == "..."):
			return i + 1
		case metadataLine.MatchString(s):
			hasKey = true
		case !hasKey && s != "" && s[0] != '#':
			return 0
		}
	}
	return 0
}
