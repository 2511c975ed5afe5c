package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ralph/internal/agent"
	"ralph/internal/delegate"
	"ralph/internal/status"
	"ralph/internal/status/inbox"
)

type buildInput struct {
	onPlan
	Delegate bool `json:"delegate,omitempty" jsonschema:"do the tasks yourself even if ralph's config names another agent"`
}

type started struct {
	PID   int    `json:"pid"`
	Log   string `json:"log"`
	Agent string `json:"agent"`
	Next  string `json:"next"`
}

// startBuild needs no detection: whoever calls a tool is an agent.
func (s *server) startBuild(_ context.Context, in buildInput) (any, error) {
	cfg, err := s.project.LoadConfig(nil)
	if err != nil {
		return nil, err
	}
	args := []string{"-C", s.project.Repo.Checkout, "build"}
	if in.Delegate || cfg.Agent == "" || cfg.Agent == agent.OperatorStdio {
		cfg.Agent = agent.Operator
		args = append(args, "--agent", agent.Operator)
	}
	if in.Plan != "" {
		args = append(args, s.file(in.onPlan))
	}
	next := "Call next_request."
	if cfg.Agent != agent.Operator {
		next = "The configured agent does the tasks. Call next_request to wait for the end, or status to look."
	}
	build, err := s.project.Detach(args...)
	return started{build.PID, build.Log, cfg.Agent, next}, err
}

type nextInput struct {
	Wait *float64 `json:"wait_seconds,omitempty" jsonschema:"how long to wait for a request; 50 by default"`
}

// defaultWait is below the minute after which many clients give a tool up.
const defaultWait = 50.0

type taken struct {
	Request *delegate.Question `json:"request"`
	Others  int                `json:"other_open_requests"`
	Running bool               `json:"running"`
	Status  *status.Status     `json:"status,omitempty"`
	Next    string             `json:"next"`
}

func (s *server) nextRequest(ctx context.Context, in nextInput) (any, error) {
	seconds := min(*cmp.Or(in.Wait, new(defaultWait)), time.Hour.Seconds())
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds*float64(time.Second)))
	defer cancel()
	box, err := inbox.Of(s.project).Wait(ctx, 0)
	switch {
	case err != nil:
		return nil, err
	case len(box.Requests) == 0 && box.Running:
		return taken{Running: true, Next: "Nothing yet. Call next_request again."}, nil
	case len(box.Requests) == 0:
		return taken{Status: box.Status, Next: "Nothing is running that could ask. " +
			"If tasks are ready or timed out, call start_build; otherwise tell the user how things stand."}, nil
	}
	open, again := s.take(box.Requests)
	open.Workspace = open.Metadata.Workspace
	next := "Do what the prompt asks in the workspace, then call answer_request."
	if again {
		next = "Every open request has been taken, and this is the oldest again. " + next
	}
	return taken{Request: &open.Question, Others: len(box.Requests) - 1, Running: box.Running, Next: next}, nil
}

// take prefers a request that it has not handed out, so that several can be
// worked on at once. One that was lost is not lost for good.
func (s *server) take(requests []delegate.Open) (_ delegate.Open, again bool) {
	for _, request := range requests {
		if _, had := s.taken.LoadOrStore(request.ID, true); !had {
			return request, false
		}
	}
	return requests[0], true
}

type answerInput struct {
	ID     string  `json:"request_id"`
	Result *string `json:"result,omitempty" jsonschema:"your last message: what you did, or the answer that was asked for"`
	Error  string  `json:"error,omitempty" jsonschema:"in place of result, why you gave up; it costs the task an attempt"`
}

func (s *server) answerRequest(_ context.Context, in answerInput) (any, error) {
	var answer delegate.Answer
	switch {
	case in.Error != "":
		answer.Error = in.Error
	case in.Result != nil:
		answer = delegate.Said(*in.Result)
	default:
		return nil, errors.New("give a result or an error; the request is still open")
	}
	request, err := inbox.Of(s.project).Answer(in.ID, answer)
	s.taken.Delete(request.ID)
	next := "Call next_request."
	if !request.Awaited {
		next = "The build that asked has ended. Call start_build, which will use this answer."
	}
	return map[string]string{"request_id": request.ID, "task_id": request.Task, "next": next}, err
}
