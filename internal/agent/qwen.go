package agent

import (
	"bytes"
	"cmp"
	"os"

	"ralph/internal/agent/linebuf"
	"ralph/internal/agent/records"
	"ralph/internal/work"
)

var qwen = program{
	name:        "qwen",
	npm:         "@qwen-code/qwen-code",
	markers:     []string{"QWEN_CODE", "QWEN_CODE_SESSION_ID"},
	login:       "Run `qwen` and enter /auth, or set OPENAI_API_KEY",
	state:       func(home string) (folders, files []string) { return []string{qwenHome(home)}, nil },
	settings:    within(".qwen", "settings.json", "QWEN.local.md", "agents", "commands", "skills", "rules"),
	noise:       []string{"Ripgrep not available", "Warning: running headless with --yolo", "    at "},
	resumes:     true,
	stderr:      qwenStderr,
	account:     qwenAccount,
	resume:      "--resume",
	messageFlag: "--prompt-interactive",
	stay:        []string{"--exclude-tools=enter_worktree"},

	flags:    []string{"--output-format", "stream-json"},
	readOnly: []string{"--approval-mode", "default"}, // with nobody to ask, this leaves no tool that writes
	edits:    []string{"--approval-mode", "auto-edit"},
	bypass:   []string{"--approval-mode", "yolo"},
}

func qwenHome(home string) string { return place(home, "QWEN_HOME", ".qwen") }

// qwenAccount is for a turn that was ended before its result: no other event has a background sub-agent's tokens.
func qwenAccount(t *turn) {
	t.countAtLeast(records.Qwen(qwenHome(os.Getenv("HOME")), t.session, t.started))
}

// A qwenEvent has the shape of claude's, but other errors, and its input tokens include the cached ones.
type qwenEvent struct {
	Type, Subtype string
	Session       string `json:"session_id"`
	Parent        string `json:"parent_tool_use_id"`
	Message       struct {
		Content []claudeBlock
		Usage   claudeUsage
	}
	Data struct {
		Task string `json:"task_id"`
	}
	IsError bool `json:"is_error"`
	Result  string
	Error   struct{ Message string }
	Usage   claudeUsage // of the whole conversation, with its sub-agents
}

// qwenStderr notes why qwen tries again, which its events leave out.
func qwenStderr(t *turn, lines []byte) {
	for line := range bytes.Lines(lines) {
		if _, cause, _ := bytes.Cut(line, []byte("): ")); bytes.HasPrefix(line, []byte("Retrying in ")) {
			t.retry(failure(0, string(cause)))
		}
	}
	t.reportLines(Notice, lines)
}

func decodeQwen(t *turn) *linebuf.Writer {
	tasks := map[string]bool{} // in the background, of which it prints nothing until they end
	return jsonLines(t, func(e *qwenEvent) {
		switch {
		case e.Type == "system" && e.Subtype == "init":
			t.began, t.session = true, e.Session
		case e.Subtype == "task_started":
			tasks[e.Data.Task], t.waits = true, true
		case e.Subtype == "task_notification":
			delete(tasks, e.Data.Task)
			t.waits = len(tasks) > 0
		case e.Type == "assistant":
			t.retrying = nil
			t.usage = t.usage.Plus(work.Usage{Input: e.Message.Usage.Input, Output: e.Message.Usage.Output})
			for _, block := range e.Message.Content {
				if block.Type == "tool_use" {
					t.startTool(block.ID, block.Name, gist(block.Input))
				} else if e.Parent == "" {
					t.say(block.Text)
				}
			}
		case e.Type == "user":
			for _, block := range e.Message.Content {
				t.endTool(block.ToolID, failureIf(block.IsError, block.Content))
			}
		case e.Type == "result" && e.Parent == "":
			t.waits = false
			t.setTokens(work.Usage{Input: e.Usage.Input, Output: e.Usage.Output})
			t.finish()
			if e.IsError {
				t.conclusion = failure(0, cmp.Or(e.Error.Message, e.Subtype))
			} else if e.Result != "" {
				t.setWords(e.Result)
			}
		}
	})
}
