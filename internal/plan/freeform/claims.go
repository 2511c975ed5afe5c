package freeform

import (
	"slices"
	"sort"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/text"
)

// holder returns which of some spans in order has a line, or -1.
func holder[T outline.Starter](spans []T, line int, end func(T) int) int {
	n := len(outline.StartingIn(spans, outline.Span{End: line + 1}))
	if n == 0 || line >= end(spans[n-1]) {
		return -1
	}
	return n - 1
}

// claims returns the line that says of a phase or step that it is done, by its key, where that is in no task.
func (f auditor) claims(tasks []*Task) map[string]int {
	lines := map[string]int{}
	claim := func(n name, line int) {
		if n.id != "" && lines[n.key()] == 0 && holder(tasks, line, func(t *Task) int { return t.End }) < 0 {
			lines[n.key()] = f.Number(line)
		}
	}
	for _, s := range f.sections {
		if s.role == aside {
			continue
		}
		if s.kind > numbered && s.signed().mark() == graph.Done && len(outline.StartingIn(tasks, s.Span)) == 0 {
			claim(s.name, s.First)
		}
		for _, b := range s.blocks {
			for _, t := range b.items {
				n, own := t.mentions(), t.ownMark()
				if b.role != aside && (n.word != "" || b.isTable) && (own == graph.Done || own == "" && (b.done ||
					t.done)) {
					claim(n, t.First)
				}
			}
		}
	}
	for _, it := range f.Outermost {
		if it.Mark() == graph.Done && f.sectionAt(it.First).role != aside {
			if n := parseName(it.Title); n.kind > numbered {
				claim(n, it.First)
			}
		}
	}
	return lines
}

// applyClaims takes a task for done where another part of the file says so, and points out each part that does.
// Uses counts the tasks that have each key.
func (f auditor) applyClaims(tasks []*Task, uses map[string]int) {
	claims, whole, taken, first := f.claims(tasks), f.wholeClaim(tasks), 0, 0
	for _, t := range tasks {
		line := whole
		if t.done = t.done || t.block != nil && t.block.done; t.done || t.scope().role == wish {
			continue
		}
		if t.section != nil {
			line = max(line, f.claimFor(t, claims, uses[t.key()] == 1))
		} else if t.scope().role == pending {
			continue
		}
		if t.done = line > 0; t.done && t.ownMark() == "" && f.BoxesEntry(outline.StartingIn(f.Boxes,
			t.Span)).Written != graph.Done {
			if taken++; first == 0 {
				first = line
			}
		}
	}
	if taken > 0 {
		f.doc.Warn(first, "going by this line or others like it, %s with no mark of its own is done: "+
			"to build one, end its first line with %s", map[bool]string{true: "1 task", false: "each of " +
			text.Count(taken, "task")}[taken == 1], openSign)
	}
}

var opensDone = text.Regexp(`(?i)^[\s*_✅]*(done|completed?|finished|implemented|shipped)[*_]*\s*($|[.!(✅—]|\d)`)

// claimFor returns the line that says that a section or its phase is done, or 0.
func (f auditor) claimFor(t *Task, claims map[string]int, isUnique bool) int {
	if line := claims[t.key()]; line > 0 && isUnique && t.id != "" {
		return line
	}
	if up := t.section.parent; up.kind > numbered {
		if status := f.status(up.Span); status != nil && statusMark(status.String()) == graph.Done {
			return status.line.Number
		}
		if claims[up.key()] > 0 {
			return claims[up.key()]
		}
	}
	if prose := t.section.prose; len(prose) > 0 && opensDone().MatchString(f.Lines[prose[0]].Text) {
		return f.Number(prose[0])
	}
	var items []*Task
	for _, s := range f.within(t.section) {
		for _, b := range s.blocks {
			if b.role != aside && b.role != descriptive && (b.label == "" || roleOf(b.label).isWork()) {
				items = append(items, b.items...)
			}
		}
	}
	if len(items) > 1 && !slices.ContainsFunc(items, func(it *Task) bool { return it.ownMark() != graph.Done }) {
		return f.Number(items[0].First)
	}
	return 0
}

var endsStatus = text.Regexp(`(?i)^[^\pL]*(done|completed?|finished|implemented|shipped|merged)[^\pL]*($|\(|on \d)`)

// wholeClaim returns the line above all sections and tasks that says that the whole plan is done, or 0.
func (f auditor) wholeClaim(tasks []*Task) int {
	if len(tasks) == 0 {
		return 0
	}
	intro := outline.Span{End: tasks[0].First}
	if len(f.Headings) > 0 && f.isTitle(0) {
		intro.First = f.Headings[0].Line
	}
	if len(f.sections) > 1 {
		intro.End = min(intro.End, f.sections[1].First)
	}
	if status := f.status(intro); status != nil && endsStatus().MatchString(status.String()) {
		return status.line.Number
	}
	return 0
}

// warnOfClaims points out the first heading or status line that says "done" above a task that is open.
func (f auditor) warnOfClaims(tasks []*graph.Entry) {
	const near = 8 // lines from a heading to its status
	open := only(tasks, func(e *graph.Entry) bool { return e.Written == graph.Open })
	for i, h := range f.Headings {
		below := f.Below(i)
		at := sort.Search(len(open), func(n int) bool { return open[n].Line > f.Number(h.Line) })
		if at == len(open) || open[at].Line > f.Number(below.End-1) {
			continue
		}
		intro := outline.Span{First: h.Line, End: min(below.End, h.Line+near)}
		if boxes := outline.StartingIn(f.Boxes, intro); len(boxes) > 0 {
			intro.End = boxes[0].First
		} else if len(f.Headings) == 1 && len(f.Boxes) == 0 { // a short note may end with its status
			intro.End = below.End
		}
		title := signed{h.Title, true}
		if at := title.slot(); at != nil && (f.isTitle(i) || roleOf(title.unsigned()) == pending) { // an ornament
			title.text = title.text[:at[0]] + title.text[at[1]:]
		}
		if status := f.status(intro); title.mark() == graph.Done ||
			status != nil && statusMark(status.String()) == graph.Done {
			f.doc.Warn(f.Number(h.Line), "this section says that it is done, but its task on line %d is open and will "+
				"be built: mark each that is done with ralph task done", open[at].Line)
			return
		}
	}
}

var proseClaim = text.Regexp(`(?i)\b(phase|step|task|stage|milestone)s? (\d+)(?: ?(?:[-–—]|to|through|and) ?(\d+))?\b` +
	`[^.|]{0,30}?(?:\b(?:(?:is|are) (?:now )?(?:done|completed?|finished)|done|completed?)\b|✅)`)

// warnOfProse points out a sentence under the title or a heading such as "Status" that calls an open section done, and
// reports whether there is one.
func (f auditor) warnOfProse(open []*Task) bool {
	isOpen := map[string]bool{}
	for _, t := range open {
		if isOpen[t.key()] = true; t.section != nil {
			isOpen[t.section.parent.key()] = true
		}
	}
	for _, s := range f.sections {
		for _, i := range s.prose {
			m := proseClaim().FindStringSubmatch(f.Lines[i].Text)
			if m == nil || s != f.root && s.role != state && s.role != finished {
				continue
			}
			if isOpen[name{word: m[1], id: m[2]}.key()] || m[3] != "" && isOpen[name{word: m[1], id: m[3]}.key()] {
				f.doc.Warn(f.Number(i), "this says that %s %s is done, but it has no mark and will be built: "+
					"mark each that is done with ralph task done", strings.ToLower(m[1]), m[2])
				return true
			}
		}
	}
	return false
}

var (
	namesProgress   = text.Regexp(`(?i)\b(progress|status)\b|进度|進捗`)
	reportsProgress = text.Regexp(`(?i)` + doneEmoji + `|\[x\]|\b` + doneWords + `\b`)
)

// warnOfProgress points out a report of finished work that is in no task, in a file where no task is done.
func (f auditor) warnOfProgress() {
	for _, s := range f.sections {
		isLog := s.done || namesProgress().MatchString(s.title)
		var lines []int
		for _, i := range s.prose {
			if isLog && reportsProgress().MatchString(f.Lines[i].Text) {
				lines = append(lines, i)
			}
		}
		for _, b := range s.blocks {
			for _, t := range b.items {
				if b.done || t.ownMark() == graph.Done && b.role != aside && b.role != descriptive ||
					isLog && reportsProgress().MatchString(f.Lines[t.First].Text) {
					lines = append(lines, t.First)
				}
			}
		}
		if lines = slices.DeleteFunc(lines, f.isTaken); len(lines) > 0 {
			f.doc.Warn(f.Number(lines[0]), "this says that some work is done, but no task has a mark, so all will be "+
				"built: mark each that is done with ralph task done")
			return
		}
	}
}
