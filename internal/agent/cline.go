package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"ralph/internal/work"
)

// cline cannot resume an unattended turn: --id forces its terminal interface.
var cline = program{
	name:        "cline",
	npm:         "cline",
	markers:     []string{"CLINE_WRAPPER_PATH"},
	login:       "Run `cline auth`",
	noise:       []string{"Warning: AI SDK", "DeprecationWarning: AI SDK", "      at "},
	ready:       clineReady,
	env:         func(Request) []string { return []string{clineLocal} },
	unattended:  clineUnattended,
	interactive: clineInteractive,
}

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

func clineUnattended(r Request) launch {
	l := launch{flags: []string{"--json"}}
	switch {
	case r.ReadOnly:
		l.add("--plan")
	case r.Permissions == Edits:
		l.add("--auto-approve", "false")
	default:
		l.add("--yolo")
	}
	l.option("--model", r.Model)
	// cline reads stdin only beside an argument of several words.
	l.operand("Follow these instructions.")
	return l
}

func clineInteractive(c Conversation, scratch scratchDir) (launch, error) {
	// Left to itself, cline approves every tool.
	l := launch{flags: []string{"-i", "--auto-approve", "false"}, env: []string{clineLocal}}
	if c.Plan {
		l.add("--plan")
	}
	l.option("--model", c.Model)
	l.option("--id", c.Session)
	message, err := scratch.fit(c.message())
	l.operand(message)
	return l, err
}

type clineEvent struct {
	Type  string
	Event struct {
		Type, ContentType, Text string
		ToolName, ToolCallID    string
		Input                   json.RawMessage
		Error                   any // a string for a tool, an object for the run
		ErrorClass              string

		TotalInputTokens, TotalOutputTokens int64
		TotalCost                           float64
	}
	FinishReason, Text string
	Usage              struct {
		InputTokens, OutputTokens int64
		TotalCost                 float64
	}
}

type clineDecoder struct {
	*turn
	errorClass string // of the latest error
}

func decodeCline(t *turn) *lineWriter {
	return jsonLines(t, (&clineDecoder{turn: t}).event)
}

func (d *clineDecoder) event(e *clineEvent) {
	switch e.Type {
	case "agent_event":
		d.began = true
		d.progress(e)
	case "run_result":
		d.result(e)
	}
}

func (d *clineDecoder) progress(outer *clineEvent) {
	switch e := &outer.Event; {
	case e.Type == "content_end" && e.ContentType == "text":
		d.say(e.Text)
	case e.Type == "content_start" && e.ContentType == "tool":
		d.startTool(e.ToolCallID, e.ToolName, gist(e.Input))
	case e.Type == "content_end" && e.ContentType == "tool":
		d.endTool(e.ToolCallID, messageOf(e.Error))
	case e.Type == "usage":
		d.usage = work.Usage{Input: e.TotalInputTokens, Output: e.TotalOutputTokens, Cost: knownCost(e.TotalCost)}
	case e.Type == "error":
		d.errorClass = e.ErrorClass
		d.notice(messageOf(e.Error))
	}
}

func (d *clineDecoder) result(e *clineEvent) {
	d.usage = work.Usage{Input: e.Usage.InputTokens, Output: e.Usage.OutputTokens, Cost: knownCost(e.Usage.TotalCost)}
	switch {
	case e.FinishReason == "completed":
		if e.Text != "" {
			answer := strings.TrimPrefix(e.Text, "Submission recorded (verified): ")
			d.setWords(strings.TrimPrefix(answer, "Submission recorded (unverified): "))
		}
		d.finish()
	case e.FinishReason != "error":
		// The text is then the model's, and says nothing about the cause.
		d.conclusion = &conclusion{
			ending: work.Errored, cause: "it stopped early: " + cmp.Or(e.FinishReason, "no reason given"),
		}
	case d.errorClass == "auth":
		d.conclusion = &conclusion{ending: work.LoggedOut, cause: e.Text}
	default:
		d.conclusion = failure(0, e.Text)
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
