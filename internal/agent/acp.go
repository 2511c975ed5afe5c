package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"ralph/internal/work"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// acpSetModel is how gemini takes a model. It is outside the protocol's schema.
const acpSetModel = "session/set_model"

// An acpClient takes an agent through one prompt of the Agent Client Protocol.
type acpClient struct {
	*turn
	*acpConn
	prompted bool                            // earlier updates are a replay of the conversation's history
	kinds    map[acp.ToolCallId]acp.ToolKind // of the running tools
}

func decodeACP(t *turn) *lineWriter {
	c := &acpClient{turn: t, kinds: map[acp.ToolCallId]acp.ToolKind{}}
	c.acpConn = newACPConn(t.input, c.handle)
	t.close = c.disconnect
	c.start(c.converse)
	return jsonLines(t, c.receive)
}

func (c *acpClient) converse() {
	err := c.openSession()
	if err == nil {
		err = c.prompt()
	}
	if refusal, ok := errors.AsType[*acp.RequestError](err); ok && !c.disconnected {
		c.conclusion = acpFailure(refusal)
	}
	c.endMessage()
}

func (c *acpClient) openSession() error {
	// With no capabilities on offer, the agent uses its own file and shell tools.
	hello, err := acpCall[acp.InitializeResponse](c.conn, acp.AgentMethodInitialize,
		acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if err != nil {
		return err
	}
	method, params := acp.AgentMethodSessionNew, any(acp.NewSessionRequest{Cwd: c.dir})
	if c.request.Session != "" && hello.AgentCapabilities.LoadSession {
		c.session = c.request.Session
		method, params = acp.AgentMethodSessionLoad, acp.LoadSessionRequest{Cwd: c.dir, SessionId: c.sessionID()}
	}
	session, err := acpCall[acp.NewSessionResponse](c.conn, method, params) // a load's answer only lacks the id
	if err != nil {
		return err
	}
	c.began, c.session = true, cmp.Or(string(session.SessionId), c.session)
	return c.chooseModel(session.ConfigOptions)
}

func (c *acpClient) sessionID() acp.SessionId { return acp.SessionId(c.session) }

func (c *acpClient) chooseModel(options []acp.SessionConfigOption) error {
	if c.request.Model == "" {
		return nil
	}
	method, params := acpSetModel, any(map[string]string{"sessionId": c.session, "modelId": c.request.Model})
	for _, option := range options {
		if s := option.Select; s != nil && orZero(s.Category) == acp.SessionConfigOptionCategoryModel {
			method, params = acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionValueId{
				SessionId: c.sessionID(), ConfigId: s.Id, Value: acp.SessionConfigValueId(c.request.Model),
			}
			break
		}
	}
	_, err := acpCall[any](c.conn, method, params)
	return err
}

// acpPromptResponse keeps a usage that has no total, which acp.PromptResponse
// drops. A cap on tokens would then never hold.
type acpPromptResponse struct {
	StopReason acp.StopReason
	Usage      acp.Usage
	Meta       acp.Meta `json:"_meta"`
}

func (c *acpClient) prompt() error {
	c.prompted = true
	r, err := acpCall[acpPromptResponse](c.conn, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: c.sessionID(), Prompt: []acp.ContentBlock{acp.TextBlock(c.request.Prompt)}})
	if err != nil {
		return err
	}
	usage, gemini := r.Usage, gjson.GetBytes(r.Meta["quota"], "token_count")
	input := usage.InputTokens + orZero(usage.CachedReadTokens) + orZero(usage.CachedWriteTokens)
	c.usage.Input = cmp.Or(input, gemini.Get("input_tokens").Int())
	c.usage.Output = cmp.Or(usage.OutputTokens, gemini.Get("output_tokens").Int())
	if c.finish(); r.StopReason != acp.StopReasonEndTurn {
		c.conclusion = stoppedEarly(string(r.StopReason))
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
	status := e.Code
	if status < 0 || status == serverError {
		status = 0
	}
	details := cmp.Or(gjson.GetBytes(e.Data, "details").Str, gjson.GetBytes(e.Data, "error").Str)
	v := failure(status, strings.TrimSuffix(e.Message+": "+details, ": "))
	if e.Code == acp.NewAuthRequired(nil).Code {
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
