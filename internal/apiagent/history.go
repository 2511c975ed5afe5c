package apiagent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/apiagent/llm"
	"ralph/internal/text"
)

const (
	bytesPerToken = 3 // fewer than in most text, so that sizes err on the high side
	keptFor       = 30 * 24 * time.Hour
	trimmedResult = "[removed to save space; call the tool again if you need it]"
	trimmedInput  = `{"removed":"to save space"}`
)

// size estimates the conversation's tokens.
func (s *session) size() int {
	n := len(s.system)
	for _, m := range s.messages {
		n += len(m.Text)
		for _, call := range m.Calls {
			n += len(call.Input) + len(call.Result)
		}
	}
	return n / bytesPerToken
}

// trim removes the oldest tool output once the context is three quarters full, and
// reports whether it did. It goes down to half, since each trim spoils the cache.
// What anyone said stays, and so does output that the model has yet to see.
func (s *session) trim() (trimmed bool) {
	if s.size() < s.window*3/4 {
		return false
	}
	excess := (s.size() - s.window/2) * bytesPerToken
	cut := func(field *string, note string) {
		if excess > 0 && len(*field) > 500 {
			excess, *field, trimmed = excess-len(*field)+len(note), note, true
		}
	}
	for _, m := range s.messages[:len(s.messages)-1] {
		for i := range m.Calls {
			cut(&m.Calls[i].Result, trimmedResult)
			cut(&m.Calls[i].Input, trimmedInput)
		}
	}
	if trimmed {
		s.dropReasoning()
	}
	return trimmed
}

func (s *session) dropReasoning() {
	for i := range s.messages {
		s.messages[i].Native = nil
	}
}

// save replaces the file in one step, so that a kill leaves a conversation that opens. Work goes on without it.
func (s *session) save() {
	if s.State == "" {
		return
	}
	path := filepath.Join(s.State, string(s.id)+".json")
	draft := fmt.Sprint(path, ".", os.Getpid())
	data, err := json.Marshal(map[string]any{"messages": s.messages})
	if err = errors.Join(err, os.MkdirAll(s.State, 0o700), os.WriteFile(draft, data, 0o600)); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		fmt.Fprintln(s.Log, "cannot save the conversation:", err)
	}
}

var sessionID = text.Regexp(`^[A-Z2-7]{26,}$`)

// load reads the saved conversation, and shows it to the client.
func (s *session) load(ctx context.Context) error {
	if s.State == "" || !sessionID().MatchString(string(s.id)) {
		return fmt.Errorf("%q is not the id of one", s.id)
	}
	data, err := os.ReadFile(filepath.Join(s.State, string(s.id)+".json"))
	if err := cmp.Or(err, json.Unmarshal(data, &struct{ Messages *[]llm.Message }{&s.messages})); err != nil {
		return err
	}
	for _, m := range s.messages {
		if m.User {
			s.tell(ctx, acp.UpdateUserMessageText(m.Text))
		} else if m.Text != "" {
			s.tell(ctx, acp.UpdateAgentMessageText(m.Text))
		}
		for _, call := range m.Calls {
			s.tell(ctx, acp.StartToolCall(acp.ToolCallId(call.ID), call.Name, acp.WithStartRawInput(call.Object())))
			s.showResult(ctx, call, false)
		}
	}
	return nil
}

// forgetOld removes the conversations that nobody has continued for a long time.
func forgetOld(state string) {
	entries, _ := os.ReadDir(state)
	for _, entry := range entries {
		id, _, _ := strings.Cut(entry.Name(), ".json")
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor && sessionID().MatchString(id) {
			_ = os.Remove(filepath.Join(state, entry.Name()))
		}
	}
}
