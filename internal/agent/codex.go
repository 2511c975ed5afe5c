package agent

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"ralph/internal/agent/linebuf"
	"ralph/internal/agent/records"
	"ralph/internal/work"
)

var codex = program{
	name:     "codex",
	npm:      "@openai/codex",
	markers:  []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI"},
	login:    "Run `codex login`, or set CODEX_API_KEY",
	state:    func(home string) (folders, files []string) { return []string{codexHome(home)}, nil },
	settings: within(".codex", "config.toml", "hooks.json", "agents", "hooks", "rules", "skills"),
	resumes:  true,
	anywhere: true,
	trust:    codexTrust,
	account:  codexAccount,
	resume:   "resume",

	flags:     []string{"exec", "--json", "--skip-git-repo-check"},
	readOnly:  []string{"--sandbox", "read-only"},
	edits:     []string{"--sandbox", "workspace-write"},
	bypass:    []string{"--dangerously-bypass-approvals-and-sandbox"},
	fromStdin: []string{"-"},
}

func codexHome(home string) string { return place(home, "CODEX_HOME", ".codex") }

type codexEvent struct {
	Type    string
	Thread  string `json:"thread_id"`
	Message string
	Error   struct{ Message string }
	Item    codexItem
	Usage   struct { // of the whole conversation
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

type codexItem struct {
	ID, Type, Status     string
	Text, Message        string
	Command, Tool, Query string
	Changes              []struct{ Path string }
	ExitCode             int `json:"exit_code"`
}

// codexAccount is for sub-agents and failed turns, whose tokens are in no event.
func codexAccount(t *turn) {
	t.countAtLeast(records.Codex(codexHome(os.Getenv("HOME")), t.session, t.started))
}

func decodeCodex(t *turn) *linebuf.Writer {
	return jsonLines(t, func(e *codexEvent) {
		switch e.Type {
		case "thread.started":
			t.began, t.session = true, e.Thread
		case "item.started":
			t.retrying = nil
			e.Item.start(t)
		case "item.completed":
			t.retrying = nil
			e.Item.complete(t)
		case "error":
			// Not the end of the turn, but some refusals are no use to retry.
			t.retrying = failure(0, e.Message)
			if t.retrying.hopeless() {
				t.conclusion = t.retrying
			}
			t.notice(e.Message)
		case "turn.failed":
			t.conclusion = failure(0, e.Error.Message)
			if t.conclusion.ending == work.Limited {
				t.conclusion.resetAt = codexReset(e.Error.Message, time.Now())
			}
		case "turn.completed":
			t.setTokens(work.Usage{Input: e.Usage.Input, Output: e.Usage.Output})
			t.finish()
		}
	})
}

func (i *codexItem) start(t *turn) {
	switch i.Type {
	case "command_execution":
		t.startTool(i.ID, "shell", unwrapShell(i.Command))
	case "file_change":
		paths := make([]string, len(i.Changes))
		for n, change := range i.Changes {
			paths[n] = change.Path
		}
		t.startTool(i.ID, "edit", strings.Join(paths, ", "))
	case "mcp_tool_call", "collab_tool_call", "web_search":
		t.startTool(i.ID, cmp.Or(i.Tool, i.Type), i.Query)
	}
}

func (i *codexItem) complete(t *turn) {
	switch i.Type {
	case "agent_message":
		t.say(i.Text)
	case "error":
		t.notice(i.Message)
	default:
		if _, running := t.tools[i.ID]; !running {
			i.start(t) // some tools are reported only when they end
		}
		why := i.Status
		if i.ExitCode != 0 {
			why = fmt.Sprintf("exit %d", i.ExitCode)
		}
		t.endTool(i.ID, failureIf(i.Status == "failed" || i.Status == "declined", why))
	}
}

// unwrapShell shows /bin/bash -lc 'go test' as go test.
func unwrapShell(command string) string {
	shell, script, wrapped := strings.Cut(command, " -lc ")
	if !wrapped || strings.Contains(shell, " ") {
		return command
	}
	if n := len(script); n > 1 && script[0] == script[n-1] && (script[0] == '\'' || script[0] == '"') {
		return script[1 : n-1]
	}
	return script
}

// codexReset reads the local time at the end of a limit's message: "try again
// at 9:18 AM." for today, or "try again at Jan 2nd, 2027 9:18 AM.".
func codexReset(message string, now time.Time) time.Time {
	_, when, _ := strings.Cut(message, "ry again at ")
	when = strings.NewReplacer("st,", ",", "nd,", ",", "rd,", ",", "th,", ",", ".", "").Replace(when)
	const day = "Jan 2, 2006 "
	for _, candidate := range []string{when, now.Format(day) + when} {
		if at, err := time.ParseInLocation(day+"3:04 PM", candidate, now.Location()); err == nil {
			return at.Add(time.Minute) // the seconds were cut off
		}
	}
	return time.Time{}
}
