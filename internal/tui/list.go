package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/viz"
)

// list is the graph, with a row for each task.
type list struct {
	*typesetter
	plan *snapshot

	graph       []viz.Row
	rows        []viz.Row // the graph's, or what folding leaves of them
	folded      bool      // to the tasks that run or wait, and the chosen one
	strokes, id int       // the widths of those columns
	top, height int
}

const (
	longestID  = 16
	labelWidth = len("BLOCKED(dependency)")
	leastTitle = 18 // columns that a title keeps before a note gets any
)

func (l *list) arrange(chosen string, width int) {
	l.graph = viz.Rows(l.plan.Status, min(8, width/13))
	l.strokes, l.id = 0, 0
	for _, row := range l.graph {
		l.strokes = max(l.strokes, ansi.StringWidth(row.Left+row.Mark+row.Right))
		l.id = min(longestID, max(l.id, ansi.StringWidth(row.Task)))
	}
	l.filter(chosen)
}

// filter picks the rows that show.
func (l *list) filter(chosen string) {
	if !l.folded {
		l.rows = l.graph
		return
	}
	l.rows = nil
	for _, row := range l.graph {
		if task, ok := l.plan.byID[row.Task]; ok && (active(task) || task.ID == chosen) {
			l.rows = append(l.rows, viz.Row{Task: row.Task})
		}
	}
}

func rowOf(rows []viz.Row, task string) int {
	return slices.IndexFunc(rows, func(row viz.Row) bool { return row.Task == task })
}

// draw returns the rows around the chosen one, under a heading that says what they leave out.
func (l *list) draw(chosen string, width, height int) []string {
	l.height = max(1, height-1)
	at, margin := rowOf(l.rows, chosen), min(2, (l.height-1)/2)
	l.top = max(0, min(max(l.top, at+margin+1-l.height), at-margin, len(l.rows)-l.height))
	end := min(len(l.rows), l.top+l.height)

	heading := "Tasks"
	if l.folded {
		heading = "Tasks that run or wait"
	}
	more := l.dots(l.hidden("↑", l.rows[:l.top]), l.hidden("↓", l.rows[end:]))
	lines := []string{l.rule(l.out.Paint(render.Bold, heading), more, width)}
	for _, row := range l.rows[l.top:end] {
		lines = append(lines, l.drawRow(row, chosen, width))
	}
	return lines
}

func (l *list) hidden(arrow string, rows []viz.Row) string {
	n := 0
	for _, row := range rows {
		if row.Task != "" {
			n++
		}
	}
	return l.count(render.Dim, arrow+" %d more", n)
}

func (l *list) drawRow(row viz.Row, chosen string, width int) string {
	paint := l.out.Paint
	task, ok := l.plan.byID[row.Task]
	if !ok {
		return "  " + paint(render.Dim, row.Left)
	}
	cursor, idStyle, titleStyle := "  ", render.Plain, render.Plain
	if task.ID == chosen {
		cursor, idStyle, titleStyle = paint(accent, "▌")+" ", accent, render.Bold
	} else if task.State == core.Skipped || task.BlockedBy(core.ByDependency) {
		idStyle, titleStyle = render.Dim, render.Dim
	}
	label := task.Label()
	if busy(task) && l.plan.Running && !task.Since.IsZero() {
		label += " " + clock(time.Since(task.Since))
	}
	strokes := ""
	if !l.folded {
		mark := l.out.PaintState(task.TaskStatus, row.Mark)
		strokes = l.fit(paint(render.Dim, row.Left)+mark+paint(render.Dim, row.Right), l.strokes+1)
	}
	line := cursor + strokes + l.fit(paint(idStyle, text.Line(task.ID, 0)), l.id) + "  " +
		l.fit(l.out.PaintState(task.TaskStatus, label), labelWidth) + "  "

	room := width - l.method.StringWidth(line) - 1
	title := text.Line(task.Title, 4*max(1, room))
	if l.folded && active(task) {
		left := max(leastTitle, room*2/5)
		return line + l.fit(l.fit(paint(titleStyle, title), left)+"  "+l.latest(task, room), room)
	}
	note, brief := rowNote(task)
	if l.method.StringWidth(title+note)+2 > room {
		note = brief
	}
	left := room - l.method.StringWidth(note) - 2
	if note != "" && left >= min(leastTitle, l.method.StringWidth(title)) {
		return line + l.fit(paint(titleStyle, title), left) + "  " + paint(render.Dim, note)
	}
	return line + l.fit(paint(titleStyle, title), room)
}

// rowNote is what a row ends with. Only the brief one is worth cutting a title for.
func rowNote(task status.TaskOverview) (full, brief string) {
	if task.BlockedBy(core.ByDependency) {
		needs := text.Line(task.Reason, 200)
		first, _, several := strings.Cut(needs, ", ")
		if several {
			first += fmt.Sprint(" +", strings.Count(task.Reason, ", "))
		}
		return needs, first
	}
	if task.AwaitsBuild {
		return render.Commas("waits for a build", render.Money(task.Cost)), "waits for a build"
	}
	attempts, cost := "", render.Money(task.Cost)
	if task.Attempts > 1 {
		attempts = text.Count(task.Attempts, "attempt")
	}
	return render.Commas(attempts, where(task), cost), cmp.Or(where(task), cost)
}

// where names the worker that has a task, if that is not this machine.
func where(task status.TaskOverview) string {
	if task.Worker == "" {
		return ""
	}
	return "on " + text.Line(task.Worker, 40)
}

// drawNow lists what waits for a person and what each agent is doing, wherever
// the graph is scrolled to. It returns nothing if there is nothing to list, or no room.
func (l *list) drawNow(width, height int) []string {
	var waiting, working []status.TaskOverview
	for _, task := range l.plan.Tasks {
		if busy(task) {
			working = append(working, task)
		} else if waits(task) {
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
	switch {
	case task.AwaitsBuild:
		words = strings.TrimSuffix("waits for a build; "+words, "; ")
	case task.Latest != nil:
		words, style = strings.TrimSpace(text.Clean(render.DescribeAgentEvent(*task.Latest))), render.Dim
		if task.Latest.Kind != agent.ToolStart { // plain output comes many lines to an event
			words = words[strings.LastIndexByte(words, '\n')+1:]
		}
	case busy(task):
		words, style = task.Doing, render.Dim
	}
	return l.out.Paint(style, text.Line(words, 4*max(1, width)))
}
