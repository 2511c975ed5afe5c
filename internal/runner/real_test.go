package runner

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
)

// acpAgents are the pinned programs that also speak ACP.
var acpAgents = map[string]config.Agent{
	"gemini-acp":   {Command: []string{"gemini", "--acp"}, Format: "acp"},
	"opencode-acp": {Command: []string{"opencode", "acp"}, Format: "acp"},
}

// A trial is a real agent program in a new worktree, talking to a scripted model.
type trial struct {
	Turn
	server   *model.Server
	env      rig.Env
	checkout string
}

// withEach runs test for each pinned agent but the named ones, isolated.
func withEach(t *testing.T, script model.Script, test func(*testing.T, trial), except ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("the real agents are slow")
	}
	for _, name := range append(agent.Builtins(), "gemini-acp", "opencode-acp") {
		if slices.Contains(except, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if rig.Isolate(t) {
				test(t, newTrial(t, name, script))
			}
		})
	}
}

func newTrial(t *testing.T, name string, script model.Script) trial {
	t.Helper()
	env, checkout, dir := rig.NewEnv(t), t.TempDir(), t.TempDir()
	env.Run(t, checkout, "git", "init")
	env.Run(t, checkout, "git", "commit", "--allow-empty", "-m", "Start")
	env.Run(t, checkout, "git", "worktree", "add", "--detach", dir)
	server := model.Start(t, script)
	rig.Agent(t, env, strings.TrimSuffix(name, "-acp"), server, checkout)
	// An isolated test has its process to itself.
	for key, value := range env {
		must(t, os.Setenv(key, value))
	}
	must(t, errors.Join(os.Setenv("PWD", checkout), os.Chdir(checkout)))
	a, err := agent.Resolve(name, acpAgents, checkout)
	must(t, err)
	request := agent.Request{Prompt: "---\nThe first prompt.", Permissions: agent.Bypass}
	return trial{Turn{ID: t.Name(), Dir: dir, Agent: a, Request: request, Timeout: 3 * time.Minute}, server, env, checkout}
}

func (r trial) run(t *testing.T) (core.Outcome, []agent.Event) {
	t.Helper()
	outcome, events := run(t, r.Turn)
	t.Logf("%+v\n%q", outcome, events)
	return outcome, events
}

func (r trial) has(file string) bool {
	_, err := os.Stat(filepath.Join(r.Dir, file))
	return err == nil
}

func (r trial) lastRequest() model.Request {
	requests := r.server.Requests()
	return requests[len(requests)-1]
}

// writeAndRun makes the file "written" with the file tool and "ran" with the
// shell, as far as the agent offers them.
func writeAndRun(r model.Request) model.Reply {
	offers := func(tools ...string) bool {
		return slices.ContainsFunc(r.Tools, func(tool string) bool { return slices.Contains(tools, strings.ToLower(tool)) })
	}
	var steps []model.Reply
	if offers("write", "write_file", "editor", "apply_patch") {
		steps = append(steps, model.Write("written", "text\n").Saying("Writing."))
	}
	if offers("bash", "run_shell_command", "run_commands", "exec_command") {
		steps = append(steps, model.Shell("git config --file ran a.b c"))
	}
	return model.Steps(steps...)(r)
}

func TestRealAgentWorksAndResumes(t *testing.T) {
	withEach(t, writeAndRun, func(t *testing.T, r trial) {
		first, events := r.run(t)
		wantEnding(t, first, core.Finished, "")
		if first.Text != "Done." || !r.has("written") || !r.has("ran") {
			t.Fatal("the work was not done")
		}
		for _, want := range []agent.Event{{Kind: agent.Say, Text: "Writing."}, {Kind: agent.ToolStart, Text: "git config"}, {Kind: agent.ToolEnd}} {
			if !slices.ContainsFunc(events, func(e agent.Event) bool { return e.Kind == want.Kind && strings.Contains(e.Text, want.Text) }) {
				t.Errorf("no event like %v", want)
			}
		}
		answers := int64(3)
		if r.Agent.Name == "opencode-acp" {
			answers = 1 // it counts only the last
		}
		if first.Usage.Input < answers*model.InputTokens || first.Usage.Output < answers*model.OutputTokens {
			t.Errorf("%d answers used %+v", answers, first.Usage)
		}
		// Over ACP, gemini does not find a conversation that has only just ended.
		if !r.Agent.CanResume() || r.Agent.Name == "gemini-acp" {
			return
		}

		r.Request.Prompt, r.Request.Session, r.Request.Spent = "The second prompt.", first.Session, first.Usage
		second, _ := r.run(t)
		wantEnding(t, second, core.Finished, "")
		if second.Session != first.Session || !strings.Contains(r.lastRequest().Conversation, "The first prompt.") {
			t.Error("the conversation was not resumed")
		}
		cost := func(u core.Usage) float64 { return *u.Plus(core.Usage{Cost: new(0.0)}).Cost }
		if second.Usage.Input != first.Usage.Input || math.Abs(cost(second.Usage)-cost(first.Usage)) > 1e-9 {
			t.Errorf("the same work used %+v and then %+v", first.Usage, second.Usage)
		}
	})
}

func TestRealAgentWithALostSessionAndAModel(t *testing.T) {
	withEach(t, model.Steps(), func(t *testing.T, r trial) {
		want := "claude-haiku-4-5"
		r.Request.Model, r.Request.Session = want, "00000000-0000-4000-8000-000000000000"
		if strings.HasPrefix(r.Agent.Name, "opencode") {
			r.Request.Model = "anthropic/" + want
		}
		got, _ := r.run(t)
		wantEnding(t, got, core.Finished, "")
		if asked := r.lastRequest().Model; asked != want {
			t.Errorf("the model was %q", asked)
		}
	})
}

func TestRealAgentReadOnly(t *testing.T) {
	withEach(t, writeAndRun, func(t *testing.T, r trial) {
		r.Request.ReadOnly = true
		got, _ := r.run(t)
		wantEnding(t, got, core.Finished, "")
		// cline keeps its shell in plan mode.
		if r.has("written") || r.has("ran") && r.Agent.Name != "cline" {
			t.Errorf("edited: %t, ran a command: %t", r.has("written"), r.has("ran"))
		}
	})
}

func TestRealAgentWithEditsOnly(t *testing.T) {
	withEach(t, writeAndRun, func(t *testing.T, r trial) {
		r.Request.Permissions = agent.Edits
		got, _ := r.run(t)
		wantEnding(t, got, core.Finished, "")
		// codex runs commands too, inside its sandbox.
		if !r.has("written") || r.has("ran") && r.Agent.Name != "codex" {
			t.Errorf("edited: %t, ran a command: %t", r.has("written"), r.has("ran"))
		}
	}, "cline")
}

func TestRealAgentLoggedOut(t *testing.T) {
	withEach(t, model.Steps(model.Fail(http.StatusUnauthorized)), func(t *testing.T, r trial) {
		got, _ := r.run(t)
		wantEnding(t, got, core.LoggedOut, r.Agent.LoginHint())
		if n := len(r.server.Requests()); n > 3 {
			t.Errorf("the agent was left to try %d times", n)
		}

		r.forgetKey(t)
		got, _ = r.run(t)
		wantEnding(t, got, core.LoggedOut, r.Agent.LoginHint())
	})
}

// forgetKey takes the API key out of the environment and the agent's settings.
func (r trial) forgetKey(t *testing.T) {
	t.Helper()
	for name, value := range r.env {
		if value == rig.Key {
			must(t, os.Unsetenv(name))
		}
	}
	must(t, filepath.WalkDir(r.env["HOME"], func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) != ".json" {
			return err
		}
		settings, _ := os.ReadFile(path)
		return os.WriteFile(path, []byte(strings.ReplaceAll(string(settings), rig.Key, "")), 0o600)
	}))
}

func TestRealAgentAtItsLimit(t *testing.T) {
	reset := time.Now().Add(time.Hour)
	withEach(t, model.Steps(model.UsageLimit(reset)), func(t *testing.T, r trial) {
		got, _ := r.run(t)
		wantEnding(t, got, core.Limited, "")
		if r.Agent.Name == "codex" && got.ResetAt.Sub(reset).Abs() > time.Minute {
			t.Errorf("the limit resets at %v, want %v", got.ResetAt, reset)
		}
	}, "cline", "opencode", "opencode-acp") // these retry for a minute or more
}

// Isolate fails a test that leaves a process behind.
func TestRealAgentInterruptedInATool(t *testing.T) {
	withEach(t, model.Steps(model.Shell("echo >started; sleep 600")), func(t *testing.T, r trial) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() {
			for !r.has("started") && ctx.Err() == nil {
				time.Sleep(followInterval)
			}
			cancel()
		}()
		got := RunTurn(ctx, r.Turn, nil, nil)
		wantEnding(t, got, core.Interrupted, "")
		if r.Agent.CanResume() && got.Session == "" {
			t.Error("the session was not kept")
		}
	})
}

func TestRealAgentConversation(t *testing.T) {
	withEach(t, model.Steps(model.Say("Ready to talk.")), func(t *testing.T, r trial) {
		talk := agent.Conversation{Prompt: "---\nThe instructions.", Opening: "The opening.", Plan: true}
		argv, env, err := r.Agent.Interactive(talk, t.TempDir())
		must(t, err)
		cmd := r.env.Command(r.checkout, argv[0], argv[1:]...)
		cmd.Env = env
		rig.StartTerminal(t, cmd, 120, 40).WaitFor("Ready to talk")
		if asked := r.lastRequest(); !strings.Contains(asked.System+asked.Conversation, "The instructions.") || !strings.Contains(asked.Conversation, talk.Opening) {
			t.Errorf("the model was asked %q", asked.Conversation)
		}
	}, "gemini-acp", "opencode-acp")
}

func TestRealAgentReadOnlyCanStillAskGit(t *testing.T) {
	withEach(t, model.Steps(model.Shell("git log")), func(t *testing.T, r trial) {
		r.Request.ReadOnly = true
		r.run(t)
		if got := r.lastRequest().ToolOutput; !strings.Contains(got, "Author:") {
			t.Errorf("git log gave %q", got)
		}
	}, "cline", "gemini", "gemini-acp", "opencode", "opencode-acp")
}
