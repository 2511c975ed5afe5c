package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"syscall"
	"time"
)

// growth compares what the scheduler and the state cost for 2,000 tasks and for 200, on a simulated clock.
func growth(l *lab) {
	rows := []string{"simulated\tCPU, 200 tasks\t2,000\tratio\tmemory, 200 tasks\t2,000\tratio"}
	for _, shape := range []string{"a chain", "a random graph", "no needs, all naming one file"} {
		var took [2]time.Duration
		var held [2]uint64
		for i, size := range []int{200, 2000} {
			var samples []time.Duration
			for range 3 * l.rounds {
				var d time.Duration
				d, held[i] = costOf(graphOf(shape, size), 2000/size)
				samples = append(samples, d)
			}
			took[i] = median(samples)
		}
		rows = append(rows, row(shape, millis(took[0]), millis(took[1]), ratio(took[1], took[0]),
			fmt.Sprint(held[0]>>10, " kB"), fmt.Sprint(held[1]>>10, " kB"),
			fmt.Sprintf("%.2f×", float64(held[1])/float64(held[0]))))
	}
	table(rows...)
}

func graphOf(shape string, size int) graph {
	g := randomGraph(rand.New(rand.NewPCG(1, 0)), size, 10)
	for i := range g.plan {
		switch spec := &g.plan[i]; {
		case shape == "a random graph":
		case shape != "a chain":
			spec.Needs, spec.Names = nil, []string{"main.go"}
		case i > 0:
			spec.Needs = []string{g.plan[i-1].ID}
		}
	}
	return g
}

// costOf returns the CPU time of a simulated build, and the memory that its state holds at the end.
// A small one is repeated, or it would end before the collector had run.
func costOf(g graph, repeats int) (took time.Duration, held uint64) {
	s := simulation{early: true, length: func(task string) float64 { return g.length[task] }}
	before, began := liveHeap(), cpuTime(syscall.RUSAGE_SELF)
	for range repeats {
		s.run(g.plan, 4)
	}
	took, held = (cpuTime(syscall.RUSAGE_SELF)-began)/time.Duration(repeats), liveHeap()-before
	runtime.KeepAlive(&s)
	runtime.KeepAlive(g)
	return took, held
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func cpuTime(who int) time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
