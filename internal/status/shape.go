package status

import (
	"fmt"
	"slices"

	"ralph/internal/core"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Shape says in a line how a plan's open tasks depend on each other, since that
// decides both how fast it goes and what one failure costs.
func Shape(state *core.State) string {
	waves := state.Waves()
	if len(waves) == 0 {
		return "no open tasks"
	}
	open := len(slices.Concat(waves...))
	widest := len(slices.MaxFunc(waves, func(a, b []*work.Task) int { return len(a) - len(b) }))
	switch tasks := text.Count(open, "task"); {
	case open == 1:
		return tasks
	case widest == 1:
		return tasks + " in one chain: one failure holds up the rest"
	case len(waves) == 1:
		return tasks + ", all independent"
	default:
		return fmt.Sprintf("%s, up to %d at once; the longest chain has %d", tasks, widest, len(waves))
	}
}
