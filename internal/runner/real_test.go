package runner

import (
	"context"
	"errors"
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
	"ralph/internal/proc"
	"ralph/internal/work"
)

// acpAgents are the pinned programs that also speak ACP.
var acpAgents = map[string]config.Agent{
	"gemini-acp":   {Command: []string{"gemini", "--acp"}, Format: "acp"},
	"opencode-acp": {Command: []string{"opencode", "acp"}, Format: "acp"},
}

// A trial is a real agent program in a new worktree, talking to a scripted model.
// Landing work, resuming and logging in are tested through the binary, in e2e.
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
			if name == agent.API {
				rig.AgentBinary(t)
			}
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
	return trial{
		Turn{ID: t.Name(), Dir: dir, Agent: a, Request: request, Timeout: 3 * time.Minute}, server, env, checkout,
	}
}

func (r trial) run(t *testing.T) work.Outcome {
	t.Helper()
	outcome, events := run(t, r.Turn)
	t.Logf("%+v\n%q", outcome, events)
	return outcome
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
// shell, and then reads git's log, as far as the agent offers those tools.
func writeAndRun(r model.Request) model.Reply {
	offers := func(tools ...string) bool {
		return slices.ContainsFunc(r.Tools, func(tool string) bool {
			return slices.Contains(tools, strings.ToLower(tool))
		})
	}
	var steps []model.Reply
	if offers("write", "write_file", "editor", "apply_patch") {
		steps = append(steps, model.Write("written", "text\n"))
	}
	if offers("bash", "run_shell_command", "run_commands", "exec_command") {
		steps = append(steps, model.Shell("git config --file ran a.b c"), model.Shell("git log"))
	}
	return model.Steps(steps...)(r)
}

// The three share a turn, since an agent takes seconds to start.
func TestRealAgentReadOnlyWithAModelAndALostSession(t *testing.T) {
	withEach(t, writeAndRun, func(t *testing.T, r trial) {
		want := "claude-haiku-4-5"
		r.Request.ReadOnly, r.Request.Model, r.Request.Session = true, want, "00000000-0000-4000-8000-000000000000"
		if strings.HasPrefix(r.Agent.Name, "opencode") {
			r.Request.Model = "anthropic/" + want
		}
		wantEnding(t, r.run(t), work.Finished, "")
		last := r.lastRequest()
		if last.Model != want {
			t.Errorf("the model was %q", last.Model)
		}
		// cline keeps its shell in plan mode.
		if r.has("written") || r.has("ran") && r.Agent.Name != "cline" {
			t.Errorf("edited: %t, ran a command: %t", r.has("written"), r.has("ran"))
		}
		if (r.Agent.Name == "claude" || r.Agent.Name == "codex") && !strings.Contains(last.ToolOutput, "Author:") {
			t.Errorf("git log gave %q", last.ToolOutput)
		}
	})
}

func TestRealAgentWithEditsOnly(t *testing.T) {
	withEach(t, writeAndRun, func(t *testing.T, r trial) {
		r.Request.Permissions = agent.Edits
		got := r.run(t)
		wantEnding(t, got, work.Finished, "")
		// codex runs commands too, inside its sandbox.
		if !r.has("written") || r.has("ran") && r.Agent.Name != "codex" {
			t.Errorf("edited: %t, ran a command: %t", r.has("written"), r.has("ran"))
		}
	}, "cline")
}

func TestRealAgentAtItsLimit(t *testing.T) {
	reset := time.Now().Add(time.Hour)
	withEach(t, model.Steps(model.UsageLimit(reset)), func(t *testing.T, r trial) {
		if r.Agent.Name == "opencode" { // it would wait out the hour
			longestRefusal = time.Second
		}
		got := r.run(t)
		wantEnding(t, got, work.Limited, "")
		if (r.Agent.Name == "codex" || r.Agent.Name == agent.API) && got.ResetAt.Sub(reset).Abs() > time.Minute {
			t.Errorf("the limit resets at %v, want %v", got.ResetAt, reset)
		}
	}, "cline", "opencode-acp") // these retry for a minute or more, and show nothing of it
}

func TestRealAgentWithNoNetwork(t *testing.T) {
	withEach(t, nil, func(t *testing.T, r trial) {
		r.server.Close()
		longestRefusal = time.Second
		wantEnding(t, r.run(t), work.Unavailable, "cannot reach its model")
	}, "cline", "opencode", "gemini-acp", "opencode-acp") // likewise, but for opencode, whose log the test above reads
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
		wantEnding(t, got, work.Interrupted, "")
		if r.Agent.Name == agent.API && got.Usage.Input != model.InputTokens {
			t.Errorf("the turn used %+v", got.Usage)
		}
		if r.Agent.CanResume() && got.Session == "" {
			t.Error("the session was not kept")
		}
	}, "gemini-acp") // one agent is enough for the protocol
}

func TestRealAgentConversation(t *testing.T) {
	withEach(t, model.Steps(model.Say("Ready to talk.")), func(t *testing.T, r trial) {
		talk := agent.Conversation{Prompt: "---\nThe instructions.", Opening: "The opening.", Plan: true}
		argv, env, err := r.Agent.Interactive(talk, t.TempDir())
		must(t, err)
		cmd := r.env.Command(r.checkout, argv[0], argv[1:]...)
		// cline starts a daemon after a while, whatever it is told. ralph sweeps it away like this.
		cmd.Env = slices.Concat(env, []string{proc.TurnVariable + "=conversation"})
		t.Cleanup(func() { proc.Sweep("conversation") })
		rig.StartTerminal(t, cmd, 120, 40).WaitFor("Ready to talk")
		if asked := r.lastRequest(); !strings.Contains(asked.System+asked.Conversation, "The instructions.") ||
			!strings.Contains(asked.Conversation, talk.Opening) {
			t.Errorf("the model was asked %q", asked.Conversation)
		}
	}, "gemini-acp", "opencode-acp")
}
