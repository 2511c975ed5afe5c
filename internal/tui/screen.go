package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ralph/internal/engine"
	"ralph/internal/text"
	"ralph/internal/view"
)

// Only the terminal's own colours are used, on its own background, so any theme suits.
const (
	accent  view.Style = "1;34"
	inverse view.Style = "1;7"
)

// sideBySide is the least width at which the chosen task stands beside the graph.
const sideBySide = 140

func (m *model) View() tea.View {
	var head, body []string
	foot, promptAt := m.footer()
	if m.board != nil || m.err != nil {
		head = m.header()
	}
	head = head[:max(0, min(len(head), m.height-len(foot)))]
	height := max(0, m.height-len(head)-len(foot))
	if m.board != nil {
		body = m.body(height)
	}
	lines := slices.Concat(head, fill(body, height), foot)
	over := max(0, len(lines)-m.height)
	for i, line := range lines {
		lines[i] = m.method.Truncate(line, m.width, "…")
	}

	v := tea.NewView(strings.Join(lines[over:], "\n"))
	v.AltScreen = true
	if m.prompt.open() {
		v.Cursor = m.prompt.area.Cursor()
		v.Cursor.X, v.Cursor.Y, v.Cursor.Color = v.Cursor.X+1, max(0, v.Cursor.Y+len(head)+height+promptAt-over), nil
	}
	return v
}

func (m *model) body(height int) []string {
	switch {
	case m.helping:
		lines := []string{m.rule(m.Out.Paint(view.Bold, "Keys"), "", m.width)}
		for _, line := range m.help() {
			lines = append(lines, " "+line)
		}
		return lines
	case m.zoomed:
		return m.drawDetail(m.width, height)
	case m.width < sideBySide:
		above := min(len(m.list.rows)+1, max(2, height*9/20))
		return append(m.drawList(m.width, above), m.drawDetail(m.width, max(0, height-above))...)
	}
	width := min(m.width/2+4, 100)
	lines, right := fill(m.drawList(width, height), height), fill(m.drawDetail(m.width-width-1, height), height)
	for i := range lines {
		joint := "│"
		if i == 0 {
			joint = "┬"
		}
		lines[i] = m.fit(lines[i], width) + m.Out.Paint(view.Dim, joint) + right[i]
	}
	return lines
}

// footer returns the last lines, and which of them a prompt's text starts on.
func (m *model) footer() (lines []string, promptAt int) {
	lines = append([]string{m.rule("", "", m.width)}, m.paragraph(m.saidStyle, m.said, m.width, 3)...)
	switch {
	case m.prompt.open():
		lines = append(lines, m.spread(" "+m.Out.Paint(view.Bold, m.prompt.question), m.hints("Enter", "confirm", "Esc", "cancel")+" ", m.width))
		promptAt = len(lines)
		m.prompt.area.SetWidth(max(8, m.width-2))
		for line := range strings.SplitSeq(m.prompt.area.View(), "\n") {
			lines = append(lines, " "+line)
		}
		return lines, promptAt
	case m.helping:
		return append(lines, " "+m.hints("Any key", "goes back")), 0
	}
	var keys []string
	task, _ := m.task(m.detail.task)
	for _, k := range taskKeys {
		if slices.Contains(task.Actions, k.verb) {
			keys = append(keys, k.key, k.hint)
		}
	}
	last := m.hints("?", "keys", "q", "leave")
	if m.zoomed {
		last = m.hints("?", "keys", "Esc", "back")
	}
	more := []string{"d", "diff", "Enter", "zoom", "n", "next", "m", "mode", "o", "attach"}
	if m.detail.tab == diffTab {
		more[0], more[1] = "l", "log"
	}
	if slices.Contains(m.Actions, engine.Stop) {
		more = append(more, "S", "stop")
	}
	for keys = append(keys, more...); len(keys) > 0 && m.method.StringWidth(m.hints(keys...)+last)+4 > m.width; {
		keys = keys[:len(keys)-2]
	}
	return append(lines, m.spread(" "+m.hints(keys...), last+" ", m.width)), 0
}

// hints sets keys, each followed by what it does.
func (m *model) hints(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		parts = append(parts, m.Out.Paint(view.Bold, pair[0])+" "+m.Out.Paint(view.Dim, pair[1]))
	}
	return strings.Join(parts, "  ")
}

// rule is a line across, with words let into each end.
func (m *model) rule(left, right string, width int) string {
	line := func(n int) string { return m.Out.Paint(view.Dim, strings.Repeat("─", max(0, n))) }
	if right != "" {
		right = " " + right + " " + line(1)
	}
	if left != "" {
		left = line(1) + " " + m.method.Truncate(left, max(1, width-m.method.StringWidth(right)-4), "…") + " "
	}
	return left + line(width-m.method.StringWidth(left+right)) + right
}

// spread puts right at the end of the line, and cuts left to make room.
func (m *model) spread(left, right string, width int) string {
	return m.fit(left, width-m.method.StringWidth(right)-1) + " " + right
}

// fit cuts or pads a line to a width.
func (m *model) fit(line string, width int) string {
	if width <= 0 {
		return ""
	}
	line = m.method.Truncate(line, width, "…")
	return line + strings.Repeat(" ", max(0, width-m.method.StringWidth(line)))
}

// paragraph folds untrusted words into at most so many lines, with a margin.
func (m *model) paragraph(st view.Style, words string, width, most int) (lines []string) {
	f := frame{width: width - 3, method: m.method}
	for _, line := range splitStyled(text.Head(text.Clean(words), 4<<10)) {
		lines = append(lines, f.fold(line)...)
	}
	if len(lines) > most {
		lines = append(lines[:most-1], lines[most-1]+"…")
	}
	for i, line := range lines {
		lines[i] = " " + m.Out.Paint(st, line)
	}
	return lines
}

// dots joins the parts that are not empty.
func (m *model) dots(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), m.Out.Paint(view.Dim, " · "))
}

// count formats n, or nothing for none.
func (m *model) count(st view.Style, format string, n int) string {
	if n == 0 {
		return ""
	}
	return m.Out.Paint(st, fmt.Sprintf(format, n))
}

func fill(lines []string, height int) []string {
	return append(lines, make([]string, max(0, height-len(lines)))...)[:height]
}
