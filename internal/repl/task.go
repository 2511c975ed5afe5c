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
		if _, err := t.turns.check(ctx, ""); err != nil {
			return err
		}
	}
	reply, err := t.turns.run(ctx, ro, task)
	switch {
	case errors.Is(err, errInterrupted):
	case err != nil || !reply.Changed:
		t.ui.complain(err)
	case t.pace != dryRun:
		return t.proposals.review(ctx, ro)
	default:
		if _, err := t.proposals.present(ctx, ro); err != nil {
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

func (t *tasks) fix(ctx context.Context, fault string) error {
	if fault == "" {
		return t.test(ctx, "")
	}
	return t.start(ctx, fixer, fault)
}

func (t *tasks) refactor(ctx context.Context, what string) error {
	return t.start(ctx, refactorer, what)
}

func (t *tasks) test(ctx context.Context, _ string) error {
	verdict, err := t.turns.check(ctx, "")
	if err != nil || verdict.Failure == nil {
		return err
	}
	if fix, err := t.ui.confirm(ctx, "Have the agent fix this?"); !fix {
		return err
	}
	return t.work(ctx, fixer, "Make the failing check pass\n\n"+verdict.Failure.Summary)
}

// plan takes a request through analysis and a plan to its implementation.
func (t *tasks) plan(ctx context.Context, request string) error {
	if start, err := t.mayStart(ctx, request); !start {
		return err
	}
	t.ui.say(render.Bold, "Step 1 of 3: analysis")
	if _, approved, err := t.agreeOn(ctx, analyst, request, "Go on to the plan?"); !approved {
		return err
	}
	t.ui.say(render.Bold, "\nStep 2 of 3: plan")
	plan, approved, err := t.agreeOn(ctx, planner, "Write the plan for: "+request, "Implement this plan?")
	if !approved {
		return err
	}
	t.ui.say(render.Bold, "\nStep 3 of 3: implementation")
	return t.work(ctx, roles[0], request+"\n\nCarry out this plan, which I have approved:\n\n"+plan)
}

// agreeOn has the agent answer, and answer again on feedback, until the user approves or stops.
func (t *tasks) agreeOn(ctx context.Context, ro role, message, question string) (answer string, ok bool, err error) {
	for message != "" {
		reply, err := t.turns.run(ctx, ro, message)
		if err != nil {
			return "", false, err
		}
		if approved, err := t.ui.confirm(ctx, question); approved || err != nil {
			return reply.Text, approved, err
		}
		if message, err = t.ui.askFeedback(ctx, "stop here"); err != nil {
			return "", false, err
		}
	}
	t.ui.say(render.Dim, "Stopped. Your files are as they were.")
	return "", false, nil
}
