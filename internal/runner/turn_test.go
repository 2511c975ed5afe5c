package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph/e2e/rig"
	"ralph/internal/agent"
	"ralph/internal/proc"
	"ralph/internal/work"
)

// Some of claude's events.
const (
	initEvent   = `{"type":"system","subtype":"init","session_id":"s1"}`
	resultEvent = `{"type":"result","result":"done","total_cost_usd":0.5}`
)

// Shell commands that print such events.
const (
	claudeInit = `echo '` + initEvent + `'; `
	claudeSay  = `echo '{"type":"assistant","message":{"id":"m1","usage":{"input_tokens":7},` +
		`"content":[{"type":"text","text":"working"}]}}'; `
	claudeResult = `echo '` + resultEvent + `'; `
	claudeError  = `echo '{"type":"result","is_error":true,"result":"stopped","total_cost_usd":0.25}'; `
)

// hang idles in a way that lets a shell run its traps.
const hang = `while :; do sleep 0.1; done`

func TestMain(m *testing.M) {
	proc.Main()
	rig.Main(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scripted(t *testing.T, format, script string) Turn {
	t.Helper()
	return Turn{
		ID:      t.Name() + time.Now().String(),
		Dir:     t.TempDir(),
		Log:     filepath.Join(t.TempDir(), "logs", "turn.jsonl"),
		Agent:   agent.Agent{Name: "fake", Format: format, Command: []string{"/bin/sh", "-c", script}},
		Request: agent.Request{Prompt: "the prompt"},
		Timeout: time.Minute,
	}
}

func run(t *testing.T, turn Turn) (outcome work.Outcome, events []agent.Event) {
	t.Helper()
	outcome = RunTurn(t.Context(), turn, nil, func(e agent.Event) { events = append(events, e) })
	return outcome, events
}

func wantEnding(t *testing.T, got work.Outcome, ending work.Ending, inError string) {
	t.Helper()
	if got.Ending != ending || !strings.Contains(got.Error, inError) {
		t.Errorf("the turn ended %s with %q, want %s with %q", got.Ending, got.Error, ending, inError)
	}
}

func TestTurnSurvivesJSON(t *testing.T) {
	turn := scripted(t, "text", "true")
	turn.Env, turn.Idle = []string{"A=b"}, time.Second
	turn.Request = agent.Request{Session: "s", ReadOnly: true, Spent: work.Usage{Cost: new(0.5)}}
	data, err := json.Marshal(turn)
	must(t, err)
	var back Turn
	must(t, json.Unmarshal(data, &back))
	if !reflect.DeepEqual(back, turn) {
		t.Errorf("got %+v, want %+v", back, turn)
	}
}

func TestTextAgentGetsItsPromptAndEnvironment(t *testing.T) {
	t.Setenv("GIT_DIR", "/elsewhere")
	t.Setenv("CLAUDECODE", "1")
	t.Setenv("RALPH_TURN", "outer")
	t.Setenv("KEPT", "kept")
	turn := scripted(t, "text", `cat; echo; echo $GIT_DIR $CLAUDECODE $KEPT $RALPH_TASK "$RALPH_TURN"`)
	turn.Env = []string{"RALPH_TASK=T1"}
	got, events := run(t, turn)
	wantEnding(t, got, work.Finished, "")
	if want := "the prompt\nkept T1 " + turn.ID; got.Text != want || len(events) != 2 {
		t.Errorf("got %q in %v, want %q in two events", got.Text, events, want)
	}

	turn.Agent.Command = []string{"printenv", "PWD"} // a shell would set it by itself
	if got, _ := run(t, turn); got.Text != turn.Dir {
		t.Errorf("PWD is %q, want %q", got.Text, turn.Dir)
	}
}

func TestEndings(t *testing.T) {
	for name, c := range map[string]struct {
		format, script string
		ending         work.Ending
		inError, text  string
	}{
		"text fails":      {"text", `echo tried; echo oops >&2; exit 3`, work.Errored, "exit 3\noops", "tried"},
		"text is hostile": {"text", `printf 'a\033[2Jb\377'`, work.Finished, "", "ab\uFFFD"},
		"prose is no verdict": {
			"text", `echo usage limit; echo not logged in >&2; exit 1`, work.Errored, "exit 1", "usage limit",
		},
		"exit 0 is no result":  {"claude", claudeSay, work.Errored, "exit 0 with no result", "working"},
		"stdout is held open":  {"claude", `sleep 600 & ` + claudeResult, work.Finished, "", "done"},
		"the keeper is killed": {"text", `sleep 600 & kill -KILL $PPID; wait`, work.Errored, "SIGKILL", ""},
		"login is refused": {
			"claude", `echo '{"type":"system","subtype":"api_retry","error_status":401}'; ` + hang,
			work.LoggedOut, "/login", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			turn := scripted(t, c.format, c.script)
			turn.Request.Prompt = strings.Repeat("never read ", 100_000)
			got, _ := run(t, turn)
			wantEnding(t, got, c.ending, c.inError)
			if got.Text != c.text {
				t.Errorf("last words %q, want %q", got.Text, c.text)
			}
		})
	}
}

func TestUnstartable(t *testing.T) {
	turn := scripted(t, "text", "true")
	turn.Dir += "/gone"
	got, _ := run(t, turn)
	wantEnding(t, got, work.Unstartable, "gone")

	turn.Agent = agent.Agent{}
	got, _ = run(t, turn)
	wantEnding(t, got, work.Unstartable, "no command")
}

func TestCancelKeepsSessionAndUsage(t *testing.T) {
	turn := scripted(t, "claude", `bye() { `+claudeError+` exit 0; }; trap bye INT; `+claudeInit+claudeSay+hang)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got := RunTurn(ctx, turn, nil, func(agent.Event) { cancel() })
	want := work.Outcome{
		Ending: work.Interrupted, Error: interrupted.reason, Text: "working", Session: "s1",
		Usage: work.Usage{Input: 7, Cost: new(0.25)},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// hurry makes grace periods a hundred times shorter.
func hurry(t *testing.T) {
	t.Helper()
	glanceEvery = glance / 100
	t.Cleanup(func() { glanceEvery = glance })
}

const detached = `perl -MPOSIX -e 'setsid; exec @ARGV' `

func TestAnAgentThatHangsAfterItsResultHasFinished(t *testing.T) {
	hurry(t)
	for name, c := range map[string]struct{ format, script string }{
		"claude":           {"claude", `bye() { ` + claudeError + ` exit 1; }; trap bye INT; ` + claudeResult + hang},
		"it says so":       {"claude", claudeState("running") + claudeResult + claudeState("idle") + hang},
		"beside a daemon":  {"claude", `(` + detached + `sleep 600 &); ` + claudeResult + hang},
		"beside a server":  {"claude", detached + `sleep 600 & ` + claudeResult + `wait`},
		"with an MCP tool": {"codex", `sleep 600 & echo '{"type":"turn.completed"}'; wait`},
	} {
		got, events := run(t, scripted(t, c.format, c.script))
		if wantEnding(t, got, work.Finished, ""); !strings.Contains(fmt.Sprint(events), "did not exit") {
			t.Errorf("%s: %v", name, events)
		}
	}
}

func claudeState(state string) string {
	return `echo '{"type":"system","subtype":"session_state_changed","state":"` + state + `"}'; `
}

func TestAGraceLastsWhileTheAgentComputes(t *testing.T) {
	x, err := agent.Agent{Format: "codex", Command: []string{"any"}}.Open(agent.Request{}, "", nil)
	must(t, err)
	fmt.Fprintln(x.Stdout, `{"type":"turn.completed"}`)
	g, used := newGrace(), proc.Activity{}
	for range 100 {
		if used.CPU += glance / 5; g.over(x, used) {
			t.Fatal("it was ended at work")
		}
	}
	for range 5 {
		used.CPU += glance / 50
		g.over(x, used)
	}
	if !g.over(x, used) {
		t.Error("it was left to idle")
	}
}

func TestAGraceLastsWhileAHookRuns(t *testing.T) {
	x, err := agent.Agent{Format: "claude", Command: []string{"any"}}.Open(agent.Request{}, "", nil)
	must(t, err)
	fmt.Fprintln(x.Stdout, `{"type":"result","subtype":"success"}`)
	for started, want := range map[time.Duration]bool{time.Second: false, -time.Second: true} {
		g, over := newGrace(), false
		for range 100 {
			over = g.over(x, proc.Activity{Detached: g.began.Add(started)})
		}
		if over != want {
			t.Errorf("with a process that started %s after the result, over is %t", started, over)
		}
	}
}

func TestATurnThatTimesOutIsEnded(t *testing.T) {
	turn := scripted(t, "text", hang)
	turn.Timeout = 50 * time.Millisecond
	got, _ := run(t, turn)
	wantEnding(t, got, work.Errored, "50ms (turn_timeout)")
}

func TestLostSessionStartsAfresh(t *testing.T) {
	for name, c := range map[string]struct {
		onResume string
		ending   work.Ending
	}{
		"lost":            {claudeError, work.Finished},
		"resumed, failed": {claudeInit + claudeError, work.Errored},
	} {
		t.Run(name, func(t *testing.T) {
			turn := scripted(t, "claude", "")
			turn.Agent = agent.Agent{Name: "claude", Format: "claude", Path: filepath.Join(turn.Dir, "fake")}
			turn.Request.Session = "s1"
			script := "#!/bin/sh\ncase $* in *--resume=s1*) " + c.onResume + " exit 1; esac; " +
				claudeInit + claudeResult
			must(t, os.WriteFile(turn.Agent.Path, []byte(script), 0o700))
			got, events := run(t, turn)
			wantEnding(t, got, c.ending, "")
			told := slices.ContainsFunc(events, func(e agent.Event) bool {
				return strings.Contains(e.Text, "cannot resume")
			})
			if told != (c.ending == work.Finished) {
				t.Errorf("events: %v", events)
			}
		})
	}
}

func TestASecretIsMaskedOnceDecodedAndBeforeItIsCut(t *testing.T) {
	const key = "made-up-7f3a9c"
	chunk := func(piece string) string {
		return `echo '{"type":"message","role":"assistant","delta":true,"content":"` + piece + `"}';`
	}
	for name, c := range map[string]struct{ format, script string }{
		"two writes": {"text", `printf made-up-; printf '7f3a9c\n'; echo $SHOP_KEY >&2; exit 1`},
		"two events": {"gemini", chunk("made-up-") + chunk("7f3a9c")},
		"escaped":    {"gemini", chunk(`made-up\u002d7f3a9c`)},
		"at a cut": {"gemini", `echo '{"type":"tool_use","tool_name":"sh","parameters":{"command":"` +
			strings.Repeat("x", 186) + key + ` and more"}}'`},
	} {
		turn := scripted(t, c.format, c.script)
		turn.Env = append(turn.Env, "SHOP_KEY="+key)
		outcome, events := run(t, turn)
		if all := fmt.Sprint(outcome, events, entries(t, turn.Log)); strings.Contains(all, "made-up") ||
			!strings.Contains(all, "[$SHOP_KEY]") {
			t.Errorf("%s: %s", name, all)
		}
	}
}

func TestAnOutageIsNotTheAgentsFailure(t *testing.T) {
	for name, script := range map[string]string{
		"error": `echo '{"type":"result","is_error":true,"api_error_status":500,"result":"Not now"}'; exit 1`,
		"network": `echo '{"type":"assistant","error":"unknown"}'
echo '{"type":"result","is_error":true,"result":"API Error: Unable to connect to API"}'; exit 1`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, _ := run(t, scripted(t, "claude", script))
			wantEnding(t, got, work.Unavailable, "")
		})
	}
}
