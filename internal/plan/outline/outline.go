// Package outline finds the boxes, headings and fences of a Markdown file, and edits its boxes.
package outline

import (
	"sort"
	"strings"
	"unicode/utf8"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// A Place is the kind of Markdown block that a line is in.
type Place uint8

// The places.
const (
	InProse    Place = iota
	InSublist        // below a task's own bullets
	InExample        // a fence or a comment, where boxes are meant to be inert
	InUnclosed       // a fence or a comment that is never closed
	InIndentedCode
	InHTML
	InQuote
	InFrontMatter
)

// A Span is Lines[First:End].
type Span struct{ First, End int }

func (s Span) start() int { return s.First }

// A Starter is a span, a heading, or anything that embeds one.
type Starter interface{ start() int }

// StartingIn returns those of a sorted list of items or fences whose first line is in s.
func StartingIn[T Starter](list []T, s Span) []T {
	find := func(line int) int { return sort.Search(len(list), func(i int) bool { return list[i].start() >= line }) }
	return list[find(s.First):find(s.End)]
}

// An Item is a list item that starts with a box.
type Item struct {
	Box
	Span
}

// A Heading is one outside any list or quotation.
type Heading struct {
	Line, Level int
	Title       string
}

func (h Heading) start() int { return h.Line }

// An Outline is the block structure of a Markdown file, by line. The parser only tells where things are: all text is
// then taken from the source.
type Outline struct {
	Lines  []textfile.Line
	Places []Place
	Items  []Item // the outermost plain boxes

	Boxes     []Item // at any depth
	Outermost []Item // those of Boxes that are in no other
	Unplanned []Item // those at the end of an overview of sections that have no section of their own
	Bullets   []Span // the list items that have no box and are under none, at any depth
	Headings  []Heading
	Fences    []Span // the lines inside each closed one

	starts []int          // of each line, in the text that the parser saw
	aside  map[int]string // why the box on a line is no work

	parseBox func(line string) (Box, bool)
}

// Number returns which line of the file Lines[i] is.
func (o *Outline) Number(i int) int { return o.Lines[i].Number }

// Below returns the lines from heading i up to the next that is no lower.
func (o *Outline) Below(i int) Span {
	h := o.Headings[i]
	for _, next := range o.Headings[i+1:] {
		if next.Level <= h.Level {
			return Span{h.Line, o.Trimmed(next.Line)}
		}
	}
	return Span{h.Line, o.Trimmed(len(o.Lines))}
}

// TextOf returns the text of some lines, less any front matter.
func (o *Outline) TextOf(s Span) string {
	var lines []string
	for i := s.First; i < s.End; i++ {
		if o.Places[i] != InFrontMatter {
			lines = append(lines, strings.TrimRight(o.Lines[i].Text, " \t"))
		}
	}
	return textfile.JoinLines(lines)
}

// Trimmed moves the end of a span back over blank lines.
func (o *Outline) Trimmed(end int) int {
	for end > 0 && textfile.IsBlank(o.Lines[end-1].Text) {
		end--
	}
	return end
}

// PutAside records why a box is no work, and so those under it.
func (o *Outline) PutAside(it Item, reason string) {
	for _, box := range StartingIn(o.Boxes, it.Span) {
		o.aside[box.First] = reason
	}
}

// WhyAside returns why a box is no work, if it is none.
func (o *Outline) WhyAside(it Item) string { return o.aside[it.First] }

// IsAside reports whether a box is no work.
func (o *Outline) IsAside(it Item) bool { return o.WhyAside(it) != "" }

// FrontMatter returns the text from the start of the file to the end of its front matter, less the closing rule.
func (o *Outline) FrontMatter(f *textfile.File) string {
	n := 0
	for n < len(o.Places) && o.Places[n] == InFrontMatter {
		n++
	}
	if n == 0 {
		return ""
	}
	return f.Text[:o.Lines[n-1].Start]
}

// A Box is a line such as "- [x] T1: Add login".
type Box struct {
	Indent, bullet string
	gap            string // between the bullet and the bracket
	sign           string // between the brackets
	Star           string // after them, where Kiro has an optional task
	Title          string // with the id, if there is one
}

// Signs has the sign to write for each mark.
var Signs = map[graph.Mark]string{graph.Open: " ", graph.Done: "x", graph.Skipped: "-"}

var signMarks = map[string]graph.Mark{" ": graph.Open, "\u00a0": graph.Open, "~": graph.Open, "": graph.Open,
	"x": graph.Done, "X": graph.Done, "-": graph.Skipped}

// Mark returns what the sign says.
func (b Box) Mark() graph.Mark { return signMarks[b.sign] }

// plain reports whether the box uses nothing that only Kiro knows.
func (b Box) plain() bool { return b.sign != "~" && b.Star == "" }

// ParseBox reports whether a line is a box, and splits it.
func ParseBox(s string) (b Box, ok bool) {
	if b.Indent, b.bullet, s = CutBullet(s); b.bullet == "" {
		return b, false
	}
	b.gap, s = textfile.CutSpace(s)
	if s, ok = strings.CutPrefix(s, "["); !ok {
		return b, false
	}
	_, size := utf8.DecodeRuneInString(s)
	b.sign = s[:size]
	s, closed := strings.CutPrefix(s[size:], "]")
	for _, star := range []string{"*", `\*`} {
		if strings.HasPrefix(s, star) {
			b.Star = star
		}
	}
	space, s := textfile.CutSpace(s[len(b.Star):])
	b.Title = strings.TrimSpace(s)
	return b, b.Mark() != "" && closed && space != "" && b.Title != ""
}

var looseBox = text.Regexp(`^([-*+]?|\d+[.)])\[([ xX-]?)\][ \t]+(?:[-–—:][ \t]+)?(\S.*)`)

// parseLooseBox is ParseBox for "[x] - Add login", "[] Add login" and "-[ ] Add login". It leaves out "- [] Add login",
// which a tick would make well-formed, and so the file's only box.
func parseLooseBox(s string) (b Box, ok bool) {
	if b.Indent, s = textfile.CutSpace(s); !strings.Contains(s, "]") {
		return b, false
	}
	if m := looseBox().FindStringSubmatch(s); m != nil {
		b.bullet, b.sign, b.Title = m[1], m[2], strings.TrimSpace(m[3])
	}
	return b, b.Title != ""
}

// CutBullet splits off the indentation, and any list marker: "-", "*", "+", "1." or "1)" before a space.
func CutBullet(s string) (indent, bullet, rest string) {
	indent, s = textfile.CutSpace(s)
	rest, markers := strings.TrimLeft(s, "0123456789"), "-*+"
	if rest != s {
		markers = ".)"
	}
	if rest == "" || !strings.Contains(markers, rest[:1]) || textfile.IndentOf(rest[1:]) == 0 {
		return indent, "", s
	}
	return indent, s[:len(s)-len(rest)+1], rest[1:]
}
