package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"ralph/internal/work"
)

const graphs = 300

// order shows how near the longest chain first comes to what no schedule can
// beat: the longer of the critical path, and all the work spread over the slots.
func order(*lab) {
	rows := []string{"random graphs of 60 tasks\tslots\tralph: mean\tworst\tin the plan's order: mean\tworst"}
	for _, longest := range []int{1, 10} {
		for _, slots := range []int{3, 6} {
			var ranked, listed []float64
			for seed := range uint64(graphs) {
				g := randomGraph(rand.New(rand.NewPCG(seed, 0)), 60, longest)
				s := simulation{early: true, length: func(task string) float64 { return g.length[task] }}
				s.run(g.plan, slots)
				ranked, listed = append(ranked, s.now/g.bound(slots)), append(listed, g.inPlanOrder(slots)/g.bound(slots))
			}
			rows = append(rows, fmt.Sprintf("turns of 1 to %d\t%d\t%.3f×\t%.2f×\t%.3f×\t%.2f×",
				longest, slots, mean(ranked), slices.Max(ranked), mean(listed), slices.Max(listed)))
		}
	}
	table(rows...)
}

type graph struct {
	plan   []work.Spec
	length map[string]float64 // which ralph is not told
}

// randomGraph gives each task up to two needs among the twelve before it.
func randomGraph(luck *rand.Rand, size, longest int) graph {
	g, ids := graph{length: map[string]float64{}}, numbered(size)
	for i, id := range ids {
		spec := work.Spec{ID: id, Mark: work.Open}
		for _, back := range luck.Perm(12)[:luck.IntN(3)] {
			if back < i {
				spec.Needs = append(spec.Needs, ids[i-back-1])
			}
		}
		g.plan, g.length[id] = append(g.plan, spec), float64(1+luck.IntN(longest))
	}
	return g
}

func (g graph) bound(slots int) float64 {
	total := 0.0
	for _, length := range g.length {
		total += length
	}
	return max(total/float64(slots), g.inPlanOrder(len(g.plan)))
}

// inPlanOrder is how long the graph takes if each free slot gets the first ready
// task. As in ralph, a slot is filled as its turn ends, just before that task lands.
func (g graph) inPlanOrder(slots int) (last float64) {
	ends := map[string]float64{}
	for now := 0.0; len(ends) < len(g.plan); now++ { // lengths are whole numbers
		running := 0
		for _, spec := range g.plan {
			if ends[spec.ID] > now {
				running++
			}
		}
		for _, landedBy := range []float64{now - 1, now} {
			unlanded := func(id string) bool { return ends[id] == 0 || ends[id] > landedBy }
			for _, spec := range g.plan {
				if running < slots && ends[spec.ID] == 0 && !slices.ContainsFunc(spec.Needs, unlanded) {
					running++
					ends[spec.ID] = now + g.length[spec.ID]
					last = max(last, ends[spec.ID])
				}
			}
		}
	}
	return last
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}
