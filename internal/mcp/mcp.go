package mcp

import (
	"context"
	"sync"

	"ralph/internal/project"
	"ralph/internal/status"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const instructions = `ralph turns a plan of tasks into verified commits, and you can do the thinking for it.
Call start_build, then repeat: call next_request, do what its prompt asks in its workspace (a folder
of its own, not the one that you started in), and call answer_request. Stop when next_request returns
no request and "running" is false. ralph runs the checks and makes the commits. Work that fails
comes back as a new request with the evidence.`

type server struct {
	project *status.Reader
	taken   sync.Map // the ids that next_request has handed out
	read    sync.Map // a readKey → the version that diff last gave
}

type readKey struct {
	scope project.Scope
	task  string
}

// Serve answers on stdin and stdout until the client goes. The builds that it
// starts go on without it.
func Serve(ctx context.Context, p *status.Reader, version string, allowApprove bool) error {
	s := &server{project: p}
	self := &sdk.Implementation{Name: "ralph", Version: version}
	tools := sdk.NewServer(self, &sdk.ServerOptions{Instructions: instructions})
	add(tools, reads("status", "Show how each task of the plan stands, why it is stuck if it is, "+
		"and the evidence and doubts about its work."), s.status)
	add(tools, acts("start_build", "Start building the plan in the background, or carry on with it. "+
		"Then call next_request."), s.startBuild)
	add(tools, reads("next_request", "Wait for a prompt that ralph wants you to carry out, and take it. "+
		"Call it again to take another in parallel."), s.nextRequest)
	add(tools, acts("answer_request", "Answer a request once its work is in its workspace. "+
		"ralph then checks that work, and lands it or asks again."), s.answerRequest)
	add(tools, reads("diff", "Show what a task changed: its commit or, until it lands, its newest work."), s.diff)
	add(tools, acts("set_mode", "Switch the scheduler off (interactive: nothing starts or lands by itself) "+
		"or on (auto)."), s.setMode)
	add(tools, acts("add_task", "Append a task to the plan. A running build picks it up."), s.addTask)
	add(tools, acts("tell", "Give a task words, whatever its state: an answer, feedback, a hint, a note or a "+
		"follow-up. The result says which it was, and whether it waits for start_build."), s.tell)
	if allowApprove {
		add(tools, acts("approve", "Check the work of a task that waits for approval, and land it."), s.approve)
	}
	return tools.Run(ctx, &sdk.StdioTransport{})
}

// ServeNoTools is for an agent that ralph itself has started. It has loaded the
// user's servers, and must not steer its own run.
func ServeNoTools(ctx context.Context, version string) error {
	return sdk.NewServer(&sdk.Implementation{Name: "ralph", Version: version}, nil).Run(ctx, &sdk.StdioTransport{})
}

func acts(name, description string) *sdk.Tool { return &sdk.Tool{Name: name, Description: description} }

func reads(name, description string) *sdk.Tool {
	return &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
}

// add offers a tool whose input schema comes from In, and whose result is a JSON object.
func add[In any](tools *sdk.Server, tool *sdk.Tool, call func(context.Context, In) (any, error)) {
	sdk.AddTool(tools, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		out, err := call(ctx, in)
		return nil, out, err
	})
}

type onPlan struct {
	Plan string `json:"plan,omitempty" jsonschema:"the plan's file, from the top of the repository; rarely needed"`
}

type onTask struct {
	Task string `json:"task" jsonschema:"the task's id, such as T2"`
	onPlan
}

// holding returns the view that has a task, and the task's id there.
func (s *server) holding(in onTask) (view *status.View, id string, err error) {
	view, err = s.project.Holding(s.file(in.onPlan), in.Task)
	return view, project.TaskID(in.Task), err
}

// lastRead returns the version of a task's work that diff last gave, or "".
func (s *server) lastRead(view *status.View, task string) string {
	read, _ := s.read.Load(readKey{view.Scope, task})
	version, _ := read.(string)
	return version
}

// file is the plan's absolute path, or empty for the default.
func (s *server) file(in onPlan) string {
	if in.Plan == "" {
		return ""
	}
	return s.project.Path(in.Plan)
}
