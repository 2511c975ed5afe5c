package tui

import (
	"context"
	"fmt"
	"os"
	"strings"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

type tab int

const (
	logTab tab = iota
	diffTab
	checksTab
	noticesTab
	tabCount
)

type tabName struct{ key, title, empty string }

var tabs = [tabCount]tabName{
	{"l", "Log", "No turn yet."},
	{"d", "Diff", "Reading…"},
	{"c", "Checks", "No check has run."},
	{"!", "Notices", "No notices."},
}

// detail is the chosen task, and what is known of its work.
type detail struct {
	task              string
	tab               tab
	log, diff, checks pager
	stage             string // changes when the task moves on

	stopLog, stopDiff context.CancelFunc
	staleDiff         chan struct{}
}

func (m *model) choose(task string) {
	d := &m.detail
	for _, stop := range []context.CancelFunc{d.stopLog, d.stopDiff} {
		if stop != nil {
			stop()
		}
	}
	m.feed.post(func(n *news) { n.log, n.checks, n.diff = scroll{}, scroll{}, nil })
	*d = detail{task: task, tab: d.tab, log: pager{atEnd: true}, diff: pager{verbatim: true}, checks: pager{atEnd: true}}
	var ctx context.Context
	ctx, d.stopLog = context.WithCancel(m.ctx)
	if task != "" {
		go m.feed.followLog(ctx, m.view, task, m.Out)
	}
	m.openTab(d.tab)
	m.sift()
}

// openTab follows the diff only while it shows.
func (m *model) openTab(t tab) {
	d := &m.detail
	if d.tab = t; d.stopDiff != nil {
		d.stopDiff()
	}
	if t == diffTab && d.task != "" {
		var ctx context.Context
		ctx, d.stopDiff = context.WithCancel(m.ctx)
		d.staleDiff = make(chan struct{}, 1)
		go m.feed.followDiff(ctx, m.view, d.task, m.Out, d.staleDiff)
	}
}

func (d *detail) take(n news) {
	if d.log.extend(n.log); len(n.log.lines) > 0 {
		ring(d.staleDiff)
	}
	if n.newChecks {
		d.checks = pager{atEnd: true}
	}
	if d.checks.extend(n.checks); n.diff != nil {
		d.diff.replace(n.diff)
	}
}

func (d *detail) noteStage(stage string) {
	if d.stage != "" && d.stage != stage {
		ring(d.staleDiff)
	}
	d.stage = stage
}

func (m *model) pager() *pager {
	return [tabCount]*pager{&m.detail.log, &m.detail.diff, &m.detail.checks, &m.notices}[m.detail.tab]
}

// scroll moves the open tab. All but a diff follow new lines while they are at their end.
func (m *model) scroll(rows int) { m.pager().atEnd = m.pager().move(rows) && m.detail.tab != diffTab }

func (m *model) drawDetail(width, height int) []string {
	task, chosen := m.task(m.detail.task)
	if !chosen {
		return []string{m.rule("", "", width)}
	}
	inner := frame{width: max(1, width-2), method: m.method}
	lines := []string{m.rule(m.Out.Paint(render.Bold, text.Line(task.ID+": "+task.Title, 4*width)), "", width), " " + m.facts(task)}
	style, room := render.Dim, height/3
	if task.Waits {
		style = render.Plain
	}
	if m.zoomed {
		room *= 2
	}
	lines = append(lines, m.paragraph(style, reason(task), width, max(1, room))...)

	p := m.pager()
	inner.height = max(0, height-len(lines)-1)
	rows := p.window(inner)
	if m.detail.tab == noticesTab {
		m.unread = nil
	}
	lines = append(lines, m.rule(m.tabBar(), m.position(p, task.ID), width))
	if len(p.rows) == 0 {
		rows = []string{m.Out.Paint(render.Dim, tabs[m.detail.tab].empty)}
	}
	for _, row := range rows {
		lines = append(lines, " "+row)
	}
	return lines
}

// reason is why a task stands as it does, less what the tabs show.
func reason(task status.TaskOverview) string {
	words := strings.Replace(task.Reason, "; see: ralph diff "+task.ID, "", 1)
	if task.Blocked == nil {
		words, _, _ = strings.Cut(words, "\n")
	}
	if home, _ := os.UserHomeDir(); len(home) > 1 {
		words = strings.ReplaceAll(words, " "+home+"/", " ~/")
	}
	return words
}

func (m *model) facts(task status.TaskOverview) string {
	doing, attempt, commit := task.Doing, "", ""
	if task.Waits && !task.Since.IsZero() {
		doing = "since " + status.Clock(task.Since)
	}
	if task.Attempts > 0 && task.State != core.Done {
		attempt = fmt.Sprint("attempt ", task.Attempts)
	} else if task.Attempts > 0 {
		attempt = text.Count(task.Attempts, "attempt")
	}
	if task.Commit != nil {
		commit = render.Short(*task.Commit)
	}
	agent := strings.TrimSpace(text.Line(task.Agent, 40) + " " + where(task))
	return m.dots(m.Out.PaintState(task.TaskStatus, task.Label()), doing, commit, attempt, agent, render.Money(task.Cost))
}

func (m *model) tabBar() string {
	names := make([]string, len(tabs))
	for i, t := range tabs {
		switch name := " " + t.title + " "; {
		case tab(i) == m.detail.tab && m.Out.Colour:
			names[i] = m.Out.Paint(inverse, name)
		case tab(i) == m.detail.tab:
			names[i] = "[" + t.title + "]"
		default:
			names[i] = m.Out.Paint(render.Dim, name)
		}
	}
	return strings.Join(names, " ")
}

// position says where a pager is, if it has more than shows.
func (m *model) position(p *pager, task string) string {
	switch {
	case p.cut && p.top == 0 && m.detail.tab != noticesTab:
		return m.Out.Paint(render.Yellow, "earlier: ralph logs "+text.Line(task, 0))
	case len(p.rows) <= p.height:
		return ""
	}
	return m.Out.Paint(render.Dim, fmt.Sprintf("%d–%d of %d", p.top+1, p.top+p.height, len(p.rows)))
}
