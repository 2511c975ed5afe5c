package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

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
	first := doc.tasks[cycle[top]]
	line := cmp.Or(first.needsLine, first.Line)
	if len(cycle) == 1 {
		return doc.errorf(line, "%s needs itself, which is a cycle: remove that need", first.ID)
	}
	var ids []string
	wayOut := "remove one of these needs"
	for _, i := range slices.Concat(cycle[top:], cycle[:top+1]) {
		e := doc.tasks[i]
		ids = append(ids, e.ID)
		if e.group {
			wayOut = "build without --by section, or move a step to another section"
		} else if e.needsLine == 0 && doc.native() {
			wayOut = e.ID + ` follows the task above it unless it says otherwise, as with "needs: none"`
		}
	}
	const ends = 5
	if hidden := len(ids) - 2*ends; hidden > 1 {
		ids = slices.Replace(ids, ends, ends+hidden, fmt.Sprintf("(%d more)", hidden))
	}
	return doc.errorf(line, "these tasks need each other in a cycle: %s; %s", strings.Join(ids, " -> "), wayOut)
}
