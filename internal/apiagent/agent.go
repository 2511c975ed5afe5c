package apiagent

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"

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

// resourceNotFound is ACP's error code, for which the SDK has no name.
const resourceNotFound = -32002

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
	s, err := a.open(ctx, "", r.Cwd, r.McpServers)
	if err != nil {
		return acp.NewSessionResponse{}, err
	}
	return acp.NewSessionResponse{SessionId: s.id, Modes: s.modes(), ConfigOptions: s.options()}, nil
}

// LoadSession continues a conversation, in any folder.
func (a *agent) LoadSession(ctx context.Context, r acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	s, err := a.open(ctx, cmp.Or(r.SessionId, "none"), r.Cwd, r.McpServers)
	if err != nil {
		return acp.LoadSessionResponse{}, err
	}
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

func (a *agent) SetSessionMode(_ context.Context, r acp.SetSessionModeRequest) (acp.SetSessionModeResponse, error) {
	_, err := a.set(r.SessionId, "mode", string(r.ModeId))
	return acp.SetSessionModeResponse{}, err
}

func (a *agent) SetSessionConfigOption(_ context.Context, r acp.SetSessionConfigOptionRequest) (
	acp.SetSessionConfigOptionResponse, error) {
	v := cmp.Or(r.ValueId, &acp.SetSessionConfigOptionValueId{})
	options, err := a.set(v.SessionId, string(v.ConfigId), string(v.Value))
	return acp.SetSessionConfigOptionResponse{ConfigOptions: options}, err
}

// set takes any model, since only the provider knows which exist.
func (a *agent) set(id acp.SessionId, name, value string) ([]acp.SessionConfigOption, error) {
	if valid := name == "model" && value != "" || name == "mode" && slices.Contains(Modes, value); !valid {
		return nil, acp.NewInvalidParams(map[string]any{"options": []string{"model", "mode"}, "modes": Modes})
	}
	s, err := a.find(id)
	if err != nil {
		return nil, err
	}
	s.settings.Store(name, value)
	return s.options(), nil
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
