package apiagent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"ralph/internal/apiagent/llm"
)

const (
	maxRequests = 1000 // in one turn
	maxRetries  = 4
	firstWait   = 500 * time.Millisecond
	longestWait = time.Minute // a longer one is the client's to decide on
)

// A turn answers one prompt.
type turn struct {
	*session
	used llm.Usage
}

func (s *session) prompt(ctx context.Context, prompt string) (acp.PromptResponse, error) {
	if strings.TrimSpace(prompt) == "" {
		return acp.PromptResponse{}, acp.NewInvalidParams(map[string]any{"error": "the prompt has no text"})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	s.busy.Lock()
	defer s.busy.Unlock()
	defer s.save()

	t := &turn{session: s}
	s.messages = append(s.messages, llm.Message{User: true, Text: prompt})
	reason, err := t.run(ctx)
	if ctx.Err() != nil { // the protocol wants this in place of any error that cancelling caused
		reason, err = acp.StopReasonCancelled, nil
	}
	if err != nil {
		return acp.PromptResponse{}, t.failure(err)
	}
	return acp.PromptResponse{StopReason: reason, Usage: t.usage()}, nil
}

func (t *turn) run(ctx context.Context) (acp.StopReason, error) {
	for range maxRequests {
		t.save()
		reply, err := t.ask(ctx)
		switch {
		case err != nil:
			return "", err
		case reply.Refused: // the protocol has a refused prompt left out of the next
			for last := (llm.Message{}); !last.User; t.messages = t.messages[:len(t.messages)-1] {
				last = t.messages[len(t.messages)-1]
			}
			return acp.StopReasonRefusal, nil
		case reply.Text != "" || reply.Calls != nil: // the APIs refuse an empty message
			t.messages = append(t.messages, reply.Message)
		}
		if reply.Calls == nil && reply.CutOff {
			return acp.StopReasonMaxTokens, nil
		} else if reply.Calls == nil {
			return acp.StopReasonEndTurn, nil
		}
		for i := range reply.Calls {
			call := &reply.Calls[i]
			call.ID = cmp.Or(call.ID, "call_"+rand.Text()) // some local servers give none
			call.Result, call.Failed = "Interrupted: this call may have run in part, or not at all.", true
		}
		for i := 0; i < len(reply.Calls) && ctx.Err() == nil; i++ {
			t.save()
			t.call(ctx, &reply.Calls[i], reply.CutOff && i == len(reply.Calls)-1)
		}
	}
	return acp.StopReasonMaxTurnRequests, nil
}

// ask gets the model's next message. The retries are here, since the SDKs' own miss a stream that breaks.
func (t *turn) ask(ctx context.Context) (llm.Reply, error) {
	for retries := 0; ctx.Err() == nil; {
		t.trim()
		reply, err := t.request(ctx)
		if err == nil || ctx.Err() != nil {
			return reply, err
		}
		e := asError(err)
		if e.TooLong() {
			if t.Context = min(t.Context, t.size()*3/4); t.trim() {
				continue
			}
		}
		if !e.Transient() || retries == maxRetries || e.RetryAfter > longestWait {
			return reply, e
		}
		wait := cmp.Or(e.RetryAfter, firstWait<<retries+mathrand.N(firstWait))
		fmt.Fprintf(t.Log, "%s; trying again in %s\n", t.Mask(e.Error()), wait.Round(100*time.Millisecond))
		select {
		case <-t.After(wait):
		case <-ctx.Done():
		}
		retries++
	}
	return llm.Reply{}, ctx.Err()
}

func (t *turn) request(ctx context.Context) (llm.Reply, error) {
	r := llm.Request{Model: t.setting("model"), System: t.system, Session: string(t.id), Messages: t.messages}
	readOnly := t.setting("mode") == ReadOnly
	for _, tool := range t.tools {
		if !readOnly || tool.Reads() {
			r.Tools = append(r.Tools, tool.Tool)
		}
	}
	if signer := fmt.Sprint(r.Model, readOnly); signer != t.signedBy {
		t.signedBy = signer
		t.dropReasoning()
	}
	spoke := false
	reply, err := t.Provider(r.Model).Stream(ctx, r, func(words string) {
		if words != "" {
			spoke = true
			t.tell(ctx, acp.UpdateAgentMessageText(words))
		}
	})
	if spoke && err != nil && ctx.Err() == nil { // a chunk cannot be taken back
		t.tell(ctx, acp.UpdateAgentMessageText("\n[this answer broke off]\n"))
	}
	if t.used.Add(reply.Usage); reply.Usage.Total() > 0 {
		// No API says what a request cost, so none is given. The tokens are for a client that gets no last answer.
		used, _ := json.Marshal(t.usage())
		t.tell(ctx, acp.SessionUpdate{UsageUpdate: &acp.SessionUsageUpdate{
			Used: reply.Usage.Total(), Size: int64(t.Context), Meta: acp.Meta{"usage": used},
		}})
	}
	return reply, err
}

func (t *turn) usage() *acp.Usage {
	u := t.used
	return &acp.Usage{
		InputTokens: u.Input, OutputTokens: u.Output, TotalTokens: u.Total(),
		CachedReadTokens: &u.CacheRead, CachedWriteTokens: &u.CacheWrite,
	}
}

func asError(err error) *llm.Error {
	if e, ok := errors.AsType[*llm.Error](err); ok {
		return e
	}
	return &llm.Error{Message: err.Error()}
}
