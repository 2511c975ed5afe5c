package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"time"

	"ralph/internal/agent/linebuf"
	"ralph/internal/agent/records"
	"ralph/internal/work"
)

var opencode = program{
	name:    "opencode",
	npm:     "opencode-ai",
	markers: []string{"OPENCODE"},
	login:   "Run `opencode auth login`, or set your provider's API key",
	state:   opencodeState,
	config:  opencodeConfig,
	settings: append(within(".opencode", "opencode.json", "opencode.jsonc", "agent", "agents", "command", "commands",
		"plugin", "plugins", "skill", "skills", "tool", "tools"), "opencode.json", "opencode.jsonc"),
	cost:        costIfPriced,
	resumes:     true,
	env:         opencodeEnv,
	stderr:      opencodeStderr,
	account:     opencodeAccount,
	hidesTools:  true,        // it names one only after it has run
	grace:       time.Minute, // a further step shows only once the model begins to answer
	interactive: opencodeInteractive,
	resume:      "--session",
	messageFlag: "--prompt",

	flags:    []string{"run", "--format", "json", "--print-logs", "--log-level", "ERROR"},
	readOnly: []string{"--agent", "plan"},
	bypass:   []string{"--auto"},
}

func opencodeData(home string) string {
	return place(home, "XDG_DATA_HOME", ".local/share") + "/opencode"
}

func opencodeState(home string) (folders, files []string) {
	return []string{opencodeData(home), place(home, "XDG_STATE_HOME", ".local/state") + "/opencode"}, nil
}

func opencodeConfig(home string) string {
	return place(home, "XDG_CONFIG_HOME", ".config") + "/opencode"
}

// opencodeEnv takes tools away, since opencode asks about none of them. Even its
// plan agent would run any shell command.
func opencodeEnv(r Request) []string {
	switch {
	case r.ReadOnly:
		return []string{`OPENCODE_PERMISSION={"edit":"deny","bash":"deny"}`}
	case r.Permissions == Edits:
		return []string{`OPENCODE_PERMISSION={"bash":"deny"}`}
	default:
		return nil
	}
}

func opencodeInteractive(Conversation) (l launch) {
	if os.Getenv("OPENCODE_PERMISSION") == "" { // left to itself, it asks about nothing
		l.env = []string{`OPENCODE_PERMISSION={"edit":"ask","bash":"ask"}`}
	}
	return l
}

type opencodeEvent struct {
	Type, SessionID string
	Part            opencodePart
	Error           struct {
		Name string
		Data struct {
			Message         string
			StatusCode      int
			ResponseHeaders map[string]string
		}
	}
}

type opencodePart struct {
	Text, Tool, CallID, Reason string
	State                      struct {
		Status, Error string
		Input         json.RawMessage
	}
	Cost   float64
	Tokens struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
}

func opencodeAccount(t *turn) {
	t.usage = t.usage.Plus(records.OpencodeSubagents(opencodeData(os.Getenv("HOME")), t.session, t.started))
}

// decodeOpencode has no result event to go by. The turn is over when a step ends
// without calling a tool, unless another step follows.
func decodeOpencode(t *turn) *linebuf.Writer {
	var calledTool bool // in this step
	return jsonLines(t, func(e *opencodeEvent) {
		t.session = cmp.Or(e.SessionID, t.session)
		switch part := &e.Part; e.Type {
		case "step_start":
			t.began, t.conclusion, t.retrying = true, nil, nil
		case "text":
			t.say(part.Text)
		case "tool_use":
			calledTool = true
			t.startTool(part.CallID, part.Tool, gist(part.State.Input))
			t.endTool(part.CallID, failureIf(part.State.Status == "error", part.State.Error))
		case "step_finish":
			n := part.Tokens
			t.usage = t.usage.Plus(work.Usage{
				Input: n.Input + n.Cache.Read + n.Cache.Write, Output: n.Output + n.Reasoning,
				Cost: knownCost(part.Cost),
			})
			if part.Reason == "stop" && !calledTool { // some providers say so after a call too
				t.finish()
			}
			calledTool = false
		case "error":
			t.began = t.began || e.Error.Data.StatusCode != 0
			if !t.conclusion.hopeless() { // or its log has said more
				t.conclusion = e.failure()
			}
		}
	})
}

// opencodeStderr reads opencode's log, which is the only sign that it is waiting
// to try a refused request again.
func opencodeStderr(t *turn, lines []byte) {
	if !bytes.Contains(lines, []byte(" level=ERROR ")) {
		t.reportLines(Notice, lines)
		return
	}
	for line := range strings.Lines(string(lines)) {
		fields, quoted, _ := strings.Cut(line, " error.error=")
		quoted, _ = strconv.QuotedPrefix(quoted)
		message, err := strconv.Unquote(quoted)
		_, model, unknown := strings.Cut(fields, ` error="ProviderModelNotFoundError: `)
		switch {
		case !strings.HasPrefix(line, "timestamp="):
			t.notice(line)
		case strings.Contains(fields, " message=failed ") && unknown:
			model, _, _ = strings.Cut(model, `"`)
			t.conclusion = &conclusion{ending: work.UnknownModel, cause: model}
		case err == nil && strings.Contains(fields, `message="stream error"`) &&
			strings.Contains(fields, " small=false"): // not for a title
			t.retry(failure(0, strings.TrimPrefix(message, "AI_APICallError: ")))
			t.notice(t.retrying.cause)
		}
	}
}

func (e *opencodeEvent) failure() *conclusion {
	data := e.Error.Data
	v := failureOfClass(e.Error.Name, data.StatusCode, cmp.Or(data.Message, e.Error.Name))
	if seconds, err := strconv.Atoi(data.ResponseHeaders["retry-after"]); err == nil && v.ending == work.Limited {
		v.resetAt = time.Now().Add(time.Duration(seconds) * time.Second)
	}
	return v
}
