package apiagent

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/apiagent/llm"
	"ralph/internal/version"
)

// The modes say what needs the client's permission.
const (
	Ask      = "ask"       // all but reading in the folder
	Edits    = "edits"     // commands, and files outside the folder
	Bypass   = "bypass"    // nothing
	ReadOnly = "read-only" // as Ask, with no tool that could change anything
)

// Modes lists them.
var Modes = []string{Ask, Edits, Bypass, ReadOnly}

// Options are what every session starts with.
type Options struct {
	// Provider returns the API for a model, or nil if there is no key.
	Provider    func(model string) llm.Provider
	Model, Mode string
	Context     int    // the model's window, in tokens
	State       string // the folder of saved conversations, or empty to save none
	Mask        func(string) string
	Log         io.Writer
	After       func(time.Duration) <-chan time.Time
}

// A client is what a session needs of the other side.
type client interface {
	SessionUpdate(context.Context, acp.SessionNotification) error
	RequestPermission(context.Context, acp.RequestPermissionRequest) (acp.RequestPermissionResponse, error)
}

type agent struct {
	Options
	mu       sync.Mutex
	client   client
	sessions map[acp.SessionId]*session
}

// Serve speaks ACP until the client hangs up or ctx ends.
func Serve(ctx context.Context, o Options, in io.Reader, out io.Writer) {
	a := &agent{Options: o, sessions: map[acp.SessionId]*session{}}
	a.mu.Lock() // requests arrive before the constructor returns
	conn := acp.NewAgentSideConnection(a, out, in)
	conn.SetLogger(slog.New(slog.NewTextHandler(o.Log, &slog.HandlerOptions{Level: slog.LevelError})))
	a.client = conn
	a.mu.Unlock()
	select {
	case <-conn.Done():
	case <-ctx.Done():
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range a.sessions {
		s.close()
	}
}

func (a *agent) Initialize(context.Context, acp.InitializeRequest) (acp.InitializeResponse, error) {
	return acp.InitializeResponse{
		ProtocolVersion: acp.ProtocolVersionNumber,
		AgentInfo:       &acp.Implementation{Name: "ralph-agent", Version: version.String()},
		AgentCapabilities: acp.AgentCapabilities{
			LoadSession: a.State != "", PromptCapabilities: acp.PromptCapabilities{EmbeddedContext: true},
		},
	}, nil
}

func (a *agent) NewSession(ctx context.Context, r acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	forgetOld(a.State)
	s, err := a.open(ctx, acp.SessionId(rand.Text()), r.Cwd, r.McpServers, nil)
	if err != nil {
		return acp.NewSessionResponse{}, err
	}
	return acp.NewSessionResponse{SessionId: s.id, Modes: s.modes(), ConfigOptions: s.options()}, nil
}

// LoadSession continues a conversation, in any folder.
func (a *agent) LoadSession(ctx context.Context, r acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	if old, err := a.find(r.SessionId); err == nil {
		old.close()
	}
	messages, err := load(a.State, r.SessionId)
	if err != nil {
		return acp.LoadSessionResponse{}, acp.NewRequestError(resourceNotFound, err.Error(), nil)
	}
	s, err := a.open(ctx, r.SessionId, r.Cwd, r.McpServers, messages)
	if err != nil {
		return acp.LoadSessionResponse{}, err
	}
	s.replay(ctx)
	return acp.LoadSessionResponse{Modes: s.modes(), ConfigOptions: s.options()}, nil
}

func (a *agent) find(id acp.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, acp.NewRequestError(resourceNotFound, fmt.Sprintf("there is no open session %q", id), nil)
}

func (a *agent) Prompt(ctx context.Context, r acp.PromptRequest) (acp.PromptResponse, error) {
	s, err := a.find(r.SessionId)
	if err != nil {
		return acp.PromptResponse{}, err
	}
	return s.prompt(ctx, promptText(r.Prompt))
}

// Cancel has nothing to do: the SDK ends the prompt's context.
func (a *agent) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (a *agent) SetSessionMode(ctx context.Context, r acp.SetSessionModeRequest) (acp.SetSessionModeResponse, error) {
	_, err := a.SetSessionConfigOption(ctx, acp.SetSessionConfigOptionRequest{ValueId: &acp.SetSessionConfigOptionValueId{
		SessionId: r.SessionId, ConfigId: "mode", Value: acp.SessionConfigValueId(r.ModeId),
	}})
	return acp.SetSessionModeResponse{}, err
}

// SetSessionConfigOption takes any model, since only the provider knows which exist.
func (a *agent) SetSessionConfigOption(_ context.Context, r acp.SetSessionConfigOptionRequest) (
	response acp.SetSessionConfigOptionResponse, err error) {
	set := r.ValueId
	valid := set != nil && (set.ConfigId == "model" && set.Value != "" ||
		set.ConfigId == "mode" && slices.Contains(Modes, string(set.Value)))
	if !valid {
		return response, acp.NewInvalidParams(map[string]any{"options": []string{"model", "mode"}, "modes": Modes})
	}
	s, err := a.find(set.SessionId)
	if err != nil {
		return response, err
	}
	s.settings.Store(string(set.ConfigId), string(set.Value))
	return acp.SetSessionConfigOptionResponse{ConfigOptions: s.options()}, nil
}

// The SDK's interface has these too, but Initialize does not offer them.

func (a *agent) Authenticate(context.Context, acp.AuthenticateRequest) (r acp.AuthenticateResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.AgentMethodAuthenticate)
}

func (a *agent) Logout(context.Context, acp.LogoutRequest) (r acp.LogoutResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.AgentMethodLogout)
}

func (a *agent) CloseSession(context.Context, acp.CloseSessionRequest) (r acp.CloseSessionResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.AgentMethodSessionClose)
}

func (a *agent) DeleteSession(context.Context, acp.DeleteSessionRequest) (r acp.DeleteSessionResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.AgentMethodSessionDelete)
}

func (a *agent) ListSessions(context.Context, acp.ListSessionsRequest) (r acp.ListSessionsResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.AgentMethodSessionList)
}

func (a *agent) ResumeSession(context.Context, acp.ResumeSessionRequest) (r acp.ResumeSessionResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.AgentMethodSessionResume)
}
