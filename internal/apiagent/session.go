package apiagent

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/apiagent/llm"
	"ralph/internal/apiagent/tools"
)

// A session is one conversation.
type session struct {
	*agent
	id          acp.SessionId
	dir, system string
	tools       []tools.Tool
	servers     []io.Closer
	settings    sync.Map // "mode" and "model", which the client may change during a prompt
	life        context.Context
	end         func()

	busy     sync.Mutex // held by a prompt; it guards the rest
	messages []llm.Message
	window   int       // the model's, in tokens, which a refusal can show to be smaller
	used     llm.Usage // by the latest prompt
	signedBy string    // the model and mode for which the messages' reasoning holds
}

// open starts a session in dir, and replays the saved conversation id unless that is empty.
func (a *agent) open(ctx context.Context, id acp.SessionId, dir string, servers []acp.McpServer) (*session, error) {
	if a.Provider(a.Model) == nil {
		return nil, acp.NewRequestError(acp.NewAuthRequired(nil).Code, "Authentication required: "+
			"set ANTHROPIC_API_KEY or OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key", nil)
	} else if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return nil, acp.NewInvalidParams(map[string]any{"error": "cwd must be the absolute path of a folder: " + dir})
	}
	if old, err := a.find(id); err == nil {
		old.close()
	}
	s := &session{agent: a, id: id, dir: tools.Resolve(dir, ""), tools: tools.Builtin(), window: a.Context}
	if id == "" {
		s.id = acp.SessionId(rand.Text())
		forgetOld(a.State)
	} else if err := s.load(ctx); err != nil {
		return nil, acp.NewRequestError(resourceNotFound, "cannot load the conversation: "+err.Error(), nil)
	}
	s.system = a.Mask(systemPrompt(s.dir, id != ""))
	s.life, s.end = context.WithCancel(context.Background())
	s.settings.Store("mode", a.Mode)
	s.settings.Store("model", a.Model)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, server := range servers {
		if server.Stdio == nil { // Initialize offers no other kind
			continue
		}
		if more, closer, err := tools.Connect(ctx, s.dir, *server.Stdio); err != nil {
			fmt.Fprintf(a.Log, "going on without the MCP server %s: %v\n", server.Stdio.Name, err)
		} else {
			s.tools, s.servers = append(s.tools, more...), append(s.servers, closer)
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sessions[s.id] = s
	return s, nil
}

// close returns once the running prompt has stopped its command and saved the conversation.
func (s *session) close() {
	s.end()
	s.busy.Lock()
	defer s.busy.Unlock()
	for _, server := range s.servers {
		_ = server.Close()
	}
}

func (s *session) setting(name string) string {
	value, _ := s.settings.Load(name)
	return fmt.Sprint(value)
}

func (s *session) modes() *acp.SessionModeState {
	state := &acp.SessionModeState{CurrentModeId: acp.SessionModeId(s.setting("mode"))}
	for _, mode := range Modes {
		state.AvailableModes = append(state.AvailableModes, acp.SessionMode{Id: acp.SessionModeId(mode), Name: mode})
	}
	return state
}

func (s *session) options() []acp.SessionConfigOption {
	option := func(id string, values []string) acp.SessionConfigOption {
		var choices acp.SessionConfigSelectOptionsUngrouped
		for _, value := range values {
			choices = append(choices, acp.SessionConfigSelectOption{Name: value, Value: acp.SessionConfigValueId(value)})
		}
		o := acp.NewSessionConfigOptionSelect(acp.SessionConfigValueId(s.setting(id)),
			acp.SessionConfigSelectOptions{Ungrouped: &choices})
		o.Select.Id, o.Select.Name, o.Select.Category = acp.SessionConfigId(id), id, new(acp.SessionConfigOptionCategory(id))
		return o
	}
	models := slices.Compact([]string{s.Model, s.setting("model")})
	return []acp.SessionConfigOption{option("mode", Modes), option("model", models)}
}

// tell sends an update, even of a prompt that is cancelled. A client that has gone ends the prompt by itself.
func (s *session) tell(ctx context.Context, u acp.SessionUpdate) {
	_ = s.client.SessionUpdate(context.WithoutCancel(ctx), acp.SessionNotification{SessionId: s.id, Update: u})
}
