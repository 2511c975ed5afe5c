package apiagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/apiagent/llm"
	"ralph/internal/apiagent/tools"
	"ralph/internal/proc"
)

// call runs a tool, and gives the call its result. Whatever goes wrong is the model's to hear of.
func (s *session) call(ctx context.Context, call *llm.Call, cutOff bool) {
	id := acp.ToolCallId(call.ID)
	tool, action, err := s.prepare(*call, cutOff)
	var locations []acp.ToolCallLocation
	if action.Path != "" {
		locations = []acp.ToolCallLocation{{Path: action.Path}}
	}
	s.tell(ctx, acp.StartToolCall(id, cmp.Or(action.Title, call.Name), acp.WithStartStatus(acp.ToolCallStatusPending),
		acp.WithStartKind(cmp.Or(tool.Kind, acp.ToolKindOther)), acp.WithStartRawInput(call.Object()),
		acp.WithStartLocations(locations), acp.WithStartContent(action.Preview)))
	if err == nil && s.mustAsk(tool, action) {
		err = s.askPermission(ctx, acp.ToolCallUpdate{
			ToolCallId: id, Title: acp.PatchSet(action.Title), Kind: acp.PatchSet(tool.Kind),
			Locations: acp.PatchSet(locations), RawInput: acp.PatchSet(call.Object()),
		})
	}
	output := ""
	if err = cmp.Or(err, ctx.Err()); err == nil {
		s.tell(ctx, acp.UpdateToolCall(id, acp.WithUpdateStatus(acp.ToolCallStatusInProgress)))
		output, err = action.Run(ctx)
	}
	if call.Failed = err != nil; call.Failed {
		output = strings.TrimSpace("Error: " + err.Error() + "\n" + output)
	}
	call.Result = strings.ToValidUTF8(s.Mask(cmp.Or(output, "There was no output.")), "\uFFFD")
	s.showResult(ctx, *call, action.Preview != nil)
}

func (s *session) prepare(call llm.Call, cutOff bool) (tool tools.Tool, action tools.Action, err error) {
	at := slices.IndexFunc(s.tools, func(t tools.Tool) bool { return t.Name == call.Name })
	if at < 0 {
		return tool, action, fmt.Errorf("there is no tool %q", call.Name)
	}
	switch tool = s.tools[at]; {
	case cutOff: // even if what came is valid JSON
		err = errors.New("this call was cut off at the limit on output, and did not run; do it in smaller parts")
	case !call.WellFormed():
		err = fmt.Errorf("the call did not run, since its input is not a JSON object: %.200s", call.Input)
	case s.setting("mode") == ReadOnly && !tool.Reads():
		err = errors.New("this session is read-only")
	default:
		action, err = tool.Prepare(s.dir, call.Object())
	}
	return tool, action, err
}

func (s *session) mustAsk(tool tools.Tool, action tools.Action) bool {
	inside := action.Path != "" && proc.IsWithin(action.Path, s.dir)
	switch mode := s.setting("mode"); {
	case mode == Bypass:
		return false
	case tool.Reads():
		return !inside
	default: // a file in .git can have git run a command
		return mode != Edits || !inside || strings.Contains(strings.ToLower(action.Path[len(s.dir):])+"/", "/.git/")
	}
}

const allow, reject = "allow", "reject"

func (s *session) askPermission(ctx context.Context, call acp.ToolCallUpdate) error {
	answer, err := s.client.RequestPermission(ctx, acp.RequestPermissionRequest{
		SessionId: s.id, ToolCall: call, Options: []acp.PermissionOption{
			{OptionId: allow, Name: "Allow", Kind: acp.PermissionOptionKindAllowOnce},
			{OptionId: reject, Name: "Reject", Kind: acp.PermissionOptionKindRejectOnce},
		},
	})
	if chosen := answer.Outcome.Selected; err != nil || chosen == nil || chosen.OptionId != allow {
		return errors.New("the user did not allow this call")
	}
	return nil
}

// showResult ends a call for the client. A change that worked keeps the preview that it began with.
func (s *session) showResult(ctx context.Context, call llm.Call, previewed bool) {
	u := acp.UpdateToolCall(acp.ToolCallId(call.ID), acp.WithUpdateStatus(acp.ToolCallStatusCompleted))
	if call.Failed {
		u.ToolCallUpdate.Status = acp.PatchSet(acp.ToolCallStatusFailed)
	}
	if call.Failed || !previewed {
		u.ToolCallUpdate.Content = acp.PatchSet([]acp.ToolCallContent{acp.ToolContent(acp.TextBlock(call.Result))})
	}
	s.tell(ctx, u)
}
