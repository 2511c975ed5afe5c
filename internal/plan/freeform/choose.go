package freeform

import (
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan/outline"
	"ralph/internal/text"
)

// A chooser has the readings of a file with no boxes of work. Each returns nil if it does not apply.
type chooser struct{ finder }

// Tasks returns the tasks of a file, or nil if they are its boxes or it has none.
func (f *File) Tasks() (tasks []*Task) {
	if len(f.Work) > 0 {
		tasks = f.weighBoxes()
	} else if tasks = f.infer(); tasks == nil && len(f.Outermost) > 0 && f.doc.Doubt == nil {
		f.doc.Doubt = f.doc.Errorf(f.Number(f.Outermost[0].First), "every box here may be a criterion, "+
			"a check or left from a template, and no heading names a task: "+
			"pass --by box to take each box as a task, or --by heading for each heading")
	}
	if tasks != nil {
		f.offer(tasks)
	}
	return tasks
}

// infer returns the first reading that finds any tasks.
func (f chooser) infer() []*Task {
	f.tree()
	readings := []func() []*Task{f.byName, f.byNumber, f.byFiles, f.byLayout, f.bySteps}
	switch f.purpose {
	case aTodoList, aRoadmap:
		readings = []func() []*Task{f.byName, f.byLines, f.byLists, f.bySteps}
	case aPlan:
		readings = append(readings, f.byChapter, f.byLists, f.byAnyNumber, f.byTopic)
	default:
		readings = append(readings, f.byTodoHeading)
	}
	for _, reading := range readings {
		if tasks := reading(); len(tasks) > 0 {
			return f.withPending(tasks)
		}
	}
	return nil
}

// withPending adds the lists that call themselves open, if the author has signed every task as done. Ralph then ticks
// with another sign, so that a build does not go on to them when it has finished the tasks that it was given.
func (f chooser) withPending(tasks []*Task) []*Task {
	isTaken := func(t *Task) bool { return holder(tasks, t.First, func(t *Task) int { return t.End }) >= 0 }
	left := slices.DeleteFunc(f.collect(f.root, picker{
		block:   func(b *block) bool { return b.role == pending && !b.isData },
		section: func(*section) bool { return false },
	}), isTaken)
	if len(left) == 0 || f.purpose >= aRoadmap {
		return tasks
	}
	if count(tasks, func(t *Task) bool { return t.signed().isDoneByAuthor() }) < len(tasks) {
		f.tick = otherDoneSign
		return tasks
	}
	return slices.SortedFunc(slices.Values(append(left, tasks...)), func(a, b *Task) int { return a.First - b.First })
}

// byName takes headings such as "Task 2" or "Phase 2", and in a list of things to do, all that is listed beside them.
func (f chooser) byName() []*Task {
	found := f.namedSections()
	isVague := func(s *section) bool {
		return vagueWord().MatchString(s.word) && len(outline.StartingIn(f.Boxes, s.Span)) == 0 &&
			(f.purpose == anyDocument || strings.EqualFold(s.word, "part") &&
				!titlesPlan().MatchString(f.Headings[0].Title))
	}
	switch {
	case found == nil, len(f.Headings) > 0 && count(found, isVague) == len(found):
		return nil
	case f.purpose >= aRoadmap && most(found, f.tracksItems):
		return only(f.byLists(), func(t *Task) bool { return f.purpose == aTodoList || f.showsWork(t) })
	case f.purpose == aPlan && most(found, f.tracksItems):
		return divide(f.asTasks(found), f.listedIn)
	}
	if other := f.scheduled(found); other != nil {
		found = other
	} else if table := f.fullerTable(found); table != nil {
		return table
	}
	if f.purpose != aTodoList || weight(found) > len(f.Lines)/2 && found[0].kind > phase {
		return f.asTasks(found)
	}
	return f.collect(f.root, picker{whole: found, block: f.isListed, section: f.isOnBoard})
}

// tracksItems reports whether a phase keeps its progress in its items, as others do in boxes.
func (f chooser) tracksItems(s *section) bool {
	all, signed := 0, 0
	for _, in := range f.within(s) {
		for _, b := range in.blocks {
			if all += len(b.items); b.signed && b.isWork() {
				signed += len(b.items)
			}
		}
	}
	return s.kind == phase && 2*signed > all
}

// showsWork reports whether a task is work by its list or a heading, and not only by the name of its file.
func (f *layout) showsWork(t *Task) bool {
	s := f.sectionAt(t.First)
	for s != f.root && (s.hidden || !s.own.isWork() && s.signed().slot() == nil) {
		s = s.parent
	}
	return s != f.root || t.block != nil && (t.block.signed || t.block.givesOrders())
}

// fullerTable returns the rows of a table of phases, if only a few of them have a section.
func (f chooser) fullerTable(found []*section) []*Task {
	for _, s := range f.sections {
		for _, b := range s.blocks {
			if b.isTable && b.signed && len(b.items) > 2*len(found) && found[0].word != "" &&
				strings.EqualFold(b.items[0].word, found[0].word) {
				return b.items
			}
		}
	}
	return nil
}

func (f chooser) byNumber() []*Task { return f.asTasks(f.numberedWork()) }

var namesFile = text.Regexp(`^\W*\[(NEW|MODIFY|DELETE)\]`)

// byFiles takes each component of a plan that has a heading such as "[NEW] login.go" for each of its files.
func (f chooser) byFiles() []*Task {
	isFile := func(s *section) bool { return namesFile().MatchString(s.title) }
	return f.asTasks(f.outermost(f.root, func(s *section) bool {
		return isFile(s) || s.own != steps && slices.ContainsFunc(s.children, isFile)
	}))
}

func (f chooser) byLayout() []*Task { return f.asTasks(f.alike(f.root, f.isLaidOut)) }

// bySteps takes the numbered lists under headings such as "Steps", or else the first that gives the order of work.
func (f chooser) bySteps() (tasks []*Task) {
	var order *block
	open := 0
	for _, s := range f.sections {
		for _, b := range s.blocks {
			if b.role == pending {
				open += len(b.items)
			}
			switch isOwn := (s.own == b.role || b.label != "") && !f.isPartOfOne(s); {
			case b.isData || f.purpose == anyDocument && (!b.numbered || s.own != b.role || b.isTable):
			case b.numbered && (b.role == steps && isOwn || s == f.root && len(f.sections) == 1 && b.role == unknown &&
				f.purpose >= aPlan):
				tasks = append(tasks, b.items...)
			case b.role == schedule && len(b.items) > 1 && order == nil:
				order = b
			}
		}
	}
	if order != nil && (tasks == nil && (open <= 2*len(order.items) || f.purpose != aPlan) ||
		order.signed && len(order.items) >= len(tasks)) {
		tasks = order.items
	}
	if len(tasks) > 0 && tasks[0].block == tasks[len(tasks)-1].block && !tasks[0].block.isTable &&
		tasks[0].block.numbered {
		for i, t := range tasks {
			t.number = strconv.Itoa(i + 1)
		}
	}
	return tasks
}

// isPartOfOne reports whether steps in a section are those of one point among several in a plan.
func (f chooser) isPartOfOne(s *section) bool {
	for ; s != f.root && f.purpose == aPlan; s = s.parent {
		if s.kind > numbered || s.own == unknown && len(s.parent.children) > 1 && s.parent.role != steps {
			return true
		}
	}
	return false
}

// byChapter takes the numbered headings at the top of a plan.
func (f chooser) byChapter() []*Task {
	return f.asTasks(f.series(func(parent *section, _ []*section) bool { return parent == f.root }))
}

// byAnyNumber takes numbered headings that nothing calls work, or background either.
func (f chooser) byAnyNumber() []*Task {
	return f.asTasks(f.series(func(up *section, _ []*section) bool { return up.role == unknown || up.role == topic }))
}

// byLists takes all that is listed as open or done. In a plan, wishes count only beside such work.
func (f chooser) byLists() []*Task {
	tasks := f.listedIn(f.root)
	isSure := func(t *Task) bool { return t.scope().role != wish && t.scope().role != topic }
	if f.purpose == aPlan && !slices.ContainsFunc(tasks, isSure) {
		return nil
	}
	return tasks
}

func (f chooser) listedIn(s *section) []*Task {
	return f.collect(s, picker{block: f.isListed, section: f.isOnBoard})
}

// isListed reports whether a block's items are work, wherever it stands.
func (f chooser) isListed(b *block) bool {
	switch {
	case b.role == aside, b.role == descriptive, b.isData && b.role != finished && f.purpose != aTodoList:
		return false
	case b.role == schedule:
		return f.purpose >= aRoadmap && b.signed
	case b.role == topic:
		return b.signed || b.givesOrders()
	}
	return b.isWork() || b.signed || b.role == unknown && len(b.items) > 1 && b.givesOrders()
}

func (f chooser) isOnBoard(s *section) bool { return s.role >= steps || s.role == wish }

// byTopic takes the features or bugs of a plan that lists nothing else.
func (f chooser) byTopic() []*Task {
	tasks := f.collect(f.root, picker{
		block:   func(b *block) bool { return b.role == topic && !b.isData },
		section: func(s *section) bool { return s.role == topic },
	})
	f.doc.Inferred.IsGuess = tasks != nil
	return tasks
}

// byTodoHeading takes what is under a heading such as "TODO" in a short file.
func (f chooser) byTodoHeading() []*Task {
	const long = 8
	found := f.outermost(f.root, func(s *section) bool {
		return todoTitle().MatchString(strings.ToLower(bare(s.title)))
	})
	if len(found) != 1 || len(f.sections) > long {
		return nil
	}
	return f.listedIn(found[0])
}

// byLines takes each line of a list of things to do that has no bullets.
func (f chooser) byLines() (tasks []*Task) {
	withLines := 0
	for _, s := range f.sections {
		if !s.isWork() || f.purpose != aTodoList {
			continue
		}
		if s != f.root && (s.kind > plain || s.details || givesOrder(s)) ||
			slices.ContainsFunc(s.blocks, func(b *block) bool { return !b.isLines }) {
			return nil
		}
		tasks, withLines = append(tasks, f.plainLines(s)...), withLines+min(len(s.prose), 1)
	}
	// Under headings, sentences describe them.
	isJotting := func(t *Task) bool { return t.block.isLines || f.isJotting(t.First) }
	if withLines == 0 || len(tasks) < 2*withLines || len(f.sections) > 1 && !most(tasks, isJotting) {
		return nil
	}
	f.doc.Inferred.IsGuess = true
	return tasks
}

// A picker says which parts of a file to take.
type picker struct {
	whole   []*section          // sections that are tasks in any case
	block   func(*block) bool   // whether its items are
	section func(*section) bool // whether the headings under it may be
}

// collect returns the tasks in a section, in the order of the file.
func (f chooser) collect(s *section, p picker) (tasks []*Task) {
	for _, b := range s.blocks {
		if p.block(b) {
			tasks = append(tasks, b.items...)
		}
	}
	peers := only(s.children, func(c *section) bool { return p.section(c) && f.mayBeTask(c) })
	lists := count(peers, func(c *section) bool { return len(c.blocks) > 0 })
	areTasks := most(only(peers, func(c *section) bool { return lists == 0 || !c.isEmpty() }), f.describesOne)
	for _, c := range s.children {
		isPeer := len(outline.StartingIn(peers, outline.Span{First: c.First, End: c.First + 1})) > 0
		switch whole := outline.StartingIn(p.whole, c.Span); {
		case len(whole) > 0 && whole[0] == c,
			len(whole) == 0 && isPeer && (areTasks || len(c.blocks) == 0 && (!c.isEmpty() || givesOrder(c))):
			tasks = append(tasks, f.asTasks([]*section{c})...)
		default:
			tasks = append(tasks, f.collect(c, p)...)
		}
	}
	return tasks
}

func (s *section) isEmpty() bool {
	return s.lines() <= 1 || len(s.blocks)+len(s.prose)+len(s.children) == 0 && !s.details
}

// isPart reports whether a heading is one that a task has under it, such as "Problem" or "Steps".
func (s *section) isPart() bool {
	return s.kind == plain && (s.own == aside || s.own == descriptive || s.own == steps)
}

// mayBeTask reports whether a section could be one task, and is no group of them or of their kind.
func (f chooser) mayBeTask(s *section) bool {
	const short = 3 // words
	switch {
	case !hasLetter(s.title), s.saysNothing && s.isEmpty(),
		len(s.children) > 0 && !most(s.children, (*section).isPart) && !givesOrder(s),
		s.kind == phase && f.tracksItems(s):
		return false
	case s.kind > plain:
		return s.own != pending && s.own != finished || len(s.blocks) == 0 || f.describesOne(s)
	}
	words := len(strings.Fields(bare(s.title)))
	return !s.own.isWork() || s.own == topic && (words >= short || f.status(s.Span) != nil) ||
		s.own != finished && words > short && len(s.blocks) == 0
}

// describesOne reports whether a section's lists are details of it, and no tasks of their own.
func (f chooser) describesOne(s *section) bool {
	if slices.ContainsFunc(s.blocks, func(b *block) bool { return b.signed && b.label == "" }) {
		return false
	}
	return len(s.blocks) == 0 || len(s.children) > 0 || s.details || givesOrder(s) || len(s.prose) > 1 ||
		len(s.prose) == 1 && !slices.ContainsFunc(s.blocks, (*block).givesOrders)
}

// DoubtDisputes doubts a file in which a box says that a section is done, and the section's own boxes do not.
func (f *File) DoubtDisputes() {
	if len(f.disputed) > 0 && f.doc.Doubt == nil {
		f.doc.Doubt = f.doc.Errorf(f.Number(f.disputed[0].First), "this box says that a section is done, but its own "+
			"boxes are open: make them agree, or pass --by box for every box, or --by heading for the headings")
	}
}
