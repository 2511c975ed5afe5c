package freeform

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/words"
	"ralph/internal/text"
)

// An auditor compares the tasks with the rest of the file.
type auditor struct{ *layout }

// Account names what a plan of boxes leaves out, and what says that its open tasks are done. One with ids was written
// to be built, so only a list that calls itself open work is worth a word.
func (f *File) Account(tasks []*graph.Entry, hasIDs bool) {
	f.warnOfClaims(tasks)
	if !hasIDs || len(f.Bullets) > 0 {
		f.tree()
		f.account(hasIDs)
	}
}

// leftovers are the parts of a file that are in no task, by their first lines.
type leftovers struct {
	work    []leftover // they look like work
	unknown []leftover // nothing says what they are
	items   int        // in the unknown ones
}

type leftover struct {
	line int
	name string
}

// account names every section, list and table outside the outline's items, unless it is known to be background or done.
func (f auditor) account(hasIDs bool) {
	var left leftovers
	f.covered = map[string]bool{}
	for _, s := range f.sections {
		if s.id != "" && len(outline.StartingIn(f.Items, s.Span)) > 0 {
			f.covered[s.key()] = true
		}
	}
	var visit func(s *section)
	visit = func(s *section) {
		taken := len(outline.StartingIn(f.Items, s.Span)) > 0
		switch {
		case s != f.root && f.isTaken(s.First):
			return
		case s != f.root && !taken && f.isLeftOut(s, hasIDs):
			left.work = append(left.work, leftover{s.First, s.full()})
			return
		case !hasIDs:
			f.accountForBody(s, &left)
		}
		for _, c := range s.children {
			visit(c)
		}
	}
	visit(f.root)
	if len(left.work) > 0 {
		f.doc.Warn(f.Number(left.work[0].line), "this looks like work, but is not taken as tasks: %s; %s",
			f.list(left.work), f.wayOut())
	}
	// Beside boxes, a few other lists are usual, and beside headings such as "Task 2" any number.
	const few = 5
	areBoxes := len(f.Items) > 0 && f.Items[0].Title != ""
	if len(left.unknown) > 0 && f.root.holds != task && (!areBoxes || left.items > max(len(f.Items), few)) {
		f.doc.Warn(f.Number(left.unknown[0].line), "this is taken as background, not as tasks: %s",
			f.list(left.unknown))
	}
}

func (f auditor) isTaken(line int) bool {
	return holder(f.Items, line, func(it outline.Item) int { return it.End }) >= 0
}

// isLeftOut reports whether a section that has no task calls itself open work.
func (f auditor) isLeftOut(s *section, hasIDs bool) bool {
	switch {
	case len(outline.StartingIn(f.Boxes, s.Span)) > 0 && s.kind <= numbered: // ReadRest says why
		return false
	case hasIDs:
		return s.own == pending && len(outline.StartingIn(f.Bullets, s.Span)) > 0
	case s.hidden || s.done:
		return false
	}
	return s.kind > numbered && (!f.restates(s.name) || s.parent.role != descriptive && s.parent.role != state) ||
		s.kind == numbered && s.isWork() && s.role != schedule ||
		s.signed().slot() != nil && s.signed().mark() == graph.Open && s.own == unknown ||
		s.own == unknown && givesOrder(s) || f.isBetweenTasks(s) && s.role != aside
}

// restates reports whether a name is that of a section with tasks.
func (f auditor) restates(n name) bool { return n.word != "" && f.covered[n.key()] }

// isBetweenTasks reports whether the headings on both sides of a section are tasks.
func (f auditor) isBetweenTasks(s *section) bool {
	peers := s.parent.children
	i := len(outline.StartingIn(peers, outline.Span{End: s.First}))
	return i > 0 && i+1 < len(peers) && f.isTaken(peers[i-1].First) && f.isTaken(peers[i+1].First)
}

func (f auditor) accountForBody(s *section, left *leftovers) {
	add := func(to *[]leftover, line int, label string) {
		if n := len(*to); n == 0 || f.sectionAt((*to)[n-1].line) != s {
			*to = append(*to, leftover{line, cmp.Or(s.full(), label)})
		}
	}
	for _, b := range s.blocks {
		open := only(b.items, func(t *Task) bool {
			return !f.isTaken(t.First) && t.ownMark() != graph.Done && !f.restates(t.mentions())
		})
		isOpen := func(t *Task) bool { return t.ownMark() == graph.Open }
		switch {
		case len(open) == 0, b.done && !slices.ContainsFunc(open, isOpen):
		case b.ruledOut:
			f.doc.Warn(f.Number(b.line), "this list is not taken as tasks, since the text above it rules it out")
		case b.role == aside && f.purpose == aTodoList && len(f.Boxes) == 0:
			add(&left.unknown, b.line, b.label)
		case b.role == aside, b.isData && (!b.isWork() || f.purpose != aTodoList && s.own != b.role):
		case b.isWork() && b.role != topic, b.signed && slices.ContainsFunc(open, isOpen),
			b.role != descriptive && b.givesOrders(), slices.ContainsFunc(open, (*Task).endsPending):
			add(&left.work, b.line, b.label)
		case b.role != descriptive && b.role != state:
			add(&left.unknown, b.line, b.label)
			left.items += len(open)
		}
	}
	for _, i := range s.prose {
		switch line := strings.TrimSpace(f.Lines[i].Text); {
		case f.isTaken(i), s.done, s.role == aside, s.role == descriptive:
		case s.isWork() && words.IsOrder(line) && f.purpose == aTodoList, signed{text: line}.mark() == graph.Open &&
			!strings.HasPrefix(line, "["):
			add(&left.work, i, "")
		case s.isWork() && f.purpose == aTodoList && len(f.Boxes) == 0 && f.isJotting(i):
			add(&left.unknown, i, "")
		case s != f.root && s.role != state && len(s.blocks) == 0 && len(outline.StartingIn(f.Boxes, s.Span)) == 0 &&
			len(outline.StartingIn(f.Items, s.Span)) == 0:
			if s.own == pending || s.own == steps || f.purpose == aTodoList && len(f.Boxes) == 0 {
				add(&left.work, i, "")
			} else {
				add(&left.unknown, i, "")
			}
		}
	}
}

func (t *Task) endsPending() bool { return words.EndsPending().MatchString(t.title) }

// warnOfAbsent names the open tasks that come from a list of what a project lacks, which it may lack on purpose.
func (f auditor) warnOfAbsent(open []*Task) {
	var doubted []leftover
	for _, t := range open {
		isAbsent := t.block != nil && t.block.role == pending &&
			(namesAbsent(t.block.label) || words.Deliberate().MatchString(t.title))
		for s := f.sectionAt(t.First); s != f.root; s = s.parent {
			isAbsent = isAbsent || s.own == pending && namesAbsent(s.title)
		}
		if isAbsent {
			doubted = append(doubted, leftover{t.First, t.title})
		}
	}
	if len(doubted) > 0 {
		f.doc.Warn(f.Number(doubted[0].line), "this is taken as open work, but may be left out on purpose: %s; "+
			`move what is not to be built under a heading "Out of scope"`, f.list(doubted))
	}
}

// list names the first few parts, and gives the lines of some more.
func (f auditor) list(parts []leftover) string {
	const named, shown = 3, 12
	var all []string
	for i, p := range parts[:min(len(parts), shown)] {
		s := "line " + strconv.Itoa(f.Number(p.line))
		if i < named && p.name != "" {
			s = fmt.Sprintf("%q (%s)", text.Line(textfile.Shown(p.name), 40), s)
		}
		all = append(all, s)
	}
	if len(parts) > shown {
		all = append(all, fmt.Sprintf("and %d more", len(parts)-shown))
	}
	return strings.Join(all, ", ")
}

func (f auditor) wayOut() string {
	switch {
	case len(f.Items) == 0:
		return `write each task as "- [ ] Add login"`
	case f.Items[0].Title != "":
		return `to build it too, write each task as "- [ ] Add login"`
	}
	return "to build it too, write it as the tasks are written"
}
