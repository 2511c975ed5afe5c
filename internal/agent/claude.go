package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ralph/internal/agent/linebuf"
	"ralph/internal/agent/refusal"
	"ralph/internal/work"

	"github.com/tidwall/gjson"
)

var claude = program{
	name:     "claude",
	npm:      "@anthropic-ai/claude-code",
	markers:  []string{"CLAUDECODE", "CLAUDE_CODE_SESSION", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"},
	login:    "Run `claude` and enter /login, or set ANTHROPIC_API_KEY",
	noise:    []string{"this workspace has not been trusted"},
	resumes:  true,
	anywhere: true,
	grace:    10 * time.Second, // older versions go on unannounced
	env:      claudeEnv,
	cost:     costAlways,
	stay:     []string{"--disallowedTools=EnterWorktree"},
	state: func(home string) (folders, files []string) {
		return []string{place(home, "CLAUDE_CONFIG_DIR", ".claude")}, []string{filepath.Join(home, ".claude.json")}
	},
	settings: within(".claude", "settings.json", "settings.local.json", "CLAUDE.md", "agents", "commands", "hooks",
		"output-styles", "rules", "skills"),
	ready:      func(permissions string) error { return claudeReady(permissions, os.Getuid()) },
	trust:      claudeTrust,
	resume:     "--resume",
	budgetFlag: "--max-budget-usd",
	systemFlag: "--append-system-prompt",

	flags: []string{"-p", "--output-format", "stream-json", "--verbose"},
	// Bash stays for commands that claude knows to be harmless, such as git diff.
	readOnly: strings.Fields("--permission-mode dontAsk --tools Read,Grep,Glob,Bash --allowedTools Read,Grep,Glob"),
	edits:    []string{"--permission-mode", "acceptEdits"},
	bypass:   []string{"--dangerously-skip-permissions"},
}

// claudeEnv has claude say when it has nothing left to wait for. It also leaves the limit to
// turn_timeout: by itself, claude stops its sub-agents ten minutes after its own last words.
func claudeEnv(Request) []string {
	const ceiling = "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS"
	return []string{"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1", ceiling + "=" + cmp.Or(os.Getenv(ceiling), "0")}
}

func claudeReady(permissions string, uid int) error {
	if permissions == Edits || uid != 0 || os.Getenv("IS_SANDBOX") == "1" || os.Getenv("CLAUDE_CODE_BUBBLEWRAP") != "" {
		return nil
	}
	return errors.New("claude refuses to skip permissions as root.\n" +
		`Run ralph as another user, set permissions = "edits", or set IS_SANDBOX=1 if this machine is disposable`)
}

type claudeEvent struct {
	Type, Subtype string
	Session       string `json:"session_id"`
	Parent        string `json:"parent_tool_use_id"` // set in a subagent's messages
	Error         string // a class, such as billing_error
	Message       struct {
		ID      string
		Content []claudeBlock
		Usage   claudeUsage
	}

	Task       string        `json:"task_id"`
	TaskType   string        `json:"task_type"`
	Background *bool         `json:"is_backgrounded"`
	Tasks      []claudeEvent // all that are in the background
	State      string
	WokenBy    string `json:"wakeup_source"`

	KeySource   string `json:"apiKeySource"`
	Attempt     int
	MaxRetries  int         `json:"max_retries"`
	RetryStatus int         `json:"error_status"`
	RateLimit   claudeLimit `json:"rate_limit_info"`

	IsError    bool   `json:"is_error"` // true with the subtype "success" for an API error
	Status     int    `json:"api_error_status"`
	Reason     string `json:"terminal_reason"`
	Result     string
	Errors     []string
	Cost       *float64            `json:"total_cost_usd"` // of the whole conversation
	Usage      claudeUsage         // of this round, less its sub-agents
	ModelUsage map[string]struct { // of the whole conversation, with them
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
	}
	Denials []struct {
		Tool  string          `json:"tool_name"`
		Input json.RawMessage `json:"tool_input"`
	} `json:"permission_denials"`
}

// claudeLimit is about the window of its Type. On a subscription it has the use of each.
type claudeLimit struct {
	claudeWindow
	Status  string
	Type    string                  `json:"rateLimitType"`
	Windows map[string]claudeWindow `json:"unifiedWindows"`
}

type claudeWindow struct {
	Utilization *float64 // 1 is all of it
	ResetsAt    int64
}

// note updates a window with what the event says of it, if anything.
func (l claudeLimit) note(name string, into *work.Window) {
	w := l.Windows[name]
	if cmp.Or(l.Type, "five_hour") == name {
		w = claudeWindow{cmp.Or(w.Utilization, l.Utilization), cmp.Or(w.ResetsAt, l.ResetsAt)}
	}
	if w.Utilization == nil {
		return
	}
	*into = work.Window{Used: math.Round(*w.Utilization*1e4) / 100}
	if w.ResetsAt > 0 {
		into.ResetAt = time.Unix(w.ResetsAt, 0)
	}
}

type claudeBlock struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	ToolID               string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
	Content              string
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u claudeUsage) tokens() work.Usage {
	return work.Usage{Input: u.Input + u.CacheWrite + u.CacheRead, Output: u.Output}
}

type claudeDecoder struct {
	*turn
	subscribed  bool              // no API key pays for the turn
	renewsLogin bool              // the credential is a token that claude can refresh
	apiError    string            // the class of the last message, if it stood for an error
	resetAt     time.Time         // of a limit that was hit
	messageIDs  map[string]string // the latest, by sub-agent: each block of a message repeats its usage
	background  map[string]string // the types of the tasks that run there
	running     bool              // it has said so, and will say when it is idle
	wakesUp     bool              // it has set itself a time to go on
	rounds      work.Usage        // the tokens of the rounds that have had a result
	subagents   work.Usage        // those that its sub-agents' messages showed
}

func decodeClaude(t *turn) *linebuf.Writer {
	d := &claudeDecoder{turn: t, messageIDs: map[string]string{}, background: map[string]string{}}
	return jsonLines(t, d.event)
}

func (d *claudeDecoder) event(e *claudeEvent) {
	d.session = cmp.Or(e.Session, d.session)
	switch e.Type {
	case "system":
		d.system(e)
	case "rate_limit_event":
		e.RateLimit.note("five_hour", &d.windows.FiveHour)
		e.RateLimit.note("seven_day", &d.windows.SevenDay)
		d.resetAt = time.Time{}
		if e.RateLimit.Status == "rejected" && e.RateLimit.ResetsAt > 0 {
			d.resetAt = time.Unix(e.RateLimit.ResetsAt, 0)
		}
	case "assistant":
		d.assistant(e)
	case "user":
		for _, block := range e.Message.Content {
			d.endTool(block.ToolID, failureIf(block.IsError, block.Content))
		}
	case "result":
		d.result(e)
	case "command_lifecycle":
		d.wakesUp = d.wakesUp && e.WokenBy == ""
	}
	d.waits = d.wakesUp
	for _, kind := range d.background {
		d.waits = d.waits || kind != "local_bash" && kind != ""
	}
}

func (d *claudeDecoder) system(e *claudeEvent) {
	switch e.Subtype {
	case "init":
		// A second init opens a further round, as when a background task ends.
		d.began = true
		d.conclusion = nil
		d.goesOn = d.running || d.wakesUp || len(d.background) > 0
		d.subscribed = e.KeySource == "none"
		d.renewsLogin = d.subscribed || e.KeySource == "apiKeyHelper"
	case "session_state_changed":
		d.running = e.State != "idle"
		d.goesOn = d.running
		if !d.running {
			d.wakesUp = false
			clear(d.background)
		}
	case "task_started":
		if e.Background == nil || *e.Background {
			d.goesOnWith(e)
		}
	case "task_notification":
		delete(d.background, e.Task)
	case "background_tasks_changed":
		clear(d.background)
		for _, task := range e.Tasks {
			d.goesOnWith(&task)
		}
	case "api_retry":
		cause := e.Error
		if e.RetryStatus != 0 {
			cause = fmt.Sprintf("%s (HTTP %d)", e.Error, e.RetryStatus)
		}
		v := failureOfClass(e.Error, e.RetryStatus, cause)
		if v.ending == work.LoggedOut && (e.Attempt > 1 || !d.renewsLogin) {
			d.conclusion = v
			return
		}
		if e.RetryStatus == 0 && v.ending == work.Errored { // no answer came at all
			v = &conclusion{ending: work.Unavailable, cause: "its requests get no answer"}
		}
		d.retry(v)
		d.notice(fmt.Sprintf("%s: retry %d of %d", cause, e.Attempt, e.MaxRetries))
	}
}

// goesOnWith notes a task that runs in the background.
func (d *claudeDecoder) goesOnWith(task *claudeEvent) {
	d.background[task.Task] = task.TaskType
	d.goesOn = true
}

func (d *claudeDecoder) assistant(e *claudeEvent) {
	d.began = true
	if e.Parent == "" {
		d.apiError = e.Error
	}
	if e.Error == "" {
		d.retrying = nil
		if e.Parent == "" || !d.goesOn {
			d.conclusion = nil
		}
	}
	if e.Message.ID != d.messageIDs[e.Parent] {
		// An estimate, for a turn that is cut off before its result. The next result's cost covers it.
		tokens := e.Message.Usage.tokens()
		d.messageIDs[e.Parent] = e.Message.ID
		d.usage.Input += tokens.Input
		d.usage.Output += tokens.Output
		if e.Parent != "" {
			d.subagents = d.subagents.Plus(tokens)
		}
	}
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			d.startTool(block.ID, block.Name, gist(block.Input))
			if block.Name == "ScheduleWakeup" {
				d.wakesUp = !gjson.GetBytes(block.Input, "stop").Bool()
			}
			d.goesOn = d.goesOn || d.wakesUp || gjson.GetBytes(block.Input, "run_in_background").Bool()
		case e.Error != "":
			d.notice(block.Text)
		case e.Parent == "":
			d.say(block.Text)
		}
	}
}

func (d *claudeDecoder) result(e *claudeEvent) {
	if tokens := e.Usage.tokens(); tokens != (work.Usage{}) {
		d.rounds = d.rounds.Plus(tokens)
		d.usage = d.rounds
		if len(e.ModelUsage) == 0 {
			d.usage = d.usage.Plus(d.subagents)
		}
	}
	var total work.Usage
	for _, model := range e.ModelUsage {
		total.Input += model.InputTokens + model.CacheReadInputTokens + model.CacheCreationInputTokens
		total.Output += model.OutputTokens
	}
	d.setTokens(total)
	d.setCost(e.Cost)
	d.usage.Estimate = d.subscribed
	for _, denial := range e.Denials {
		d.notice("permission denied: " + denial.Tool + " " + gist(denial.Input))
	}

	if !e.IsError && !strings.HasPrefix(e.Subtype, "error") {
		if e.Result != "" {
			d.setWords(e.Result)
		}
		d.finish()
		return
	}
	d.conclusion = &conclusion{ending: work.Errored, cause: cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype)}
	switch {
	case e.Subtype == "error_max_budget_usd" && d.request.Budget > 0:
		d.conclusion.ending = work.OverBudget
	case e.Status == 0 && !d.resetAt.IsZero():
		d.conclusion.ending = work.Limited
	case e.Status != 0 || d.apiError != "" || e.Reason == "api_error": // or the text may be the model's
		d.conclusion.ending = refusal.Ending(d.apiError, e.Status, e.Result)
	}
	if d.conclusion.ending == work.Limited {
		d.conclusion.resetAt = d.resetAt
	}
}
