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
type header struct {
	*typesetter
	*snapshot
	width int
}

func (h *header) summary() []string {
	if h.view == nil {
		return nil
	}
	return []string{h.spread(" "+h.identity(), h.figures()+" ", h.width), " " + h.progress()}
}

func (h *header) banners(takesCtrlC bool) (lines []string) {
	banner := func(st render.Style, words string) { lines = append(lines, h.paragraph(st, words, h.width, 2)...) }
	if h.err != nil {
		banner(render.Red, h.err.Error())
	}
	start := ""
	if h.Buildable() {
		start = " Press B to run: " + h.Resume
	}
	switch unfinished := !h.Counts.Finished(); {
	case h.Running && h.Stop == "interrupted" && takesCtrlC:
		banner(render.Yellow, "Letting running turns finish. Ctrl-C again ends them at once.")
	case h.Running && h.Stop != "":
		banner(render.Yellow, "Winding down: "+h.Stop)
	case h.Died:
		banner(render.Red, "No build is running: the last one died. Its work is kept."+start)
	case !h.Running && unfinished && h.Stop != "":
		banner(render.Dim, "The last build stopped: "+text.Line(h.Stop, h.width/2)+"."+start)
	case !h.Running && unfinished:
		banner(render.Dim, "No build is running."+start)
	}
	if h.PullRequest != "" {
		banner(render.Dim, "Pull request: "+h.PullRequest)
	}
	for _, pause := range h.Paused {
		banner(render.Yellow, text.Line(pause.String()+": "+pause.Reason, h.width-3))
	}
	return lines
}

func (h *header) identity() string {
	name := h.out.Paint(render.Bold, text.Line(h.Plan, h.width/3))
	if h.Branch != "" {
		name += h.out.Paint(render.Dim, " → ") + text.Line(h.Branch, h.width/5)
	}
	mode := string(h.Mode)
	if h.Mode == core.Interactive {
		mode = h.out.Paint(render.Yellow, mode)
	}
	return h.dots(name, mode)
}

// figures are the time and the money.
func (h *header) figures() string {
	var took, left string
	switch {
	case h.working():
		took = clock(time.Since(h.Started))
	case h.Running:
		took = "started " + status.Clock(h.Started)
	case h.LastBuild != nil: // the last run may be only an approval by hand
		took = "last run " + clock(time.Duration(h.LastBuild.Elapsed*float64(time.Second)).Round(time.Second))
	}
	if h.Left != nil {
		left = "about " + roughly(time.Duration(*h.Left*float64(time.Second))) + " left"
	}
	cost := render.Money(h.Cost)
	if cost != "" && h.Estimate {
		cost = "~" + cost
	} else if cost == "" && h.Tokens > 0 {
		cost = render.Thousands(h.Tokens) + " tokens"
	}
	if h.Partial && cost != "" {
		cost += "+"
	}
	return h.dots(took, left, h.out.Paint(render.Bold, cost))
}

func (h *header) progress() string {
	var running, waiting, unbuilt int
	for _, task := range h.Tasks {
		switch {
		case task.State == core.Running || task.State == core.Verifying:
			running++
		case task.Waits && task.State != core.Failed:
			waiting++
		case task.AwaitsBuild:
			unbuilt++
		}
	}
	c := h.Counts
	words := h.dots(fmt.Sprintf("%d of %d done", c.Done, c.Total), h.count(render.Dim, "%d skipped", c.Skipped),
		h.count(render.Cyan, "%d running", running), h.count(render.Yellow, "%d waiting for you", waiting),
		h.count(render.Yellow, "%d waiting for a build", unbuilt), h.count(render.Red, "%d failed", c.Failed))

	width := min(h.width/3, h.width-h.method.StringWidth(words)-4)
	if width < 5 || c.Total == 0 {
		return words
	}
	bar, drawn, counted := "", 0, 0
	for _, part := range []struct {
		tasks  int
		style  render.Style
		stroke string
	}{
		{c.Done + c.Skipped, render.Green, "━"}, {running, render.Cyan, "╍"}, {waiting, render.Yellow, "╍"},
		{c.Failed, render.Red, "╍"}, {c.Total, render.Dim, "─"},
	} {
		if h.out.Colour {
			part.stroke = "━"
		}
		counted = min(counted+part.tasks, c.Total)
		upTo := counted * width / c.Total
		bar += h.out.Paint(part.style, strings.Repeat(part.stroke, upTo-drawn))
		drawn = upTo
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
