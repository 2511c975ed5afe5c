package model

import (
	"context"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"
)

// providers holds one conversation in each wire format: two user messages, with a
// tool result after each.
var providers = map[string]struct{ path, tool, body string }{
	"anthropic": {"/v1/messages", "Bash",
		`{"model":"m","stream":true,"system":[{"text":"rules"}],"tools":[{"name":"Bash"}],"messages":[
		{"role":"user","content":"first"},
		{"role":"user","content":[{"type":"tool_result","content":"old"}]},
		{"role":"user","content":[{"type":"text","text":"second"}]},
		{"role":"assistant","content":"mine"},
		{"role":"user","content":[{"type":"tool_result","content":[{"text":"new"}]},` +
			`{"type":"text","text":"<system-reminder>"}]}]}`},
	"responses": {"/v1/responses", "exec_command",
		`{"model":"m","instructions":"rules","tools":[{"name":"exec_command"}],"input":[
		{"role":"user","content":[{"text":"first"}]},
		{"type":"function_call_output","output":"old"},
		{"role":"user","content":[{"text":"second"}]},
		{"role":"assistant","content":[{"text":"mine"}]},
		{"type":"custom_tool_call_output","output":[{"text":"new"}]},
		{"role":"developer","content":"<system-reminder>"}]}`},
	"chat": {"/v1/chat/completions", "run_commands",
		`{"model":"m","tools":[{"function":{"name":"run_commands"}}],"messages":[
		{"role":"system","content":"rules"},
		{"role":"user","content":"first"},
		{"role":"tool","content":"old"},
		{"role":"user","content":"second"},
		{"role":"assistant","content":null},
		{"role":"tool","content":"new"},
		{"role":"user","content":"<system-reminder>"}]}`},
	"gemini": {"/v1beta/models/m:streamGenerateContent", "run_shell_command",
		`{"systemInstruction":{"parts":[{"text":"rules"}]},
		"tools":[{"functionDeclarations":[{"name":"run_shell_command"}]}],"contents":[
		{"role":"user","parts":[{"text":"first"}]},
		{"role":"user","parts":[{"functionResponse":{"response":{"output":"old"}}}]},
		{"role":"user","parts":[{"text":"second"}]},
		{"role":"model","parts":[{"text":"mine"}]},
		{"role":"user","parts":[{"functionResponse":{"response":{"output":"new"}}},{"text":"<system-reminder>"}]}]}`},
}

func post(ctx context.Context, url, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	return http.DefaultClient.Do(req)
}

func ask(t *testing.T, url, body string) (status int, header http.Header, answer string) {
	t.Helper()
	resp, err := post(t.Context(), url, body)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, resp.Header, string(data)
}

func TestOneScriptServesEveryProvider(t *testing.T) {
	for name, p := range providers {
		t.Run(name, func(t *testing.T) {
			s := Start(t, Steps(Say("too early"), Shell("make test").Saying("Testing.")))
			_, _, answer := ask(t, s.URL+p.path, p.body)
			for _, want := range []string{p.tool, "make test", "Testing."} {
				if !strings.Contains(answer, want) {
					t.Errorf("the answer lacks %q:\n%s", want, answer)
				}
			}
			got := s.Requests()[0]
			want := Request{
				Model: "m", System: "rules\n<system-reminder>", Conversation: "first\nsecond", Prompt: "second",
				Step: 1, ToolOutput: "new", Tools: []string{p.tool}, Done: got.Done,
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("the script was asked\n%+v, want\n%+v", got, want)
			}
		})
	}
}

func TestFailures(t *testing.T) {
	for name, p := range providers {
		s := Start(t, func(Request) Reply { return Fail(http.StatusUnauthorized) })
		if status, _, _ := ask(t, s.URL+p.path, p.body); status != http.StatusUnauthorized {
			t.Errorf("%s: status = %d, want 401", name, status)
		}
		s = Start(t, func(Request) Reply { return UsageLimit(time.Now().Add(time.Hour)) })
		status, header, _ := ask(t, s.URL+p.path, p.body)
		wait, _ := time.ParseDuration(header.Get("Retry-After") + "s")
		if status != http.StatusTooManyRequests || wait < 59*time.Minute {
			t.Errorf("%s: status %d and a wait of %v, want 429 and an hour", name, status, wait)
		}
	}
}

func TestSideRequestsSpareTheScript(t *testing.T) {
	s := Start(t, Steps(Fail(http.StatusInternalServerError)))
	for path, body := range map[string]string{
		"/v1/messages":              `{"messages":[{"role":"user","content":"Give this a title"}]}`,
		"/v1/messages/count_tokens": providers["anthropic"].body,
	} {
		if status, _, _ := ask(t, s.URL+path, body); status != http.StatusOK {
			t.Errorf("%s: status = %d, want 200", path, status)
		}
	}
	if got := s.Requests(); len(got) != 0 {
		t.Errorf("the script was asked %+v", got)
	}
}

func TestHeldTurnSeesTheAgentHangUp(t *testing.T) {
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	released := make(chan struct{})
	s := Start(t, func(r Request) Reply {
		hangUp()
		<-r.Done
		close(released)
		return Say("too late")
	})
	p := providers["anthropic"]
	if resp, err := post(ctx, s.URL+p.path, p.body); err == nil {
		_ = resp.Body.Close()
		t.Fatal("a held turn was answered")
	}
	select {
	case <-released:
	case <-time.After(10 * time.Second):
		t.Fatal("the script is still waiting")
	}
}
