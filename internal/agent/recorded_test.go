package agent

import (
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"ralph/internal/proc"
	"ralph/internal/work"
)

// recorded returns what a pinned program printed against the scripted model,
// less the events and long fields that no decoder reads.
func recorded(t *testing.T, name string) (stdout, stderr string) {
	t.Helper()
	out, err := os.ReadFile("testdata/" + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	errs, _ := os.ReadFile("testdata/" + name + ".stderr") // most have none that matters
	return string(out), string(errs)
}

func replay(t *testing.T, name string, r Request) *recorder {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	program, _, _ := strings.Cut(name, "/")
	x := open(t, builtIn(program), r)
	stdout, stderr := recorded(t, name)
	x.print(stdout)
	_, _ = io.WriteString(x.Stderr, stderr)
	return x
}

func TestRecordedEndings(t *testing.T) {
	for name, want := range map[string]string{
		"claude/background": "finished 3000 $0.015", "claude/subagent": "finished 5000 $0.025",
		"claude/credit": "no_credit 1000 $0.005", "claude/model": "unknown_model 0", "claude/limit": "limited 0",
		"cline/model":  "unknown_model 0",
		"codex/credit": "no_credit 0", "codex/model": "unknown_model 0", "codex/limit": "limited 0",
		"gemini/credit": "no_credit 0", "gemini/model": "unknown_model 1000",
		"opencode/credit": "no_credit 1000 $0.004", "opencode/model": "unknown_model 0",
		"copilot/success": "finished 0", "copilot/login": "logged_out 0", "copilot/limit": "limited 0",
		"copilot/credit": "no_credit 0", "copilot/model": "unknown_model 0",
		"pi/success": "finished 3000 $0.015", "pi/login": "logged_out 0", "pi/limit": "limited 1000 $0.005",
		"pi/credit": "no_credit 0", "pi/model": "unknown_model 0",
		"qwen/success": "finished 3000", "qwen/login": "logged_out 0", "qwen/model": "unknown_model 0",
		"claude/wakeup": "finished 4000 $0.020", "claude/monitor": "finished 3000 $0.015",
		"cline/subagent": "finished 4000", "qwen/subagent": "finished 5000", "opencode/stop": "finished 3000 $0.011",
		"claude/capacity": "unavailable 1000 $0.005", "cline/capacity": "unavailable 1000",
		"codex/capacity": "unavailable 0", "opencode/capacity": "unavailable 1000 $0.004",
		"copilot/capacity": "unavailable 0", "pi/capacity": "unavailable 1000 $0.005",
		"qwen/capacity": "unavailable 1000",
	} {
		x := replay(t, name, Request{})
		o := x.Outcome(proc.Exit{})
		got := fmt.Sprint(o.Ending, " ", o.Usage.Input)
		if o.Usage.Cost != nil {
			got += fmt.Sprintf(" $%.3f", *o.Usage.Cost)
		}
		if got != want {
			t.Errorf("%s: got %s (%s), want %s", name, got, o.Error, want)
		}
		if hopeless := o.Ending.NeedsSetup() || o.Ending == work.NoCredit; hopeless != (x.Phase() == Refused) {
			t.Errorf("%s: the phase is %d", name, x.Phase())
		}
	}
}

func TestRecordedTools(t *testing.T) {
	for name, tools := range map[string][2]string{
		"copilot": {"create", "bash"}, "pi": {"write", "bash"}, "qwen": {"write_file", "run_shell_command"},
	} {
		x := replay(t, name+"/success", Request{})
		want := []string{
			"tool_start " + tools[0] + " a.txt", "tool_end " + tools[0], "say Running it.",
			"tool_start " + tools[1] + " printenv", "tool_end " + tools[1] + " ", "say Done.",
		}
		if o := x.Outcome(proc.Exit{}); o.Text != "Done." || len(o.Session) != 36 ||
			!slices.EqualFunc(x.events, want, strings.HasPrefix) {
			t.Errorf("%s: got %s after %q", name, summary(o), x.events)
		}

		x = open(t, builtIn(name), Request{})
		stdout, _ := recorded(t, name+"/success")
		x.print(stdout[:strings.LastIndex(stdout, "\n{")])
		if o := x.Outcome(proc.Exit{}); o.Ending != work.Errored || o.Session == "" {
			t.Errorf("%s: with no terminal event, got %s", name, summary(o))
		}
	}
}

func TestRecordedRetryAndLostConversation(t *testing.T) {
	if ending, _, _ := replay(t, "qwen/limit", Request{}).Stalled(); ending != work.Limited {
		t.Errorf("qwen is stalled with %q", ending)
	}
	if ending, _, _ := replay(t, "gemini/capacity", Request{}).Stalled(); ending != work.Unavailable {
		t.Errorf("gemini is stalled with %q", ending)
	}
	if x := replay(t, "copilot/lost", Request{Session: "s"}); x.Outcome(proc.Exit{Code: 1}).Ending != work.Errored ||
		!x.LostSession() {
		t.Error("copilot's conversation was not taken for lost")
	}
}

func TestAnAgentHasNotConcludedWhileItWillGoOn(t *testing.T) {
	// A star marks a wait that no process shows.
	for name, want := range map[string]string{
		"claude/background": "thinking tool thinking waiting thinking concluded",
		"claude/monitor":    "thinking tool thinking waiting thinking waiting concluded",
		"claude/wakeup":     "thinking tool thinking* waiting* waiting thinking tool thinking waiting concluded",
		"qwen/subagent":     "thinking tool thinking* thinking concluded",
		"opencode/stop":     "thinking concluded",
	} {
		stdout, _ := recorded(t, name)
		x := open(t, builtIn(path.Dir(name)), Request{})
		var phases []string
		for line := range strings.Lines(stdout) {
			x.print(line)
			phase := []string{"thinking", "tool", "concluded", "waiting"}[x.Phase()]
			if x.Waits() && x.Phase() != UsingTool {
				phase += "*"
			}
			phases = append(phases, phase)
		}
		if got := strings.Join(slices.Compact(phases), " "); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestAResumedClaudeCountsOnlyItsOwnTurn(t *testing.T) {
	first := replay(t, "claude/subagent", Request{}).Outcome(proc.Exit{})
	got := replay(t, "claude/resume", Request{Session: first.Session, Spent: first.Usage}).Outcome(proc.Exit{})
	if want := `finished "Done." session=` + first.Session + " in=2000 out=100 $0.01"; summary(got) != want {
		t.Errorf("got %s, want %s", summary(got), want)
	}
}

func TestOnlySomeAgentsContinueInAnotherFolder(t *testing.T) {
	for name, want := range map[string]string{"claude": "s", "codex": "s", "opencode": "", "gemini": ""} {
		got := builtIn(name).Continue(Request{Session: "s", MovedFrom: "/old"}, "/new")
		if got.Session != want || strings.Contains(got.Prompt, "from /old to /new") != (want != "") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestClaudesResultNeedsNoOptionalField(t *testing.T) {
	x := open(t, builtIn("claude"), Request{})
	x.print(`{"type":"assistant","parent_tool_use_id":"t","message":{"id":"m","usage":{"input_tokens":5}}}
{"type":"result","usage":{"input_tokens":2},"is_error":true,"terminal_reason":"api_error","result":"Out of credits"}
`)
	if o := x.Outcome(proc.Exit{}); o.Ending != work.NoCredit || o.Usage.Input != 7 || o.Usage.Cost != nil {
		t.Errorf("got %s", summary(o))
	}
}
