// Package markdown makes text safe on its way from a forge to a prompt, and from an agent to a forge.
package markdown

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	source "github.com/yuin/goldmark/text"

	"ralph/internal/text"
)

var (
	lineEnd        = text.Regexp(`\r\n?`)
	htmlStart      = text.Regexp(`<!--|<[?!]`) // beside comments: instructions and declarations
	linkDefinition = text.Regexp(`(?m)\[[^\]\n]+\]:\s*\S+(?:\s+(?:\([^)]*\)|"[^"]*"|'[^']*'))?[ \t]*$`)
)

// Visible is Markdown without the HTML comments, the unused link definitions and the invisible
// characters that a reader of the page does not see. A comment in code is seen, and stays.
func Visible(s string) string {
	s = cutHidden(lineEnd().ReplaceAllString(s, "\n"), htmlStart(), htmlEnd)
	return strings.TrimSpace(WithoutInvisible(cutHidden(s, linkDefinition(), definitionEnd)))
}

// cutHidden asks of each match where what it hides ends, which is at its start if it hides nothing.
func cutHidden(s string, mark *regexp.Regexp, endOf func(s string, kinds []byteKind, start, afterMark int) int) string {
	starts := mark.FindAllStringIndex(s, -1)
	if starts == nil {
		return s
	}
	var kept strings.Builder
	kinds, done := classifyBytes(s), 0
	for _, at := range starts {
		if at[0] < done || kinds[at[0]] == inCode {
			continue
		}
		if end := endOf(s, kinds, at[0], at[1]); end > at[0] {
			kept.WriteString(s[done:at[0]])
			done = end
		}
	}
	return kept.String() + s[done:]
}

func definitionEnd(s string, kinds []byteKind, start, end int) int {
	label := s[start : start+strings.IndexByte(s[start:], ']')+1]
	if kinds[start] != 0 || strings.Count(s, label) > strings.Count(s, label+":") {
		return start
	}
	return end
}

func htmlEnd(s string, kinds []byteKind, start, afterMark int) int {
	closing := "-->"
	switch mark := s[start:afterMark]; {
	case mark != "<!--" && kinds[start] != inHTML:
		return start
	case mark != "<!--":
		closing = ">"
	}
	for from := start + 2; ; {
		i := strings.Index(s[from:], closing)
		switch {
		case i < 0 && kinds[start] == inHTML:
			return len(s)
		case i < 0:
			return start
		}
		// Outside HTML the closing mark is escaped, and so ends nothing that began inside.
		from += i + len(closing)
		if kinds[start] != inHTML || kinds[from-1] == inHTML {
			return from
		}
	}
}

type byteKind byte

const (
	inCode byteKind = iota + 1
	inHTML
	inProse
)

// classifyBytes says which bytes of some Markdown are code, HTML or prose. A link definition is none of them.
func classifyBytes(s string) []byteKind {
	kinds := make([]byteKind, len(s))
	mark := func(kind byteKind, segments ...source.Segment) {
		for _, segment := range segments {
			for i := max(segment.Start, 0); i < min(segment.Stop, len(s)); i++ {
				kinds[i] = kind
			}
		}
	}
	all := func(segments *source.Segments) []source.Segment { return segments.Sliced(0, segments.Len()) }
	page := goldmark.DefaultParser().Parse(source.NewReader([]byte(s)))
	_ = ast.Walk(page, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it never fails
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
			mark(inProse, all(n.Lines())...)
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			mark(inCode, all(n.Lines())...)
		case *ast.HTMLBlock:
			mark(inHTML, all(n.Lines())...)
			mark(inHTML, n.ClosureLine)
		case *ast.RawHTML:
			mark(inHTML, all(n.Segments)...)
		case *ast.Text: // in a table, a bar ends a code span
			if n.Parent().Kind() == ast.KindCodeSpan && !strings.Contains(s[n.Segment.Start:n.Segment.Stop], "|") &&
				n.Parent().ChildCount() == 1 {
				mark(inCode, n.Segment)
			}
		}
		return ast.WalkContinue, nil
	})
	return kinds
}

// WithoutInvisible is for plain text, such as a title or a log.
func WithoutInvisible(s string) string {
	return text.Clean(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector,
			unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, s))
}
