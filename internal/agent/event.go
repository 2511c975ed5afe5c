package agent

import (
	"encoding/json"
	"strings"

	"ralph/internal/text"
)

// Kind says what an Event reports.
type Kind string

// The kinds of event.
const (
	Say       Kind = "say"        // the agent's words, which may span lines
	ToolStart Kind = "tool_start" // Text is a one-line gist, such as the command or path
	ToolEnd   Kind = "tool_end"   // Text is empty unless the tool failed
	Notice    Kind = "notice"     // retries, stderr, denied permissions
)

const (
	maxEventText = 8 << 10
	maxGist      = 200
)

// Event is something that an agent said or did.
type Event struct {
	Kind Kind   `json:"kind,omitempty"`
	Text string `json:"text,omitempty"`
	Tool string `json:"tool,omitempty"`
}

// Clean returns the event made safe for a terminal. Decoders leave this to
// whoever shows or stores an event, since most of a flood is neither.
func (e Event) Clean() Event {
	e.Text = text.Head(text.Clean(e.Text), maxEventText)
	return e
}

// gistKeys are the tool parameters that say most about a call, best first.
var gistKeys = []string{
	"command", "commands", "cmd", "file_path", "filePath", "notebook_path", "pattern", "path", "dir_path",
	"files", "url", "query", "queries", "description", "skill", "summary", "prompt",
}

// gist picks the most telling of a tool's parameters.
func gist(input json.RawMessage) string {
	return gistOf(lenient[map[string]any](input)) // anything but an object has no gist
}

func gistOf(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case []any:
		parts := make([]string, len(v))
		for i, item := range v {
			parts[i] = gistOf(item)
		}
		return strings.Join(parts, "; ")
	case map[string]any:
		for _, key := range gistKeys {
			if s := gistOf(v[key]); s != "" {
				return s
			}
		}
	}
	return ""
}
