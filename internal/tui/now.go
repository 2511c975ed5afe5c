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
func (m *model) drawNow(width, height int) []string {
	var waiting, working []status.TaskOverview
	for _, task := range m.Tasks {
		if busy(task) {
			working = append(working, task)
		} else if task.Waits {
			waiting = append(waiting, task)
		}
	}
	all := len(waiting) + len(working)
	if all == 0 || height < 3 || m.list.folded {
		return nil
	}
	// Neither kind may crowd the other out.
	waiting = waiting[:min(len(waiting), max((height-1)/2, height-1-len(working)))]
	working = working[:min(len(working), height-1-len(waiting))]
	lines := []string{m.rule(m.Out.Paint(render.Bold, "Now"), m.count(render.Dim, "and %d more", all-len(waiting)-len(working)), width)}
	for _, task := range slices.Concat(waiting, working) {
		id := m.fit(m.Out.PaintState(task.TaskStatus, text.Line(task.ID, 0)), m.list.id)
		lines = append(lines, m.fit("  "+id+"  "+m.latest(task, width), width-1))
	}
	return lines
}

// latest is what a task's agent is doing, or why the task waits: enough to fill a width.
func (m *model) latest(task status.TaskOverview, width int) string {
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
	return m.Out.Paint(style, text.Line(words, 4*max(1, width)))
}
