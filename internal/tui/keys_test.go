package tui

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
)

// viewer is a dashboard at 80×24 on thirty tasks, and a person at its keys.
type viewer struct {
	*model
	t *testing.T
}

func newViewer(t *testing.T, running int) viewer {
	ended, end := context.WithCancel(t.Context())
	end() // so that nothing is read from the view
	d := viewer{newModel(ended, New(Options{Out: &render.Stream{}})), t}
	d.view = &status.View{}
	d.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.run(running)
	return d
}

// run has an agent at work on one task, while T20 waits.
func (d viewer) run(running int) {
	var o status.Overview
	for i := 1; i <= 30; i++ {
		task := status.TaskOverview{TaskStatus: status.TaskStatus{ID: fmt.Sprint("T", i), Title: "Work", State: core.Ready}}
		if task.Waits = i == 20; task.Waits {
			task.Actions = []status.Verb{status.Reject}
		} else if i == running {
			task.State, task.Doing = core.Running, "working"
		}
		o.Status.Tasks, o.Tasks = append(o.Status.Tasks, task.TaskStatus), append(o.Tasks, task)
	}
	d.takeNews(news{reading: &reading{d.view, o, nil}})
}

// after presses keys, and requires that the screen then matches a pattern.
func (d viewer) after(keys, pattern string) {
	d.t.Helper()
	named := map[string]tea.KeyPressMsg{
		"Enter": {Code: tea.KeyEnter}, "Esc": {Code: tea.KeyEscape}, "Tab": {Code: tea.KeyTab}, "Space": {Code: tea.KeySpace},
		"Up": {Code: tea.KeyUp}, "Left": {Code: tea.KeyLeft}, "PgUp": {Code: tea.KeyPgUp}, "PgDn": {Code: tea.KeyPgDown},
		"Ctrl-J": {Code: 'j', Mod: tea.ModCtrl}, "Alt-Enter": {Code: tea.KeyEnter, Mod: tea.ModAlt},
	}
	for name := range strings.FieldsSeq(keys) {
		key, ok := named[name]
		if !ok {
			key = tea.KeyPressMsg{Code: rune(name[0]), Text: name}
		}
		d.View() // a page is as long as it was last drawn
		d.Update(key)
	}
	if screen := d.View().Content; !regexp.MustCompile("(?m)" + pattern).MatchString(screen) {
		d.t.Fatalf("after %q, no match for %s in:\n%s", keys, pattern, screen)
	}
}

func TestKeysMoveTheChoiceAndScrollTheTab(t *testing.T) {
	d := newViewer(t, 3)
	d.after("j j k Up Up", `─ T2: `)
	d.after("PgDn PgDn PgUp", `─ T10: `)
	d.after("n", `─ T20: `)
	d.after("n", `─ T3: `)
	d.after("f j", `run or wait ─+\n  T3 .*working *\n▌ T20 .*\n─ T20: `)
	d.after("f Tab Tab Left", `\[Diff\]`)

	var log scroll
	for i := 1; i <= 100; i++ {
		log.lines = append(log.lines, fmt.Sprint("line ", i))
	}
	d.takeNews(news{log: log})
	d.after("l", `93–100 of 100`)
	d.after("K K J b b Space", `84–91 of 100`)
	d.after("Enter g j", `2–18 of 100`)
	d.after("G q", `─ Tasks (?s:.*)93–100 of 100`)
}

func TestTheChoiceFollowsTheWorkUntilAPersonMakesIt(t *testing.T) {
	d := newViewer(t, 3)
	d.after("? x f f", `─ T3: `)
	d.run(5)
	d.after("d", `─ T5: `)
	d.run(7)
	d.after("Enter Esc", `─ T5: `)
	d.after("Esc", `─ T7: `)
}

func TestTextThatIsPutAsideComesBack(t *testing.T) {
	d := newViewer(t, 3)
	d.after("n r a Ctrl-J q Alt-Enter S Esc", `r reject`)
	d.after("r", `Reject T20.*\n > a *\n > q *\n > S`)
}

func TestASwitchThatWouldLandWorkAsksFirst(t *testing.T) {
	d := newViewer(t, 3)
	d.Mode, d.Releases = core.Interactive, []string{"T20", "T21"}
	d.after("m", `lands the work of 2 tasks.*T20.*T21(?s:.*)Switch to auto\?`)
	d.after("a k e Enter", `The mode stays as it is`)
}

var enter = tea.KeyPressMsg{Code: tea.KeyEnter}
