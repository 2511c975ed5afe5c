package tui

import (
	"fmt"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// header says how the whole run stands, and then whatever is out of the ordinary.
func (m *model) header() (lines []string) {
	if m.view != nil {
		lines = []string{m.spread(" "+m.identity(), m.figures()+" ", m.width), " " + m.progress()}
	}
	if m.helping { // the list of keys takes all the rest of 24 rows
		return lines
	}
	banner := func(st render.Style, words string) { lines = append(lines, m.paragraph(st, words, m.width, 2)...) }
	if m.err != nil {
		banner(render.Red, m.err.Error())
	}
	switch {
	case m.Running && m.Stop == "interrupted" && m.Interrupt != nil:
		banner(render.Yellow, "Letting running turns finish. Ctrl-C again ends them at once.")
	case m.Running && m.Stop != "":
		banner(render.Yellow, "Winding down: "+m.Stop)
	case !m.Running && m.Counts.Done+m.Counts.Skipped < m.Counts.Total && m.Stop != "":
		banner(render.Dim, "The last build stopped: "+text.Line(m.Stop, m.width/2)+". Next: "+m.Resume)
	case !m.Running && m.Counts.Done+m.Counts.Skipped < m.Counts.Total:
		banner(render.Dim, "No build is running. Next: "+m.Resume)
	}
	for _, pause := range m.Paused {
		banner(render.Yellow, text.Line(pause.String()+": "+pause.Reason, m.width-3))
	}
	if n := len(m.unread); n > 0 && m.detail.tab != noticesTab {
		latest := m.Out.Paint(render.Yellow, text.Line(m.unread[n-1].words, 4*m.width))
		lines = append(lines, m.spread(" "+latest, m.hints("!", text.Count(n, "notice"))+" ", m.width))
	}
	return lines
}

func (m *model) identity() string {
	name := m.Out.Paint(render.Bold, text.Line(m.Plan, m.width/3))
	if m.Branch != "" {
		name += m.Out.Paint(render.Dim, " → ") + text.Line(m.Branch, m.width/5)
	}
	mode := string(m.Mode)
	if m.Mode == core.Interactive {
		mode = m.Out.Paint(render.Yellow, mode)
	}
	return m.dots(name, mode)
}

// figures are the time and the money.
func (m *model) figures() string {
	elapsed, left := time.Duration(m.Elapsed*float64(time.Second)), ""
	var took string
	switch {
	case m.working():
		took = clock(time.Since(m.Started))
	case m.Running:
		took = "started " + status.Clock(m.Started)
	case !m.Started.IsZero():
		took = "last run " + clock(elapsed)
	}
	if m.Left != nil {
		left = "about " + roughly(time.Duration(*m.Left*float64(time.Second))) + " left"
	}
	cost := render.Money(m.Cost)
	if cost != "" && m.Estimate {
		cost = "~" + cost
	}
	if cost == "" && m.Tokens > 0 {
		cost = render.Thousands(m.Tokens) + " tokens"
	}
	return m.dots(took, left, m.Out.Paint(render.Bold, cost))
}

func (m *model) progress() string {
	var running, waiting int
	for _, task := range m.Tasks {
		if task.State == core.Running || task.State == core.Verifying {
			running++
		} else if task.Waits && task.State != core.Failed {
			waiting++
		}
	}
	c := m.Counts
	words := m.dots(fmt.Sprintf("%d of %d done", c.Done, c.Total), m.count(render.Dim, "%d skipped", c.Skipped), m.count(render.Cyan, "%d running", running),
		m.count(render.Yellow, "%d waiting for you", waiting), m.count(render.Red, "%d failed", c.Failed))

	width := min(m.width/3, m.width-m.method.StringWidth(words)-4)
	if width < 5 || c.Total == 0 {
		return words
	}
	bar, drawn, counted := "", 0, 0
	for _, part := range []struct {
		tasks  int
		style  render.Style
		stroke string
	}{{c.Done + c.Skipped, render.Green, "━"}, {running, render.Cyan, "╍"}, {waiting, render.Yellow, "╍"}, {c.Failed, render.Red, "╍"}, {c.Total, render.Dim, "─"}} {
		if m.Out.Colour {
			part.stroke = "━"
		}
		counted = min(counted+part.tasks, c.Total)
		upTo := counted * width / c.Total
		bar, drawn = bar+m.Out.Paint(part.style, strings.Repeat(part.stroke, upTo-drawn)), upTo
	}
	return bar + "  " + words
}

// clock is a time that is watched as it runs.
func clock(d time.Duration) string {
	s := max(0, int(d.Seconds()))
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

// roughly is an estimate, no more exact than it deserves.
func roughly(d time.Duration) string {
	switch {
	case d < 55*time.Second:
		return fmt.Sprintf("%ds", (int(d.Seconds())/5+1)*5)
	case d < 90*time.Minute:
		return fmt.Sprintf("%.0fm", d.Minutes())
	}
	return fmt.Sprintf("%.1fh", d.Hours())
}
