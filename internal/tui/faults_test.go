package tui

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/status"
)

// only shows a plan with one task, T1, and no build running.
func (d viewer) only(task status.TaskOverview) {
	task.ID, task.Title = "T1", "Work"
	o := status.Overview{Tasks: []status.TaskOverview{task}, Resume: "ralph build -j 2"}
	o.Counts.Total, o.Status.Tasks = 1, []status.TaskStatus{task.TaskStatus}
	d.takeNews(news{reading: &reading{d.view, o, nil}})
}

func TestAnApprovalThatFailsSaysSoAndStaysInView(t *testing.T) {
	d := newViewer(t, 3)
	task := status.TaskOverview{Failure: "an old failure", Waits: true, Since: time.Now().Add(-time.Hour)}
	d.only(task)
	d.takeNews(news{replies: []reply{{
		Action: control.Action{Verb: status.Approve, Task: "T1"}, words: "T1 is approved.", asked: time.Now(),
	}}})
	d.only(task)
	d.after("", `T1 is approved`)

	task = status.TaskOverview{Failure: "make failed", AwaitsBuild: true, Since: time.Now().Add(time.Hour)}
	task.State = core.Ready
	d.only(task)
	d.after("", `1 waiting for a build(?s:.*)T1 was approved, but did not land: make failed(?s:.*)B build`)
	d.after("", `Work +waits for a build`)
}

func TestFindingsThatDoNotFitAreCounted(t *testing.T) {
	d := newViewer(t, 3)
	task := status.TaskOverview{Waits: true, Findings: make([]status.Finding, 30)}
	task.Blocked, task.Reason = new(core.ByApproval), "the guard holds it"
	for n := range 30 {
		task.Reason += fmt.Sprintf("\ndb/%d.sql: protected", n)
	}
	d.only(task)
	d.after("", `30 findings\n the guard holds it\n(.*protected\n){3} and 27 more lines: press s`)
}

func TestAdviceNamesKeys(t *testing.T) {
	d := newViewer(t, 3)
	d.only(status.TaskOverview{})
	for advice, want := range map[string]string{
		"Read it first: ralph diff T1":         "Read it first: press d$",
		"follow it with: ralph logs T1 -f":     "follow it with: press l$",
		"it waits. Next: ralph build -j 2":     "it waits. Next: press B$",
		"another task's: ralph diff T10":       "ralph diff T10$",
		"no key does this: ralph task done T1": "ralph task done T1$",
	} {
		d.takeNews(news{replies: []reply{{err: errors.New(advice)}}})
		d.after("", want)
	}
}

func TestADraftOutlivesTheViewUntilItIsSent(t *testing.T) {
	dir := t.TempDir()
	open := func() viewer {
		d := newViewer(t, 3)
		d.prompt.drafts = newDrafts(dir)
		return d
	}
	open().after("n r a b", `> ab`)
	d := open()
	d.after("n r c", `> abc`)
	action, _ := d.prompt.press(enter)
	open().after("n r x", `> x *$`)

	d.takeNews(news{replies: []reply{{Action: action, err: errors.New("refused")}}})
	open().after("n r", `> abc`)
}

func TestTheLastRunIsTheLastBuildAndNotAnApprovalSince(t *testing.T) {
	d := newViewer(t, 3)
	o := status.Overview{Started: time.Now(), Elapsed: 1, LastBuild: &status.BuildSummary{Elapsed: 3725}}
	d.takeNews(news{reading: &reading{d.view, o, nil}})
	d.after("", `last run 1:02:05`)
}
