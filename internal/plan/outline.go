package plan

import (
	"bytes"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"

	"ralph/internal/text"
)

// A place is the kind of Markdown block that a line is in.
type place uint8

const (
	inProse    place = iota
	inSublist        // below a task's own bullets
	inExample        // a fence or a comment, where boxes are meant to be inert
	inUnclosed       // a fence or a comment that is never closed
	inIndentedCode
	inHTML
	inQuote
	inFrontMatter
)

// A span is lines[first:end].
type span struct{ first, end int }

// An item is a list item that starts with a box.
type item struct {
	box
	span
}

// A heading is one outside any list or quotation.
type heading struct {
	line, level int
	title       string
}

// An outline is the block structure of a Markdown file, by line. The parser
// only tells where things are: all text is then taken from the source.
type outline struct {
	lines  []line
	places []place
	items  []item // the outermost plain boxes

	boxes     []item // at any depth
	outermost []item // those of boxes that are in no other
	headings  []heading
	fences    []span // the lines inside each closed one

	starts []int // of each line, in the text that the parser saw
}

func newOutline(lines []line) *outline {
	o := &outline{lines: lines}
	o.places = make([]place, len(o.lines))
	o.starts = make([]int, len(o.lines))
	front := frontMatter(o.lines)
	source := make([]byte, 0, len(lines))
	for i, l := range o.lines {
		o.starts[i] = len(source)
		if i < front {
			o.places[i] = inFrontMatter
		} else {
			source = append(source, forParser(l.text)...)
		}
		source = append(source, '\n')
	}
	room := min(len(lines), maxTasks, bytes.Count(source, []byte("]")))
	o.items, o.boxes, o.outermost = make([]item, 0, room), make([]item, 0, room), make([]item, 0, room)
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	o.walk(blocks.Parse(gmtext.NewReader(source)), len(o.lines), outsideTasks)
	return o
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
			place := placeOf(node, stop-first, depth)
			for i := first; i < stop; i++ {
				o.places[i] = place
			}
			if node.Kind() == ast.KindFencedCodeBlock && place == inExample {
				o.fences = append(o.fences, span{first + 1, first + 1 + node.Lines().Len()})
			}
			if h, ok := node.(*ast.Heading); ok && parent.Kind() == ast.KindDocument {
				o.headings = append(o.headings,
					heading{first, h.Level, text.Line(strings.Trim(o.lines[first].text, "#* \t"), 0)})
			}
		}
	}
}

func (o *outline) walkItem(node ast.Node, first, end, depth int) {
	b, isBox := parseBox(o.lines[first].text)
	it := item{b, span{first, o.trimmed(end)}}
	if isBox {
		o.boxes = append(o.boxes, it)
		if n := len(o.outermost); n == 0 || o.outermost[n-1].end <= first {
			o.outermost = append(o.outermost, it)
		}
	}
	if depth != outsideTasks {
		depth++
	} else if isBox && b.plain() {
		o.items, depth = append(o.items, it), 0
	}
	o.walk(node, end, depth)
}

// trimmed moves the end of a span back over blank lines.
func (o *outline) trimmed(end int) int {
	for end > 0 && isBlank(o.lines[end-1].text) {
		end--
	}
	return end
}

// placeOf classifies a block that is so many lines long, up to the next one.
func placeOf(node ast.Node, length, depth int) place {
	switch node := node.(type) {
	case *ast.FencedCodeBlock:
		if 1+node.Lines().Len() == length { // no line is left for the closing fence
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
