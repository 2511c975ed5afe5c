package agent

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/agent/linebuf"
	"ralph/internal/work"
)

// pi asks about no tool, so a turn is held to its access by the tools that it gets.
var pi = program{
	name:    "pi",
	npm:     "@earendil-works/pi-coding-agent",
	markers: []string{"PI_CODING_AGENT", "PI_SESSION_ID"},
	login:   "Run `pi` and enter /login, or set your provider's API key",
	state:   func(home string) (folders, files []string) { return []string{piHome(home)}, nil },
	settings: within(".pi", "settings.json", "mcp.json", "SYSTEM.md", "APPEND_SYSTEM.md", "extensions", "skills",
		"prompts"),
	cost:      costIfPriced,
	resumes:   true,
	trust:     piTrust,
	resume:    "--session-id",
	noEquals:  true,
	extension: piAsk,

	flags:    []string{"--mode", "json"},
	readOnly: []string{"--tools", "read,grep,find,ls", "--no-mcp"},
	edits:    []string{"--tools", "read,grep,find,ls,edit,write", "--no-mcp"},
}

//go:embed pi_ask.js
var piAsk string

func piHome(home string) string { return place(home, "PI_CODING_AGENT_DIR", ".pi/agent") }

// piTrust goes by the nearest folder that has an answer, as pi does.
func piTrust(l *launch, checkout, _ string) {
	data, _ := os.ReadFile(filepath.Join(piHome(os.Getenv("HOME")), "trust.json"))
	answers := lenient[map[string]*bool](data)
	for answers[checkout] == nil && checkout != filepath.Dir(checkout) {
		checkout = filepath.Dir(checkout)
	}
	if orZero(answers[checkout]) {
		l.add("--approve")
	}
}

type piEvent struct {
	Type, ID             string
	ToolCallID, ToolName string
	Args                 json.RawMessage
	IsError, Aborted     bool
	Message, Result      piMessage
}

type piMessage struct {
	Role, StopReason, ErrorMessage string
	Content                        []struct{ Text string }
	Usage                          struct {
		Input, Output, CacheRead, CacheWrite int64
		Cost                                 struct{ Total float64 }
	}
}

func (m *piMessage) text() string {
	var all strings.Builder
	for _, block := range m.Content {
		all.WriteString(block.Text)
	}
	return all.String()
}

func (m *piMessage) used() work.Usage {
	u := m.Usage
	return work.Usage{Input: u.Input + u.CacheRead + u.CacheWrite, Output: u.Output, Cost: knownCost(u.Cost.Total)}
}

// decodePi goes by the model's last answer, since pi exits 0 after an error too.
func decodePi(t *turn) *linebuf.Writer {
	last := piMessage{StopReason: "no answer"}
	return jsonLines(t, func(e *piEvent) {
		switch e.Type {
		case "session":
			t.session = e.ID
		case "agent_start":
			t.began, t.conclusion = true, nil
		case "tool_execution_start":
			t.startTool(e.ToolCallID, e.ToolName, gist(e.Args))
		case "tool_execution_end":
			t.endTool(e.ToolCallID, failureIf(e.IsError, e.Result.text()))
		case "compaction_end":
			t.usage = t.usage.Plus(e.Result.used())
		case "message_end":
			t.usage = t.usage.Plus(e.Message.used()) // a tool's result has what its sub-agent used
			if e.Message.Role == "assistant" {
				last, t.retrying = e.Message, nil
				t.say(last.text())
			}
		case "auto_retry_start":
			t.retry(failure(0, last.ErrorMessage))
			t.notice(last.ErrorMessage)
		case "agent_settled":
			switch {
			case last.StopReason == "error":
				t.conclusion = failure(0, last.ErrorMessage)
			case e.Aborted:
				t.conclusion = stoppedEarly("aborted")
			case last.StopReason != "stop":
				t.conclusion = stoppedEarly(last.StopReason)
			default:
				t.finish()
			}
		}
	})
}
