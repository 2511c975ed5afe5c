package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"ralph/internal/work"
)

var claude = program{
	name:       "claude",
	npm:        "@anthropic-ai/claude-code",
	markers:    []string{"CLAUDECODE", "CLAUDE_CODE_SESSION", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"},
	login:      "Run `claude` and enter /login, or set ANTHROPIC_API_KEY",
	noise:      []string{"this workspace has not been trusted"},
	resumes:    true,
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

func claudeReady(permissions string, uid int) error {
	if permissions == Edits || uid != 0 || os.Getenv("IS_SANDBOX") == "1" || os.Getenv("CLAUDE_CODE_BUBBLEWRAP") != "" {
		return nil
	}
	return errors.New("claude refuses to skip permissions as root.\n" +
		`Run ralph as another user, set permissions = "edits", or set IS_SANDBOX=1 if this machine is disposable`)
}

const claudeAuthError = "authentication_failed"

type claudeEvent struct {
	Type, Subtype string
	Session       string `json:"session_id"`
	Parent        string `json:"parent_tool_use_id"` // set in a subagent's messages
	Error         string // a class, such as claudeAuthError
	Message       struct {
		ID      string
		Content []claudeBlock
		Usage   claudeUsage
	}

	KeySource   string `json:"apiKeySource"`
	Attempt     int
	MaxRetries  int         `json:"max_retries"`
	RetryStatus int         `json:"error_status"`
	RateLimit   claudeLimit `json:"rate_limit_info"`

	IsError bool `json:"is_error"` // true with the subtype "success" for an API error
	Status  int  `json:"api_error_status"`
	Result  string
	Errors  []string
	Cost    *float64 `json:"total_cost_usd"` // of the whole conversation
	Usage   claudeUsage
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
	if *into = (work.Window{Used: math.Round(*w.Utilization*1e4) / 100}); w.ResetsAt > 0 {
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
	subscribed  bool       // no API key pays for the turn
	renewsLogin bool       // the credential is a token that claude can refresh
	apiError    string     // the class of the last message, if it stood for an error
	resetAt     time.Time  // of a limit that was hit
	messageID   string     // each block of a message repeats its usage
	settled     work.Usage // the tokens that result events have reported
}

func decodeClaude(t *turn) *lineWriter {
	return jsonLines(t, (&claudeDecoder{turn: t}).event)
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
	}
}

func (d *claudeDecoder) system(e *claudeEvent) {
	switch e.Subtype {
	case "init":
		// A second init opens a further round, as when a background task ends.
		d.began, d.conclusion = true, nil
		d.subscribed = e.KeySource == "none"
		d.renewsLogin = d.subscribed || e.KeySource == "apiKeyHelper"
	case "api_retry":
		cause := e.Error
		if e.RetryStatus != 0 {
			cause = fmt.Sprintf("%s (HTTP %d)", e.Error, e.RetryStatus)
		}
		refused := e.RetryStatus == unauthorized || e.Error == claudeAuthError
		if refused && (e.Attempt > 1 || !d.renewsLogin) {
			d.conclusion = &conclusion{ending: work.LoggedOut, cause: cause}
			return
		}
		if d.retrying = failure(e.RetryStatus, cause); e.RetryStatus == 0 { // no answer came at all
			d.retrying = &conclusion{ending: work.Unavailable, cause: "its requests get no answer"}
		}
		d.notice(fmt.Sprintf("%s: retry %d of %d", cause, e.Attempt, e.MaxRetries))
	}
}

func (d *claudeDecoder) assistant(e *claudeEvent) {
	d.began, d.apiError = true, e.Error
	if e.Error == "" {
		d.conclusion, d.retrying = nil, nil
	}
	if e.Message.ID != d.messageID {
		// An estimate, for a turn that is cut off before its result.
		d.messageID, d.usage = e.Message.ID, d.usage.Plus(e.Message.Usage.tokens())
	}
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			d.startTool(block.ID, block.Name, gist(block.Input))
		case e.Error != "":
			d.notice(block.Text)
		case e.Parent == "":
			d.say(block.Text)
		}
	}
}

func (d *claudeDecoder) result(e *claudeEvent) {
	if tokens := e.Usage.tokens(); tokens != (work.Usage{}) {
		d.settled = d.settled.Plus(tokens)
		d.usage = d.settled
	}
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
	case e.Status == unauthorized || d.apiError == claudeAuthError:
		d.conclusion.ending = work.LoggedOut
	case e.Status == tooManyRequests || d.apiError == "rate_limit" || e.Status == 0 && !d.resetAt.IsZero():
		d.conclusion.ending, d.conclusion.resetAt = work.Limited, d.resetAt
	case e.Subtype == "error_max_budget_usd" && d.request.Budget > 0:
		d.conclusion.ending = work.OverBudget
	case (e.Status != 0 || d.apiError != "") && failure(e.Status, e.Result).ending == work.Unavailable:
		d.conclusion.ending = work.Unavailable
	}
}
