package plan

import (
	"fmt"
	"slices"
	"strings"

	"ralph/internal/text"
)

// link resolves what each task needs, and refuses a graph that cannot be run.
func (doc *document) link(opts Options) error {
	index := make(map[string]int, len(doc.entries))
	for i, e := range doc.entries {
		index[fold(e.ID)] = i
	}
	edges := make([][]int, len(doc.entries))
	neededBy := make([]*entry, len(doc.entries)) // the last task seen to need each, to drop repeats
	for i, e := range doc.entries {
		written := e.Needs
		if e.needsLine == 0 && i > 0 && !opts.Independent {
			written = []string{doc.entries[i-1].ID}
		}
		e.Needs = nil
		for _, id := range written {
			j, ok := index[fold(id)]
			if !ok {
				return doc.errorf(e.needsLine, "%s needs %s, which is not in the plan%s",
					e.ID, shown(id), text.Suggest(id, doc.idsAround(i)))
			}
			if neededBy[j] != e {
				neededBy[j] = e
				edges[i] = append(edges[i], j)
				e.Needs = append(e.Needs, doc.entries[j].ID)
			}
		}
	}
	if cycle := findCycle(edges); cycle != nil {
		return doc.cycleError(cycle)
	}
	return nil
}

// idsAround lists the other tasks, those that task i most likely needs first.
func (doc *document) idsAround(i int) []string {
	var ids []string
	for _, e := range slices.Backward(doc.entries[:i]) {
		ids = append(ids, e.ID)
	}
	for _, e := range doc.entries[i+1:] {
		ids = append(ids, e.ID)
	}
	return ids
}

// findCycle returns the nodes of one cycle in order, or nil. It keeps its own
// stack, since a chain of needs is as long as the plan.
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

func (doc *document) cycleError(cycle []int) error {
	// Only a written line can point down the plan, so the topmost task has one.
	top := slices.Index(cycle, slices.Min(cycle))
	first := doc.entries[cycle[top]]
	if len(cycle) == 1 {
		return doc.errorf(first.needsLine, "%s needs itself, which is a cycle: remove that need", first.ID)
	}
	var ids []string
	wayOut := "remove one of these needs"
	for _, i := range slices.Concat(cycle[top:], cycle[:top+1]) {
		e := doc.entries[i]
		ids = append(ids, e.ID)
		if e.needsLine == 0 {
			wayOut = e.ID + ` follows the task above it unless it says otherwise, as with "needs: none"`
		}
	}
	const ends = 5
	if hidden := len(ids) - 2*ends; hidden > 1 {
		ids = slices.Replace(ids, ends, ends+hidden, fmt.Sprintf("(%d more)", hidden))
	}
	return doc.errorf(first.needsLine, "these tasks need each other in a cycle: %s; %s", strings.Join(ids, " -> "), wayOut)
}
