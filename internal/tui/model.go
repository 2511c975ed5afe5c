package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
)

// model is what is on the screen. It turns keys and news into changes to its parts, and lays those out.
type model struct {
	*Dashboard
	snapshot
	ts            typesetter
	width, height int

	list      list
	detail    detail
	pinned    bool // the person has turned to a task, so the choice is theirs
	zoomed    bool
	helping   bool
	prompt    prompt
	said      string // about the last key
	saidStyle render.Style
	ticking   bool
	approved  map[string]time.Time // by task, until it has landed or failed

	exit       exit
	attachment []string // ralph's arguments, if exit is attaching
}

// exit is why a program ends.
type exit int

const (
	leaving exit = iota
	interrupted
	suspending
	attaching
	resuming // after a stop from outside, in which a shell may have had the terminal
	dumping  // SIGQUIT, whose stacks belong on the ordinary screen
)

// The model's own messages.
type (
	fresh struct{} // the feed has news
	tick  struct{}
)

func newModel(ctx context.Context, d *Dashboard) *model {
	m := &model{Dashboard: d, ts: typesetter{d.Out, ansi.WcWidth}, prompt: newPrompt(), approved: map[string]time.Time{}}
	m.list = list{typesetter: &m.ts, plan: &m.snapshot}
	m.detail = detail{typesetter: &m.ts, plan: &m.snapshot, ctx: ctx, feed: d.feed, notices: pager{atEnd: true}}
	m.detail.read = map[string]string{}
	m.detail.stopLog, m.detail.stopDiff = func() {}, func() {}
	return m
}

func (m *model) Init() tea.Cmd {
	m.exit, m.ticking = leaving, false
	return nil
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.list.arrange(m.detail.task, m.width)
	case tea.ModeReportMsg: // the renderer changes its measure on the same word
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			m.ts.method = ansi.GraphemeWidth
		}
	case fresh:
		m.takeNews(m.feed.take())
	case exit:
		cmd = m.end(msg)
	case tick:
		m.ticking = false
	case tea.PasteMsg:
		m.prompt.paste(msg.Content)
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	}
	// Clocks run only while work does, so a build at rest draws nothing.
	if cmd == nil && !m.ticking && m.working() {
		m.ticking = true
		cmd = tea.Every(time.Second, func(time.Time) tea.Msg { return tick{} })
	}
	return m, cmd
}

func (m *model) takeNews(n news) {
	m.detail.take(n)
	for _, r := range n.replies {
		m.takeReply(r)
	}
	switch r := n.reading; {
	case r == nil:
	case r.err != nil:
		m.err = r.err
	default:
		m.adopt(*r)
	}
	m.followApprovals()
}

func (m *model) takeReply(r reply) {
	if r.err == nil {
		m.say(render.Green, inKeys(r.words, m.detail.task, m.Resume))
		if r.Verb == status.Approve {
			m.approved[r.Task] = r.asked
		}
		return
	}
	m.say(render.Red, inKeys(r.err.Error(), m.detail.task, m.Resume))
	if r.Text != "" {
		m.prompt.drafts.put(r.Task, r.Text)
	}
	if errors.Is(r.err, core.ErrStale) && r.Work != "" && r.Task == m.detail.task {
		m.detail.openTab(diffTab)
	}
}

// followApprovals takes back the good news of an approval whose work has failed since.
func (m *model) followApprovals() {
	for id, asked := range m.approved {
		if task := m.byID[id]; task.Failure != "" && task.Since.After(asked) {
			m.say(render.Red, id+" was approved, but did not land: "+task.Failure)
			delete(m.approved, id)
		} else if task.State == core.Done {
			delete(m.approved, id)
		}
	}
}

func (m *model) adopt(r reading) {
	for _, warning := range r.Warnings {
		if !slices.Contains(m.Warnings, warning) && m.Interrupt == nil { // a build gives its own
			m.Notice(warning)
		}
	}
	anotherPlan := r.view != m.view
	if anotherPlan {
		clear(m.detail.read)
		clear(m.approved)
		m.prompt.drafts = newDrafts(r.view.DraftsDir(r.view.Scope))
	}
	m.snapshot = snapshot{r, make(map[string]status.TaskOverview, len(r.Tasks))}
	for _, task := range r.Tasks {
		m.byID[task.ID] = task
	}
	m.list.arrange(m.detail.task, m.width)
	m.followWork(anotherPlan)
}

// followWork moves the choice on from a task that has gone or, unless it is pinned, gone quiet.
func (m *model) followWork(anotherPlan bool) {
	task, ok := m.byID[m.detail.task]
	if !ok || anotherPlan || !m.pinned && !active(task) {
		task = m.mostActive(task)
	}
	if anotherPlan || task.ID != m.detail.task {
		m.choose(task.ID)
	}
	stage := fmt.Sprint(task.State, task.Step, task.Since)
	if m.detail.stage != "" && m.detail.stage != stage {
		nudge(m.detail.staleDiff)
	}
	m.detail.stage = stage
}

func (m *model) say(st render.Style, words string) { m.said, m.saidStyle = words, st }

func (m *model) choose(task string) {
	m.detail.open(task)
	m.list.filter(task)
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
		if task, ok := m.byID[row.Task]; ok && wanted(task) {
			m.choose(task.ID)
			return true
		}
	}
	return false
}
