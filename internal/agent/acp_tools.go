package agent

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

func (c *acpClient) update(u gjson.Result) {
	switch u.Get("sessionUpdate").Str {
	case "agent_message_chunk":
		c.sayPart(u.Get("content.text").Str)
	case "tool_call", "tool_call_update": // the two have the same fields
		c.track(lenient[acp.ToolCallUpdate]([]byte(u.Raw)))
	case "usage_update":
		if used := u.Get("_meta.usage"); used.Exists() { // ralph-agent's, which also covers a turn that fails or is killed
			c.usage.Output = used.Get("outputTokens").Int()
			c.usage.Input = used.Get("totalTokens").Int() - c.usage.Output
		}
		if total := lenient[acp.Cost]([]byte(u.Get("cost").Raw)); total.Currency == "USD" {
			c.setCost(knownCost(total.Amount))
		}
	}
}

// An acpTool is what is known of a tool call. Each message about one has only the fields that changed.
type acpTool struct {
	kind          acp.ToolKind
	title, gist   string
	outside       bool // it names a file that is not in the workspace
	known, denied bool
}

func (c *acpClient) learn(call acp.ToolCallUpdate) acpTool {
	tool, known := c.calls[call.ToolCallId]
	tool.known = known
	tool.kind = cmp.Or(orZero(call.Kind.Ptr()), tool.kind)
	tool.title = cmp.Or(orZero(call.Title.Ptr()), tool.title)
	tool.gist = cmp.Or(gist(orZero(call.RawInput.Ptr())), tool.gist)
	tool.outside = tool.outside || !c.staysInside(call)
	c.remember(call.ToolCallId, tool)
	return tool
}

func (c *acpClient) remember(id acp.ToolCallId, tool acpTool) {
	if id != "" && (tool.known || len(c.calls) < maxOpenTools) {
		c.calls[id] = tool
	}
}

// track follows a tool call. A pending one is not shown yet, since its input
// may still be on its way.
func (c *acpClient) track(call acp.ToolCallUpdate) {
	id, status := string(call.ToolCallId), orZero(call.Status.Ptr())
	tool := c.learn(call)
	_, running := c.tools[id]
	awaitsInput := status == acp.ToolCallStatusPending && tool.gist == "" && !tool.known
	if !running && !tool.denied && !awaitsInput {
		c.startTool(id, cmp.Or(string(tool.kind), "tool"), cmp.Or(tool.gist, tool.title))
	}
	if status == acp.ToolCallStatusCompleted || status == acp.ToolCallStatusFailed {
		delete(c.calls, call.ToolCallId)
		c.endTool(id, failureIf(status == acp.ToolCallStatusFailed, ""))
	}
}

// decide answers a request for permission. An agent might save an "always" in the
// user's settings, so that is picked only where all is allowed, and there is no "once".
func (c *acpClient) decide(r acp.RequestPermissionRequest) acp.RequestPermissionOutcome {
	c.endMessage()
	call := r.ToolCall
	kinds := []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce}
	tool := c.learn(call)
	tool.denied = !c.allows(tool)
	c.remember(call.ToolCallId, tool)
	if !tool.denied {
		call.Status = acp.PatchSet(acp.ToolCallStatusInProgress)
		c.track(call)
		if !c.request.ReadOnly && c.request.Permissions != Edits {
			kinds = append(kinds, acp.PermissionOptionKindAllowAlways)
		}
	} else {
		kinds[0] = acp.PermissionOptionKindRejectOnce
		c.notice("permission denied: " + cmp.Or(tool.title, string(tool.kind)))
		c.endTool(string(call.ToolCallId), "denied")
	}
	for _, kind := range kinds {
		for _, option := range r.Options {
			if option.Kind == kind {
				return acp.NewRequestPermissionOutcomeSelected(option.OptionId)
			}
		}
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}

func (c *acpClient) allows(tool acpTool) bool {
	isOneOf := func(kinds ...acp.ToolKind) bool { return slices.Contains(kinds, tool.kind) }
	switch {
	case isOneOf(acp.ToolKindRead, acp.ToolKindSearch, acp.ToolKindThink):
		return true
	case c.request.ReadOnly:
		return false
	case c.request.Permissions == Edits:
		return isOneOf(acp.ToolKindEdit, acp.ToolKindDelete, acp.ToolKindMove) && !tool.outside
	default:
		return true
	}
}

func (c *acpClient) staysInside(call acp.ToolCallUpdate) bool {
	for _, location := range orZero(call.Locations.Ptr()) {
		path := location.Path
		if filepath.IsAbs(path) {
			path, _ = filepath.Rel(c.dir, path)
		}
		if !filepath.IsLocal(path) {
			return false
		}
	}
	return true
}
