package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// Only the terminal's own colours are used, on its own background, so any theme suits.
const (
	accent  render.Style = "1;34"
	inverse render.Style = "1;7"
)

const (
	sideBySide = 140 // the least width at which the chosen task stands beside the graph
	tallEnough = 24  // rows that the two have to themselves, when one is above the other
)

func (m *model) View() tea.View {
	var head, body []string
	foot, promptAt := m.footer()
	if m.view != nil || m.err != nil {
		head = m.header()
	}
	head = head[:max(0, min(len(head), m.height-len(foot)))]
	height := max(0, m.height-len(head)-len(foot))
	if m.view != nil {
		body = m.body(height)
	}
	if at := m.divider(); at > 0 && len(body) > 0 {
		foot[0] = m.ts.rule("", "", at) + m.Out.Paint(render.Dim, "┴") + m.ts.rule("", "", m.width-at-1)
	}
	lines := slices.Concat(head, fill(body, height), foot)
	over := max(0, len(lines)-m.height)
	for i, line := range lines {
		lines[i] = m.ts.cut(line, m.width)
	}

	v := tea.NewView(strings.Join(lines[over:], "\n"))
	v.AltScreen = true
	if m.prompt.open() {
		v.Cursor = m.prompt.area.Cursor()
		v.Cursor.X, v.Cursor.Y, v.Cursor.Color = v.Cursor.X+1, max(0, v.Cursor.Y+len(head)+height+promptAt-over), nil
	}
	return v
}

func (m *model) header() []string {
	h := header{&m.ts, &m.snapshot, m.width}
	if m.helping { // the list of keys takes all the rest of 24 rows
		return h.summary()
	}
	lines := append(h.summary(), h.banners(m.Interrupt != nil)...)
	if n := len(m.detail.unread); n > 0 && m.detail.tab != noticesTab {
		latest := m.Out.Paint(render.Yellow, text.Line(m.detail.unread[n-1].words, 4*m.width))
		lines = append(lines, m.ts.spread(" "+latest, m.ts.hints("!", text.Count(n, "notice"))+" ", m.width))
	}
	return lines
}

// divider is the column between the graph and the chosen task, or 0 if they are not side by side.
func (m *model) divider() int {
	if m.helping || m.zoomed || m.width < sideBySide {
		return 0
	}
	return min(m.width*11/20, 110)
}

// joints are the divider's strokes, by whether a rule meets it from the left and from the right.
var joints = map[[2]bool]string{{}: "│", {true, false}: "┤", {false, true}: "├", {true, true}: "┼"}

func (m *model) body(height int) []string {
	switch {
	case m.helping:
		return m.help()
	case m.zoomed:
		return m.detail.draw(m.width, height, true)
	case m.width < sideBySide:
		now := m.list.drawNow(m.width, min(height-tallEnough, height/4))
		above := append(m.list.draw(m.detail.task, m.width, max(2, (height-len(now))*9/20)), now...)
		return append(above, m.detail.draw(m.width, max(0, height-len(above)), false)...)
	}
	width := m.divider()
	now := m.list.drawNow(width, max(height/3, height-len(m.list.rows)-2))
	lines := append(fill(m.list.draw(m.detail.task, width, height-len(now)), height-len(now)), now...)
	right := fill(m.detail.draw(m.width-width-1, height, false), height)
	ruled := func(line string) bool { return strings.HasPrefix(line, m.Out.Paint(render.Dim, "─")) }
	for i := range lines {
		joint := joints[[2]bool{ruled(lines[i]), ruled(right[i])}]
		if i == 0 {
			joint = "┬"
		}
		lines[i] = m.ts.fit(lines[i], width) + m.Out.Paint(render.Dim, joint) + right[i]
	}
	return lines
}

// footer returns the last lines, and which of them a prompt's text starts on.
func (m *model) footer() (lines []string, promptAt int) {
	lines = append([]string{m.ts.rule("", "", m.width)}, m.ts.paragraph(m.saidStyle, m.said, m.width, 3)...)
	switch {
	case m.prompt.open():
		question, keys := m.Out.Paint(render.Bold, m.prompt.question), m.ts.hints("Enter", "confirm", "Esc", "cancel")
		lines = append(lines, m.ts.spread(" "+question, keys+" ", m.width))
		promptAt = len(lines)
		m.prompt.area.SetWidth(max(8, m.width-2))
		for line := range strings.SplitSeq(m.prompt.area.View(), "\n") {
			lines = append(lines, " "+line)
		}
		return lines, promptAt
	case m.helping:
		return append(lines, " "+m.ts.hints("Any key", "goes back")), 0
	}
	keys, last := m.offers(), m.ts.hints("?", "keys", "q", "leave")
	if m.zoomed {
		last = m.ts.hints("?", "keys", "Esc", "back")
	}
	for len(keys) > 0 && m.ts.method.StringWidth(m.ts.hints(keys...)+last)+4 > m.width {
		keys = keys[:len(keys)-2]
	}
	return append(lines, m.ts.spread(" "+m.ts.hints(keys...), last+" ", m.width)), 0
}

// offers are the keys that would do something now, each with its hint, the most wanted first.
func (m *model) offers() (pairs []string) {
	offer := func(useful bool, key, hint string) {
		if useful {
			pairs = append(pairs, key, hint)
		}
	}
	task, chosen := m.byID[m.detail.task]
	for _, k := range taskKeys {
		offer(slices.Contains(task.Actions, k.verb), k.key, k.wordedFor(task).hint)
	}
	offer(m.Buildable(), "B", "build")
	offer(chosen && m.detail.tab != diffTab, "d", "diff")
	offer(chosen && m.detail.tab == diffTab, "l", "log")
	offer(chosen && m.detail.tab != storyTab, "s", "story")
	offer(chosen && !m.zoomed, "Enter", "zoom")
	offer(m.list.folded, "f", "unfold")
	elsewhere := slices.ContainsFunc(m.Tasks, func(t status.TaskOverview) bool { return active(t) && t.ID != task.ID })
	offer(elsewhere, "n", "next")
	offer(elsewhere && !m.list.folded, "f", "fold")
	offer(slices.Contains(m.Actions, status.SetMode), "m", "mode")
	offer(chosen && m.attachable(task), "o", "attach")
	offer(slices.Contains(m.Actions, status.Stop), "S", "stop")
	return pairs
}
