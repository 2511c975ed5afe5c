package tui

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/work"
)

var hostile = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"word ", "漢字", "👩‍👩‍👧", "e\u0301", "\t", "\n", "\r", "\x1b[2J",
	"\x1b]2;title\a", "\x9b", "\xff", "\u202e", strings.Repeat("long", 30),
}), 0, 12), func(parts []string) string { return strings.Join(parts, "") })

func someReading(t *rapid.T, view *status.View) *reading {
	o := status.Overview{Started: time.Now(), Stop: hostile.Draw(t, "stop")}
	o.Plan, o.Branch, o.Running = hostile.Draw(t, "plan"), hostile.Draw(t, "branch"), rapid.Bool().Draw(t, "running")
	o.Counts.Total = rapid.IntRange(0, 12).Draw(t, "tasks")
	for i := range o.Counts.Total {
		task := status.TaskStatus{
			ID: fmt.Sprint("T", i), Title: hostile.Draw(t, "title"),
			Reason: hostile.Draw(t, "reason"), Worker: hostile.Draw(t, "worker"), State: core.Running,
		}
		for need := range i {
			if rapid.IntRange(0, 3).Draw(t, "edge") == 0 {
				task.Needs = append(task.Needs, fmt.Sprint("T", need))
			}
		}
		o.Status.Tasks = append(o.Status.Tasks, task)
		o.Tasks = append(o.Tasks, status.TaskOverview{
			TaskStatus: task, Doing: rapid.SampledFrom([]string{"", "working"}).Draw(t, "doing"),
			Waits: rapid.Bool().Draw(t, "waits"), Actions: []status.Verb{status.Reject},
		})
	}
	return &reading{view, o, nil}
}

func TestEveryFrameFillsTheScreenAndHoldsOnlyText(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40")
	}
	// Weights and the terminal's own hues suit any theme. Black, white and backgrounds would not.
	styles := regexp.MustCompile("\x1b\\[(([01237]|3[1-6]);?)*m")
	ended, end := context.WithCancel(t.Context())
	end() // so that nothing is read from the view
	rapid.Check(t, func(t *rapid.T) {
		view := &status.View{}
		m := newModel(ended, New(Options{Out: &render.Stream{Colour: rapid.Bool().Draw(t, "colour")}}))
		m.view = view
		post := func(n news) {
			m.feed.post(func(held *news) { *held = n })
			m.Update(fresh{})
		}
		post(news{reading: someReading(t, view)})
		m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
		t.Repeat(map[string]func(*rapid.T){
			"resize": func(t *rapid.T) {
				m.Update(tea.WindowSizeMsg{
					Width:  rapid.SampledFrom([]int{1, 7, 40, 80, 139, 140, 250}).Draw(t, "width"),
					Height: rapid.IntRange(1, 50).Draw(t, "height"),
				})
			},
			"press": func(t *rapid.T) {
				key := rapid.SampledFrom([]rune("jkgGJKbldcsf!n?/r\t\x1b\r")).Draw(t, "key")
				if key != tea.KeyEnter || !m.prompt.open() || m.prompt.action.Verb == "" {
					m.Update(tea.KeyPressMsg{Code: key})
				}
			},
			"paste":  func(t *rapid.T) { m.Update(tea.PasteMsg{Content: hostile.Draw(t, "pasted")}) },
			"change": func(t *rapid.T) { post(news{reading: someReading(t, view)}) },
			"hear": func(t *rapid.T) {
				words := hostile.Draw(t, "words")
				var drawn strings.Builder
				render.LogEntry(m.Out.Through(&drawn), "T0", status.LogEntry{Output: words, Step: work.StepTest})
				post(news{
					log:     scroll{lines: splitStyled(drawn.String())},
					notices: []notice{{words: words}},
					replies: []reply{{err: errors.New(words)}},
				})
			},
			"": func(t *rapid.T) {
				lines := strings.Split(styles.ReplaceAllString(m.View().Content, ""), "\n")
				if len(lines) != m.height {
					t.Fatalf("%d lines on a screen of %d", len(lines), m.height)
				}
				for _, line := range lines {
					if m.ts.method.StringWidth(line) > m.width ||
						strings.ContainsFunc(line, unicode.IsControl) || strings.Contains(line, "\u202e") {
						t.Fatalf("on %d columns: %q", m.width, line)
					}
				}
			},
		})
	})
}

func TestAFloodIsBoundedAndLeavesAReaderWhereTheyAre(t *testing.T) {
	p, room, next := pager{atEnd: true}, frame{width: 20, height: 2}, 0
	pour := func(lines int) string {
		for range lines {
			next++
			p.extend(scroll{lines: []string{fmt.Sprint("line ", next)}})
		}
		return strings.Join(p.window(room), ", ")
	}
	if got := pour(100_000); got != "line 99999, line 100000" || !p.cut || len(p.rows) > scrollSize/lineWeight {
		t.Errorf("it shows %q, of %d rows", got, len(p.rows))
	}
	p.atEnd = p.move(-10)
	if got := pour(5000); got != "line 99989, line 99990" {
		t.Errorf("scrolled back, it shows %q", got)
	}
}
