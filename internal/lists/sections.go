package lists

import (
	"slices"
	"strings"
)

// section is a heading and what one side has added under it. That of the whole addition has no heading.
type section struct {
	level     int
	gap, head []string // the blank lines before the heading, and its own
	body      []string // up to the next heading, with no blank line at the end
	subs      []*section
	trail     []string // the blank lines that end the addition, which set it off from whatever follows
	opens     bool     // the addition starts with it
}

func cutTrail(lines []string) (text, trail []string) {
	end := len(lines)
	for end > 0 && isBlank(lines[end-1]) {
		end--
	}
	return lines[:end], lines[end:]
}

func (m *markup) parse(lines []string) *section {
	lines, trail := cutTrail(lines)
	above, open := []*section{{trail: trail}}, ""
	for at := 0; at < len(lines); at++ {
		last := above[len(above)-1]
		size, level := 0, 0
		if m.hasSections && open == "" {
			size, level = m.heading(lines[at:])
		}
		if size == 0 {
			last.body, open = append(last.body, lines[at]), m.fenceAfter(open, lines, at)
			continue
		}
		s := &section{level: level, head: lines[at : at+size], trail: trail, opens: at == 0}
		last.body, s.gap = cutTrail(last.body)
		above = slices.DeleteFunc(above, func(other *section) bool { return other.level >= level })
		parent := above[len(above)-1]
		parent.subs, above = append(parent.subs, s), append(above, s)
		at += size - 1
	}
	return above[0]
}

func (s *section) title() string { return strings.TrimSpace(strings.Join(s.head, "")) }

func (s *section) last() *section {
	if len(s.subs) == 0 {
		return s
	}
	return s.subs[len(s.subs)-1].last()
}

// combine has each new heading once, with the entries of both sides under it.
// It reports false if that would put the entries which follow under another heading than a side gave them.
func (m *markup) combine(before, first, second, after []string) ([]string, bool) {
	m.parse(before) // for the levels of its underlines
	both, other := m.parse(first), m.parse(second)
	ends := []*section{both.last(), other.last()}
	ok := m.add(both, other)
	isMoved := func(end *section) bool { return end.head != nil && end.title() != both.last().title() }
	ok = ok && (!startsItem(after) || !slices.ContainsFunc(ends, isMoved))
	if len(other.trail) > len(both.trail) {
		both.trail = other.trail
	}
	return append(both.render(nil), both.trail...), ok
}

// add puts another side's entries and sections in a section.
func (m *markup) add(s, other *section) (ok bool) {
	s.body, ok = m.joinEntries(s.body, other.body, s.trail)
	own := len(s.subs)
	for _, sub := range other.subs {
		if at := slices.IndexFunc(s.subs[:own], func(o *section) bool { return o.title() == sub.title() }); at >= 0 {
			ok = m.add(s.subs[at], sub) && ok
		} else {
			s.subs = append(s.subs, sub)
		}
	}
	// After a higher heading, a lower one would become part of it.
	slices.SortStableFunc(s.subs, func(a, b *section) int { return b.level - a.level })
	return ok
}

// joinEntries has once what both start with. It reports false if they differ only inside a block of code.
func (m *markup) joinEntries(first, second, gap []string) ([]string, bool) {
	same := 0
	for same < min(len(first), len(second)) && first[same] == second[same] {
		same++
	}
	start, rest := first[:same], second[same:]
	switch {
	case same == len(first) || len(rest) == 0 || isBlank(rest[0]):
		gap = nil
	case firstText(start) != "" || startsItem(first) && startsItem(second):
		gap = nil
	case same > 0: // paragraphs, each with a blank line before it
		gap = start
	}
	return slices.Concat(first, gap, rest), len(rest) == 0 || !m.inFence(start)
}

func (s *section) render(lines []string) []string {
	if s.opens && len(lines) > 0 {
		lines = append(lines, s.trail...)
	}
	lines = slices.Concat(lines, s.gap, s.head, s.body)
	for _, sub := range s.subs {
		lines = sub.render(lines)
	}
	return lines
}
