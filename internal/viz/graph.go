package viz

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/status"
)

// node is a task in its place in the graph.
type node struct {
	status.TaskStatus
	layer int // from 1, and greater than that of all it needs
}

// arrange returns the tasks by layer, and within one in the plan's order.
func arrange(tasks []status.TaskStatus) []*node {
	nodes, byID := make([]*node, len(tasks)), make(map[string]*node, len(tasks))
	for i, task := range tasks {
		nodes[i] = &node{TaskStatus: task}
		byID[task.ID] = nodes[i]
	}
	var layerOf func(*node) int
	layerOf = func(n *node) int {
		if n == nil {
			return 0
		}
		if n.layer == 0 {
			n.layer = 1
			for _, need := range n.Needs {
				n.layer = max(n.layer, layerOf(byID[need])+1)
			}
		}
		return n.layer
	}
	for _, n := range nodes {
		layerOf(n)
	}
	slices.SortStableFunc(nodes, func(a, b *node) int { return a.layer - b.layer })
	return nodes
}

// Layers returns the ids in each layer. A task needs only tasks of earlier layers.
func Layers(s status.Status) [][]string {
	layers := [][]string{}
	for _, n := range arrange(s.Tasks) {
		for len(layers) < n.layer {
			layers = append(layers, []string{})
		}
		layers[n.layer-1] = append(layers[n.layer-1], n.ID)
	}
	return layers
}

// withoutFinished drops the finished tasks, except those that need one that
// stays: no row would be left to tell of that edge.
func withoutFinished(nodes []*node) (kept []*node) {
	stays := map[string]bool{}
	for _, n := range nodes {
		finished := n.State == core.Done || n.State == core.Skipped
		if !finished || slices.ContainsFunc(n.Needs, func(id string) bool { return stays[id] }) {
			stays[n.ID], kept = true, append(kept, n)
		}
	}
	return kept
}

func waitsOnTasks(t status.TaskStatus) bool {
	return t.Blocked != nil && *t.Blocked == core.ByDependency
}
