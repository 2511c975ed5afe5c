package operator_test

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"ralph/internal/agent"
	"ralph/internal/delegate"
	"ralph/internal/executor/operator"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

// operated is an executor with an operator, who runs the scripted agent for each request.
type operated struct {
	work.Executor
	p      *worktest.Project
	hear   func() delegate.Question
	answer func(id string, a delegate.Answer) error
}

func (o operated) Run(ctx context.Context, a work.Action) work.TurnResult {
	var working sync.WaitGroup
	defer working.Wait()
	report := a.Report
	a.Updates = func(u work.Update) {
		report(u)
		working.Go(func() { o.operate(ctx, o.hear()) })
	}
	return o.Executor.Run(ctx, a)
}

func (o operated) operate(ctx context.Context, q delegate.Question) {
	cmd := exec.CommandContext(ctx, "sh", o.p.Side+"/agent.sh")
	cmd.Dir, cmd.Stdin = cmp.Or(q.Workspace, o.p.Side), strings.NewReader(q.Prompt)
	out, err := cmd.Output()
	answer := delegate.Said(string(out))
	if err != nil {
		answer = delegate.Answer{Error: err.Error()}
	}
	if ctx.Err() == nil {
		worktest.Equal(o.p.T, "the error of answering", o.answer(q.ID, answer), nil)
	}
}

func byFile(p *worktest.Project) work.Executor {
	return operated{
		operator.New(agent.Operator, p.Env, p.Workspaces), p,
		func() delegate.Question {
			open := delegate.List(p.Dir)[0]
			open.Workspace = open.Metadata.Workspace
			return open.Question
		},
		func(id string, a delegate.Answer) error { _, err := delegate.Respond(p.Dir, id, a); return err },
	}
}

func byStdio(p *worktest.Project) work.Executor {
	stdin, answers := io.Pipe()
	requests, stdout := io.Pipe()
	x := operator.New(agent.OperatorStdio, p.Env, p.Workspaces)
	x.Stdio = delegate.NewStdio(stdin, stdout, p.Env.Notice)
	hear := func() (q delegate.Question) {
		line, _ := bufio.NewReader(requests).ReadBytes('\n')
		worktest.Equal(p.T, "the error of reading a request", json.Unmarshal(line, &q), nil)
		return q
	}
	p.T.Cleanup(func() { // stdin is read, and so found closed, only while a request is open
		_ = answers.Close()
		go func() { _, _ = io.Copy(io.Discard, requests) }()
		_, err := x.Stdio.Ask(context.Background(), delegate.Question{ID: "last"})
		worktest.Fails(p.T, err, "stdin is closed")
		_ = stdout.Close()
	})
	return operated{x, p, hear, func(id string, a delegate.Answer) error {
		line := map[string]any{"type": "INTELLIGENCE_RESPONSE", "request_id": id, "result": a.Result, "error": a.Error}
		return json.NewEncoder(answers).Encode(line)
	}}
}

func TestConformance(t *testing.T) {
	t.Run("by file", worktest.Executor{Agent: agent.Operator, New: byFile, Outlives: true}.Test)
	t.Run("by stdio", worktest.Executor{Agent: agent.OperatorStdio, New: byStdio}.Test)
}

func TestATurnWithNoOperatorIsNotTheAgentsFailure(t *testing.T) {
	endings := map[string]work.Ending{agent.Operator: work.Unanswered, agent.OperatorStdio: work.Unstartable}
	for name, want := range endings {
		p := worktest.New(t, "", nil)
		p.Env.Config.Delegation.Timeout = time.Millisecond
		worktest.Equal(t, "the ending", operator.New(name, p.Env, p.Workspaces).Run(t.Context(), p.Turn()).Ending, want)
		worktest.Equal(t, "open requests", len(delegate.List(p.Dir)), 0)
	}
}
