package repl

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ralph/internal/app"
	"ralph/internal/chat"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/work"
)

// turns runs the agent and the checks while the user watches.
type turns struct {
	base
	proposals *proposals
	usage     work.Usage // of all turns so far
}

// run runs the agent once, visibly. One that does not finish is an error.
func (t *turns) run(ctx context.Context, ro role, message string) (reply chat.Reply, err error) {
	m := chat.Message{Text: message, Prompt: ro.prompt(), ReadOnly: ro.readOnly}
	if ro.seesDiff {
		var c change
		if ro == committer {
			c, _, err = applied(t.project)
		} else {
			c, err = uncommitted(t.project)
		}
		if err != nil {
			return reply, err
		}
		m.Diff = c.patch
	}
	live, began := newLive(t.ui.out, t.ui.console), time.Now()
	err = t.ui.interruptibly(ctx, "preparing a workspace", func(ctx context.Context) (err error) {
		defer live.end()
		reply, err = t.chat.Say(ctx, m, live)
		return err
	})
	if t.usage = t.usage.Plus(reply.Usage); reply.Changed && t.proposals.title == "" {
		t.proposals.title = text.Line(message, 72)
	}
	switch {
	case err != nil:
		return reply, err
	case reply.Ending == work.Interrupted:
		t.ui.say(render.Yellow, "Interrupted.")
		return reply, errInterrupted
	case reply.Ending.TurnedAway():
		return reply, errors.New(reply.Error + "\n" + core.PauseAfter("", reply.Outcome, time.Now()).Advice())
	case reply.Ending != work.Finished:
		return reply, fmt.Errorf("the turn %s: %s", render.DescribeEnding(reply.Ending), reply.Error)
	}
	if answer := strings.TrimSpace(reply.Text); !live.endedWith(answer) {
		t.ui.out.Hang(margin, text.Clean(answer))
	}
	if reply.Question != "" {
		t.ui.say(render.Yellow, "The agent asks: %s", reply.Question)
	}
	t.ui.say(render.Dim, "(%s)", render.Commas(render.Took(time.Since(began)), render.Spent(reply.Usage)))
	return reply, nil
}

// check runs the checks on the user's files with any proposal, and says how they did.
func (t *turns) check(ctx context.Context) (chat.Checked, error) {
	return t.checkWith(ctx, t.chat.Check)
}

// checkPart is check for a commit that holds some of the proposal.
func (t *turns) checkPart(ctx context.Context, commit string) (chat.Checked, error) {
	return t.checkWith(ctx, func(ctx context.Context, o app.Observer) (chat.Checked, error) {
		return t.chat.CheckPart(ctx, commit, o)
	})
}

type checker func(context.Context, app.Observer) (chat.Checked, error)

func (t *turns) checkWith(ctx context.Context, check checker) (verdict chat.Checked, err error) {
	live := newLive(t.ui.out, t.ui.console)
	err = t.ui.interruptibly(ctx, "running the checks", func(ctx context.Context) (err error) {
		defer live.end()
		verdict, err = check(ctx, live)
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
	if t.ui.say(st, "%s", summary); output != "" {
		t.ui.out.Hang("  ", output)
	}
	return verdict, t.chat.Record("", summary)
}
