package viz

import (
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/status"
)

// crop keeps the tasks that fit the height, moving down as far as it takes to
// show the first one that matters most, and counts those that it leaves out.
func (p picture) crop(o Options) []string {
	focus := 0
	for i, b := range p.blocks {
		if urgency(b.TaskStatus) > urgency(p.blocks[focus].TaskStatus) {
			focus = i
		}
	}
	// The head's blank line is the room for the count of tasks above.
	head := slices.DeleteFunc(slices.Clone(p.head), func(line string) bool { return line == "" })
	end := func(start int) int {
		for room := o.Height - len(head) - 2; start < len(p.blocks); start++ {
			if room -= len(p.blocks[start].lines); room < 0 {
				break
			}
		}
		return start
	}
	start := 0
	if end(0) <= focus {
		for start = focus; start > 0 && end(start-1) == len(p.blocks); {
			start--
		}
	}
	stop := end(start)
	lines := slices.Concat(head, []string{cut(tally("above", p.blocks[:start]), o.Width)},
		linesOf(p.blocks[start:stop]), []string{cut(tally("below", p.blocks[stop:]), o.Width)})
	return lines[:min(len(lines), o.Height)]
}

func urgency(t status.TaskStatus) int {
	switch {
	case t.State == core.Running, t.State == core.Verifying:
		return 3
	case t.State == core.Failed, t.Blocked != nil && !waitsOnTasks(t):
		return 2
	case t.State == core.Ready:
		return 1
	}
	return 0
}

// tally counts tasks by state, the most urgent first.
func tally(where string, blocks []block) string {
	if len(blocks) == 0 {
		return ""
	}
	blocks = slices.Clone(blocks)
	slices.SortStableFunc(blocks, func(a, b block) int { return urgency(b.TaskStatus) - urgency(a.TaskStatus) })
	counts := map[string]int{}
	var labels []string
	for _, b := range blocks {
		if counts[b.Label()]++; counts[b.Label()] == 1 {
			labels = append(labels, b.Label())
		}
	}
	for i, label := range labels {
		labels[i] = fmt.Sprint(counts[label], " ", label)
	}
	return fmt.Sprintf("… %d more %s: %s", len(blocks), where, strings.Join(labels, ", "))
}
