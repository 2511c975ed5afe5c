package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"ralph/internal/agent/acpconn"
	"ralph/internal/agent/linebuf"
	"ralph/internal/agent/refusal"
	"ralph/internal/work"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// acpSetModel is how gemini takes a model. It is outside the protocol's schema.
const acpSetModel = "session/set_model"

// An acpClient takes an agent through one prompt of the Agent Client Protocol.
type acpClient struct {
	*turn
	conn     *acpconn.Conn
	prompted bool                       // earlier updates are a replay of the conversation's history
	calls    map[acp.ToolCallId]acpTool // that have not ended
}

func decodeACP(t *turn) *linebuf.Writer {
	c := &acpClient{turn: t, calls: map[acp.ToolCallId]acpTool{}}
	c.conn = acpconn.New(t.input, c.handle)
	t.close = c.conn.Disconnect
	c.conn.Start(c.converse)
	return jsonLines(t, c.conn.Receive)
}

func (c *acpClient) converse() {
	err := c.openSession()
	if err == nil {
		err = c.prompt()
	}
	if answer, ok := errors.AsType[*acp.RequestError](err); ok && !c.conn.Disconnected {
		c.conclusion = acpFailure(answer)
		if c.began && !c.prompted && c.conclusion.ending == work.Errored { // it would not take the model
			c.conclusion.ending = work.UnknownModel
		}
	}
	c.endMessage()
}

func (c *acpClient) openSession() error {
	// With no capabilities on offer, the agent uses its own file and shell tools.
	hello, err := acpconn.Call[acp.InitializeResponse](c.conn, acp.AgentMethodInitialize,
		acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if err != nil {
		return err
	}
	method, params := acp.AgentMethodSessionNew, any(acp.NewSessionRequest{Cwd: c.dir})
	if c.request.Session != "" && hello.AgentCapabilities.LoadSession {
		c.session = c.request.Session
		method, params = acp.AgentMethodSessionLoad, acp.LoadSessionRequest{Cwd: c.dir, SessionId: c.sessionID()}
	}
	session, err := acpconn.Call[json.RawMessage](c.conn, method, params)
	if err != nil {
		return err
	}
	c.began = true
	c.session = cmp.Or(gjson.GetBytes(session, "sessionId").Str, c.session) // a load's answer has none
	return c.chooseModel(gjson.ParseBytes(session))
}

func (c *acpClient) sessionID() acp.SessionId { return acp.SessionId(c.session) }

// chooseModel uses the way that the session offers, if any.
func (c *acpClient) chooseModel(session gjson.Result) (err error) {
	option := cmp.Or(session.Get(`configOptions.#(category=="model").id`).Str,
		session.Get(`configOptions.#(id=="model").id`).Str) // an option need not have a category
	switch {
	case c.request.Model == "":
	case option != "":
		_, err = acpconn.Call[any](c.conn, acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionValueId{
			SessionId: c.sessionID(), ConfigId: acp.SessionConfigId(option),
			Value: acp.SessionConfigValueId(c.request.Model),
		})
	case session.Get("models").IsObject():
		choice := map[string]string{"sessionId": c.session, "modelId": c.request.Model}
		_, err = acpconn.Call[any](c.conn, acpSetModel, choice)
	default:
		err = acp.NewMethodNotFound(acpSetModel)
	}
	if answer, ok := errors.AsType[*acp.RequestError](err); ok && answer.Code == acp.NewMethodNotFound("").Code {
		c.notice("this agent offers no choice of model, so it uses its own and not " + c.request.Model)
		return nil
	}
	return err
}

// acpPromptResponse keeps a usage that has no total, which acp.PromptResponse
// drops. A cap on tokens would then never hold.
type acpPromptResponse struct {
	StopReason acp.StopReason
	Usage      acp.Usage
	Meta       acp.Meta `json:"_meta"`
}

// acpStops explains the stop reasons. ralph sends no cancel, so each is the turn's own failure.
var acpStops = map[acp.StopReason]string{
	acp.StopReasonMaxTokens:       "its answer reached the limit on tokens (max_tokens)",
	acp.StopReasonMaxTurnRequests: "it reached its limit on requests in a turn (max_turn_requests)",
	acp.StopReasonRefusal:         "the model declined to go on (refusal)",
	acp.StopReasonCancelled:       "it cancelled the turn itself",
}

func (c *acpClient) prompt() error {
	c.prompted = true
	r, err := acpconn.Call[acpPromptResponse](c.conn, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: c.sessionID(), Prompt: []acp.ContentBlock{acp.TextBlock(c.request.Prompt)}})
	if err != nil {
		return err
	}
	usage := r.Usage
	gemini := gjson.GetBytes(r.Meta["quota"], "token_count")
	input := usage.InputTokens + orZero(usage.CachedReadTokens) + orZero(usage.CachedWriteTokens)
	c.usage.Input = cmp.Or(input, gemini.Get("input_tokens").Int())
	c.usage.Output = cmp.Or(usage.OutputTokens, gemini.Get("output_tokens").Int())
	c.finish()
	if r.StopReason != acp.StopReasonEndTurn {
		c.conclusion = stoppedEarly(cmp.Or(acpStops[r.StopReason], string(r.StopReason), "no reason given"))
	}
	return nil
}

func (c *acpClient) handle(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	switch method {
	case acp.ClientMethodSessionUpdate:
		if c.prompted {
			c.update(gjson.GetBytes(params, "update"))
		}
		return nil, nil
	case acp.ClientMethodSessionRequestPermission:
		return acp.RequestPermissionResponse{Outcome: c.decide(lenient[acp.RequestPermissionRequest](params))}, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

func acpFailure(e *acp.RequestError) *conclusion {
	// Some agents pass on the HTTP status, but say 500 for any error that has none.
	status, data := e.Code, gjson.ParseBytes(e.Data)
	if status < 0 || status == refusal.ServerError {
		status = int(data.Get("status").Int())
	}
	details := cmp.Or(data.Get("details").Str, data.Get("error").Str, data.Get("message").Str, data.Str)
	message := strings.TrimPrefix(strings.TrimSuffix(e.Message+": "+details, ": "), "Internal error: ")
	v := failureOfClass(cmp.Or(data.Get("errorKind").Str, data.Get("code").Str, data.Get("type").Str), status, message)
	if e.Code == acp.NewAuthRequired(nil).Code && v.ending == work.Errored {
		v.ending = work.LoggedOut
	}
	if seconds := gjson.GetBytes(e.Data, "retryAfter").Int(); seconds > 0 {
		v.resetAt = time.Now().Add(time.Duration(seconds) * time.Second)
	}
	return v
}

// lenient decodes as much of a value as fits the type.
func lenient[T any](data []byte) (v T) {
	_ = json.Unmarshal(data, &v)
	return v
}

func orZero[T any](p *T) T { return *cmp.Or(p, new(T)) }
