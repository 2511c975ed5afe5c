package plan

import (
	"cmp"
	"slices"

	"ralph/internal/text"
)

// A graph holds what each of a document's tasks needs, by their indexes.
type graph struct {
	*document
	index map[*entry]int
	edges [][]int
	size  int
}

// link resolves what each task needs, and refuses a graph that cannot be run.
// A group's needs are those of all its steps, and to need it is to need them all.
func (doc *document) link() error {
	g := &graph{document: doc, index: make(map[*entry]int, len(doc.tasks)), edges: make([][]int, len(doc.tasks))}
	for i, e := range doc.tasks {
		g.index[e] = i
	}
	if !doc.opts.Independent {
		g.followWaves()
	}
	named := make(map[string]*entry, len(doc.entries))
	for _, e := range doc.entries {
		if !e.group || !e.derived {
			named[fold(e.ID)] = e
		}
	}
	for i, e := range doc.entries {
		line := cmp.Or(e.needsLine, e.Line)
		if e.group && e.written == Open && len(e.steps) > 0 && markOfAll(e.steps) == Done {
			doc.warn(e.Line, "%s is open, but no task under it is, so it counts as done", e.ID)
		}
		for _, need := range e.after {
			g.need(e, need, line)
		}
		for _, id := range e.Needs {
			switch need := cmp.Or(named[fold(id)], named[doc.replacementID(id)]); {
			case need != nil:
				g.need(e, need, line)
			case doc.native():
				return doc.errorf(line, "%s needs %s, which is not in the plan%s",
					e.ID, shown(id), text.Suggest(id, doc.idsAround(i)))
			default:
				doc.warn(line, "%s needs %s, which is not in the plan, so it does not wait for that", e.ID, shown(id))
			}
		}
		if g.size > maxNeeds {
			return doc.tooManyNeeds(line)
		}
	}
	g.spellOut()
	if cycle := findCycle(g.edges); cycle != nil {
		return doc.cycleError(cycle)
	}
	return nil
}

// replacementID returns the id that name gave in place of an unusable one, or "".
func (doc *document) replacementID(id string) string {
	if doc.native() || id == "" || doc.checkID(id) == nil {
		return ""
	}
	return deriveID(id)
}

func (g *graph) need(e, need *entry, line int) {
	switch {
	case e.within(need) && !g.native():
		g.warn(line, "%s needs %s, which is itself or holds it, so it does not wait for that", e.ID, need.ID)
	case need.within(e) && e.group, g.opts.BySection && e.parent != nil && e.section() == need.section():
	case len(need.steps) == 0 && need.written == Open:
		g.warn(line, "%s needs %s, which has no tasks, so it does not wait for that", e.ID, need.ID)
	default:
		g.connect(g.tasksOf(e), g.tasksOf(need))
	}
}

// tasksOf returns the tasks that stand for an entry.
func (g *graph) tasksOf(e *entry) []*entry {
	if g.opts.BySection && len(e.steps) > 0 {
		return []*entry{e.section()}
	}
	return e.steps
}

// followWaves makes each wave need the one before it. A need that is done or
// skipped holds nothing up, so open tasks also need the last open ones.
func (g *graph) followWaves() {
	var last, lastOpen []*entry
	follow := func(wave []*entry) {
		if len(wave) == 0 {
			return
		}
		g.connect(wave, last)
		open := slices.DeleteFunc(slices.Clone(wave), func(e *entry) bool { return !isOpen(e) })
		if len(open) > 0 {
			if !slices.ContainsFunc(last, isOpen) {
				g.connect(open, lastOpen)
			}
			lastOpen = open
		}
		last = wave
	}
	placed := map[*entry]bool{}
	for _, wave := range g.waves {
		var together []*entry
		for _, step := range wave {
			if task := g.tasksOf(step)[0]; !task.group {
				together = append(together, task)
			} else if !placed[task] { // sections take turns, since their steps may interleave
				placed[task] = true
				follow([]*entry{task})
			}
		}
		follow(together)
	}
}

// connect makes each of tasks need each of needs. Where both are many, one task
// goes first and the others need only that, which keeps the graph linear in size.
func (g *graph) connect(tasks, needs []*entry) {
	const wide = 64
	if len(tasks) > wide && len(needs) > wide {
		first := 0
		if slices.ContainsFunc(needs, isOpen) {
			first = max(0, slices.IndexFunc(tasks, isOpen))
		}
		g.connect(tasks[first:first+1], needs)
		tasks, needs = slices.Concat(tasks[:first], tasks[first+1:]), tasks[first:first+1]
	}
	if g.size += len(tasks) * len(needs); g.size > maxNeeds {
		return
	}
	for _, task := range tasks {
		i := g.index[task]
		for _, need := range needs {
			g.edges[i] = append(g.edges[i], g.index[need])
		}
	}
}

// spellOut gives each task the ids of its needs, each once.
func (g *graph) spellOut() {
	neededBy := make([]*entry, len(g.tasks)) // the last task seen to need each
	for i, e := range g.tasks {
		e.Needs = nil
		for _, j := range g.edges[i] {
			if neededBy[j] != e {
				neededBy[j] = e
				e.Needs = append(e.Needs, g.tasks[j].ID)
			}
		}
	}
}

// idsAround lists the other tasks, those that entry i most likely needs first.
func (doc *document) idsAround(i int) []string {
	var ids []string
	for _, e := range slices.Backward(doc.entries[:i]) {
		ids = append(ids, e.ID)
	}
	for _, e := range doc.entries[i+1:] {
		if !e.group {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// inTurn makes each entry a wave of its own.
func inTurn(entries []*entry) [][]*entry {
	return slices.Collect(slices.Chunk(entries, 1))
}

// wavesBy sorts entries, and makes a wave of each run that compares equal.
func wavesBy(entries []*entry, compare func(a, b *entry) int) (waves [][]*entry) {
	entries = slices.SortedStableFunc(slices.Values(entries), compare)
	for i, e := range entries {
		if i == 0 || compare(entries[i-1], e) != 0 {
			waves = append(waves, nil)
		}
		waves[len(waves)-1] = append(waves[len(waves)-1], e)
	}
	return waves
}
