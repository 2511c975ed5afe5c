package outline

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// Take makes the boxes with such titles the outline's items, at any depth. Each then ends where the next begins.
func (o *Outline) Take(matches func(title string) bool) {
	o.Items = nil
	for _, it := range o.Boxes {
		if !matches(it.Title) {
			continue
		}
		if n := len(o.Items); n > 0 {
			o.Items[n-1].End = min(o.Items[n-1].End, o.Trimmed(it.First))
		}
		o.Items = append(o.Items, it)
	}
}

// BoxEntry returns an entry that has the mark of a box, and ticks it.
func (o *Outline) BoxEntry(it Item) *graph.Entry {
	e := &graph.Entry{Written: it.Mark()}
	e.Line = o.Number(it.First)
	e.Write = func(m graph.Mark) []textfile.Splice { return []textfile.Splice{o.SetMark(it, m)} }
	return e
}

// BoxesEntry returns an entry that is done when it has boxes and all are ticked, and that ticks them together.
func (o *Outline) BoxesEntry(boxes []Item) *graph.Entry {
	e := &graph.Entry{Written: graph.Open, NoSkip: true}
	if len(boxes) > 0 {
		e.Line = o.Number(boxes[0].First)
		if !slices.ContainsFunc(boxes, func(it Item) bool { return it.Mark() != graph.Done }) {
			e.Written = graph.Done
		}
	}
	e.Write = func(m graph.Mark) (splices []textfile.Splice) {
		for _, it := range boxes {
			if it.Mark() != m {
				splices = append(splices, o.SetMark(it, m))
			}
		}
		return splices
	}
	return e
}

// Body returns the lines under a box that keep accepts, less the indentation common to those that are indented beyond
// its bullet.
func (o *Outline) Body(it Item, keep func(line int) bool) string {
	var lines []string
	width, bulletColumn := math.MaxInt, textfile.IndentOf(it.Indent)
	for i := it.First + 1; i < it.End; i++ {
		if s := o.Lines[i].Text; keep(i) {
			lines = append(lines, s)
			if indent := textfile.IndentOf(s); indent > bulletColumn && !textfile.IsBlank(s) {
				width = min(width, indent)
			}
		}
	}
	for i, s := range lines {
		lines[i] = textfile.Dedent(s, width)
	}
	return textfile.JoinLines(lines)
}

// GroupByHeading puts the entries in sections: the phases, or else the highest headings that divide them.
func (o *Outline) GroupByHeading(doc *graph.Document) {
	const lowest = 6
	tasks := doc.Entries
	for i, h := range o.HeadingsAbove(tasks, lowest) {
		if h != nil {
			tasks[i].Heading = h.Title
		}
	}
	for level := 1; level <= lowest && len(tasks) > 0; level++ {
		owners := o.HeadingsAbove(tasks, level)
		first, last := owners[0], owners[len(owners)-1]
		if level < lowest && first == last &&
			(first == nil || first.Level == 1 || !graph.NumberedPhase().MatchString(first.Title)) {
			continue
		}
		var section *graph.Entry
		for i, h := range owners {
			if h == nil {
				continue
			}
			if i == 0 || h != owners[i-1] {
				section = &graph.Entry{}
				section.Title, section.Line = cmp.Or(h.Title, "Untitled section"), o.Number(h.Line)
				doc.Entries = append(doc.Entries, section)
			}
			section.Adopt(tasks[i])
		}
		return
	}
}

// HeadingsAbove returns, for each entry, the last heading above it of that level or a higher one.
func (o *Outline) HeadingsAbove(entries []*graph.Entry, level int) []*Heading {
	owners := make([]*Heading, len(entries))
	var owner *Heading
	next := 0
	for i, e := range entries {
		for ; next < len(o.Headings) && o.Number(o.Headings[next].Line) <= e.Line; next++ {
			if o.Headings[next].Level <= level {
				owner = &o.Headings[next]
			}
		}
		owners[i] = owner
	}
	return owners
}

// boxLike matches what was probably meant as a task, but no link or footnote, nor spec-kit's key to [P].
var boxLike = text.Regexp(`^(?:[\s\p{Zs}>#*+•–—-]|\d+[.)])*(?:\[\s*[^\s\d\]P]?\s*\](?:$|[^(\[:])|[☐☑☒])`)

var tickedBox = text.Regexp(`\[\s*[xX✓✔✅]\s*\]|[☑☒]`)

func isOpenBox(line string) bool {
	box := boxLike().FindString(line)
	return box != "" && !tickedBox().MatchString(box)
}

// strayReasons say why a box in such a place is no task, in any format.
var strayReasons = map[Place]string{
	InUnclosed:     "a code fence or comment above is never closed",
	InIndentedCode: "text indented by four or more is code; indent it less",
	InHTML:         "it follows HTML; put a blank line between them",
	InQuote:        "it is in a quotation",
	InFrontMatter:  "it is in the front matter",
}

// ReadRest makes the text between the items the context, with one blank line wherever tasks stood, and reports the
// open boxes in it. Rule says what the format takes for a task.
func (o *Outline) ReadRest(doc *graph.Document, rule string) {
	pieces, first := make([]string, 0, len(o.Items)+1), 0
	readTo := func(end int) {
		pieces = append(pieces, o.TextOf(Span{first, end}))
		for i := first; i < end; i++ {
			s := o.Lines[i].Text
			if o.Places[i] != InExample && strings.ContainsAny(s, "[☐") && isOpenBox(text.Clean(s)) {
				doc.Omit(o.Number(i), "box", cmp.Or(strayReasons[o.Places[i]], o.aside[i], rule))
			}
		}
	}
	for _, it := range o.Items {
		readTo(it.First)
		first = it.End
	}
	readTo(len(o.Lines))
	doc.Context = textfile.Paragraphs(pieces...)
}
