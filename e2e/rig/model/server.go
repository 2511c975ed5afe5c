package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Every answer reports the same usage, so that tests can predict totals.
const (
	InputTokens  = 1000
	OutputTokens = 50
)

// Server serves a Script in the wire formats of Anthropic, OpenAI and Gemini.
type Server struct {
	URL string

	server *http.Server
	script Script
	lastID atomic.Int64

	mu       sync.Mutex
	requests []Request
	faults   []error
}

// An exchange is one request and its answer in a provider's wire format.
type exchange interface {
	request() Request
	answer(w http.ResponseWriter, a answer)
	fail(w http.ResponseWriter, f failure)
}

type answer struct {
	id   string
	text string
	call *call
}

// Start serves script on loopback until the test ends. The test fails if a
// request could not be read, or if the script wanted a tool that was not on offer.
func Start(t testing.TB, script Script) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{URL: "http://" + listener.Addr().String(), script: script}
	// Not httptest: its Close would wait for a script that is still blocked.
	s.server = &http.Server{Handler: http.HandlerFunc(s.serve)}
	go func() { _ = s.server.Serve(listener) }()
	t.Cleanup(func() {
		s.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, fault := range s.faults {
			t.Errorf("model: %v", fault)
		}
	})
	return s
}

// Close stops listening, which an agent cannot tell from a lost network.
func (s *Server) Close() { _ = s.server.Close() }

// Requests returns what the script has been asked so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	switch {
	case r.Method != http.MethodPost:
		http.NotFound(w, r)
	case strings.HasSuffix(path, "/count_tokens"), strings.HasSuffix(path, ":countTokens"):
		writeJSON(w, http.StatusOK, object{"input_tokens": InputTokens, "totalTokens": InputTokens})
	case strings.HasSuffix(path, "/messages"):
		s.exchange(w, r, &anthropic{})
	case strings.HasSuffix(path, "/responses"):
		s.exchange(w, r, &responses{})
	case strings.HasSuffix(path, "/chat/completions"):
		s.exchange(w, r, &chat{})
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		s.exchange(w, r, &gemini{path: path})
	default:
		http.NotFound(w, r)
	}
}

func (s *Server) exchange(w http.ResponseWriter, r *http.Request, ex exchange) {
	// Reading to the end is what lets net/http notice a later hang-up.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the agent was stopped while sending
	}
	if err := json.Unmarshal(body, ex); err != nil {
		s.reject(w, fmt.Errorf("reading a request to %s: %w", r.URL.Path, err))
		return
	}
	req := ex.request()
	req.Done = r.Context().Done()

	reply := s.ask(req)
	if reply.failure != nil {
		reply.failure.setRetryAfter(w.Header())
		ex.fail(w, *reply.failure)
		return
	}
	call, err := reply.callFor(req.Tools)
	if err != nil {
		s.reject(w, err)
		return
	}
	ex.answer(w, answer{id: strconv.FormatInt(s.lastID.Add(1), 10), text: reply.text, call: call})
}

// sideAnswer serves as a title, and as a verdict for gemini's router.
const sideAnswer = `{"title":"Test","complexity_score":1,"complexity_reasoning":"-",` +
	`"model_choice":"flash","reasoning":"-","next_speaker":"user"}`

func (s *Server) ask(req Request) Reply {
	// Agents offer no tools when they want a title or a routing decision, except codex.
	if len(req.Tools) == 0 || strings.HasPrefix(req.Prompt, "Generate a concise, single-line task title") {
		return Say(sideAnswer)
	}
	s.mu.Lock()
	s.requests = append(s.requests, req)
	s.mu.Unlock()
	return s.script(req)
}

// reject answers with a status that no agent retries.
func (s *Server) reject(w http.ResponseWriter, fault error) {
	s.mu.Lock()
	s.faults = append(s.faults, fault)
	s.mu.Unlock()
	writeJSON(w, http.StatusBadRequest, object{"error": object{"message": fault.Error()}})
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintln(w, encode(body))
}

// writeEvent sends one server-sent event, named after its type if it has one.
func writeEvent(w http.ResponseWriter, event object) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name, ok := event["type"]; ok {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", encode(event))
}
