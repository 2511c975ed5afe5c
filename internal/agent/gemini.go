package agent

import (
	"bytes"
	"encoding/json"
	"os"

	"ralph/internal/agent/linebuf"
	"ralph/internal/agent/records"
	"ralph/internal/work"
)

var gemini = program{
	name:      "gemini",
	npm:       "@google/gemini-cli",
	markers:   []string{"GEMINI_CLI"},
	login:     "Run `gemini` and enter /auth, or set GEMINI_API_KEY",
	loginExit: 41,
	state:     func(home string) (folders, files []string) { return []string{geminiHome(home)}, nil },
	settings: append(within(".gemini", "settings.json", "agents", "commands", "hooks", "policies", "skills"),
		".geminiignore"),
	resumes: true,
	noise: []string{
		"YOLO mode is enabled", "Warning: 256-color", "Warning: True color", "Ripgrep is not", "Loaded cached",
		"[STARTUP]", "Could not find promptId", "    at ",
	},
	// It refuses to work in a folder that nobody has been asked to trust.
	env:         func(Request) []string { return []string{"GEMINI_CLI_TRUST_WORKSPACE=true"} },
	stderr:      geminiStderr,
	account:     geminiAccount,
	hooksAtExit: true,
	resume:      "--resume",
	messageFlag: "--prompt-interactive",

	flags: []string{"--output-format", "stream-json"},
	// With nobody to ask, this denies every tool that writes. The model can leave plan mode by itself.
	readOnly: []string{"--approval-mode", "default"},
	edits:    []string{"--approval-mode", "auto_edit"},
	bypass:   []string{"--approval-mode", "yolo"},
}

func geminiHome(home string) string { return place(home, "GEMINI_CLI_HOME", "") + "/.gemini" }

type geminiEvent struct {
	Type, Role, Content string
	Status, Message     string
	Session             string `json:"session_id"`
	ToolID              string `json:"tool_id"`
	ToolName            string `json:"tool_name"`
	Parameters          json.RawMessage
	Error               struct{ Message string }
	Stats               struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

// geminiStderr notes the retries, of which gemini's events say nothing.
func geminiStderr(t *turn, lines []byte) {
	for line := range bytes.Lines(lines) {
		_, cause, retries := bytes.Cut(line, []byte("Retrying with backoff... "))
		if retries && bytes.HasPrefix(line, []byte("Attempt ")) {
			t.retry(failure(0, string(cause)))
		}
	}
	t.reportLines(Notice, lines)
}

func geminiAccount(t *turn) {
	if t.usage.Input == 0 { // it was ended before its result
		t.usage = records.Gemini(geminiHome(os.Getenv("HOME")), t.session, t.started)
	}
}

func decodeGemini(t *turn) *linebuf.Writer {
	return jsonLines(t, func(e *geminiEvent) {
		switch e.Type {
		case "init":
			t.began, t.session = true, e.Session
		case "message":
			if e.Role == "assistant" {
				t.retrying = nil
				t.sayPart(e.Content)
			}
		case "tool_use":
			t.retrying = nil
			t.startTool(e.ToolID, e.ToolName, gist(e.Parameters))
		case "tool_result":
			t.endTool(e.ToolID, failureIf(e.Status == "error", e.Error.Message))
		case "error":
			t.notice(e.Message)
		case "result":
			t.endMessage()
			t.usage = work.Usage{Input: e.Stats.Input, Output: e.Stats.Output}
			if e.Status == "success" {
				t.finish()
				return
			}
			t.conclusion = failure(0, e.Error.Message)
			if t.conclusion.ending == work.Errored && t.retrying != nil {
				t.conclusion.ending = t.retrying.ending // only its retries name the status
			}
		}
	})
}
