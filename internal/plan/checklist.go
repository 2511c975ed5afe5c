package plan

import (
	"cmp"
	"math"
	"strings"
)

// What the Markdown formats share: boxes as entries, headings as groups, and
// the rest as context.

// take makes the boxes with such titles the outline's items, at any depth.
// Each then ends where the next begins.
func (o *outline) take(matches func(title string) bool) {
	o.items = nil
	for _, it := range o.boxes {
		if !matches(it.title) {
			continue
		}
		if n := len(o.items); n > 0 {
			o.items[n-1].end = min(o.items[n-1].end, o.trimmed(it.first))
		}
		o.items = append(o.items, it)
	}
}

func (o *outline) boxEntry(it item) *entry {
	e := &entry{written: it.mark()}
	e.Line = it.first + 1
	e.write = func(m Mark) []splice { return []splice{o.setSign(it, boxMarks[m])} }
	return e
}

func (o *outline) setSign(it item, sign string) splice {
	at := o.lines[it.first].start + len(it.indent) + len(it.bullet) + len(it.gap) + len("[")
	return splice{at, at + len(it.sign), sign}
}

// description returns the text under a box, in a format that has no settings.
func (o *outline) description(doc *document, it item) string {
	var body []string
	for i := it.first + 1; i < it.end; i++ {
		body = append(body, o.lines[i].text)
		key, value := cutSetting(o.lines[i].text)
		if key == "verify" && strings.HasPrefix(value, "`") && o.places[i] == inProse {
			doc.warn(i+1, "verify: is only description in a %s plan: pass the command with --verify", doc.format.name())
		}
	}
	return dedentBody(body, indentOf(it.indent))
}

// dedentBody removes the indentation common to the lines that are indented
// beyond the task's bullet.
func dedentBody(lines []string, bulletColumn int) string {
	width := math.MaxInt
	for _, s := range lines {
		if indent := indentOf(s); indent > bulletColumn && !isBlank(s) {
			width = min(width, indent)
		}
	}
	for i, s := range lines {
		lines[i] = dedent(s, width)
	}
	return joinLines(lines)
}

// groupByHeading puts the entries in sections: the phases, or else the highest
// headings that divide them.
func (o *outline) groupByHeading(doc *document) {
	const lowest = 6
	tasks := doc.entries
	for level := 1; level <= lowest && len(tasks) > 0; level++ {
		owners := o.headingsAbove(tasks, level)
		first, last := owners[0], owners[len(owners)-1]
		if level < lowest && first == last &&
			(first == nil || first.level == 1 || !numberedPhase().MatchString(first.title)) {
			continue
		}
		var section *entry
		for i, h := range owners {
			if h == nil {
				continue
			}
			if i == 0 || h != owners[i-1] {
				section = &entry{Task: Task{Title: cmp.Or(h.title, "Untitled section"), Line: h.line + 1}}
				doc.entries = append(doc.entries, section)
			}
			section.adopt(tasks[i])
		}
		return
	}
}

// headingsAbove returns, for each entry, the last heading above it of that level or a higher one.
func (o *outline) headingsAbove(entries []*entry, level int) []*heading {
	owners := make([]*heading, len(entries))
	var owner *heading
	next := 0
	for i, e := range entries {
		for ; next < len(o.headings) && o.headings[next].line < e.Line; next++ {
			if o.headings[next].level <= level {
				owner = &o.headings[next]
			}
		}
		owners[i] = owner
	}
	return owners
}

// readRest makes the text between the items the context, with one blank line
// wherever tasks stood. Rule says what the format takes for a task.
func (o *outline) readRest(doc *document, rule string) {
	gaps, first := make([]span, 0, len(o.items)+1), 0
	for _, it := range o.items {
		gaps, first = append(gaps, span{first, it.first}), it.end
	}
	gaps = append(gaps, span{first, len(o.lines)})
	pieces := make([]string, len(gaps))
	for i, gap := range gaps {
		pieces[i] = o.textOf(gap)
	}
	doc.context = paragraphs(pieces...)
	o.omitStrays(doc, gaps, rule)
}

func (o *outline) textOf(s span) string {
	var lines []string
	for i := s.first; i < s.end; i++ {
		if o.places[i] != inFrontMatter {
			lines = append(lines, strings.TrimRight(o.lines[i].text, " \t"))
		}
	}
	return joinLines(lines)
}
