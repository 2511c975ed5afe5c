package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"ralph/internal/agent/linebuf"
	"ralph/internal/work"
)

// cline cannot resume an unattended turn: --id forces its terminal interface.
var cline = program{
	name:    "cline",
	npm:     "cline",
	markers: []string{"CLINE_WRAPPER_PATH"},
	login:   "Run `cline auth`",
	noise:   []string{"Warning: AI SDK", "DeprecationWarning: AI SDK", "      at "},
	state: func(home string) (folders, files []string) {
		return []string{clineHome(home) + "/data"}, nil
	},
	config:      clineHome,
	settings:    append(within(".cline", "agents", "hooks", "plugins", "rules", "skills"), ".clineignore"),
	cost:        costIfPriced,
	ready:       clineReady,
	env:         func(Request) []string { return []string{clineLocal} },
	interactive: clineInteractive,
	resume:      "--id",

	flags:     []string{"--json"},
	readOnly:  []string{"--plan"},
	edits:     []string{"--auto-approve", "false"},
	bypass:    []string{"--yolo"},
	fromStdin: []string{"--", "Follow these instructions."}, // it reads stdin only beside an argument of several words
}

func clineHome(home string) string { return place(home, "CLINE_DIR", ".cline") }

// clineLocal keeps cline from starting a daemon, or handing the turn to one
// that runs outside the keeper.
const clineLocal = "CLINE_SESSION_BACKEND_MODE=local"

func clineReady(permissions string) error {
	if permissions == Edits {
		return errors.New("cline approves either every tool or none, so it cannot keep to permissions = \"edits\".\n" +
			`Set permissions = "bypass", or use another agent`)
	}
	return nil
}

func clineInteractive(c Conversation) launch {
	// Left to itself, cline approves every tool.
	l := launch{flags: []string{"-i", "--auto-approve", "false"}, env: []string{clineLocal}}
	if c.Plan {
		l.add("--plan")
	}
	return l
}

type clineEvent struct {
	Type  string
	Event struct {
		Type, ContentType, Text string
		ToolName, ToolCallID    string
		Input                   json.RawMessage
		Error                   any // a string for a tool, an object for the run
		ErrorClass              string

		InputTokens, OutputTokens int64 // of one answer, which may be a sub-agent's
		Cost                      float64
	}
	FinishReason, Text    string
	Usage, AggregateUsage clineUsage // the second has its teammates' too, and neither its sub-agents'
}

type clineUsage struct {
	InputTokens, OutputTokens int64
	TotalCost                 float64
}

func decodeCline(t *turn) *linebuf.Writer {
	var errorClass string // of the latest error
	return jsonLines(t, func(line *clineEvent) {
		if line.Type == "run_result" {
			line.conclude(t, errorClass)
		}
		if line.Type != "agent_event" {
			return
		}
		t.began = true
		switch e := &line.Event; {
		case e.Type == "content_end" && e.ContentType == "text":
			t.say(e.Text)
		case e.Type == "content_start" && e.ContentType == "tool":
			t.startTool(e.ToolCallID, e.ToolName, gist(e.Input))
		case e.Type == "content_end" && e.ContentType == "tool":
			t.endTool(e.ToolCallID, messageOf(e.Error))
		case e.Type == "usage":
			t.usage = t.usage.Plus(work.Usage{Input: e.InputTokens, Output: e.OutputTokens, Cost: knownCost(e.Cost)})
		case e.Type == "error":
			errorClass = e.ErrorClass
			t.notice(messageOf(e.Error))
		}
	})
}

func (e *clineEvent) conclude(t *turn, errorClass string) {
	u := cmp.Or(e.AggregateUsage, e.Usage)
	t.countAtLeast(work.Usage{Input: u.InputTokens, Output: u.OutputTokens})
	t.usage.Cost = knownCost(max(orZero(t.usage.Cost), u.TotalCost))
	switch {
	case e.FinishReason == "completed":
		if e.Text != "" {
			answer := strings.TrimPrefix(e.Text, "Submission recorded (verified): ")
			t.setWords(strings.TrimPrefix(answer, "Submission recorded (unverified): "))
		}
		t.finish()
	case e.FinishReason != "error":
		// The text is then the model's, and says nothing about the cause.
		t.conclusion = stoppedEarly(cmp.Or(e.FinishReason, "no reason given"))
	default:
		t.conclusion = failureOfClass(errorClass, 0, e.Text)
	}
}

// messageOf reads an error that is either a string or an object with a message.
func messageOf(err any) string {
	if object, ok := err.(map[string]any); ok {
		err = object["message"]
	}
	message, _ := err.(string)
	return message
}
