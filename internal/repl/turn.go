package repl

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"ralph/internal/agent"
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
	title string     // of the proposal: the first task to have a part in it
	usage work.Usage // of all turns so far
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
	began := time.Now()
	said, err := t.watch(ctx, "preparing a workspace", func(ctx context.Context, l *live) (err error) {
		reply, err = t.chat.Say(ctx, m, l)
		return err
	})
	if t.usage = t.usage.Plus(reply.Usage); reply.Changed && t.title == "" {
		t.title = text.Line(message, 72)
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
	if answer := strings.TrimSpace(reply.Text); !strings.HasSuffix(text.Line(said, 0), text.Line(answer, 0)) {
		t.ui.out.Hang(margin, text.Clean(answer))
	}
	if reply.Question != "" {
		t.ui.say(render.Yellow, "The agent asks: %s", reply.Question)
	}
	t.ui.say(render.Dim, "(%s)", render.Commas(render.Took(time.Since(began)), render.Spent(reply.Usage)))
	return reply, nil
}

// check runs the checks on the user's files with any proposal, or with the commit of a part of it if one is
// given, and says how they did.
func (t *turns) check(ctx context.Context, part string) (verdict chat.Checked, err error) {
	_, err = t.watch(ctx, "running the checks", func(ctx context.Context, l *live) (err error) {
		if part == "" {
			verdict, err = t.chat.Check(ctx, l)
		} else {
			verdict, err = t.chat.CheckPart(ctx, part, l)
		}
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

// watch shows what do observes until it returns, and returns the end of the agent's speech.
func (t *turns) watch(ctx context.Context, label string, do func(context.Context, *live) error) (string, error) {
	out, backlog := t.ui.out.Unblocking()
	l := &live{out: out, console: t.ui.console}
	err := t.ui.interruptibly(ctx, label, func(ctx context.Context) error {
		defer backlog.Drain()
		return do(ctx, l)
	})
	return l.said, err
}

// live is an app.Observer that shows a turn as it happens.
type live struct {
	out     *render.Stream
	console console

	mu   sync.Mutex
	said string // the end of the agent's speech
}

const speechKept = 64 << 10

func (l *live) Event(_ *core.State, event core.Event) {
	if began, ok := event.(core.Began); ok && began.Kind == work.StepTurn {
		l.console.busy("the agent is working")
	}
}

func (l *live) Agent(_ string, e agent.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch words := text.Clean(render.DescribeAgentEvent(e)); {
	case e.Kind == agent.Say:
		l.said = text.Tail(l.said+"\n"+words, speechKept)
		l.out.HangStyled(margin, render.Dim, render.Plain, strings.Trim(words, "\n"))
	case words != "":
		l.out.HangStyled(margin, render.Dim, render.AgentStyle(e), text.Line(words, l.out.Width()-len(margin)))
	}
}

// margin sets the agent's words apart, so that they cannot pass for ralph's.
const margin = "  "

func (l *live) Notice(message string) {
	l.out.HangStyled("", render.Plain, render.Yellow, text.Clean(message))
}

func (l *live) Waiting(*core.State) {}
