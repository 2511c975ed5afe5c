package provision_test

import (
	"sync"
	"testing"
	"time"

	"ralph/internal/clash"
	"ralph/internal/work"
	"ralph/internal/workspace"
	"ralph/internal/worktest"
)

// needsNetwork is a setup that notes what it runs on, and fails in an outage or on a bad requirement.
const needsNetwork = `setup = ['cat requirements.txt >>"$SIDE/notes"; sh "$SIDE/network" && ` +
	`! grep bad requirements.txt && echo made >made']`

func withNetwork(t *testing.T, network string) *worktest.Project {
	p := worktest.New(t, needsNetwork, worktest.Files{"requirements.txt": "tip\n"})
	p.Write(worktest.Files{p.Side + "/network": network + "\n"})
	return p
}

// outcomeOf prepares a workspace for a step, on its candidate if it has one.
func outcomeOf(p *worktest.Project, a work.Action) string {
	lease, err := p.Workspaces.Acquire(p.T.Context(), a)
	if err != nil {
		return err.Error()
	}
	defer lease.Close()
	layout := workspace.Layout{Commit: a.Tip}
	if a.Task.Candidate != nil {
		layout.Commit = a.Task.Candidate.Commit
	}
	switch failure, err := lease.Prepare(p.T.Context(), layout); {
	case err != nil:
		return "an error"
	case failure != nil:
		return "a failure"
	}
	return "ready"
}

func TestWhoSharesTheFailureOfASetupThatTheyWaitedFor(t *testing.T) {
	const blip = `echo true >"$SIDE/network"; ` + worktest.Hold + "; false"
	const requires = "echo work >requirements.txt"
	for name, c := range map[string]struct{ first, second, under, outcome, runs string }{
		"a turn on the same tree":        {"", "", "", "a failure", "tip"},
		"a judge, who then confirms it":  {requires, requires, "", "ready", "work tip work"},
		"not a judge of another tree":    {requires, requires + "; touch more", "", "ready", "work work"},
		"unless it is on top of another": {requires, requires + "; touch more", "ahead", "an error", "work"},
	} {
		t.Run(name, func(t *testing.T) {
			p := withNetwork(t, blip)
			first, second := p.Action(work.StepOpen), p.Action(work.StepOpen)
			if c.first != "" {
				first, second = p.Judging(work.StepTest, c.first), p.Judging(work.StepTest, c.second)
			}
			first.Under, second.Under = "ahead", c.under
			var steps sync.WaitGroup
			steps.Go(func() { outcomeOf(p, first) })
			p.Held()
			release := sync.OnceFunc(p.Release)
			p.Workspaces.FilesOnly = func(work.Action) bool { release(); return false } // asked once Prepare has begun

			outcome := outcomeOf(p, second)
			steps.Wait()

			worktest.Equal(t, "the outcome", outcome, c.outcome)
			worktest.Equal(t, "runs of setup", p.Notes(), c.runs)
		})
	}
}

func TestAFailedSetupRunsAgainForThoseWhoComeLater(t *testing.T) {
	p := withNetwork(t, `echo true >"$SIDE/network"; false`)
	worktest.Equal(t, "in the outage", outcomeOf(p, p.Action(work.StepOpen)), "a failure")
	worktest.Equal(t, "after it", outcomeOf(p, p.Action(work.StepOpen)), "ready")
}

func TestAFailureOnTheTipExcusesOtherWorkUntilASetupPasses(t *testing.T) {
	p := withNetwork(t, "false")
	judge := func(requirement string) string {
		return outcomeOf(p, p.Judging(work.StepTest, "echo "+requirement+" >requirements.txt"))
	}
	worktest.Equal(t, "in the outage", judge("one")+", "+judge("two"), "an error, an error")
	p.Write(worktest.Files{p.Side + "/network": "true\n"})
	worktest.Equal(t, "after it", judge("three")+", "+judge("bad"), "ready, a failure")
	worktest.Equal(t, "runs of setup", p.Notes(), "one tip two three bad tip bad")
}

func TestOfSetupsThatFailSideBySideOneRunsAgainAlone(t *testing.T) {
	p := worktest.New(t, `setup = ['echo ran >>"$SIDE/notes"; : venv; false']`, nil)
	another, err := clash.Admit(t.Context(), p.Env.Repo.StateDir(), clash.Setup, false)
	worktest.Must(t, err)
	var failed, steps sync.WaitGroup
	failed.Add(2)
	first := make(chan struct{}, 2)
	p.Workspaces.Timed = func(work.Command, time.Duration, bool) {
		select {
		case first <- struct{}{}:
			failed.Done()
			failed.Wait()
		default:
		}
	}
	for _, a := range []work.Action{p.Action(work.StepOpen), p.Action(work.StepOpen)} {
		steps.Go(func() { worktest.Equal(t, "the outcome", outcomeOf(p, a), "a failure") })
	}
	failed.Wait()
	another.Leave()
	steps.Wait()

	worktest.Equal(t, "runs of setup", p.Notes(), "ran ran ran")
}
