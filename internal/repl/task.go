package repl

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ralph/internal/chat"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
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

// task takes what the user has asked for from start to end.
func (r *repl) task(ctx context.Context, ro role, task string) error {
	if start, err := r.mayStart(ctx, task); !start {
		return err
	}
	return r.work(ctx, ro, task)
}

func (r *repl) mayStart(ctx context.Context, task string) (bool, error) {
	if r.pace == background {
		return true, nil
	}
	r.out.HangStyled("Task: ", render.Dim, render.Plain, text.Clean(task))
	start, err := r.confirm(ctx, "Start this task?")
	if err == nil && !start {
		r.say(render.Dim, "Not started.")
	}
	return start, err
}

// work has the agent do a task that the user has agreed to.
func (r *repl) work(ctx context.Context, ro role, task string) error {
	if r.pace == background && !ro.readOnly {
		return r.startJob(ro, task)
	}
	if ro == refactorer {
		r.say(render.Bold, "Before the refactoring")
		if _, err := r.check(ctx); err != nil {
			return err
		}
	}
	reply, err := r.turn(ctx, ro, task)
	if err == nil && reply.Changed {
		return r.review(ctx, ro)
	}
	if !errors.Is(err, errInterrupted) {
		r.complain(err)
	}
	r.remind()
	return nil
}

// turn runs the agent once, visibly. One that does not finish is an error.
func (r *repl) turn(ctx context.Context, ro role, message string) (reply chat.Reply, err error) {
	m := chat.Message{Text: message, Prompt: ro.prompt(), ReadOnly: ro.readOnly}
	if ro.seesDiff {
		uncommitted, err := r.uncommitted()
		if err != nil {
			return reply, err
		}
		m.Diff = uncommitted.patch
	}
	live, began := newLive(r.out, r.console), time.Now()
	err = r.interruptibly(ctx, "preparing a workspace", func(ctx context.Context) (err error) {
		defer live.end()
		reply, err = r.Say(ctx, m, live)
		return err
	})
	if r.usage = r.usage.Plus(reply.Usage); reply.Changed && r.title == "" {
		r.title = text.Line(message, 72)
	}
	switch {
	case err != nil:
		return reply, err
	case reply.Ending == work.Interrupted:
		r.say(render.Yellow, "Interrupted.")
		return reply, errInterrupted
	case reply.Ending.TurnedAway():
		return reply, errors.New(reply.Error + "\n" + core.PauseAfter("", reply.Outcome, time.Now()).Advice())
	case reply.Ending != work.Finished:
		return reply, fmt.Errorf("the turn %s: %s", render.DescribeEnding(reply.Ending), reply.Error)
	}
	if answer := strings.TrimSpace(reply.Text); !live.endedWith(answer) {
		r.out.Hang(margin, text.Clean(answer))
	}
	if reply.Question != "" {
		r.say(render.Yellow, "The agent asks: %s", reply.Question)
	}
	r.say(render.Dim, "(%s)", render.Commas(render.Took(time.Since(began)), render.Spent(reply.Usage)))
	return reply, nil
}

// check runs the checks on the user's files with any proposal, and says how they did.
func (r *repl) check(ctx context.Context) (verdict chat.Checked, err error) {
	live := newLive(r.out, r.console)
	err = r.interruptibly(ctx, "running the checks", func(ctx context.Context) (err error) {
		defer live.end()
		verdict, err = r.Check(ctx, live)
		return err
	})
	if err != nil {
		return verdict, err
	}
	st, summary, output := render.Green, "Checks pass: "+strings.Join(verdict.Checks, "; "), ""
	if verdict.Failure != nil {
		summary, output, _ = strings.Cut(status.DescribeFailure(verdict.Failure), "\n")
		st, summary = render.Red, "Checks fail: "+strings.TrimPrefix(summary, "check failed: ")
	} else if len(verdict.Checks) == 0 {
		st, summary = render.Dim, "No checks are set or detected. Name some with verify in "+config.File+"."
	}
	if r.say(st, "%s", summary); output != "" {
		r.out.Hang("  ", output)
	}
	return verdict, r.Record("", summary)
}

// interruptibly calls do with a context that Ctrl-C ends.
func (r *repl) interruptibly(ctx context.Context, label string, do func(context.Context) error) error {
	select {
	case <-r.console.interrupts(): // it was meant for something that is over
	default:
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r.console.busy(label)
	defer r.console.busy("")
	done := make(chan error)
	go func() { done <- do(ctx) }()
	for {
		select {
		case <-r.console.interrupts():
			cancel()
		case err := <-done:
			if err != nil && ctx.Err() != nil {
				r.say(render.Yellow, "Interrupted.")
				return errInterrupted
			}
			return err
		}
	}
}
