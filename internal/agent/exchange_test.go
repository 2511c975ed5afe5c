package agent

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"ralph/internal/proc"
	"ralph/internal/work"
)

// A recorder is an exchange that keeps its events.
type recorder struct {
	*Exchange
	events []string
}

func open(t testing.TB, a Agent, r Request) *recorder {
	t.Helper()
	x := &recorder{}
	var err error
	x.Exchange, err = a.Open(r, "/work", func(e Event) {
		x.events = append(x.events, strings.Join(strings.Fields(fmt.Sprint(e.Kind, " ", e.Tool, " ", e.Text)), " "))
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(x.Close)
	return x
}

// print writes in pieces that pay no heed to lines, as a pipe may deliver them.
func (x *recorder) print(output string) {
	for size := 7 + len(output)/100; output != ""; output = output[min(size, len(output)):] {
		_, _ = io.WriteString(x.Stdout, output[:min(size, len(output))])
	}
}

func summary(o work.Outcome) string {
	s := fmt.Sprintf("%s %q session=%s in=%d out=%d", o.Ending, o.Text, o.Session, o.Usage.Input, o.Usage.Output)
	if o.Usage.Cost != nil {
		s += fmt.Sprintf(" $%.2f", *o.Usage.Cost)
	}
	return s
}

func TestSuccessfulStreams(t *testing.T) {
	resume := Request{Session: "s", Spent: work.Usage{Input: 4, Output: 1, Cost: new(0.25)}}
	for format, c := range map[string]struct{ stream, events, fresh, resumed string }{
		"claude": {
			`{"type":"system","subtype":"init","session_id":"s","apiKeySource":"none"}
{"type":"system","subtype":"api_retry","attempt":1,"max_retries":9,"error_status":401,"error":"authentication_failed"}
{"type":"assistant","message":{"content":[{"type":"text","text":"Hi"},` +
				`{"type":"tool_use","id":"1","name":"Edit","input":{"file_path":"/work/a.go"}}]}}
{"type":"assistant","parent_tool_use_id":"1","message":{"content":[{"type":"text","text":"A subagent"}]}}
{"type":"user","message":{"content":[{"tool_use_id":"1","content":[{"type":"text"}]}]}}
not JSON
{"result":"Bye","total_cost_usd":1,` +
				`"usage":{"input_tokens":5,"cache_read_input_tokens":3,"cache_creation_input_tokens":2,` +
				`"output_tokens":3},` +
				`"permission_denials":[{"tool_name":"Bash","tool_input":{"command":"rm a"}}],"type":"result"}`,
			"notice authentication_failed (HTTP 401): retry 1 of 9|say Hi|tool_start Edit a.go|tool_end Edit|" +
				"notice not JSON|notice permission denied: Bash rm a",
			`finished "Bye" session=s in=10 out=3 $1.00`, `finished "Bye" session=s in=10 out=3 $0.75`,
		},
		"cline": {
			`{"type":"agent_event","event":{"type":"content_start","contentType":"text","text":"H"}}
{"type":"agent_event","event":{"type":"content_end","contentType":"text","text":"Hi"}}
{"type":"agent_event","event":{"type":"content_start","contentType":"tool",` +
				`"toolName":"run","toolCallId":"1","input":{"commands":["ls","pwd"]}}}
{"type":"agent_event","event":{"type":"content_end","contentType":"tool","toolCallId":"1","error":"no"}}
{"type":"run_result","finishReason":"completed","text":"Submission recorded (verified): Bye",` +
				`"usage":{"inputTokens":10,"outputTokens":3,"totalCost":0}}`,
			"say Hi|tool_start run ls; pwd|tool_end run no",
			`finished "Bye" session= in=10 out=3`, `finished "Bye" session= in=10 out=3`,
		},
		"codex": {
			`{"type":"thread.started","thread_id":"s"}
{"type":"error","message":"Reconnecting"}
{"type":"item.started","item":{"id":"1","type":"command_execution","command":"/bin/sh -lc 'ls a'"}}
{"type":"item.completed","item":{"id":"1","type":"command_execution","status":"failed","exit_code":2}}
{"type":"item.completed","item":{"id":"2","type":"file_change","changes":[{"path":"/work/a"},{"path":"/work/b"}]}}
{"type":"item.completed","item":{"id":"3","type":"agent_message","text":"Bye"}}
{"type":"turn.completed","usage":{"input_tokens":10,"cached_input_tokens":5,"output_tokens":3}}`,
			"notice Reconnecting|tool_start shell ls a|tool_end shell exit 2|" +
				"tool_start edit a, b|tool_end edit|say Bye",
			`finished "Bye" session=s in=10 out=3`, `finished "Bye" session=s in=6 out=2`,
		},
		"gemini": {
			`{"type":"init","session_id":"s"}
{"type":"message","role":"user","content":"The prompt"}
{"type":"message","role":"assistant","content":"Hi"}
{"type":"tool_use","tool_id":"1","tool_name":"grep","parameters":{"pattern":"x"}}
{"type":"tool_result","tool_id":"1","status":"success"}
{"type":"message","role":"assistant","content":"B"}
{"type":"message","role":"assistant","content":"ye"}
{"type":"result","status":"success","stats":{"input_tokens":10,"output_tokens":3}}`,
			"say Hi|tool_start grep x|tool_end grep|say Bye",
			`finished "Bye" session=s in=10 out=3`, `finished "Bye" session=s in=10 out=3`,
		},
		"opencode": {
			`{"type":"step_start","sessionID":"s"}
{"type":"tool_use","part":{"tool":"read","callID":"1","state":{"status":"completed","input":{"filePath":"a"}}}}
{"type":"step_finish","part":{"reason":"tool-calls","cost":0.5,"tokens":{"input":4,"output":1,"cache":{"read":2}}}}
{"type":"text","part":{"text":"Bye"}}
{"type":"step_finish","part":{"reason":"stop","cost":0.5,"tokens":{"input":4,"output":1,"reasoning":1}}}`,
			"tool_start read a|tool_end read|say Bye",
			`finished "Bye" session=s in=10 out=3 $1.00`, `finished "Bye" session=s in=10 out=3 $1.00`,
		},
	} {
		t.Run(format, func(t *testing.T) {
			for _, run := range []struct {
				request Request
				want    string
			}{{Request{}, c.fresh}, {resume, c.resumed}} {
				x := open(t, builtIn(format), run.request)
				x.print(c.stream)
				if got := summary(x.Outcome(proc.Exit{})); got != run.want {
					t.Errorf("got %s\nwant %s", got, run.want)
				}
				if got := strings.Join(x.events, "|"); got != c.events {
					t.Errorf("got %s\nwant %s", got, c.events)
				}
			}

			x := open(t, builtIn(format), Request{})
			x.print(c.stream[:strings.LastIndex(c.stream, "\n")])
			if got := x.Outcome(proc.Exit{}); got.Ending != work.Errored {
				t.Errorf("with no terminal event, exit 0 gave %s", got.Ending)
			}
		})
	}
}

func TestEndings(t *testing.T) {
	for _, c := range []struct {
		format, stdout, stderr string
		want                   work.Ending
	}{
		{"claude", `{"type":"result","subtype":"success","is_error":true,"api_error_status":400}`, "", work.Errored},
		{
			"claude", `{"type":"result","subtype":"success","is_error":true,"api_error_status":500}`,
			"", work.Unavailable,
		},
		{
			"claude", `{"type":"assistant","error":"server_error"}` + "\n" +
				`{"type":"result","is_error":true,"result":"API Error: Connection refused"}`, "", work.Unavailable,
		},
		{
			"cline", `{"type":"run_result","finishReason":"error","text":"Cannot connect to API: Unable to connect."}`,
			"", work.Unavailable,
		},
		{"cline", `{"type":"run_result","finishReason":"error","text":"Internal server error"}`, "", work.Unavailable},
		{
			"codex", `{"type":"turn.failed","error":{"message":"We’re currently experiencing high demand"}}`,
			"", work.Unavailable,
		},
		{
			"codex", `{"type":"turn.failed","error":{"message":"unexpected status 529 <unknown status code>"}}`,
			"", work.Unavailable,
		},
		{
			"gemini", `{"type":"result","status":"error","error":{"message":"exception TypeError: ` +
				`fetch failed sending request"}}`, "", work.Unavailable,
		},
		{"gemini", `{"type":"result","status":"error","error":{"message":"{\"code\":400}"}}`, "", work.Errored},
		{
			"gemini", `{"type":"result","status":"error"}`,
			`Attempt 9 failed with status 500. Retrying with backoff... {"code":500}` + "\n", work.Unavailable,
		},
		{"opencode", `{"type":"error","error":{"data":{"statusCode":502}}}`, "", work.Unavailable},
		{"opencode", `{"type":"error","error":{"data":{"message":"Cannot connect to API"}}}`, "", work.Unavailable},
		{"claude", `{"type":"result","subtype":"error_max_turns","errors":["too many"]}`, "", work.Errored},
		{"claude", `{"type":"result","is_error":true,"api_error_status":429}`, "", work.Limited},
		{
			"claude", `{"type":"assistant","error":"authentication_failed"}` + "\n" +
				`{"type":"result","is_error":true}`, "", work.LoggedOut,
		},
		{"claude", `{"type":"result","result":"I added a usage limit for those not logged in"}`, "", work.Finished},
		{"claude", `{"type":"system","subtype":"init"}`, "a tool says: not logged in", work.Errored},
		{
			"cline", `{"type":"agent_event","event":{"type":"error","errorClass":"auth"}}` + "\n" +
				`{"type":"run_result","finishReason":"error"}`, "", work.LoggedOut,
		},
		{"cline", `{"type":"run_result","finishReason":"error","text":"Over the rate limit"}`, "", work.Limited},
		{"cline", `{"type":"run_result","finishReason":"aborted","text":"I added a rate limit"}`, "", work.Errored},
		{"codex", `{"type":"error","message":"retrying after 401 Unauthorized"}`, "", work.LoggedOut},
		{"codex", `{"type":"turn.failed","error":{"message":"status: 429 Too Many Requests"}}`, "", work.Limited},
		{"gemini", `{"type":"result","status":"error","error":{"message":"{\"code\":401}"}}`, "", work.LoggedOut},
		{"gemini", `{"type":"result","status":"error","error":{"message":"{\"code\":500}"}}`, "", work.Unavailable},
		{"opencode", `{"type":"error","error":{"name":"ProviderAuthError"}}`, "", work.LoggedOut},
		{"opencode", `{"type":"error","error":{"data":{"statusCode":429}}}`, "", work.Limited},
		{
			"opencode", `{"type":"step_finish","part":{"reason":"stop"}}` + "\n" + `{"type":"step_start"}`, "",
			work.Errored,
		},
		{"opencode", "", "The API key is missing", work.LoggedOut},
	} {
		x := open(t, builtIn(c.format), Request{})
		_, _ = io.WriteString(x.Stderr, c.stderr)
		x.print(c.stdout)
		if got := x.Outcome(proc.Exit{Code: 1}); got.Ending != c.want ||
			(got.Error == "") != (c.want == work.Finished) {
			t.Errorf("%s: got %s (%s), want %s", c.stdout, got.Ending, got.Error, c.want)
		}
	}
}

func TestAnAgentIsStalledFromARetryUntilItsModelAnswers(t *testing.T) {
	const log = `timestamp=1 level=ERROR message="stream error" small=false error.error="AI_APICallError: ` +
		`Over the usage limit"` + "\n"
	for format, c := range map[string]struct{ stdout, stderr, answer, want string }{
		"claude": {
			`{"type":"system","subtype":"api_retry","error_status":500}`, "", `{"type":"assistant"}`,
			"cannot reach its model",
		},
		"codex": {
			`{"type":"error","message":"Reconnecting... waiting for network"}`, "", `{"type":"item.started"}`,
			"cannot reach its model",
		},
		"gemini": {
			"", "Attempt 1 failed. Retrying with backoff... Error: fetch failed\n", `{"type":"tool_use"}`,
			"cannot reach its model",
		},
		"opencode": {
			"", log + strings.NewReplacer("false", "true", "usage", "title").Replace(log), `{"type":"step_start"}`,
			"usage limit: Over the usage limit",
		},
	} {
		x := open(t, builtIn(format), Request{})
		x.print(c.stdout + "\n")
		_, _ = io.WriteString(x.Stderr, c.stderr)
		if _, reason, _ := x.Stalled(); !strings.Contains(reason, c.want) {
			t.Errorf("%s: got %q, want %q", format, reason, c.want)
		}
		x.print(c.answer + "\n")
		if _, reason, stalled := x.Stalled(); stalled {
			t.Errorf("%s: after an answer, got %q", format, reason)
		}
	}
}

func TestClaudeLimitHasItsResetTime(t *testing.T) {
	x := open(t, builtIn("claude"), Request{})
	x.print(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":2000000000}}
{"type":"result","is_error":true,"api_error_status":429}`)
	if got := x.Outcome(proc.Exit{}); got.Ending != work.Limited || got.ResetAt.Unix() != 2e9 {
		t.Errorf("got %+v", got)
	}
}

func TestCodexReset(t *testing.T) {
	now := time.Date(2030, 8, 1, 10, 0, 0, 0, time.UTC)
	for message, want := range map[string]time.Time{
		"Wait, or try again at 1:05 PM.":        now.Add(3*time.Hour + 6*time.Minute),
		"Try again at Aug 2nd, 2030 9:59 AM.":   now.Add(24 * time.Hour),
		"Try again at your earliest, or later.": {},
	} {
		if got := codexReset(message, now); !got.Equal(want) {
			t.Errorf("%s: got %v, want %v", message, got, want)
		}
	}
}

func TestOversizedLineKeepsBothEndsOfItsText(t *testing.T) {
	for _, filler := range []string{`x`, `\"`, `\\`, `\u00e9\n`} {
		x := open(t, builtIn("claude"), Request{})
		long := `"first ` + strings.Repeat(filler, 5<<20/len(filler)) + ` last"`
		x.print(`{"type":"assistant","message":{"content":[{"text":` + long + "}]}}\n" + `{"result":` + long +
			`,"type":"result"}`)
		got := x.Outcome(proc.Exit{})
		if got.Ending != work.Finished || !strings.HasSuffix(got.Text, "last") ||
			!strings.HasPrefix(x.events[0], "say first") {
			t.Errorf("%s: %s after %.30q", filler, got.Ending, x.events)
		}
	}
}

func FuzzDecoders(f *testing.F) {
	f.Add("{\n{}\n\n[1]\n{\"type\":7,\"message\":null}\n\xff")
	f.Add(`{"id":1,"result":{}}` + "\n" + `{"id":2,"error":{}}` + "\n" + `{"id":3,"error":{}}` + "\n" +
		`{"id":4,"method":"x"}`)
	f.Fuzz(func(t *testing.T, output string) {
		for format := range decoders {
			x := open(t, Agent{Format: format, Command: []string{"any"}}, Request{})
			x.print(output)
			if got := x.Outcome(proc.Exit{}); got.Ending == "" || len(got.Text) > maxText {
				t.Errorf("%s: %+v", format, got)
			}
		}
	})
}
