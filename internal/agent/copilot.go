package agent

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/agent/linebuf"
	"ralph/internal/agent/records"
	"ralph/internal/proc"
	"ralph/internal/work"
)

var copilot = program{
	name:    "copilot",
	npm:     "@github/copilot",
	markers: []string{"COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"},
	login:   "Run `copilot login`, or set COPILOT_GITHUB_TOKEN",
	state: func(home string) (folders, files []string) {
		cache, _ := os.UserCacheDir() // where it unpacks itself
		return []string{copilotHome(home), filepath.Join(cache, "copilot")}, nil
	},
	settings: within(".github", "copilot-instructions.md", "copilot", "instructions", "agents", "skills", "hooks",
		"mcp.json"),
	resumes:      true,
	trust:        copilotTrust,
	prepare:      copilotPrepare,
	account:      func(t *turn) { t.setTokens(records.Copilot(copilotUsageFile(t.session))) },
	countsAtExit: true,
	hidesTools:   true, // it holds its result back while a command runs in the background
	resume:       "--resume",
	messageFlag:  "--interactive",

	// Its built-in server for GitHub would let a turn publish with the user's login.
	flags:    []string{"--output-format", "json", "--no-ask-user", "--disable-builtin-mcps"},
	readOnly: []string{"--deny-tool=write", "--deny-tool=shell"},
	edits:    []string{"--allow-tool=write"},
	bypass:   []string{copilotBypass},
}

const copilotBypass = "--allow-all"

func copilotHome(home string) string { return place(home, "COPILOT_HOME", ".copilot") }

// copilotPrepare names the conversation, which copilot would do only in its
// result, and asks for the tokens, which its events lack.
func copilotPrepare(t *turn, l *launch) {
	t.named = t.request.Session
	if t.named == "" {
		var b [16]byte
		_, _ = rand.Read(b[:]) // it never fails
		b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
		t.named = fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		l.option("--session-id", t.named)
	}
	l.option("--usage-output-file", copilotUsageFile(t.named))
}

// copilotUsageFile is where the sandbox lets copilot write, and goes when the conversation is deleted.
func copilotUsageFile(session string) string {
	return filepath.Join(copilotHome(os.Getenv("HOME")), "session-state", filepath.Base(session), "ralph-usage.json")
}

func copilotTrust(l *launch, checkout, _ string) {
	data, _ := os.ReadFile(filepath.Join(copilotHome(os.Getenv("HOME")), "config.json"))
	_, object, _ := strings.Cut("\n"+string(data), "\n{") // comments come first
	trusted := lenient[struct{ TrustedFolders []string }]([]byte("{" + object)).TrustedFolders
	holds := func(folder string) bool { return proc.IsWithin(checkout, folder) }
	// This trusts the folder and allows every tool, so it suits only a turn that has them anyway.
	if slices.ContainsFunc(trusted, holds) && slices.Contains(l.flags, copilotBypass) {
		l.env = append(l.env, "COPILOT_ALLOW_ALL=true")
	}
}

type copilotEvent struct {
	Type, SessionID string
	AgentID         string // set in a sub-agent's events
	ExitCode        int
	Data            struct {
		Content, Message                string
		ToolCallID, ToolName            string
		Arguments                       json.RawMessage
		Success                         bool
		Error                           struct{ Message string }
		ShellExecution                  struct{ ExitCode int }
		ErrorType, ErrorMessage, Source string
		StatusCode                      int
	}
}

func decodeCopilot(t *turn) *linebuf.Writer {
	var failed *conclusion // an error that no answer has followed
	return jsonLines(t, func(e *copilotEvent) {
		switch data := &e.Data; {
		case e.Type == "tool.execution_start":
			t.startTool(data.ToolCallID, data.ToolName, gist(data.Arguments))
		case e.Type == "tool.execution_complete":
			exit := data.ShellExecution.ExitCode
			why := cmp.Or(data.Error.Message, fmt.Sprint("exit ", exit))
			t.endTool(data.ToolCallID, failureIf(!data.Success || exit != 0, why))
		case e.AgentID != "":
		case e.Type == "user.message":
			t.began, t.session = true, t.named
		case e.Type == "assistant.message":
			failed, t.retrying = nil, nil
			t.say(data.Content)
		case e.Type == "model.call_failure" && data.Source == "top_level":
			cause := cmp.Or(lenient[struct{ Message string }]([]byte(data.ErrorMessage)).Message, data.ErrorMessage)
			t.retry(&conclusion{ending: failure(data.StatusCode, data.ErrorMessage).ending, cause: cause})
			t.notice(cause)
		case e.Type == "session.error":
			failed = failureOfClass(data.ErrorType, data.StatusCode, data.Message)
		case e.Type == "result":
			t.session = e.SessionID
			if e.ExitCode == 0 && failed == nil {
				t.finish()
			} else {
				t.conclusion = cmp.Or(failed, &conclusion{ending: work.Errored})
			}
		}
	})
}
