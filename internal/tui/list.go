package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/viz"
)

// list is the graph, with a row for each task.
type list struct {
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

func (m *model) arrange() {
	l := &m.list
	l.graph, l.strokes, l.id = viz.Rows(m.Status, min(8, m.width/13)), 0, 0
	for _, row := range l.graph {
		l.strokes = max(l.strokes, ansi.StringWidth(row.Left+row.Mark+row.Right))
		l.id = min(longestID, max(l.id, ansi.StringWidth(row.Task)))
	}
	m.sift()
}

// sift picks the rows that show.
func (m *model) sift() {
	l := &m.list
	if l.rows = l.graph; !l.folded {
		return
	}
	l.rows = nil
	for _, row := range l.graph {
		if task, ok := m.task(row.Task); ok && (lively(task) || task.ID == m.detail.task) {
			l.rows = append(l.rows, viz.Row{Task: row.Task})
		}
	}
}

func rowOf(rows []viz.Row, task string) int {
	return slices.IndexFunc(rows, func(row viz.Row) bool { return row.Task == task })
}

// step moves the choice by so many rows, and on to the nearest that is a task's.
func (m *model) step(by int) {
	rows := m.list.rows
	if len(rows) == 0 {
		return
	}
	i := max(0, min(rowOf(rows, m.detail.task)+by, len(rows)-1))
	if rows[i].Task == "" { // such a row always has a task on both sides
		i += max(-1, min(by, 1))
	}
	if rows[i].Task != m.detail.task {
		m.choose(rows[i].Task)
	}
}

// seek chooses the next task that is wanted, going round at the end.
func (m *model) seek(wanted func(status.TaskOverview) bool) (found bool) {
	at := rowOf(m.list.graph, m.detail.task) + 1
	for _, row := range slices.Concat(m.list.graph[at:], m.list.graph[:at]) {
		if task, ok := m.task(row.Task); ok && wanted(task) {
			m.choose(task.ID)
			return true
		}
	}
	return false
}

// drawList returns the rows around the chosen one, under a heading that says what they leave out.
func (m *model) drawList(width, height int) []string {
	l := &m.list
	l.height = max(1, height-1)
	at, margin := rowOf(l.rows, m.detail.task), min(2, (l.height-1)/2)
	l.top = max(0, min(max(l.top, at+margin+1-l.height), at-margin, len(l.rows)-l.height))
	end := min(len(l.rows), l.top+l.height)

	heading := "Tasks"
	if l.folded {
		heading = "Tasks that run or wait"
	}
	lines := []string{m.rule(m.Out.Paint(render.Bold, heading), m.dots(m.hidden("↑", l.rows[:l.top]), m.hidden("↓", l.rows[end:])), width)}
	for _, row := range l.rows[l.top:end] {
		lines = append(lines, m.drawRow(row, width))
	}
	return lines
}

func (m *model) hidden(arrow string, rows []viz.Row) string {
	n := 0
	for _, row := range rows {
		if row.Task != "" {
			n++
		}
	}
	return m.count(render.Dim, arrow+" %d more", n)
}

func (m *model) drawRow(row viz.Row, width int) string {
	paint := m.Out.Paint
	task, ok := m.task(row.Task)
	if !ok {
		return "  " + paint(render.Dim, row.Left)
	}
	cursor, idStyle, titleStyle := "  ", render.Plain, render.Plain
	if task.ID == m.detail.task {
		cursor, idStyle, titleStyle = paint(accent, "▌")+" ", accent, render.Bold
	} else if task.State == core.Skipped || waitsOnTasks(task) {
		idStyle, titleStyle = render.Dim, render.Dim
	}
	label := task.Label()
	if busy(task) && m.Running && !task.Since.IsZero() {
		label += " " + clock(time.Since(task.Since))
	}
	strokes := ""
	if !m.list.folded {
		strokes = m.fit(paint(render.Dim, row.Left)+m.Out.PaintState(task.TaskStatus, row.Mark)+paint(render.Dim, row.Right), m.list.strokes+1)
	}
	line := cursor + strokes + m.fit(paint(idStyle, text.Line(task.ID, 0)), m.list.id) + "  " +
		m.fit(m.Out.PaintState(task.TaskStatus, label), labelWidth) + "  "

	room := width - m.method.StringWidth(line) - 1
	title := text.Line(task.Title, 4*max(1, room))
	if m.list.folded && lively(task) {
		left := max(leastTitle, room*2/5)
		return line + m.fit(m.fit(paint(titleStyle, title), left)+"  "+m.latest(task, room), room)
	}
	note, brief := rowNote(task)
	if m.method.StringWidth(title+note)+2 > room {
		note = brief
	}
	if left := room - m.method.StringWidth(note) - 2; note != "" && left >= min(leastTitle, m.method.StringWidth(title)) {
		return line + m.fit(paint(titleStyle, title), left) + "  " + paint(render.Dim, note)
	}
	return line + m.fit(paint(titleStyle, title), room)
}

// rowNote is what a row ends with. Only the brief one is worth cutting a title for.
func rowNote(task status.TaskOverview) (full, brief string) {
	if waitsOnTasks(task) {
		needs := text.Line(task.Reason, 200)
		first, _, several := strings.Cut(needs, ", ")
		if several {
			first += fmt.Sprint(" +", strings.Count(task.Reason, ", "))
		}
		return needs, first
	}
	attempts, cost := "", render.Money(task.Cost)
	if task.Attempts > 1 {
		attempts = text.Count(task.Attempts, "attempt")
	}
	return render.Commas(attempts, where(task), cost), cmp.Or(where(task), cost)
}

func waitsOnTasks(t status.TaskOverview) bool {
	return t.Blocked != nil && *t.Blocked == core.ByDependency
}

// where names the worker that has a task, if that is not this machine.
func where(task status.TaskOverview) string {
	if task.Worker == "" {
		return ""
	}
	return "on " + text.Line(task.Worker, 40)
}
