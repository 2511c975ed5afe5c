package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// taskKey is a key that acts on the chosen task.
type taskKey struct {
	key     string
	verb    status.Verb
	hint    string // in the footer
	help    string
	refusal string // completes "so it cannot"
	asks    string // for text first, if not empty
}

var taskKeys = []taskKey{
	{"a", status.Approve, "approve", "approve: its work lands if it passes the checks", "be approved", ""},
	{"r", status.Reject, "reject", "reject its work, with feedback for the agent", "be rejected",
		"Reject %s. Feedback for its agent:"},
	{"t", status.SendTurn, "turn", "send its agent a turn, with your message", "be sent a turn",
		"Send %s a turn. Your message:"},
	{"R", status.Retry, "retry", "retry it, or answer its agent's question", "be retried",
		"Retry %s. Your answer or advice, if any:"},
}

// wordedFor words the key for a task: to retry one that has asked something is to answer it.
func (k taskKey) wordedFor(task status.TaskOverview) taskKey {
	if k.verb == status.Retry && task.Cause != nil && *task.Cause == work.Question {
		k.hint, k.asks = "answer", "Answer the agent of %s:"
	}
	return k
}

// globalKeys have nothing to do with the chosen task, and so do not pin the choice.
var globalKeys = []string{"?", "m", "B", "S", "f", "!", "esc"}

const everything = 1 << 30

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	m.said = ""
	switch {
	case name == "ctrl+z":
		return m.end(suspending)
	case name == "ctrl+l":
		return tea.ClearScreen
	case m.prompt.open():
		m.pressInPrompt(key)
	case name == "ctrl+c" && m.Interrupt != nil:
		m.Interrupt()
	case name == "ctrl+c":
		return m.end(interrupted)
	case m.helping:
		m.helping = false
	case name == "q" && !m.zoomed:
		return m.end(leaving)
	case m.view == nil:
	case name == "o":
		m.pinned = true
		return m.attach()
	default:
		m.pinned = m.pinned || !slices.Contains(globalKeys, name)
		m.navigate(name)
		m.pressAction(name)
	}
	return nil
}

func (m *model) end(why exit) tea.Cmd {
	m.exit = why
	return tea.Quit
}

func (m *model) navigate(key string) {
	move, page, tabPage := m.step, m.list.height, m.detail.pager().height
	if m.zoomed {
		move, page = m.detail.scroll, tabPage
	}
	moves := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page,
		"home": -everything, "g": -everything, "end": everything, "G": everything,
	}
	if by, ok := moves[key]; ok {
		move(by)
	}
	if by, ok := map[string]int{"K": -1, "J": 1, "b": -tabPage, "space": tabPage}[key]; ok {
		m.detail.scroll(by)
	}
	if i := slices.IndexFunc(tabs[:], func(t tabName) bool { return t.key == key }); i >= 0 {
		m.detail.openTab(tab(i))
	}
	switch key {
	case "tab", "right":
		m.detail.openTab((m.detail.tab + 1) % tabCount)
	case "shift+tab", "left":
		m.detail.openTab((m.detail.tab + tabCount - 1) % tabCount)
	case "enter":
		m.zoomed = !m.zoomed
	case "esc", "q":
		if !m.zoomed {
			m.pinned, m.detail.unread = false, nil
			m.followWork(false)
		}
		m.zoomed = false
	case "f":
		m.list.folded, m.zoomed = !m.list.folded, false
		m.list.filter(m.detail.task)
	case "n":
		otherWaits := func(t status.TaskOverview) bool { return waits(t) && t.ID != m.detail.task }
		if !m.seek(otherWaits) && !m.seek(active) {
			m.say(render.Dim, "No task waits for you, and none is running.")
		}
	case "/":
		m.prompt.ask("Find a task by its id or title:", control.Action{})
	case "?":
		m.helping = true
	}
}

func (m *model) pressAction(key string) {
	switch key {
	case "m":
		other := map[core.Mode]core.Mode{core.Auto: core.Interactive, core.Interactive: core.Auto}
		action := control.Action{Verb: status.SetMode, Mode: other[m.Mode], Plan: m.Plan, Releases: m.Releases}
		if len(m.Releases) == 0 {
			m.act(action)
			return
		}
		m.say(render.Yellow, status.DescribeRelease(m.Releases))
		m.prompt.ask("Switch to auto? Type y:", action)
	case "B":
		m.act(control.Action{Verb: status.Start, Plan: m.Plan})
	case "S":
		m.act(control.Action{Verb: status.Stop})
	}
	i := slices.IndexFunc(taskKeys, func(k taskKey) bool { return k.key == key })
	task, chosen := m.byID[m.detail.task]
	if i < 0 || !chosen {
		return
	}
	k := taskKeys[i].wordedFor(task)
	action := control.Action{Verb: k.verb, Task: task.ID, Plan: m.Plan, Seen: m.detail.seen(task, k.verb)}
	switch {
	case !slices.Contains(task.Actions, k.verb):
		m.say(render.Red, fmt.Sprintf("%s is %s, so it cannot %s now.", task.ID, task.Label(), k.refusal))
	case k.asks != "":
		m.prompt.ask(fmt.Sprintf(k.asks, text.Line(task.ID, 0)), action)
	default:
		m.act(action)
	}
}

func (m *model) act(action control.Action) {
	m.say(render.Dim, "Asking…")
	m.feed.act(m.view, action)
}

func (m *model) pressInPrompt(key tea.KeyPressMsg) {
	action, entered := m.prompt.press(key)
	wanted := strings.ToLower(strings.TrimSpace(action.Text))
	mentions := func(t status.TaskOverview) bool { return strings.Contains(strings.ToLower(t.ID+" "+t.Title), wanted) }
	switch {
	case !entered:
	case action.Verb == status.SetMode && wanted != "y" && wanted != "yes":
		m.say(render.Dim, "The mode stays as it is.")
	case action.Verb != "":
		m.act(action)
	case m.seek(func(t status.TaskOverview) bool { return strings.ToLower(t.ID) == wanted }):
	case !m.seek(mentions):
		m.say(render.Red, "No task has "+action.Text+" in its id or title.")
	}
}

// attach enters the task's pane or, where turns have none, its agent's own screen.
func (m *model) attach() tea.Cmd {
	task, chosen := m.byID[m.detail.task]
	switch {
	case !chosen:
		return nil
	case !m.attachable(task):
		m.say(render.Red, fmt.Sprintf("%s is %s, so its agent cannot talk with you now. "+
			"With --runner tmux, each task has a pane that you can enter.", task.ID, task.Label()))
		return nil
	case m.Panes:
		m.attachment = control.Of(m.view).CommandLine("attach", task.ID)
	default:
		m.attachment = control.Of(m.view).CommandLine("attach --chat", task.ID)
	}
	return m.end(attaching)
}

func (m *model) help() []string {
	lines := []string{m.ts.rule(m.Out.Paint(render.Bold, "Keys"), "", m.width)}
	section := func(title string) { lines = append(lines, " "+m.Out.Paint(render.Bold, title)) }
	entry := func(keys, does string) {
		lines = append(lines, "   "+m.Out.Paint(render.Cyan, fmt.Sprintf("%-15s", keys))+does)
	}
	section("Look")
	entry("↑ ↓  j k", "choose a task (also PgUp, PgDn, g, G)")
	entry("n  /", "go to the next task that needs you; find a task")
	entry("f", "fold the graph to the tasks that run or wait")
	entry("l d c s !  Tab", "its log, diff, checks or story; the run's notices")
	entry("J K  Space b", "scroll that by a line; by a page")
	entry("Enter", "give it the whole screen, and the arrows")
	entry("Esc", "go back; then let the choice follow the work again")
	section("The chosen task")
	for _, k := range taskKeys {
		entry(k.key, k.help)
	}
	entry("o", "attach: open its tmux pane, or talk with its agent")
	section("The build")
	entry("m", "switch the mode between auto and interactive")
	entry("S", "stop: finish the running turns and exit")
	if m.Interrupt != nil {
		entry("Ctrl-C", "the same; a second one ends the turns at once")
		entry("q", "leave this view, and go on in plain lines")
	} else {
		entry("B", "start one, in the background, if none is running")
		entry("q  Ctrl-C", "leave; the build goes on")
	}
	return lines
}
