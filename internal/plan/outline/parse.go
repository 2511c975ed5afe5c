package outline

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// Parse returns the outline of the lines of a file, or nil after a fault.
func Parse(f *textfile.File, lines []textfile.Line) *Outline {
	// Beside a well-formed box, any other may be a slip or an example. Without one, it is how the file writes them.
	parseBox := parseLooseBox
	if slices.ContainsFunc(lines, func(l textfile.Line) bool { _, ok := ParseBox(l.Text); return ok }) {
		parseBox = ParseBox
	}
	if !fitsParser(f, lines, parseBox) {
		return nil
	}
	o := &Outline{Lines: lines, Places: make([]Place, len(lines)), starts: make([]int, len(lines)), parseBox: parseBox}
	o.aside = map[int]string{}
	front := frontMatter(o.Lines)
	source := make([]byte, 0, len(lines))
	for i, l := range o.Lines {
		o.starts[i] = len(source)
		if i < front {
			o.Places[i] = InFrontMatter
		} else {
			source = append(source, forParser(l.Text, parseBox)...)
		}
		source = append(source, '\n')
	}
	room := min(len(lines), graph.MaxTasks, bytes.Count(source, []byte("]")))
	o.Items, o.Boxes, o.Outermost = make([]Item, 0, room), make([]Item, 0, room), make([]Item, 0, room)
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	o.walk(blocks.Parse(gmtext.NewReader(source)), len(o.Lines), outsideTasks)
	return o
}

const outsideTasks = -1

// walk visits the blocks in parent, which ends before line end. Depth counts the list items between the enclosing task
// and those blocks.
func (o *Outline) walk(parent ast.Node, end, depth int) {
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
				o.Places[i] = place
			}
			if node.Kind() == ast.KindFencedCodeBlock && place == InExample {
				o.Fences = append(o.Fences, Span{first + 1, first + 1 + node.Lines().Len()})
			}
			if h, ok := node.(*ast.Heading); ok && parent.Kind() == ast.KindDocument {
				o.Headings = append(o.Headings,
					Heading{first, h.Level, text.Line(strings.Trim(text.Clean(o.Lines[first].Text), "#* \t"), 0)})
			}
		}
	}
}

func (o *Outline) walkItem(node ast.Node, first, end, depth int) {
	b, isBox := o.parseBox(o.Lines[first].Text)
	it := Item{b, Span{first, o.Trimmed(end)}}
	if isBox {
		o.Boxes = append(o.Boxes, it)
		if n := len(o.Outermost); n == 0 || o.Outermost[n-1].End <= first {
			o.Outermost = append(o.Outermost, it)
		}
	} else if depth == outsideTasks {
		o.Bullets = append(o.Bullets, it.Span)
	}
	if depth != outsideTasks {
		depth++
	} else if isBox && b.plain() {
		o.Items, depth = append(o.Items, it), 0
	}
	o.walk(node, end, depth)
}

// placeOf classifies a block that is so many lines long, up to the next one.
func placeOf(node ast.Node, length, depth int) Place {
	switch node := node.(type) {
	case *ast.FencedCodeBlock:
		if 1+node.Lines().Len() == length { // no line is left for the closing fence
			return InUnclosed
		}
		return InExample
	case *ast.HTMLBlock:
		switch {
		case node.HTMLBlockType != ast.HTMLBlockType2:
			return InHTML
		case node.HasClosure() || node.Lines().Len() == 1:
			return InExample
		}
		return InUnclosed
	case *ast.CodeBlock:
		return InIndentedCode
	case *ast.Blockquote:
		return InQuote
	}
	if depth > 1 {
		return InSublist
	}
	return InProse
}

func (o *Outline) lineOf(node ast.Node) int {
	return sort.SearchInts(o.starts, node.Pos()+1) - 1
}

// fitsParser refuses Markdown that is past the limits before time is spent on parsing it.
func fitsParser(f *textfile.File, lines []textfile.Line, parseBox func(string) (Box, bool)) bool {
	const maxBoxes = 10 * graph.MaxTasks // nested ones too
	var indents []int                    // of the list items that are open
	boxes := 0
	for _, l := range lines {
		_, isBox := parseBox(l.Text)
		if _, bullet, _ := CutBullet(l.Text); bullet == "" && !isBox {
			continue
		}
		indent := textfile.IndentOf(l.Text)
		for len(indents) > 0 && indents[len(indents)-1] >= indent {
			indents = indents[:len(indents)-1]
		}
		if indents = append(indents, indent); len(indents) > textfile.MaxDepth {
			f.TooDeep(l.Number)
			return false
		}
		if isBox {
			if boxes++; boxes > maxBoxes {
				f.Fail(l.Number, "the plan has over 1,000,000 boxes, and the limit is 100,000 tasks: split it")
				return false
			}
		}
	}
	return true
}

// maxPrefix bounds the indentation and markers that the parser sees on a line, and so the nesting, in which its time is
// quadratic.
const maxPrefix = 200

// forParser rewrites a line so that the parser finds the structure that was meant.
func forParser(s string, parseBox func(string) (Box, bool)) string {
	// A heading that was copied from a terminal may have its colour codes.
	if strings.HasPrefix(s, "\x1b") && strings.HasPrefix(text.Clean(s), "#") {
		s = text.Clean(s)
	}
	s = textfile.PlainSpaces(s)
	// CommonMark would not let "2. [ ]" follow a paragraph, nor nest text indented by two under it, and people write
	// both. Under a wider number than these, aligned text would turn into code.
	if b, ok := parseBox(s); ok && len(b.bullet) <= len("100.") {
		s = b.Indent + "- [ ] " + b.Title
	}
	// After an empty item and a blank line, goldmark closes the lists around it too.
	if prefixLength(s) == len(s) && emptyItem().MatchString(s) {
		s = strings.TrimRight(s, " ") + " filler"
	}
	if prefix, keep := prefixLength(s), len("-->"); prefix > maxPrefix+keep {
		s = s[:maxPrefix] + s[prefix-keep:]
	}
	return s
}

var emptyItem = text.Regexp(`(^|[ >])([-*+]|\d+[.)]) *$`)

func prefixLength(s string) int {
	return len(s) - len(strings.TrimLeft(s, " >-*+.)0123456789"))
}

var metadataLine = text.Regexp(`^["']?[\pL_][\pL\pN_.-]*["']?\s*[:=]`)

// frontMatter returns how many lines of YAML or TOML the file starts with. A rule with no key below it is only a rule.
func frontMatter(lines []textfile.Line) int {
	trimmed := func(i int) string { return strings.TrimRight(lines[i].Text, " \t") }
	if len(lines) == 0 || trimmed(0) != "---" && trimmed(0) != "+++" {
		return 0
	}
	hasKey := false
	for i := 1; i < len(lines); i++ {
		s := trimmed(i)
		switch {
		case hasKey && (s == trimmed(0) || s == "..." || strings.HasPrefix(s, "---#")): // a lost line end
			return i + 1
		case metadataLine().MatchString(s):
			hasKey = true
		case !hasKey && s != "" && s[0] != '#':
			return 0
		}
	}
	return 0
}
