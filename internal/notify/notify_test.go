package notify_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"ralph/internal/core"
	"ralph/internal/notify"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

const toFile = `'cat >>"$SIDE/events"'`

// running returns the state of a run that has just started on the task T1.
func running(gate work.Gate) *core.State {
	state := core.New()
	state.Apply(core.RunStarted{ID: "run", Rules: core.Rules{MaxAttempts: 1, MaxLimitWait: time.Hour}})
	planned, _ := state.Replan([]work.Definition{{Spec: work.Spec{ID: "T1", Title: "One", Gate: gate}}})
	state.Apply(planned)
	return state
}

// told lists the events, one "event/result: message" to a line.
func told(p *worktest.Project) string {
	var all []string
	for line := range strings.Lines(p.Read(p.Side + "/events")) {
		var e struct{ Event, Message, Result string }
		worktest.Must(p.T, json.Unmarshal([]byte(line), &e))
		all = append(all, strings.TrimSuffix(e.Event+"/"+e.Result, "/")+": "+e.Message)
	}
	return strings.Join(all, "\n")
}

func TestEachThingIsToldOnceInOrder(t *testing.T) {
	on, reset := core.On{Task: "T1"}, time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		events  []core.Event
		aborted bool
		failure error
		want    string
		json    string
	}{
		"a plan that is done": {
			events: []core.Event{core.Landed{On: on, Commit: "abc"}},
			want:   "run_ended/done: PLAN.md: 1 of 1 task done", json: `"run":"run","plan":"PLAN.md","branch":"main"`,
		},
		"a push that failed": {
			events: []core.Event{core.Landed{On: on, Commit: "abc"}}, failure: errors.New("no remote"),
			want: "run_ended/failed: PLAN.md: 1 of 1 task done; no remote",
		},
		"a signal": {
			events: []core.Event{core.Stopping{Cause: core.Aborted, Reason: "interrupted"}}, aborted: true,
			want: "run_ended/failed: PLAN.md: 0 of 1 task done; interrupted",
		},
		"a budget": {
			events: []core.Event{core.Stopping{Cause: core.AtLimit, Reason: "spent"}},
			want:   "limit: spent\nrun_ended/limit: PLAN.md: 0 of 1 task done; spent",
		},
		"a usage limit": {
			events: []core.Event{
				core.Paused{Agent: "claude", Ending: work.Limited, At: time.Now(), ResetAt: reset},
				core.Stopping{Cause: core.AtLimit, Reason: "too long"},
			},
			want: "paused: claude is at its usage limit until " + reset.Local().Format("Jan 2 15:04") +
				"\nlimit: too long\nrun_ended/limit: PLAN.md: 0 of 1 task done; too long",
			json: `"agent":"claude","until":"2100-01-01T00:00:00Z"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, state := worktest.New(t, "notify = ["+toFile+"]", nil), running("")
			ctx, abort := context.WithCancel(context.Background())
			defer abort()
			if c.aborted {
				abort()
			}
			n := notify.New(p.Env, p.Workspaces.Sandbox(), state)
			for _, e := range c.events {
				state.Apply(e)
				n.Look()
				n.Look()
			}
			n.Finish(ctx, "", c.failure)
			worktest.Equal(t, "events", told(p), c.want)
			worktest.Contains(t, "their JSON", p.Read(p.Side+"/events"), c.json)
		})
	}
}

func TestACommandThatFailsIsNamedAndStopsNoOther(t *testing.T) {
	p := worktest.New(t, `notify = ['echo broken; exit 7', 'echo $RALPH_EVENT $RALPH_MESSAGE >>"$SIDE/notes"']`, nil)
	notify.New(p.Env, p.Workspaces.Sandbox(), running("")).Finish(t.Context(), "", nil)
	worktest.Equal(t, "its variables", p.Notes(), "run_ended PLAN.md: 0 of 1 task done")
	worktest.Contains(t, "the notices", p.Notices(), "did not take the run_ended event: exit 7\nbroken")
}

func TestACommandThatHangsHoldsUpNoWorkAndIsEnded(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out this wait for a timeout of 10 seconds")
	}
	p := worktest.New(t, `notify = ['[ $RALPH_EVENT = run_ended ] || { `+worktest.Hold+`; }; cat >>"$SIDE/events"']`, nil)
	n := notify.New(p.Env, p.Workspaces.Sandbox(), running(work.ManualGate))

	n.Look()
	p.Held()
	n.Look()
	worktest.Equal(t, "the notices while it hangs", p.Notices(), "")

	n.Finish(t.Context(), "", nil)
	worktest.Contains(t, "the notices", p.Notices(), "did not take the needs_person event: it was ended after 10s")
	worktest.Equal(t, "events", told(p), "run_ended/waiting: PLAN.md: 0 of 1 task done")
}

func TestOnlyTheUsersOwnCommandsRunOutsideTheSandbox(t *testing.T) {
	p := worktest.New(t, `notify = ['echo $GH_TOKEN $(echo >"$HOME/f" && echo wrote) . >>"$SIDE/notes"']`, nil)
	t.Setenv("GH_TOKEN", "token")
	notify.New(p.Env, p.Workspaces.Sandbox(), running("")).Finish(t.Context(), "", nil)
	p.Env.Config.NotifyIsRepos = false
	notify.New(p.Env, p.Workspaces.Sandbox(), running("")).Finish(t.Context(), "", nil)
	worktest.Equal(t, "what the repository's and then the user's could do", p.Notes(), ". token wrote .")
}
