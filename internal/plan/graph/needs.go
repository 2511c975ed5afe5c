package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// A linker holds what each of a document's tasks needs, by their indexes.
type linker struct {
	*Document
	index map[*Entry]int
	edges [][]int
	size  int
}

// Link resolves what each task needs, and refuses a graph that cannot be run. A group's needs are those of all its
// steps, and to need it is to need them all.
func (doc *Document) Link() error {
	g := &linker{Document: doc, index: make(map[*Entry]int, len(doc.Tasks)), edges: make([][]int, len(doc.Tasks))}
	for i, e := range doc.Tasks {
		g.index[e] = i
	}
	if !doc.Opts.Independent {
		g.followWaves()
	}
	implied := make([]int, len(g.edges)) // how many of each task's edges come from the waves
	for i, edges := range g.edges {
		implied[i] = len(edges)
	}
	named := make(map[string]*Entry, len(doc.Entries))
	for _, e := range doc.Entries {
		if !e.IsGroup || !e.derived {
			named[FoldID(e.ID)] = e
		}
	}
	for i, e := range doc.Entries {
		line := cmp.Or(e.NeedsLine, e.Line)
		isLikeTask := doc.GroupNoun != "" || e.Body != "" // a bare name and status can hide no work
		if e.IsGroup && isLikeTask && e.Written == Open && len(e.steps) > 0 && markOfAll(e.steps) != Open {
			doc.Warn(e.Line, "%s is open, but no task under it is, so it counts as %s", e.ID, markOfAll(e.steps))
		}
		for _, need := range e.After {
			g.need(e, need, line)
		}
		for _, id := range e.stated {
			switch need := cmp.Or(named[FoldID(id)], named[g.replacementID(id)]); {
			case need != nil:
				g.need(e, need, line)
			case doc.Native():
				return doc.Errorf(line, "%s needs %s, which is not in the plan%s",
					e.ID, textfile.Shown(id), text.Suggest(id, g.idsAround(i)))
			case markOfAll(e.steps) == Open:
				doc.Warn(line, "%s needs %s, which is not in the plan, so it does not wait for that",
					e.ID, textfile.Shown(id))
			}
		}
		if g.size > MaxNeeds {
			return doc.TooManyNeeds(line)
		}
	}
	err := g.breakCycles()
	if err == nil {
		err = g.passThrough(implied)
	}
	g.spellOut()
	return err
}

// breakCycles refuses a cycle, unless it runs through a closed task, which other tools let be.
func (g *linker) breakCycles() error {
	const mostCycles = 1000 // each takes a search of the whole graph
	for n := 0; ; n++ {
		cycle := findCycle(g.edges)
		if cycle == nil {
			return nil
		}
		at := slices.IndexFunc(cycle, func(i int) bool { return !isOpen(g.Tasks[i]) })
		if at < 0 || g.Native() || n == mostCycles {
			return g.cycleError(cycle)
		}
		from, to := cycle[at], cycle[(at+1)%len(cycle)]
		g.edges[from] = slices.DeleteFunc(g.edges[from], func(i int) bool { return i == to })
	}
}

// passThrough makes each open task need the open ones that it reaches through closed ones, which hold nothing up. It
// passes over each task's first so many edges, for which followWaves has done the same.
func (g *linker) passThrough(implied []int) error {
	behind, known := make([][]int, len(g.Tasks)), make([]bool, len(g.Tasks))
	var reach func(i int) []int
	reach = func(i int) []int {
		if known[i] || g.size > MaxNeeds {
			return behind[i]
		}
		var found []int
		for _, j := range g.edges[i][min(implied[i], len(g.edges[i])):] {
			if !isOpen(g.Tasks[j]) {
				found = append(found, reach(j)...)
			} else if !isOpen(g.Tasks[i]) {
				found = append(found, j)
			}
		}
		slices.Sort(found)
		behind[i], known[i] = slices.Clone(slices.Compact(found)), true
		g.size += len(behind[i])
		return behind[i]
	}
	for i, e := range g.Tasks {
		if !isOpen(e) {
			continue
		}
		if g.edges[i] = append(g.edges[i], reach(i)...); g.size > MaxNeeds {
			return g.TooManyNeeds(e.Line)
		}
	}
	return nil
}

// replacementID returns the id that AssignIDs gave in place of an unusable one, or "".
func (g *linker) replacementID(id string) string {
	if g.Native() || id == "" || g.CheckID(id) == nil {
		return ""
	}
	return deriveID(id)
}

func (g *linker) need(e, need *Entry, line int) {
	switch {
	case e.within(need) && !g.Native():
		g.Warn(line, "%s needs %s, which is itself or holds it, so it does not wait for that", e.ID, need.ID)
	case need.within(e) && e.IsGroup, g.Opts.BySection && e.Group != nil && e.Section() == need.Section():
	case len(need.steps) == 0 && need.Written == Open:
		g.Warn(line, "%s needs %s, which has no tasks, so it does not wait for that", e.ID, need.ID)
	default:
		g.connect(g.tasksOf(e), g.tasksOf(need))
	}
}

// tasksOf returns the tasks that stand for an entry.
func (g *linker) tasksOf(e *Entry) []*Entry {
	if g.Opts.BySection && len(e.steps) > 0 {
		return []*Entry{e.Section()}
	}
	return e.steps
}

// followWaves makes each wave need the one before it. A need that is done or skipped holds nothing up, so open tasks
// also need the last open ones.
func (g *linker) followWaves() {
	var last, lastOpen []*Entry
	follow := func(wave []*Entry) {
		if len(wave) == 0 {
			return
		}
		g.connect(wave, last)
		open := slices.DeleteFunc(slices.Clone(wave), func(e *Entry) bool { return !isOpen(e) })
		if len(open) > 0 {
			if !slices.ContainsFunc(last, isOpen) {
				g.connect(open, lastOpen)
			}
			lastOpen = open
		}
		last = wave
	}
	placed := map[*Entry]bool{}
	for _, wave := range g.Waves {
		var together []*Entry
		for _, step := range wave {
			if task := g.tasksOf(step)[0]; !task.IsGroup {
				together = append(together, task)
			} else if !placed[task] { // sections take turns, since their steps may interleave
				placed[task] = true
				follow([]*Entry{task})
			}
		}
		follow(together)
	}
}

// connect makes each of tasks need each of needs. Where both are many, one task goes first and the others need only
// that, which keeps the graph linear in size.
func (g *linker) connect(tasks, needs []*Entry) {
	const wide = 64
	if len(tasks) > wide && len(needs) > wide {
		first := 0
		if slices.ContainsFunc(needs, isOpen) {
			first = max(0, slices.IndexFunc(tasks, isOpen))
		}
		g.connect(tasks[first:first+1], needs)
		tasks, needs = slices.Concat(tasks[:first], tasks[first+1:]), tasks[first:first+1]
	}
	if g.size += len(tasks) * len(needs); g.size > MaxNeeds {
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
func (g *linker) spellOut() {
	neededBy := make([]*Entry, len(g.Tasks)) // the last task seen to need each
	for i, e := range g.Tasks {
		e.Needs = nil
		for _, j := range g.edges[i] {
			if neededBy[j] != e {
				neededBy[j] = e
				e.Needs = append(e.Needs, g.Tasks[j].ID)
			}
		}
	}
}

// idsAround lists the other tasks, those that entry i most likely needs first.
func (g *linker) idsAround(i int) (ids []string) {
	for _, e := range slices.Backward(g.Entries[:i]) {
		ids = append(ids, e.ID)
	}
	for _, e := range g.Entries[i+1:] {
		if !e.IsGroup {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// findCycle returns the nodes of one cycle in order, or nil. It keeps its own stack, since a chain of needs is as long
// as the plan.
func findCycle(edges [][]int) []int {
	followed := make([]int, len(edges)) // how many edges of each node
	onPath := make([]bool, len(edges))
	var path []int
	for root := range edges {
		path, onPath[root] = append(path, root), true
		for len(path) > 0 {
			node := path[len(path)-1]
			if followed[node] == len(edges[node]) {
				path, onPath[node] = path[:len(path)-1], false
				continue
			}
			next := edges[node][followed[node]]
			followed[node]++
			if onPath[next] {
				return path[slices.Index(path, next):]
			}
			path, onPath[next] = append(path, next), true
		}
	}
	return nil
}

func (g *linker) cycleError(cycle []int) error {
	// Only a written line can point down the plan, so the topmost task has one.
	top := slices.Index(cycle, slices.Min(cycle))
	first := g.Tasks[cycle[top]]
	line := cmp.Or(first.NeedsLine, first.Line)
	if len(cycle) == 1 {
		return g.Errorf(line, "%s needs itself, which is a cycle: remove that need", first.ID)
	}
	var ids []string
	wayOut := "remove one of these needs"
	for _, i := range slices.Concat(cycle[top:], cycle[:top+1]) {
		e := g.Tasks[i]
		ids = append(ids, e.ID)
		if e.IsGroup {
			wayOut = "build without --by section, or move a step to another section"
		} else if e.NeedsLine == 0 && g.Native() {
			wayOut = e.ID + ` follows the task above it unless it says otherwise, as with "needs: none"`
		}
	}
	const ends = 5
	if hidden := len(ids) - 2*ends; hidden > 1 {
		ids = slices.Replace(ids, ends, ends+hidden, fmt.Sprintf("(%d more)", hidden))
	}
	return g.Errorf(line, "these tasks need each other in a cycle: %s; %s", strings.Join(ids, " -> "), wayOut)
}
