package apiagent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"net/http"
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

// after is time.After, but for tests.
var after = time.After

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

	s.messages, s.used = append(s.messages, llm.Message{User: true, Text: prompt}), llm.Usage{}
	reason, refusal := s.run(ctx)
	if ctx.Err() != nil { // the protocol wants this in place of any error that cancelling caused
		reason = acp.StopReasonCancelled
	} else if refusal != nil {
		return acp.PromptResponse{}, s.failure(refusal)
	}
	return acp.PromptResponse{StopReason: reason, Usage: s.usage()}, nil
}

func (s *session) run(ctx context.Context) (acp.StopReason, *llm.Error) {
	for range maxRequests {
		s.save()
		reply, err := s.ask(ctx)
		switch {
		case err != nil:
			return "", err
		case reply.Refused: // the protocol has a refused prompt left out of the next
			for last := (llm.Message{}); !last.User; s.messages = s.messages[:len(s.messages)-1] {
				last = s.messages[len(s.messages)-1]
			}
			return acp.StopReasonRefusal, nil
		case reply.Text != "" || reply.Calls != nil: // the APIs refuse an empty message
			s.messages = append(s.messages, reply.Message)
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
			s.save()
			s.call(ctx, &reply.Calls[i], reply.CutOff && i == len(reply.Calls)-1)
		}
	}
	return acp.StopReasonMaxTurnRequests, nil
}

// ask gets the model's next message. The retries are here, since the SDKs' own miss a stream that breaks.
func (s *session) ask(ctx context.Context) (llm.Reply, *llm.Error) {
	for retries := 0; ctx.Err() == nil; retries++ {
		s.trim()
		reply, err := s.request(ctx)
		if err == nil {
			return reply, nil
		}
		e := &llm.Error{Message: err.Error()} // unless the provider gave one
		if _ = errors.As(err, &e); e.TooLong() {
			if s.window = min(s.window, s.size()*3/4); s.trim() {
				continue
			}
		}
		if ctx.Err() != nil || !e.Transient() || retries >= maxRetries || e.RetryAfter > longestWait {
			return reply, e
		}
		wait := cmp.Or(e.RetryAfter, firstWait<<retries+mathrand.N(firstWait))
		fmt.Fprintf(s.Log, "%s; trying again in %s\n", s.Mask(e.Error()), wait.Round(100*time.Millisecond))
		select {
		case <-after(wait):
		case <-ctx.Done():
		}
	}
	return llm.Reply{}, &llm.Error{Message: "cancelled"}
}

func (s *session) request(ctx context.Context) (llm.Reply, error) {
	r := llm.Request{Model: s.setting("model"), System: s.system, Session: string(s.id), Messages: s.messages}
	readOnly := s.setting("mode") == ReadOnly
	for _, tool := range s.tools {
		if !readOnly || tool.Reads() {
			r.Tools = append(r.Tools, tool.Tool)
		}
	}
	if signer := fmt.Sprint(r.Model, readOnly); signer != s.signedBy {
		s.signedBy = signer
		s.dropReasoning()
	}
	spoke := false
	reply, err := s.Provider(r.Model).Stream(ctx, r, func(words string) {
		if words != "" {
			spoke = true
			s.tell(ctx, acp.UpdateAgentMessageText(words))
		}
	})
	if spoke && err != nil && ctx.Err() == nil { // a chunk cannot be taken back
		s.tell(ctx, acp.UpdateAgentMessageText("\n[this answer broke off]\n"))
	}
	if s.used.Add(reply.Usage); reply.Usage.Total() > 0 {
		// No API says what a request cost, so none is given. The tokens are for a client that gets no last answer.
		used, _ := json.Marshal(s.usage())
		s.tell(ctx, acp.SessionUpdate{UsageUpdate: &acp.SessionUsageUpdate{
			Used: reply.Usage.Total(), Size: int64(s.window), Meta: acp.Meta{"usage": used},
		}})
	}
	return reply, err
}

func (s *session) usage() *acp.Usage {
	u := s.used
	return &acp.Usage{
		InputTokens: u.Input, OutputTokens: u.Output, TotalTokens: u.Total(),
		CachedReadTokens: &u.CacheRead, CachedWriteTokens: &u.CacheWrite,
	}
}

// failure has data by which a client can tell a limit from a lack of credit or an unknown model.
func (s *session) failure(e *llm.Error) error {
	data := struct {
		*llm.Error
		RetryAfter float64    `json:"retryAfter,omitempty"`
		Usage      *acp.Usage `json:"usage"`
	}{e, math.Ceil(e.RetryAfter.Seconds()), s.usage()}
	answer := acp.NewInternalError(data)
	if e.Status == http.StatusUnauthorized {
		answer = acp.NewAuthRequired(data)
	}
	if answer.Message = s.Mask(e.Error()); e.Status == http.StatusNotFound {
		answer.Message += " (check the API's address, and that it has the model " + s.setting("model") + ")"
	}
	return answer
}
