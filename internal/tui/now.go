package tui

import (
	"slices"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// drawNow lists what waits for a person and what each agent is doing, wherever
// the graph is scrolled to. It returns nothing if there is nothing to list, or no room.
func (l *list) drawNow(width, height int) []string {
	var waiting, working []status.TaskOverview
	for _, task := range l.plan.Tasks {
		if busy(task) {
			working = append(working, task)
		} else if task.Waits {
			waiting = append(waiting, task)
		}
	}
	all := len(waiting) + len(working)
	if all == 0 || height < 3 || l.folded {
		return nil
	}
	// Neither kind may crowd the other out.
	waiting = waiting[:min(len(waiting), max((height-1)/2, height-1-len(working)))]
	working = working[:min(len(working), height-1-len(waiting))]
	more := l.count(render.Dim, "and %d more", all-len(waiting)-len(working))
	lines := []string{l.rule(l.out.Paint(render.Bold, "Now"), more, width)}
	for _, task := range slices.Concat(waiting, working) {
		id := l.fit(l.out.PaintState(task.TaskStatus, text.Line(task.ID, 0)), l.id)
		lines = append(lines, l.fit("  "+id+"  "+l.latest(task, width), width-1))
	}
	return lines
}

// latest is what a task's agent is doing, or why the task waits: enough to fill a width.
func (l *list) latest(task status.TaskOverview, width int) string {
	words, _, _ := strings.Cut(reason(task), "\n")
	style := render.Plain
	if task.Latest != nil {
		words, style = strings.TrimSpace(text.Clean(render.DescribeAgentEvent(*task.Latest))), render.Dim
		if task.Latest.Kind != agent.ToolStart { // plain output comes many lines to an event
			words = words[strings.LastIndexByte(words, '\n')+1:]
		}
	} else if busy(task) {
		words, style = task.Doing, render.Dim
	}
	return l.out.Paint(style, text.Line(words, 4*max(1, width)))
}
