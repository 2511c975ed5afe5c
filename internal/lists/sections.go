package lists

import (
	"slices"
	"strings"

	"ralph/internal/git"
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
	ok = ok && (!m.startsItem(after) || !slices.ContainsFunc(ends, isMoved))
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
	case firstText(start) != "" || m.startsItem(first) && m.startsItem(second):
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

// Fold has once each heading that a merged changelog has twice, and that neither side has twice.
// Git sees no conflict if the sides add it at different places.
func Fold(file, merged, ours, theirs string) string {
	m, repeated := newMarkup(file), map[string]bool{}
	read := func(whole string) *section {
		return m.parse(slices.Collect(strings.Lines(strings.TrimPrefix(whole, git.BOM))))
	}
	for _, side := range []string{ours, theirs} {
		m.fold(read(side), "", func(path string) bool {
			repeated[path] = true
			return false
		})
	}
	lastEnd := "" // which a line needs if it is moved
	if !strings.HasSuffix(merged, "\n") {
		lastEnd = "\n"
	}
	all := read(merged + lastEnd)
	if isScript(merged) || !m.fold(all, "", func(path string) bool { return !repeated[path] }) {
		return merged
	}
	bom := strings.TrimSuffix(merged, strings.TrimPrefix(merged, git.BOM))
	return bom + strings.TrimSuffix(strings.Join(append(all.render(nil), all.trail...), ""), lastEnd)
}

// fold moves the entries under each repeated heading that may be folded to its first. It reports false if it cannot.
func (m *markup) fold(s *section, path string, may func(path string) bool) (ok bool) {
	subs, ok := s.subs, true
	s.subs = nil
	for _, sub := range subs {
		at := slices.IndexFunc(s.subs, func(o *section) bool { return o.title() == sub.title() })
		if at < 0 || !may(path+"\n"+sub.title()) || !sub.hasOnlyItems() || !s.subs[at].hasOnlyItems() {
			s.subs = append(s.subs, sub)
			continue
		}
		if m.startsItem(s.subs[at].body) && m.startsItem(sub.body) {
			sub.body = sub.body[slices.Index(sub.body, firstText(sub.body)):]
		}
		ok = m.add(s.subs[at], sub) && ok
	}
	for _, sub := range s.subs {
		ok = m.fold(sub, path+"\n"+sub.title(), may) && ok
	}
	return ok
}

// hasOnlyItems is false if other text is under the heading, which may be no part of its section, as a footer is not.
func (s *section) hasOnlyItems() bool {
	isOther := func(line string) bool { return !isBlank(line) && indentOf(line) == 0 && !item().MatchString(line) }
	return !slices.ContainsFunc(s.body, isOther) &&
		!slices.ContainsFunc(s.subs, func(sub *section) bool { return !sub.hasOnlyItems() })
}
