package freeform

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/words"
	"ralph/internal/text"
)

// A section is a heading and all below it. The root is the whole file, with its title.
type section struct {
	outline.Span
	name
	scope
	heading  field
	rest     string // what follows a bold lead on its line
	level    int
	own      role // what its own heading says
	parent   *section
	children []*section

	hidden bool // it is in a checklist or the like, where only a heading such as "Task 2" is still work
	holds  kind // the surest kind below it
	phases bool // whether a phase is below it

	body // what comes before its children
}

func (s *section) signed() signed { return signed{s.heading.String(), true} }

// tree returns the root.
func (f *layout) tree() *section {
	if f.root != nil {
		return f.root
	}
	f.root = &section{Span: outline.Span{End: len(f.Lines)}}
	if f.purpose >= aRoadmap {
		f.root.role = pending
	}
	f.sections = []*section{f.root}
	parent := f.root
	for _, h := range f.headings() {
		for parent.level >= h.Level {
			parent.End, parent = f.Trimmed(h.Line), parent.parent
		}
		parent = f.addSection(parent, h)
	}
	for i, s := range f.sections {
		own := outline.Span{First: s.First + min(i, 1), End: s.End}
		if len(s.children) > 0 {
			own.End = s.children[0].First
		}
		s.body = f.readBody(s, own)
	}
	return f.root
}

var (
	boldLine   = text.Regexp(`^(?:\S{1,2} )?\*\*[^*]+\*\*[^.]{0,40}$`)
	boldLead   = text.Regexp(`^((?:\S{1,2} )?\*\*[^*]+)\*\*`)
	lettered   = text.Regexp(`^([A-Z]\d+[a-z]?)\s*[:.–—-]\s+(.+)`) // elsewhere, "P1" is a priority
	headingAt  = text.Regexp(`^(?:\s*#+(?:\s|$))?(.*?)(?:\s#+)?\s*$`)
	labelLevel = 7
)

// headings returns all but the title. Where no heading or box names work, lines such as "**Step 2: Add login**" count,
// and so do paragraphs that start that way.
func (f *layout) headings() []outline.Heading {
	all := f.Headings
	if len(all) > 0 && f.isTitle(0) {
		all = all[1:]
	}
	isNamed := func(s string) bool { return parseName(signed{s, true}.unsigned()).kind > numbered }
	if len(f.Work) > 0 || slices.ContainsFunc(all, func(h outline.Heading) bool { return isNamed(h.Title) }) {
		return all
	}
	var labels []outline.Heading
	for i, l := range f.Lines {
		if s := l.Text; f.Places[i] == outline.InProse && f.isMargin(i) && (f.leadsWork(i) || len(s) < 200 &&
			isNamed(s) && (strings.Contains(s, "**") && isBoldLine(s) || f.isBeforeList(i))) {
			labels = append(labels, outline.Heading{Line: i, Level: labelLevel})
		}
	}
	if len(labels) < 2 {
		return all
	}
	byLine := func(a, b outline.Heading) int { return a.Line - b.Line }
	return slices.CompactFunc(slices.SortedStableFunc(slices.Values(slices.Concat(all, labels)), byLine),
		func(a, b outline.Heading) bool { return a.Line == b.Line })
}

func isBoldLine(s string) bool { return boldLine().MatchString(signed{s, true}.unsigned()) }

// parseLabel is parseName for a line that stands for a heading.
func parseLabel(s string) name {
	n := parseName(s)
	if m := lettered().FindStringSubmatch(n.title); m != nil && n.kind == plain && roleOf(m[2]) < wish {
		return name{numbered, "", m[1], m[2]}
	}
	return n
}

// leadsWork reports whether a paragraph opens in bold with a phase or step, or under "Steps" with any number.
func (f *layout) leadsWork(i int) bool {
	m := boldLead().FindStringSubmatch(f.Lines[i].Text)
	if m == nil || i > 0 && f.isMargin(i-1) {
		return false
	}
	above := outline.StartingIn(f.Headings, outline.Span{End: i})
	k := parseLabel(signed{m[1], true}.unsigned()).kind
	return k >= numbered && len(above) > 0 && roleOf(above[len(above)-1].Title) == steps || k >= step
}

// isMargin reports whether a line is text at the margin that is no heading or list item.
func (f *layout) isMargin(i int) bool {
	s := f.Lines[i].Text
	indent, bullet, _ := outline.CutBullet(s)
	return !textfile.IsBlank(s) && indent == "" && bullet == "" && !strings.ContainsAny(s[:1], "#|<>")
}

func (f *layout) addSection(parent *section, h outline.Heading) *section {
	l := f.Lines[h.Line]
	at := headingAt().FindStringSubmatchIndex(l.Text)
	s := &section{Span: outline.Span{First: h.Line, End: f.Trimmed(len(f.Lines))}, level: h.Level, parent: parent}
	s.heading = trimmedField(l, at[2], at[3])
	if m := boldLead().FindStringSubmatch(l.Text); m != nil && h.Level == labelLevel {
		rest := strings.TrimSpace(l.Text[len(m[0]):])
		runsOn := hasLetter(signed{rest, true}.unsigned()) && h.Line+1 < len(f.Lines) && f.isMargin(h.Line+1)
		// After only "Step 2:", the rest of the line is the title.
		if (runsOn || !isBoldLine(l.Text)) && len(strings.Fields(signed{m[1], true}.unsigned())) > 2 {
			s.heading, s.rest = trimmedField(l, 0, len(m[1])), rest
		}
	}
	written := signed{s.heading.String(), true}
	if strings.Contains(written.text, "\x1b") { // copied from a terminal
		written.text = strings.Trim(text.Clean(written.text), "# ")
	}
	title := cmp.Or(strings.Trim(written.unsigned(), "#*- "), written.text)
	if s.name = parseName(title); h.Level == labelLevel {
		s.name = parseLabel(title)
	}
	if s.own = steps; s.kind <= numbered {
		s.own = roleOf(s.title)
		s.hidden = parent.hidden || isChecklistName(title) || words.OtherSteps().MatchString(bare(title))
	} else {
		s.hidden = parent.hidden && s.kind != task
	}
	// Before "To do", a tick is only an ornament.
	isOrnament := s.kind == plain && (s.own == pending || s.own == steps) && written.slot() != nil
	s.scope = f.enter(parent.scope, s.own, written.mark() == graph.Done && !isOrnament)
	if written.mark() == graph.Open && s.own != finished {
		s.done = false
	}
	parent.children, f.sections = append(parent.children, s), append(f.sections, s)
	for up := parent; up != nil && !s.hidden; up = up.parent {
		up.holds, up.phases = max(up.holds, s.kind), up.phases || s.kind == phase
	}
	return s
}

// within returns a section and all that are below it.
func (f *layout) within(s *section) []*section {
	if s == f.root {
		return f.sections
	}
	return outline.StartingIn(f.sections[1:], s.Span)
}

// status returns a section's or item's own line such as "**Status**: Not Started".
func (f *layout) status(in outline.Span) *field {
	for i := in.First + 1; i < in.End; i++ {
		l := f.Lines[i]
		if place := f.Places[i]; place != outline.InProse && place != outline.InQuote {
			continue
		}
		if isStatus(l.Text) {
			at := StatusLine().FindStringSubmatchIndex(l.Text)
			return &field{l, at[2], at[3]}
		}
		if strings.HasPrefix(l.Text, "#") {
			break
		}
	}
	return nil
}
