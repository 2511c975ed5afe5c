package control_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"ralph/internal/app"
	"ralph/internal/control"
	"ralph/internal/project"
)

// withLandedJob has landed a job that wrote the file "made". Its check fails
// while there is a file "veto" beside the repository.
func withLandedJob(t *testing.T) *userRepo {
	top := t.TempDir()
	c := newCheckout(t, top, `mkdir .ralph; echo '
agent = "scripted"
verify = ["! test -e `+top+`/veto"]
agents.scripted.command = ["sh", "-c", "echo 1 >made"]' >.ralph/config.toml`)
	t.Cleanup(func() { c.must(c.Close()) })
	run, err := app.Job(c.Project, "Make it", project.Flags{Config: map[string]any{"agent": "scripted"}})
	c.must(err)
	defer run.Close()
	c.must(run.Start(t.Context()))
	_, err = run.Execute(t.Context(), nil, app.Unobserved)
	c.must(err)
	return c
}

// after takes a step, and says what it returned and how things then stand.
func (c *userRepo) after(step reversal) string {
	what, err := step(context.Background(), c.Reader)
	jobs, jobsErr := c.Jobs()
	c.must(jobsErr)
	if err != nil {
		what, _, _ = strings.Cut(err.Error(), "\n")
	}
	return fmt.Sprintf("%s | %s | %s", what, jobs[0].Label(), c.sh("ls | xargs"))
}

func TestJobsAndProposalsShareOneUndoStack(t *testing.T) {
	t.Parallel()
	c := withLandedJob(t)
	c.apply("Propose", "echo 1 >proposed")

	equal(t, "undo", c.after(control.Undo), "Propose | done | made")
	equal(t, "undo again", c.after(control.Undo), "job-1: Make it | undone | ")
	c.restart()
	equal(t, "redo", c.after(control.Redo), "job-1: Make it | done | made")
	equal(t, "redo again", c.after(control.Redo), "Propose | done | made proposed")
	c.undo()
	c.undo()
	c.apply("Other", "echo 1 >other")
	equal(t, "redo after new work", c.after(control.Redo), "there is nothing to redo | undone | other")
	equal(t, "commits", c.sh("git log --reverse --format=%s"),
		"Start\nMake it\nRevert \"Make it\"\nReapply \"Make it\"\nRevert \"Make it\"")
}

func TestAJobIsUndoneAndRedoneOnlyThroughTheChecksAndAroundTheUser(t *testing.T) {
	t.Parallel()
	c := withLandedJob(t)
	const inTheWay = "you have uncommitted changes in made; commit or move them"

	c.sh("echo 2 >made")
	equal(t, "over an edit", c.after(control.Undo), `"job-1: Make it" was not undone: `+inTheWay+" | done | made")
	c.sh("echo 1 >made; : >../veto")
	equal(t, "against the checks", strings.HasSuffix(c.after(control.Undo), " | done | made"), true)
	c.sh("rm ../veto")
	c.undo()

	c.sh(": >../veto")
	equal(t, "redo against the checks", strings.HasSuffix(c.after(control.Redo), " | undone | "), true)
	c.sh("rm ../veto; echo 2 >made")
	equal(t, "redo over a file", c.after(control.Redo), `"job-1: Make it" was not redone: `+inTheWay+" | undone | made")
	c.sh("rm made")
	equal(t, "redo", c.after(control.Redo), "job-1: Make it | done | made")
}
