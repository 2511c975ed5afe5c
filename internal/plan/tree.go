package plan

import (
	"cmp"
	"slices"

	"ralph/internal/text"
)

// adopt makes e a group, with child in it.
func (e *entry) adopt(child *entry) { e.group, child.parent = true, e }

func (e *entry) within(group *entry) bool {
	for ; e != nil; e = e.parent {
		if e == group {
			return true
		}
	}
	return false
}

// section returns the outermost group that e is in, or e.
func (e *entry) section() *entry {
	for e.parent != nil {
		e = e.parent
	}
	return e
}

var confirmsTests = text.Regexp(`(?i)^(ensure|verify|confirm|check|make sure)( that)?( all)?( the)? ` +
	`tests( still)? pass\.?$`)

// gather works out each entry's mark, and which entries are the tasks.
func (doc *document) gather() {
	for _, e := range doc.entries {
		if e.parent != nil && !doc.native() {
			e.Parent = &e.parent.Task
		}
		if e.group {
			e.Title = cmp.Or(e.Title, e.ID)
			continue
		}
		if e.Title == "" {
			doc.fail(e.Line, "this task has no title: say what is to be done")
		}
		e.Checkpoint = e.Checkpoint || !doc.native() && e.Body == "" && confirmsTests().MatchString(e.Title)
		e.Allow.NoChange = e.Allow.NoChange || e.Checkpoint
		e.Mark, e.steps = e.written, []*entry{e}
		for p := e.parent; p != nil; p = p.parent {
			p.steps = append(p.steps, e)
			if e.Mark == Open && (p.written == Skipped || p.written == Done && p.binds) {
				e.Mark = p.written
			}
		}
		if !doc.opts.BySection {
			doc.tasks = append(doc.tasks, e)
		} else if section := e.section(); len(section.steps) == 1 {
			doc.tasks = append(doc.tasks, section)
		}
	}
	for _, e := range doc.tasks {
		e.Mark = markOfAll(e.steps)
	}
	if len(doc.tasks) > maxTasks {
		doc.tooMany(doc.tasks[maxTasks].Line)
	}
}

func isOpen(e *entry) bool { return e.Mark == Open }

func markOfAll(steps []*entry) Mark {
	switch {
	case slices.ContainsFunc(steps, isOpen):
		return Open
	case slices.ContainsFunc(steps, func(e *entry) bool { return e.Mark == Done }):
		return Done
	}
	return Skipped
}

// setMark returns the changes that give a task a mark, and keep its parents in step.
func (doc *document) setMark(task *entry, m Mark) (splices []splice, err error) {
	write := func(e *entry, m Mark) {
		if e.write != nil && e.written != m {
			splices, e.written = append(splices, e.write(m)...), m
		}
	}
	var parents []*entry
	seen := map[*entry]bool{}
	was := task.Mark
	for _, step := range task.steps {
		if step.Mark != was {
			continue
		}
		if m == Skipped && step.noSkip {
			return nil, doc.errorf(task.Line, "a %s plan has no way to say that a task is skipped.\n"+
				"To go on without it: ralph task done %s; or make a native plan: ralph convert %s",
				doc.format.name(), task.ID, doc.path)
		}
		step.Mark = m
		write(step, m)
		for p := step.parent; p != nil && !seen[p]; p = p.parent {
			parents, seen[p] = append(parents, p), true
		}
	}
	for _, p := range parents {
		now := markOfAll(p.steps)
		if now == p.written || now == Open && m != Open {
			continue
		}
		for _, step := range p.steps { // some may have had their mark from the parent
			write(step, step.Mark)
		}
		write(p, now)
	}
	return splices, nil
}

// omitParents counts the groups that are boxes or entries of their own.
func (doc *document) omitParents(noun string) {
	for _, e := range doc.entries {
		if e.group && !doc.opts.BySection {
			doc.omit(e.Line, noun, "it groups other tasks, and is done with the last of them")
		}
	}
}
