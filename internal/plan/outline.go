package plan

import (
	"sort"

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
	inUnclosed       // a fence or a comment that is never closed
	inIndentedCode
	inHTML
	inQuote
	inFrontMatter
)

// A span is lines[first:end].
type span struct{ first, end int }

// An item is a task's list item.
type item struct {
	box
	span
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
		o.items = append(o.items, item{b, span{first, last}})
		depth = 0
	}
	o.walk(node, end, depth)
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

// gaps returns the lines before, between and after the tasks.
func (o *outline) gaps() []span {
	gaps, first := make([]span, 0, len(o.items)+1), 0
	for _, it := range o.items {
		gaps, first = append(gaps, span{first, it.first}), it.end
	}
	return append(gaps, span{first, len(o.lines)})
}

func (o *outline) lineOf(node ast.Node) int {
	return sort.SearchInts(o.starts, node.Pos()+1) - 1
}
