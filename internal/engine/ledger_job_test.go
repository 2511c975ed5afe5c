package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/engine"
)

type unwatched struct{}

func (unwatched) Event(*core.State, core.Event) {}
func (unwatched) Agent(string, agent.Event)     {}
func (unwatched) Notice(string)                 {}
func (unwatched) Waiting(*core.State)           {}

// withLandedJob has landed a job that wrote the file "made". Its check fails
// while there is a file "veto" beside the repository.
func withLandedJob(t *testing.T) *userRepo {
	top := t.TempDir()
	c := newCheckout(t, top, `mkdir .ralph; echo '
agent = "scripted"
verify = ["! test -e `+top+`/veto"]
agents.scripted.command = ["sh", "-c", "echo 1 >made"]' >.ralph/config.toml`)
	t.Cleanup(func() { c.must(c.Close()) })
	run, err := c.Job("Make it", engine.Flags{Config: map[string]any{"agent": "scripted"}})
	c.must(err)
	defer run.Close()
	c.must(run.Start(t.Context()))
	_, err = run.Execute(t.Context(), nil, unwatched{})
	c.must(err)
	return c
}

// after takes a step, and says what it returned and how things then stand.
func (c *userRepo) after(step func(context.Context) (string, error)) string {
	what, err := step(context.Background())
	jobs, jobsErr := c.Jobs()
	c.must(jobsErr)
	if err != nil {
		what, _, _ = strings.Cut(err.Error(), "\n")
	}
	return fmt.Sprintf("%s | %s | %s", what, jobs[0].Label(), c.sh("ls | xargs"))
}

func TestJobsAndProposalsShareOneLedger(t *testing.T) {
	t.Parallel()
	c := withLandedJob(t)
	c.apply("Propose", "echo 1 >proposed")

	equal(t, "undo", c.after(c.Undo), "Propose | done | made")
	equal(t, "undo again", c.after(c.Undo), "job-1: Make it | undone | ")
	c.restart()
	equal(t, "redo", c.after(c.Redo), "job-1: Make it | done | made")
	equal(t, "redo again", c.after(c.Redo), "Propose | done | made proposed")
	c.undo()
	c.undo()
	c.apply("Other", "echo 1 >other")
	equal(t, "redo after new work", c.after(c.Redo), "there is nothing to redo | undone | other")
	equal(t, "commits", c.sh("git log --reverse --format=%s"), "Start\nMake it\nRevert \"Make it\"\nReapply \"Make it\"\nRevert \"Make it\"")
}

func TestAJobIsUndoneAndRedoneOnlyThroughTheChecksAndAroundTheUser(t *testing.T) {
	t.Parallel()
	c := withLandedJob(t)
	const inTheWay = "you have uncommitted changes in made; commit or move them"

	c.sh("echo 2 >made")
	equal(t, "over an edit", c.after(c.Undo), `"job-1: Make it" was not undone: `+inTheWay+" | done | made")
	c.sh("echo 1 >made; : >../veto")
	equal(t, "against the checks", strings.HasSuffix(c.after(c.Undo), " | done | made"), true)
	c.sh("rm ../veto")
	c.undo()

	c.sh(": >../veto")
	equal(t, "redo against the checks", strings.HasSuffix(c.after(c.Redo), " | undone | "), true)
	c.sh("rm ../veto; echo 2 >made")
	equal(t, "redo over a file", c.after(c.Redo), `"job-1: Make it" was not redone: `+inTheWay+" | undone | made")
	c.sh("rm made")
	equal(t, "redo", c.after(c.Redo), "job-1: Make it | done | made")
}
