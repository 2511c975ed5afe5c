package agent

import (
	"strings"
	"testing"

	"ralph/internal/proc"
	"ralph/internal/work"
)

var acpAgent = Agent{Name: "peer", Format: formatACP, Command: []string{"peer"}}

// converse plays a script in which "<" marks what the agent prints, "~" an update
// that it prints, and ">" a part of the message that it must have been sent.
func converse(t *testing.T, r Request, script string) *recorder {
	t.Helper()
	x := open(t, acpAgent, r)
	for line := range strings.Lines(script) {
		switch direction, message, _ := strings.Cut(strings.TrimSpace(line), " "); direction {
		case "<":
			x.print(message + "\n")
		case "~":
			x.print(`{"method":"session/update","params":{"update":` + message + "}}\n")
		case ">":
			if len(x.Input) == 0 {
				t.Fatalf("nothing was sent, want %s", message)
			}
			if sent := string(<-x.Input); !strings.Contains(sent, message) {
				t.Fatalf("sent %swant %s", sent, message)
			}
		}
	}
	return x
}

func TestACPResumesWithoutReplayingHistory(t *testing.T) {
	x := converse(t, Request{Prompt: "Go", Session: "s", Model: "m", Spent: work.Usage{Cost: new(1.0)}}, `
		> "initialize"
		< {"id":1,"result":{"agentCapabilities":{"loadSession":true}}}
		> "session/load","params":{"cwd":"/work","mcpServers":[],"sessionId":"s"}
		~ {"sessionUpdate":"agent_message_chunk","content":{"text":"Old"}}
		< {"id":2,"result":{"models":{"availableModels":[]}}}
		> "modelId":"m"
		< {"id":3,"result":{}}
		> "text":"Go"
		< {"id":"a","method":"fs/read_text_file"}
		> "code":-32601
		~ {"sessionUpdate":"tool_call","toolCallId":"1","kind":"execute","status":"pending"}
		~ {"sessionUpdate":"tool_call_update","toolCallId":"1","rawInput":{"command":"ls"}}
		~ {"sessionUpdate":"tool_call_update","toolCallId":"1","status":"completed","content":[]}
		~ {"sessionUpdate":"agent_message_chunk","content":{"text":"New"}}
		~ {"sessionUpdate":"usage_update","cost":{"amount":1.5,"currency":"USD"}}
		< {"id":4,"result":{"stopReason":"end_turn","usage":{"inputTokens":10,"outputTokens":3}}}`)
	if got, want := summary(x.Outcome(proc.Exit{})), `finished "New" session=s in=10 out=3 $0.50`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := strings.Join(x.events, "|"), "tool_start execute ls|tool_end execute|say New"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, open := <-x.Input; open {
		t.Error("stdin was left open")
	}
}

const acpOpening = `
	> "initialize"
	< {"id":1,"result":{}}
	> "session/new"
	< {"id":2,"result":{"sessionId":"s"}}
	> "session/prompt"
`

func TestACPPermissions(t *testing.T) {
	for _, c := range []struct {
		request            Request
		kind, path, answer string
	}{
		{Request{Permissions: Bypass}, "execute", "/etc", "yes"},
		{Request{Permissions: Edits}, "edit", "/work/a", "yes"},
		{Request{Permissions: Edits}, "edit", "/work/../a", "no"},
		{Request{Permissions: Edits}, "execute", "/work", "no"},
		{Request{Permissions: Bypass, ReadOnly: true}, "edit", "/work/a", "no"},
		{Request{ReadOnly: true}, "read", "/work/a", "yes"},
	} {
		converse(t, c.request, acpOpening+`< {"id":0,"method":"session/request_permission","params":{`+
			`"toolCall":{"kind":"`+c.kind+`","locations":[{"path":"`+c.path+`"}]},`+
			`"options":[{"kind":"allow_always","optionId":"ever"},{"kind":"allow_once","optionId":"yes"},`+
			`{"kind":"reject_once","optionId":"no"}]}}
			> "jsonrpc":"2.0","id":0,"result":{"outcome":{"optionId":"`+c.answer+`"`)
	}
}

func TestACPEndings(t *testing.T) {
	for answer, want := range map[string]work.Ending{
		`"result":{"stopReason":"refusal"}`:                             work.Errored,
		`"error":{"code":-32000}`:                                       work.LoggedOut,
		`"error":{"code":402}`:                                          work.NoCredit,
		`"error":{"code":-32603,"data":{"errorKind":"rate_limit"}}`:     work.Limited,
		`"error":{"code":-32603,"data":{"status":529}}`:                 work.Unavailable,
		`"result":{"stopReason":"max_tokens"}`:                          work.Errored,
		`"error":{"code":-32603,"data":{"type":"overloaded_error"}}`:    work.Unavailable,
		`"error":{"code":-32000,"data":{"code":"rate_limit_exceeded"}}`: work.Limited,
		`"error":{"code":429}`:                                          work.Limited,
		`"error":{"code":-32603,"data":"strange"}`:                      work.Errored,
	} {
		x := converse(t, Request{}, acpOpening+`< {"id":3,`+answer+`}`)
		if got := x.Outcome(proc.Exit{}).Ending; got != want {
			t.Errorf("%s: got %s, want %s", answer, got, want)
		}
	}
}

func TestACPOutlastsHugeLinesAndBursts(t *testing.T) {
	x := converse(t, Request{}, acpOpening)
	chunk := func(text string) string {
		return `{"method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk",` +
			`"content":{"type":"text","text":"` + text + `"}}}}` + "\n"
	}
	huge := strings.Repeat("<", 12<<20)
	x.print(chunk(huge))
	x.print(`{"id":7,"method":"fs/write_text_file","params":{"content":"` + huge + `"}}` + "\n")
	x.print(strings.Repeat(chunk("a"), 5000) + chunk("last") + `{"id":3,"result":{"stopReason":"end_turn"}}` + "\n")
	got := x.Outcome(proc.Exit{})
	if got.Ending != work.Finished || !strings.HasSuffix(got.Text, strings.Repeat("a", 5000)+"last") {
		t.Errorf("got %s (%s) with %d bytes of text", got.Ending, got.Error, len(got.Text))
	}
}

func TestACPTakesAnErrorWithNoIDForTheOpenCall(t *testing.T) {
	x := converse(t, Request{}, acpOpening+`
		< {"id":null,"result":{}}
		< {"id":null,"error":{"code":"odd","message":"Bad","data":{"details":"why"}}}`)
	if got, want := x.Outcome(proc.Exit{}).Error, "peer failed: Bad: why"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACPAgentThatDiesIsJudgedByItsExit(t *testing.T) {
	x := converse(t, Request{}, acpOpening)
	x.Close()
	if got := x.Outcome(proc.Exit{Code: 3}); !strings.HasSuffix(got.Error, "with no result") {
		t.Errorf("got %+v", got)
	}
	if _, open := <-x.Input; open {
		t.Error("stdin was left open")
	}
}

func TestACPChoosesAModelByItsOptionAndReadsGeminisUsage(t *testing.T) {
	x := converse(t, Request{Model: "m"}, `
		> "initialize"
		< {"id":1,"result":{}}
		> "mcpServers":[]
		< {"id":2,"result":{"sessionId":"s","configOptions":[`+
		`{"type":"select","id":"brain","name":"Model","category":"model","currentValue":"a","options":[]}]}}
		> "session/set_config_option","params":{"configId":"brain","sessionId":"s","value":"m"}
		< {"id":3,"result":{}}
		> "session/prompt"
		< {"id":4,"result":{"stopReason":"end_turn","_meta":{"quota":`+
		`{"token_count":{"input_tokens":10,"output_tokens":3}}}}}`)
	if got, want := summary(x.Outcome(proc.Exit{})), `finished "" session=s in=10 out=3`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACPSetsAModelOnlyWhereThatIsOffered(t *testing.T) {
	for _, session := range []string{`{"sessionId":"s"}`, `null`} {
		x := converse(t, Request{Model: "m"}, strings.Replace(acpOpening, `{"sessionId":"s"}`, session, 1))
		if !strings.Contains(strings.Join(x.events, "|"), "no choice of model") {
			t.Errorf("got %q", x.events)
		}
	}
	converse(t, Request{Model: "m"}, strings.NewReplacer("session/prompt", "session/set_config_option",
		`"s"}`, `"s","configOptions":[{"type":"select","id":"model"}]}`).Replace(acpOpening))

	opening := strings.NewReplacer("session/prompt", "session/set_model", `"s"}`, `"s","models":{}}`).Replace(acpOpening)
	x := converse(t, Request{Model: "m"}, opening+`< {"id":3,"error":{"code":-32601}}
		> "session/prompt"`)
	if !strings.Contains(strings.Join(x.events, "|"), "no choice of model") {
		t.Errorf("got %q", x.events)
	}
	x = converse(t, Request{Model: "m"}, opening+`< {"id":3,"error":{"code":-32602,"message":"Invalid params"}}`)
	if got := x.Outcome(proc.Exit{}).Ending; got != work.UnknownModel {
		t.Errorf("got %s", got)
	}
}

func TestACPAllowsAlwaysOnlyWhereAllIsAllowed(t *testing.T) {
	for permissions, want := range map[string]string{Bypass: `"optionId":"ever"`, Edits: `"cancelled"`} {
		converse(t, Request{Permissions: permissions}, acpOpening+`< {"id":0,"method":"session/request_permission",`+
			`"params":{"toolCall":{"kind":"edit"},"options":[{"kind":"allow_always","optionId":"ever"}]}}
			> `+want)
	}
}

func TestACPKeepsWhatEarlierMessagesSaidOfACall(t *testing.T) {
	x := converse(t, Request{Permissions: Edits}, acpOpening+`
		~ {"sessionUpdate":"tool_call","toolCallId":"1","kind":"read","title":"Look","status":"pending"}
		~ {"sessionUpdate":"tool_call_update","toolCallId":"1","status":"completed"}
		~ {"sessionUpdate":"tool_call","toolCallId":"2","kind":"edit","title":"Edit","locations":[{"path":"/etc/a"}]}
		< {"id":0,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"2"},`+
		`"options":[{"kind":"allow_once","optionId":"yes"},{"kind":"reject_once","optionId":"no"}]}}
		> "optionId":"no"
		~ {"sessionUpdate":"tool_call_update","toolCallId":"2","status":"failed"}`)
	want := "tool_start read Look|tool_end read|tool_start edit Edit|notice permission denied: Edit|tool_end edit denied"
	if got := strings.Join(x.events, "|"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
