package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
)

// An acpUpdate is a piece of a message, news of a tool call or a running cost.
type acpUpdate struct {
	SessionUpdate                   string
	Content                         struct{ Text string }
	ToolCallID, Title, Kind, Status string
	RawInput                        json.RawMessage
	Locations                       []struct{ Path string }
	Cost                            struct {
		Amount   float64 // of the whole conversation
		Currency string
	}
}

func (c *acpClient) update(u *acpUpdate) {
	switch u.SessionUpdate {
	case "agent_message_chunk":
		c.sayPart(u.Content.Text)
	case "tool_call", "tool_call_update":
		c.track(u)
	case "usage_update":
		if u.Cost.Currency != "USD" {
			return
		}
		c.usage.Cost = knownCost(u.Cost.Amount)
		if spent := c.request.Spent.Cost; c.usage.Cost != nil && spent != nil && c.resumed() {
			c.usage.Cost = new(since(u.Cost.Amount, *spent))
		}
	}
}

// track follows a tool call. A pending one is not shown yet, since its input
// may still be on its way.
func (c *acpClient) track(u *acpUpdate) {
	id := u.ToolCallID
	_, known := c.kinds[id]
	kind := cmp.Or(u.Kind, c.kinds[id])
	if len(c.kinds) < maxOpenTools {
		c.kinds[id] = kind
	}
	summary := gist(u.RawInput)
	if _, running := c.tools[id]; !running && (summary != "" || u.Status != "pending" || known) {
		c.startTool(id, cmp.Or(kind, "tool"), cmp.Or(summary, u.Title))
	}
	if u.Status == "completed" || u.Status == "failed" {
		delete(c.kinds, id)
		c.endTool(id, failureIf(u.Status == "failed", ""))
	}
}

// decide answers a request for permission. It never picks an "always" option,
// which the agent might save in the user's settings.
func (c *acpClient) decide(m *acpMessage) object {
	c.endMessage()
	call := &m.Params.ToolCall
	call.Kind = cmp.Or(call.Kind, c.kinds[call.ToolCallID])
	want := "allow_once"
	if c.allows(call) {
		call.Status = "in_progress"
		c.track(call)
	} else {
		want = "reject_once"
		c.notice("permission denied: " + cmp.Or(call.Title, call.Kind))
		c.endTool(call.ToolCallID, "denied")
	}
	for _, option := range m.Params.Options {
		if option.Kind == want {
			return object{"outcome": "selected", "optionId": option.OptionID}
		}
	}
	return object{"outcome": "cancelled"}
}

func (c *acpClient) allows(call *acpUpdate) bool {
	switch {
	case slices.Contains([]string{"read", "search", "think"}, call.Kind):
		return true
	case c.request.ReadOnly:
		return false
	case c.request.Permissions == Edits:
		return slices.Contains([]string{"edit", "delete", "move"}, call.Kind) && c.staysInside(call)
	default:
		return true
	}
}

func (c *acpClient) staysInside(call *acpUpdate) bool {
	for _, location := range call.Locations {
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
