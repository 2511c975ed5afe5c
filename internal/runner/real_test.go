package runner

import (
	"os"
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
	"ralph/internal/agent"
)

// Unattended turns are in e2e's conformance suite, and the other agents' conversations in its tests of planning.
func TestRealAgentConversation(t *testing.T) {
	if testing.Short() {
		t.Skip("the real agents are slow")
	}
	for _, name := range []string{"codex", "gemini", "copilot", "pi", "qwen"} {
		t.Run(name, func(t *testing.T) {
			if !rig.Isolate(t) {
				return
			}
			env, checkout := rig.NewEnv(t), t.TempDir()
			env.Run(t, checkout, "git", "init")
			server := model.Start(t, model.Steps(model.Say("Ready to talk.")))
			rig.Agent(t, env, name, server, checkout)
			for key, value := range env { // an isolated test has its process to itself
				must(t, os.Setenv(key, value))
			}
			a, err := agent.Resolve(name, nil, checkout)
			must(t, err)
			talk := agent.Conversation{Prompt: "---\nThe instructions.", Opening: "The opening.", Plan: true}
			argv, environ, err := a.Interactive(talk, t.TempDir())
			must(t, err)
			cmd := env.Command(checkout, argv[0], argv[1:]...)
			cmd.Env = environ

			rig.StartTerminal(t, cmd, 120, 40).WaitFor("Ready to talk")

			if asked := server.Requests()[0]; !strings.Contains(asked.System+asked.Conversation, "The instructions.") ||
				!strings.Contains(asked.Conversation, talk.Opening) {
				t.Errorf("the model was asked %q", asked.Conversation)
			}
		})
	}
}
