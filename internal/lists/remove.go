package lists

import (
	"math"
	"slices"

	"ralph/internal/git"
	"ralph/internal/text"
)

// Added returns the lines that one version has over an earlier one, and reports whether that is the only change.
func Added(before, after []string) (added []string, onlyAdds bool) {
	for _, line := range after {
		if len(before) > 0 && before[0] == line {
			before = before[1:]
		} else {
			added = append(added, line)
		}
	}
	return added, len(before) == 0
}

// Remove resolves the conflicts of an undo. It reports false unless in each, their side only takes entries out of
// a list, and ours still has those as they were. With isList, the file is one whatever its name.
func Remove(file string, c *git.Conflicted, isList bool) (string, bool) {
	m, lines := newMarkup(file), slices.Clone(c.Start)
	for _, h := range c.Hunks {
		entries, onlyAdds := Added(h.Theirs, h.Base)
		gone, found := find(entries, h.Ours)
		m.parse(lines) // for the levels of its underlines
		if !onlyAdds || !found || !m.spareHeadings(gone, h) || leavesOrphans(gone, h.Ours) || takesLabel(gone, h.Ours) ||
			!isList && !m.areEntries(lines, entries, drop(nil, gone, git.Hunk{Ours: h.Ours}, 0)) {
			return "", false
		}
		lines = append(drop(lines, gone, h, len(entries)-len(withoutBlanks(entries))), h.After...)
	}
	rest, mayBeList := finish(file, c, lines)
	return rest, isList || mayBeList
}

func withoutBlanks(lines []string) []string { return slices.DeleteFunc(slices.Clone(lines), isBlank) }

// find marks the text of some entries among lines. It reports false if any is missing, or could be another's.
func find(entries, lines []string) (found []bool, ok bool) {
	entries, found = withoutBlanks(entries), make([]bool, len(lines))
	var places, starts []int
	for at, line := range lines {
		if !isBlank(line) {
			places = append(places, at)
		}
	}
	filled := withoutBlanks(lines)
	for at := range len(filled) - len(entries) + 1 {
		if slices.Equal(filled[at:at+len(entries)], entries) {
			starts = append(starts, at)
		}
	}
	if len(starts) == 1 {
		places = places[starts[0]:][:len(entries)]
	}
	var marked []string
	for _, at := range places {
		if found[at] = slices.Contains(entries, lines[at]); found[at] {
			marked = append(marked, lines[at])
		}
	}
	slices.Sort(marked)
	slices.Sort(entries)
	return found, slices.Equal(marked, entries)
}

// heading is where one is among some lines.
type heading struct{ start, end, level int }

func (m *markup) headings(lines []string) (found []heading) {
	open := ""
	for at := 0; at < len(lines) && m.hasSections; at++ {
		if size, level := m.heading(lines[at:]); size > 0 && open == "" {
			found = append(found, heading{at, at + size, level})
			at += size - 1
		} else {
			open = m.fenceAfter(open, lines, at)
		}
	}
	return found
}

// spareHeadings keeps each heading under which others have added entries. It reports false
// if such a heading was itself the change, as in a release, or would keep older entries under it.
func (m *markup) spareHeadings(gone []bool, h git.Hunk) bool {
	headings := m.headings(h.Ours)
	for i, head := range headings {
		end := len(h.Ours)
		if next := slices.IndexFunc(headings[i+1:], func(o heading) bool { return o.level <= head.level }); next >= 0 {
			end = headings[i+1+next].start
		}
		others := drop(nil, gone[head.end:end], git.Hunk{Ours: h.Ours[head.end:end]}, 0)
		if !gone[head.start] || firstText(others) == "" {
			continue
		}
		if !slices.Contains(gone[head.end:end], true) || end == len(h.Ours) && m.startsItem(h.After) {
			return false
		}
		clear(gone[head.start:head.end])
	}
	return true
}

// leavesOrphans reports whether a line that stays is indented under one that goes, or continues an item that does.
func leavesOrphans(gone []bool, lines []string) bool {
	indent := math.MaxInt
	for at, line := range lines {
		switch {
		case isBlank(line):
		case gone[at]:
			indent = min(indent, indentOf(line))
		case indentOf(line) > indent, at > 0 && gone[at-1] && item().MatchString(lines[at-1]) && isText(line):
			return true
		default:
			indent = math.MaxInt
		}
	}
	return false
}

var tableRule = text.Regexp(`^\s*\|[\s:|-]*-[\s:|-]*$`)

func isText(line string) bool { return !item().MatchString(line) && !marked().MatchString(line) }

// takesLabel reports whether an item stays under a line that goes and may be its title, or the head of its table.
func takesLabel(gone []bool, lines []string) bool {
	underLabel := false
	for at, line := range lines {
		switch isItem := item().MatchString(line); {
		case isBlank(line):
		case gone[at]:
			opens := at == 0 || !gone[at-1]
			underLabel = underLabel || opens && !isItem || tableRule().MatchString(line)
		case underLabel && isItem:
			return true
		default:
			underLabel = false
		}
	}
	return false
}

// drop appends the lines of our side that stay. Up to a number of blank lines go too, where they set off nothing now.
func drop(lines []string, gone []bool, h git.Hunk, blanks int) []string {
	endsBlank := func() bool { return len(lines) > 0 && isBlank(lines[len(lines)-1]) }
	inGap := false
	for at, line := range h.Ours {
		switch {
		case gone[at]:
			inGap = true
		case !isBlank(line):
			lines, inGap = append(lines, line), false
		case inGap && blanks > 0 && (len(lines) == 0 || endsBlank() || at+1 < len(gone) && gone[at+1]):
			blanks--
		default:
			lines = append(lines, line)
		}
	}
	for ; inGap && blanks > 0 && endsBlank() && (len(h.After) == 0 || isBlank(h.After[0])); blanks-- {
		lines = lines[:len(lines)-1]
	}
	return lines
}
