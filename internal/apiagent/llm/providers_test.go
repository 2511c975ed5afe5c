package llm_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"ralph/internal/apiagent/llm"
	"ralph/internal/apiagent/llm/anthropic"
	"ralph/internal/apiagent/llm/openai"
)

// Each stream says "Hi there", and is cut off in a call. Next has what the request after it must hold.
var apis = map[string]struct {
	connect func() llm.Provider
	events  []string
	broken  string
	next    map[string]string
}{
	"anthropic": {anthropic.New, []string{
		`{"type":"message_start","message":{` +
			`"usage":{"input_tokens":1,"cache_read_input_tokens":30,"cache_creation_input_tokens":400}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"signed"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"text"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Hi "}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"there"}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"c","name":"tool"}}`,
		`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"a\""}}`,
		`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":":"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"output_tokens":2}}`,
	}, `{"type":"error","error":{"type":"rate_limit_error","message":"slow"}}`, map[string]string{
		"system.0.cache_control.type": "ephemeral", "messages.2.content.0.cache_control.type": "ephemeral",
		"messages.1.content.0.signature": "signed", "messages.1.content.2.input": "{}",
		"messages.2.content.0.is_error": "true", "tools.0.input_schema": `{"type":"object"}`,
	}},
	"chat": {func() llm.Provider { return openai.New(openai.Chat) }, []string{
		`{"choices":[{"delta":{"content":"Hi "}}]}`,
		`{"choices":[{"delta":{"content":"there"}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c","function":{"name":"tool","arguments":"{\"a\""}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":"}}]},"finish_reason":"length"}]}`,
		`{"choices":[],"usage":{"prompt_tokens":431,"completion_tokens":2,` +
			`"prompt_tokens_details":{"cached_tokens":30,"cache_write_tokens":400}}}`,
	}, `{"error":{"code":429,"message":"slow"}}`, map[string]string{
		"stream_options.include_usage": "true", "messages.2.tool_calls.0.function.arguments": "{}",
		"messages.3.tool_call_id": "c", "tools.0.function.parameters.type": "object",
	}},
	"responses": {func() llm.Provider { return openai.New(openai.Responses) }, []string{
		`{"type":"response.output_text.delta","delta":"Hi "}`,
		`{"type":"response.output_text.delta","delta":"there"}`,
		`{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"Hi there"}]}}`,
		`{"type":"response.output_item.done",` +
			`"item":{"type":"function_call","call_id":"c","name":"tool","arguments":"{\"a\":"}}`,
		`{"type":"response.incomplete","response":{"usage":{"input_tokens":431,"output_tokens":2,` +
			`"input_tokens_details":{"cached_tokens":30,"cache_write_tokens":400}}}}`,
	}, `{"type":"response.failed",` +
		`"response":{"error":{"code":"rate_limit_exceeded","message":"slow"}}}`, map[string]string{
		"prompt_cache_key": "s", "store": "false", "input.2.arguments": "{}", "input.3.call_id": "c", "input.3.output": "no",
	}},
}

func serve(t *testing.T, handle http.HandlerFunc) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	for _, maker := range []string{"ANTHROPIC", "OPENAI"} {
		t.Setenv(maker+"_BASE_URL", server.URL)
		t.Setenv(maker+"_API_KEY", "made-up")
		t.Setenv(maker+"_CUSTOM_HEADERS", "")
	}
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "")
}

func send(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", gjson.Get(e, "type"), e)
	}
}

func request() llm.Request {
	return llm.Request{
		Model: "m", System: "Rules.", Session: "s", Messages: []llm.Message{{User: true, Text: "Go."}},
		Tools: []llm.Tool{{Name: "tool", Schema: map[string]any{"type": "object"}}},
	}
}

func TestAStreamBecomesAMessageThatTheAPITakesBack(t *testing.T) {
	for name, api := range apis {
		t.Run(name, func(t *testing.T) {
			bodies := make(chan []byte, 2)
			serve(t, func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.Header.Get("X-Api-Key")+r.Header.Get("Authorization"), "made-up") {
					t.Error("the key was not sent")
				}
				body, _ := io.ReadAll(r.Body)
				bodies <- body
				send(w, api.events...)
			})
			var pieces []string
			p, r := api.connect(), request()
			reply, err := p.Stream(t.Context(), r, func(s string) { pieces = append(pieces, s) })
			pieces = slices.DeleteFunc(pieces, func(s string) bool { return s == "" })
			got := fmt.Sprintln(strings.Join(pieces, "|"), reply.Text, reply.Calls, reply.CutOff, reply.Usage, err)
			if want := "Hi |there Hi there [{c tool {\"a\":  false}] true {1 2 30 400} <nil>\n"; got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
			reply.Calls[0].Result, reply.Calls[0].Failed = "no", true
			r.Messages = append(r.Messages, reply.Message)
			if _, err := p.Stream(t.Context(), r, func(string) {}); err != nil {
				t.Fatal(err)
			}
			<-bodies
			body := <-bodies
			for path, want := range api.next {
				if gjson.GetBytes(body, path).String() != want {
					t.Errorf("%s is not %s in %s", path, want, body)
				}
			}
		})
	}
}

func TestEveryFailureIsAnErrorWithItsFields(t *testing.T) {
	for name, api := range apis {
		for _, c := range []struct {
			status int
			body   string
			want   llm.Error
		}{
			{429, `{"error":{"type":"t","code":"c","message":"m"}}`, llm.Error{Status: 429, Type: "t", Code: "c", Message: "m"}},
			{404, `{"error":"no such model"}`, llm.Error{Status: 404, Message: "no such model"}},
			{502, `<h1>Down</h1>`, llm.Error{Status: 502, Message: "<h1>Down</h1>"}},
			{200, api.broken, llm.Error{Status: 429, Message: "slow"}},
			{200, api.events[0], llm.Error{Message: "the answer ended before it was complete"}},
		} {
			requests := make(chan bool, 9)
			serve(t, func(w http.ResponseWriter, _ *http.Request) {
				if requests <- true; c.status == http.StatusOK {
					send(w, c.body)
					return
				}
				w.Header().Set("Retry-After", "7")
				w.Header().Set("X-Should-Retry", "false")
				http.Error(w, c.body, c.status)
			})
			_, err := api.connect().Stream(t.Context(), request(), func(string) {})
			got, ok := errors.AsType[*llm.Error](err)
			if !ok {
				t.Fatalf("%s, %s: %v", name, c.body, err)
			}
			if c.status == http.StatusOK {
				got.Type, got.Code = "", ""
			} else {
				c.want.RetryAfter, c.want.Final = 7*time.Second, true
			}
			if *got != c.want || len(requests) != 1 {
				t.Errorf("%s, %s: %+v after %d requests", name, c.body, *got, len(requests))
			}
		}
	}
}

func TestABlockMayComeWholeInItsStart(t *testing.T) {
	serve(t, func(w http.ResponseWriter, _ *http.Request) {
		send(w, `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Hi"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"c","name":"t","input":{"a":1}}}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`)
	})
	said := ""
	reply, err := anthropic.New().Stream(t.Context(), request(), func(s string) { said += s })
	got := fmt.Sprintln(said, reply.Text, reply.Calls, err)
	if want := "Hi Hi [{c t {\"a\":1}  false}] <nil>\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
