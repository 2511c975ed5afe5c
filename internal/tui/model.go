package tui

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// model is what is on the screen.
type model struct {
	*Dashboard
	ctx           context.Context
	width, height int
	method        ansi.Method // how the terminal measures text

	reading                  // the last that succeeded, with the error of any since
	index     map[string]int // into Tasks
	list      list
	detail    detail
	notices   pager
	unread    []notice
	pinned    bool // the person has turned to a task, so the choice is theirs
	zoomed    bool
	helping   bool
	prompt    prompt
	said      string // about the last key
	saidStyle render.Style
	ticking   bool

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
	return &model{Dashboard: d, ctx: ctx, method: ansi.WcWidth, notices: pager{atEnd: true}, prompt: newPrompt()}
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
		m.arrange()
	case tea.ModeReportMsg: // the renderer changes its measure on the same word
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			m.method = ansi.GraphemeWidth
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
		m.ticking, cmd = true, tea.Every(time.Second, func(time.Time) tea.Msg { return tick{} })
	}
	return m, cmd
}

func (m *model) takeNews(n news) {
	m.detail.take(n)
	for _, notice := range n.notices {
		m.unread = append(m.unread, notice)
		m.notices.extend(scroll{lines: splitStyled(m.Out.Paint(render.Dim, status.Clock(notice.at)) + " " + text.Clean(notice.words))})
	}
	for _, r := range n.replies {
		if m.say(render.Green, r.words); r.err != nil {
			m.say(render.Red, r.err.Error())
			m.prompt.keep(r.Action)
		}
	}
	switch r := n.reading; {
	case r == nil:
	case r.err != nil:
		m.err = r.err
	default:
		m.adopt(*r)
	}
}

func (m *model) adopt(r reading) {
	for _, warning := range r.Warnings {
		if !slices.Contains(m.Warnings, warning) && m.Interrupt == nil { // a build gives its own
			m.Notice(warning)
		}
	}
	anotherPlan := r.view != m.view
	m.reading, m.index = r, make(map[string]int, len(r.Tasks))
	for i, task := range r.Tasks {
		m.index[task.ID] = i
	}
	m.arrange()
	m.keepUp(anotherPlan)
}

// keepUp moves the choice on from a task that has gone or, unless it is pinned, gone quiet.
func (m *model) keepUp(anotherPlan bool) {
	task, ok := m.task(m.detail.task)
	if !ok || anotherPlan || !m.pinned && !lively(task) {
		task = m.liveliest(task)
	}
	if anotherPlan || task.ID != m.detail.task {
		m.choose(task.ID)
	}
	m.detail.noteStage(fmt.Sprint(task.State, task.Step, task.Since))
}

// liveliest is the task most worth looking at. It is the given one if none is better.
func (m *model) liveliest(otherwise status.TaskOverview) status.TaskOverview {
	for _, worth := range []func(status.TaskOverview) bool{
		busy,
		func(t status.TaskOverview) bool { return t.Waits },
		func(t status.TaskOverview) bool { return t.ID == otherwise.ID },
		func(t status.TaskOverview) bool { return t.State == core.Ready },
		func(status.TaskOverview) bool { return true },
	} {
		if i := slices.IndexFunc(m.Tasks, worth); i >= 0 {
			return m.Tasks[i]
		}
	}
	return status.TaskOverview{}
}

func (m *model) task(id string) (status.TaskOverview, bool) {
	i, ok := m.index[id]
	if !ok {
		return status.TaskOverview{}, false
	}
	return m.Tasks[i], true
}

func (m *model) say(st render.Style, words string) { m.said, m.saidStyle = words, st }

func (m *model) working() bool { return m.Running && slices.ContainsFunc(m.Tasks, busy) }

func busy(t status.TaskOverview) bool { return t.Doing != "" }

func lively(t status.TaskOverview) bool { return busy(t) || t.Waits }
