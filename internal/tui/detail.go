package tui

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

type tab int

const (
	logTab tab = iota
	diffTab
	checksTab
	storyTab
	noticesTab
	tabCount
)

type tabName struct{ key, title, empty string }

var tabs = [tabCount]tabName{
	{"l", "Log", "No turn yet."},
	{"d", "Diff", "Reading…"},
	{"c", "Checks", "No check has run."},
	{"s", "Story", "Nothing has happened yet."},
	{"!", "Notices", "No notices."},
}

// detail is the chosen task and what is known of its work, in tabs. The last tab has the run's notices.
type detail struct {
	*typesetter
	plan *snapshot
	ctx  context.Context
	feed *feed

	notices pager
	unread  []notice
	read    map[string]string // by task: the version that its diff last showed

	task                     string
	tab                      tab
	log, diff, checks, story pager
	stage                    string // changes when the task moves on

	stopLog, stopDiff context.CancelFunc
	staleDiff         chan struct{}
}

// open turns to a task, and stops following the one before.
func (d *detail) open(task string) {
	d.stopLog()
	d.stopDiff()
	d.feed.post(func(n *news) { n.log, n.checks, n.story, n.diff = scroll{}, scroll{}, scroll{}, nil })
	d.task, d.stage = task, ""
	d.log, d.diff, d.checks, d.story = pager{atEnd: true}, pager{verbatim: true}, pager{atEnd: true}, pager{atEnd: true}
	var ctx context.Context
	ctx, d.stopLog = context.WithCancel(d.ctx)
	if task != "" {
		go d.feed.followLog(ctx, d.plan.view, task, d.out)
	}
	d.openTab(d.tab)
}

// openTab follows the diff only while it shows.
func (d *detail) openTab(t tab) {
	d.stopDiff()
	d.tab = t
	if t == diffTab && d.task != "" {
		var ctx context.Context
		ctx, d.stopDiff = context.WithCancel(d.ctx)
		d.staleDiff = make(chan struct{}, 1)
		go d.feed.followDiff(ctx, d.plan.view, d.task, d.out, d.staleDiff)
	}
}

func (d *detail) take(n news) {
	d.log.extend(n.log)
	if len(n.log.lines) > 0 {
		nudge(d.staleDiff)
	}
	d.story.extend(n.story)
	if n.newChecks {
		d.checks = pager{atEnd: true}
	}
	d.checks.extend(n.checks)
	if n.diff != nil {
		d.diff.replace(n.diff)
		if n.version != "" && d.tab == diffTab {
			d.read[d.task] = n.version
		}
	}
	for _, notice := range n.notices {
		d.unread = append(d.unread, notice)
		line := d.out.Paint(render.Dim, status.Clock(notice.at)) + " " + text.Clean(notice.words)
		d.notices.extend(scroll{lines: splitStyled(line)})
	}
}

// seen is what an action on a task is about: the diff that was read, if one was, and the question on show.
func (d *detail) seen(task status.TaskOverview, verb status.Verb) core.Seen {
	seen := task.Seen()
	if verb == status.Approve || verb == status.Reject {
		seen.Work = cmp.Or(d.read[task.ID], seen.Work)
	} else {
		seen.Work = ""
	}
	return seen
}

func (d *detail) pager() *pager {
	return [tabCount]*pager{&d.log, &d.diff, &d.checks, &d.story, &d.notices}[d.tab]
}

// scroll moves the open tab. All but a diff follow new lines while they are at their end.
func (d *detail) scroll(rows int) { d.pager().atEnd = d.pager().move(rows) && d.tab != diffTab }

func (d *detail) draw(width, height int, zoomed bool) []string {
	task, chosen := d.plan.byID[d.task]
	if !chosen {
		return []string{d.rule("", "", width)}
	}
	title := d.out.Paint(render.Bold, text.Line(task.ID+": "+task.Title, 4*width))
	lines := []string{d.rule(title, "", width), " " + d.facts(task)}
	if links := task.Links(); len(links) > 0 {
		lines = append(lines, d.paragraph(render.Dim, strings.Join(links, " "), width, 2)...)
	}
	style, room := render.Dim, height/3
	if waits(task) {
		style = render.Plain
	}
	if zoomed {
		room *= 2
	}
	lines = append(lines, d.counted(style, reason(task), width, max(1, room))...)

	p := d.pager()
	rows := p.window(frame{width: max(1, width-2), height: max(0, height-len(lines)-1), method: d.method})
	if d.tab == noticesTab {
		d.unread = nil
	}
	lines = append(lines, d.rule(d.tabBar(), d.position(p, task.ID), width))
	if len(p.rows) == 0 {
		rows = []string{d.out.Paint(render.Dim, tabs[d.tab].empty)}
	}
	for _, row := range rows {
		lines = append(lines, " "+row)
	}
	return lines
}

// counted is a paragraph that says how many of its lines did not fit, so that a list never looks shorter than it is.
func (d *detail) counted(st render.Style, words string, width, most int) (rows []string) {
	lines := strings.Split(words, "\n")
	for i, line := range lines {
		more := d.paragraph(st, line, width, max(1, most-min(1, len(lines)-1)))
		room := most
		if i < len(lines)-1 { // a row is kept for the count
			room--
		}
		if i > 0 && len(rows)+len(more) > room {
			rest := "and " + text.Count(len(lines)-i, "more line") + ": press s"
			return append(rows, " "+d.out.Paint(render.Yellow, rest))
		}
		rows = append(rows, more...)
	}
	return rows
}

// reason is why a task stands as it does, with its doubts, less what the tabs show.
func reason(task status.TaskOverview) string {
	words := task.ReasonBesideDiff()
	if task.Blocked == nil {
		words, _, _ = strings.Cut(words, "\n")
	}
	for _, doubt := range task.Doubts {
		if !strings.Contains(words, doubt) {
			words = strings.TrimSpace(words + "\n" + doubt)
		}
	}
	if home, _ := os.UserHomeDir(); len(home) > 1 {
		words = strings.ReplaceAll(words, " "+home+"/", " ~/")
	}
	return words
}

func (d *detail) facts(task status.TaskOverview) string {
	doing, attempt, commit := task.Doing, "", ""
	if task.Waits && !task.Since.IsZero() {
		doing = "since " + status.Clock(task.Since)
	} else if task.AwaitsBuild {
		doing = "waits for a build"
	}
	if task.Attempts > 0 && task.State != core.Done {
		attempt = fmt.Sprint("attempt ", task.Attempts)
	} else if task.Attempts > 0 {
		attempt = text.Count(task.Attempts, "attempt")
	}
	if task.Commit != nil {
		commit = render.Short(*task.Commit)
	}
	findings := ""
	if len(task.Findings) > 0 {
		texts := make([]string, len(task.Findings))
		for i, f := range task.Findings {
			texts[i] = f.Text
		}
		findings = text.Count(work.CountFindings(texts), "finding")
	}
	agent := strings.TrimSpace(text.Line(task.Agent, 40) + " " + where(task))
	// A narrow screen cuts the end off, so what a decision rests on comes first.
	return d.dots(d.out.PaintState(task.TaskStatus, task.Label()), findings, task.DescribeEvidence(), doing, commit,
		attempt, agent, render.Money(task.Cost))
}

func (d *detail) tabBar() string {
	names := make([]string, len(tabs))
	for i, t := range tabs {
		switch name := " " + t.title + " "; {
		case tab(i) == d.tab && d.out.Colour:
			names[i] = d.out.Paint(inverse, name)
		case tab(i) == d.tab:
			names[i] = "[" + t.title + "]"
		default:
			names[i] = d.out.Paint(render.Dim, name)
		}
	}
	return strings.Join(names, " ")
}

// position says where a pager is, if it has more than shows.
func (d *detail) position(p *pager, task string) string {
	switch {
	case p.cut && p.top == 0 && d.tab != noticesTab:
		return d.out.Paint(render.Yellow, "earlier: ralph logs "+text.Line(task, 0))
	case len(p.rows) <= p.height:
		return ""
	}
	return d.out.Paint(render.Dim, fmt.Sprintf("%d–%d of %d", p.top+1, p.top+p.height, len(p.rows)))
}
