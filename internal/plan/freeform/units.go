package freeform

import (
	"slices"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
)

// By returns the tasks of a file whose user says what they are. They are coarser or finer than those that would have
// been inferred, in the same parts of the file.
func (f *File) By(unit string) []*Task {
	var inferred []*Task
	if f.tree(); len(f.Work) == 0 {
		inferred = f.infer()
	}
	switch {
	case unit == graph.ByHeading:
		return f.headed(inferred)
	case unit == graph.BySubheading:
		return divide(f.headed(inferred), f.subheadings)
	case inferred == nil:
		return f.itemsIn(f.root)
	}
	return divide(inferred, f.itemsIn)
}

func isSection(t *Task) bool { return t.section != nil }

// headed returns the headings that are most likely tasks, or else the highest that divide the work.
func (f chooser) headed(inferred []*Task) []*Task {
	if most(inferred, isSection) {
		return inferred
	}
	if found := f.likelyHeadings(); len(found) > 0 {
		return f.asTasks(found)
	}
	withWork := func(s *section) []*section {
		return only(s.children, func(c *section) bool {
			return !c.hidden && c.role != aside && (inferred == nil || len(outline.StartingIn(inferred, c.Span)) > 0)
		})
	}
	found := withWork(f.root)
	for len(found) == 1 && len(withWork(found[0])) > 1 {
		found = withWork(found[0])
	}
	return f.asTasks(found)
}

// divide puts the parts of each section in its place, if it has any.
func divide(tasks []*Task, parts func(*section) []*Task) (finer []*Task) {
	for _, t := range tasks {
		n := len(finer)
		if isSection(t) {
			finer = append(finer, parts(t.section)...)
		}
		if len(finer) == n {
			finer = append(finer, t)
		}
	}
	return finer
}

func (f chooser) subheadings(s *section) []*Task {
	return f.asTasks(only(s.children, func(c *section) bool { return !c.hidden && !c.isPart() }))
}

func (f chooser) itemsIn(s *section) (items []*Task) {
	for _, in := range f.within(s) {
		for _, b := range in.blocks {
			if b.role != aside && b.role != descriptive && !b.isData {
				items = append(items, b.items...)
			}
		}
	}
	return items
}

// offer records what else the tasks could be. Headings such as "Task 2" leave nothing to choose.
func (f chooser) offer(tasks []*Task) {
	in, hasKind := &f.doc.Inferred, func(k kind) func(*Task) bool {
		return func(t *Task) bool { return isSection(t) && t.kind >= k }
	}
	namesTopic := func(t *Task) bool {
		s := f.sectionAt(t.First)
		return s.kind > plain || s.own == unknown && s != f.root
	}
	switch {
	case most(tasks, hasKind(task)):
	case most(tasks, hasKind(step)) && isSection(tasks[0]) && tasks[0].section.parent.kind != phase:
	case most(tasks, isSection):
		in.Units = append(in.Units, graph.ByHeading, graph.BySection, graph.BySubheading, graph.ByItem)
		if len(f.Work) > 0 {
			in.Units = append(in.Units, graph.ByBox)
		}
	default:
		in.Units = append(in.Units, graph.ByItem)
		if slices.ContainsFunc(tasks, func(t *Task) bool { return t.block != nil && !t.block.numbered }) {
			in.Units = append(in.Units, graph.BySubitem)
		}
		if most(tasks, namesTopic) && f.sectionAt(tasks[0].First) != f.sectionAt(tasks[len(tasks)-1].First) {
			in.Units = append(in.Units, graph.ByHeading, graph.BySubheading)
		}
	}
	in.IsGuess = in.IsGuess || count(tasks, f.isMarked) < len(tasks)
	in.Unit = map[bool]string{true: graph.ByHeading, false: graph.ByItem}[most(tasks, isSection)]
}

// isMarked reports whether a task's name, its sign or criteria, or the heading above it says that it is work.
func (f chooser) isMarked(t *Task) bool {
	if !isSection(t) {
		return t.block.isWork() || t.block.signed || t.block.numbered
	}
	return t.kind > numbered || t.section.parent.own >= steps || t.signed().slot() != nil ||
		f.hasCriteria(t.section)
}

// OfferHolders records that a checklist could be read by the headings or plain items that its boxes are under, if those
// are named or described as one task is.
func (f *File) OfferHolders() {
	f.tree()
	in := &f.doc.Inferred
	if f.areHeld(f.describedBy) {
		in.Units = append(in.Units, graph.ByBox, graph.ByHeading, graph.BySubheading)
	}
	if f.areHeld(f.itemAbove) {
		in.Units = append(in.Units, graph.ByBox, graph.ByItem)
	}
}

// areHeld reports whether most boxes of work are in something, of which there are several, but fewer than the boxes.
// Holder returns the first line of that, or -1.
func (f chooser) areHeld(holder func(outline.Item) int) bool {
	holders := map[int]int{}
	for _, it := range f.Work {
		holders[holder(it)]++
	}
	loose := holders[-1]
	delete(holders, -1)
	return 2*loose < len(f.Work) && len(holders) > 1 && len(holders) < len(f.Work)
}

func (f chooser) describedBy(it outline.Item) int {
	s := f.sectionAt(it.First)
	for s != f.root && s.kind == plain && s.own != unknown { // such as "Steps"
		s = s.parent
	}
	if s.kind > phase || s != f.root && s.kind != phase && (s.details || s.kind == numbered && givesOrder(s)) {
		return s.First
	}
	return -1
}

func (f chooser) itemAbove(it outline.Item) int {
	if above := outline.StartingIn(f.Bullets, outline.Span{End: it.First}); len(above) > 0 &&
		it.First < above[len(above)-1].End {
		return above[len(above)-1].First
	}
	return -1
}
