package agent

import (
	"cmp"
	"encoding/json"

	"ralph/internal/core"
)

// JSON-RPC error codes.
const (
	acpAuthRequired   = -32000
	acpMethodNotFound = -32601
)

type object = map[string]any

// An acpMessage is a JSON-RPC request, notification or response.
type acpMessage struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Update   acpUpdate
		ToolCall acpUpdate
		Options  []struct{ OptionID, Kind string }
	}
	Result acpResult
	Error  *struct {
		Code    int
		Message string
		Data    struct{ Details string }
	}
}

type acpResult struct {
	AgentCapabilities struct{ LoadSession bool }
	SessionID         string
	ConfigOptions     []struct{ ID, Category string }
	StopReason        string
	Usage             struct{ InputTokens, OutputTokens, CachedReadTokens, CachedWriteTokens int64 }
	Meta              struct { // where gemini puts its usage
		Quota struct {
			Tokens struct {
				Input  int64 `json:"input_tokens"`
				Output int64 `json:"output_tokens"`
			} `json:"token_count"`
		}
	} `json:"_meta"`
}

// An acpClient takes an agent through one prompt of the Agent Client Protocol.
// It has one call open at a time, and each answer triggers the next call. That
// needs no goroutines, and shares the bounds on every other agent's output.
type acpClient struct {
	*turn
	calls    int
	onAnswer func(*acpResult)
	prompted bool // earlier updates are a replay of the conversation's history
	closed   bool
	kinds    map[string]string // of the running tools, by call id
}

func decodeACP(t *turn) *lineWriter {
	c := &acpClient{turn: t, kinds: map[string]string{}}
	c.call("initialize", object{
		"protocolVersion":    1,
		"clientCapabilities": object{}, // the agent uses its own file and shell tools
	}, c.openSession)
	return jsonLines(t, c.receive)
}

func (c *acpClient) openSession(hello *acpResult) {
	method, params := "session/new", object{"cwd": c.dir, "mcpServers": []any{}}
	if c.request.Session != "" && hello.AgentCapabilities.LoadSession {
		method, params["sessionId"], c.session = "session/load", c.request.Session, c.request.Session
	}
	c.call(method, params, c.chooseModel)
}

func (c *acpClient) chooseModel(session *acpResult) {
	c.began, c.session = true, cmp.Or(session.SessionID, c.session)
	if c.request.Model == "" {
		c.prompt(nil)
		return
	}
	for _, option := range session.ConfigOptions {
		if option.Category == "model" {
			c.call("session/set_config_option", object{"sessionId": c.session, "configId": option.ID, "value": c.request.Model}, c.prompt)
			return
		}
	}
	c.call("session/set_model", object{"sessionId": c.session, "modelId": c.request.Model}, c.prompt)
}

func (c *acpClient) prompt(*acpResult) {
	c.prompted = true
	c.call("session/prompt", object{
		"sessionId": c.session,
		"prompt":    []object{{"type": "text", "text": c.request.Prompt}},
	}, c.promptEnded)
}

func (c *acpClient) promptEnded(r *acpResult) {
	c.usage.Input = cmp.Or(r.Usage.InputTokens+r.Usage.CachedReadTokens+r.Usage.CachedWriteTokens, r.Meta.Quota.Tokens.Input)
	c.usage.Output = cmp.Or(r.Usage.OutputTokens, r.Meta.Quota.Tokens.Output)
	if r.StopReason == "end_turn" {
		c.conclude(&verdict{ending: core.Finished})
	} else {
		c.conclude(&verdict{ending: core.Errored, cause: "it stopped early: " + r.StopReason})
	}
}

func (c *acpClient) receive(m *acpMessage) {
	switch {
	case m.Method == "session/update":
		if c.prompted {
			c.update(&m.Params.Update)
		}
	case m.ID == nil || c.closed:
	case m.Method == "session/request_permission":
		c.send(object{"id": m.ID, "result": object{"outcome": c.decide(m)}})
	case m.Method != "":
		c.send(object{"id": m.ID, "error": object{"code": acpMethodNotFound, "message": "ralph does not offer " + m.Method}})
	case m.Error != nil:
		cause := m.Error.Message
		if details := m.Error.Data.Details; details != "" {
			cause += ": " + details
		}
		// Some agents pass on the HTTP status, but say 500 for any error that has none.
		status := m.Error.Code
		if status < 0 || status == serverError {
			status = 0
		}
		v := failure(status, cause)
		if m.Error.Code == acpAuthRequired {
			v.ending = core.LoggedOut
		}
		c.conclude(v)
	default:
		c.onAnswer(&m.Result)
	}
}

func (c *acpClient) call(method string, params object, onAnswer func(*acpResult)) {
	c.calls++
	c.onAnswer = onAnswer
	c.send(object{"id": c.calls, "method": method, "params": params})
}

func (c *acpClient) send(message object) {
	message["jsonrpc"] = "2.0"
	line, _ := json.Marshal(message) // plain data cannot fail
	select {
	case c.input <- append(line, '\n'):
	default: // the agent has stopped reading, which a timeout will settle
	}
}

// conclude closes stdin, which tells the agent to exit.
func (c *acpClient) conclude(v *verdict) {
	c.endMessage()
	c.verdict, c.closed = v, true
	close(c.input)
}
