package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/plan"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/work"
)

func (s *server) status(_ context.Context, in onPlan) (any, error) {
	view, err := s.project.Plan(s.file(in))
	if err != nil {
		return nil, err
	}
	return view.Status()
}

// diffSize keeps a diff within what clients take from a tool.
const diffSize = 64 << 10

type diffInput struct {
	onTask
	Offset int `json:"offset,omitempty" jsonschema:"the next_offset of the last call, for the rest of a long diff"`
}

func (s *server) diff(_ context.Context, in diffInput) (any, error) {
	view, id, err := s.holding(in.onTask)
	if err != nil {
		return nil, err
	}
	change, err := view.Change(id)
	if err != nil {
		return nil, err
	}
	if read := s.lastRead(view, id); read != "" && in.Offset > 0 && read != change.Version {
		return nil, fmt.Errorf("%s %w; start again with no offset", id, core.ErrStale)
	}
	files, err := change.Files()
	if err != nil {
		return nil, err
	}
	patch, err := change.PatchText()
	if err != nil {
		return nil, err
	}
	s.read.Store(readKey{view.Scope, id}, change.Version)
	answer := map[string]any{"task": id, "plan": view.Scope.Name(), "work": change.Work()}
	if in.Offset <= 0 {
		var list strings.Builder
		render.Stats(render.Into(&list), files)
		answer["files"] = list.String()
	}
	start := max(0, min(in.Offset, len(patch)))
	part := firstPart(patch[start:])
	answer["diff"] = part
	if start+len(part) < len(patch) {
		answer["next_offset"] = start + len(part)
	}
	return answer, nil
}

// firstPart is as much of a patch as fits in diffSize, and splits no character.
func firstPart(patch string) string {
	end := min(len(patch), diffSize)
	for end < len(patch) && end > diffSize-utf8.UTFMax && !utf8.RuneStart(patch[end]) {
		end--
	}
	return patch[:end]
}

type modeInput struct {
	Mode core.Mode `json:"mode" jsonschema:"interactive or auto"`
	onPlan
}

func (s *server) setMode(ctx context.Context, in modeInput) (any, error) {
	view, err := s.project.Plan(s.file(in.onPlan))
	if err == nil {
		_, err = control.Of(view).Act(ctx, control.Action{Verb: status.SetMode, Mode: in.Mode})
	}
	if err != nil {
		return nil, err
	}
	return view.Status()
}

type taskInput struct {
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Needs       []string `json:"needs,omitempty" jsonschema:"the ids of the tasks that it needs, or [] for none; by default, the last task"` //nolint:lll // a tag cannot be folded
	Verify      []string `json:"verify,omitempty" jsonschema:"shell commands that must pass, beside the project's checks"`
	Gate        string   `json:"gate,omitempty" jsonschema:"manual or approval, to put a person in its way"`
	onPlan
}

func (s *server) addTask(ctx context.Context, in taskInput) (any, error) {
	view, err := s.project.Plan(s.file(in.onPlan))
	if err != nil {
		return nil, err
	}
	draft := plan.Draft{Title: in.Title, Body: in.Description, Needs: in.Needs, Verify: in.Verify, Gate: in.Gate}
	id, err := control.Of(view).Add(ctx, draft)
	if err != nil {
		return nil, err
	}
	return view.Task(id)
}

type approvalInput struct {
	onTask
	Work string `json:"work,omitempty" jsonschema:"the work that diff or status gave; any other version is refused"`
}

func (s *server) approve(ctx context.Context, in approvalInput) (any, error) {
	view, id, err := s.holding(in.onTask)
	if err != nil {
		return nil, err
	}
	intent := core.Approve{On: core.On{Task: id}, Seen: core.Seen{Work: cmp.Or(in.Work, s.lastRead(view, id))}}
	driven, err := control.Of(view).Drive(ctx, nil, intent, func(string, status.LogEntry) {})
	switch {
	case err != nil:
		return nil, err
	case driven.Record.Failure != nil:
		return nil, fmt.Errorf("%s did not land: %s", id, status.DescribeFailure(driven.Record.Failure))
	case driven.Record.Mark != work.Done:
		return nil, fmt.Errorf("%s did not land: %s", id, driven.Task.Reason)
	}
	return driven.Task, driven.Push
}

type tellInput struct {
	onTask
	Text     string `json:"text"`
	Work     string `json:"work,omitempty" jsonschema:"the work that diff or status gave; any other version is refused"`
	Question string `json:"question_id,omitempty" jsonschema:"the question that status gave; any other is refused"`
}

func (s *server) tell(ctx context.Context, in tellInput) (any, error) {
	view, id, err := s.holding(in.onTask)
	if err != nil {
		return nil, err
	}
	task, err := view.Task(id)
	if err != nil {
		return nil, err
	}
	seen := core.Seen{Work: in.Work, Question: in.Question}
	if task.BlockedBy(core.ByApproval) { // the words reject that work
		seen.Work = cmp.Or(in.Work, s.lastRead(view, id))
	}
	return control.Say(ctx, view, control.Action{Task: id, Text: in.Text, Seen: seen})
}
