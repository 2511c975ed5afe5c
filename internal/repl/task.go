package repl

import (
	"context"
	"errors"

	"ralph/internal/render"
	"ralph/internal/text"
)

// role is a way of working, and has the prompt repl-NAME.md.
type role struct {
	name, summary string
	readOnly      bool
	seesDiff      bool // it is shown the user's uncommitted changes
}

// roles are those that /mode offers. The first is the default.
var roles = []role{
	{name: "build", summary: "makes the change that you ask for"},
	{name: "debug", summary: "finds a fault's cause before it mends it"},
	{name: "review", summary: "finds faults, and changes nothing", readOnly: true, seesDiff: true},
	{name: "triage", summary: "says what to do first, and changes nothing", readOnly: true},
}

// The roles that commands take for one task.
var (
	fixer      = role{name: "fix"}
	refactorer = role{name: "refactor"}
	analyst    = role{name: "analysis", readOnly: true}
	planner    = role{name: "plan", readOnly: true}
	committer  = role{name: "commit", readOnly: true, seesDiff: true}
)

func (ro role) prompt() string { return "repl-" + ro.name + ".md" }

// pace is what becomes of a task.
type pace string

const (
	interactive pace = "interactive" // it is proposed, and the user decides
	dryRun      pace = "dry run"     // it joins a proposal that waits for /apply
	background  pace = "background"  // it lands as a job
)

var paces = map[pace]string{
	interactive: "Interactive mode: approvals are on. ralph asks before each task and change.",
	dryRun:      "Dry run: proposals pile up, each on the last, until /apply or /discard.",
	background: "Background mode: approvals are off. Each task starts at once as a job, from your last commit, " +
		"and lands as a commit if it passes the checks.",
}

// tasks carries out what the user asks for, at the pace that they have set.
type tasks struct {
	base
	proposals *proposals
	turns     *turns
	reviewer  *reviewer
	jobs      *jobs
	pace      pace
}

// start takes what the user has asked for from start to end.
func (t *tasks) start(ctx context.Context, ro role, task string) error {
	if start, err := t.mayStart(ctx, task); !start {
		return err
	}
	return t.work(ctx, ro, task)
}

func (t *tasks) mayStart(ctx context.Context, task string) (bool, error) {
	if t.pace == background {
		return true, nil
	}
	t.ui.out.HangStyled("Task: ", render.Dim, render.Plain, text.Clean(task))
	start, err := t.ui.confirm(ctx, "Start this task?")
	if err == nil && !start {
		t.ui.say(render.Dim, "Not started.")
	}
	return start, err
}

// work has the agent do a task that the user has agreed to.
func (t *tasks) work(ctx context.Context, ro role, task string) error {
	if t.pace == background && !ro.readOnly {
		return t.jobs.start(ro, task)
	}
	if ro == refactorer {
		t.ui.say(render.Bold, "Before the refactoring")
		if _, err := t.turns.check(ctx); err != nil {
			return err
		}
	}
	reply, err := t.turns.run(ctx, ro, task)
	switch {
	case errors.Is(err, errInterrupted):
	case err != nil || !reply.Changed:
		t.ui.complain(err)
	case t.pace != dryRun:
		return t.reviewer.review(ctx, ro)
	default:
		if _, err := t.reviewer.present(ctx, ro); err != nil {
			return err
		}
	}
	t.proposals.remind()
	return nil
}

func (t *tasks) switchTo(next pace) func(context.Context, string) error {
	return func(context.Context, string) error {
		if next == dryRun && t.pace == dryRun {
			next = interactive
		}
		t.pace = next
		t.ui.say(render.Plain, "%s", paces[next])
		t.proposals.remind()
		return nil
	}
}
