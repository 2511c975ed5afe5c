package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

// isolatedWithAKey is isolated for a test that needs ralph-agent too.
func isolatedWithAKey(t *testing.T) bool {
	t.Helper()
	rig.AgentBinary(t)
	return isolated(t)
}

func isReview(r model.Request) bool { return strings.Contains(r.Prompt, "# How to review") }

// greeter plans one task, gets it wrong, repairs it and passes it.
func greeter(r model.Request) model.Reply {
	switch {
	case isReview(r):
		read := model.Call("read_file", map[string]any{"file_path": "hello.txt"})
		return model.Steps(read, model.Say("MET 1: it does\nMET 2: it says so\nVERDICT: PASS"))(r)
	case isRepair(r):
		edit := map[string]any{"file_path": "hello.txt", "old_string": "hullo", "new_string": "hello"}
		return model.Steps(model.Call("edit_file", edit), model.Shell("git status --short"))(r)
	case strings.Contains(r.Prompt, "# Plan the goal"):
		return model.Steps(model.Write("PLAN.md", "- [ ] T1: Greet\n  - hello.txt says hello.\n  - verify: `git grep hello hello.txt`\n"))(r)
	}
	return model.Steps(model.Write("hello.txt", "hullo\n").Saying("Writing it."))(r)
}

func TestAKeyIsEnoughToReachAGoal(t *testing.T) {
	t.Parallel()
	for api, maker := range map[string]string{"anthropic": "ANTHROPIC", "chat": "OPENAI", "responses": "OPENAI"} {
		t.Run(api, func(t *testing.T) {
			if !isolatedWithAKey(t) {
				return
			}
			config := "review = \"api\"\n"
			if api == "responses" { // which only OpenAI's own address gets unasked
				config += "[agents.api]\nargs = [\"--api=responses\"]\n"
			}
			p := newProject(t, files{".ralph/config.toml": config, "AGENTS.md": "Be brief.\n"})
			server := model.Start(t, greeter)
			usual := p.env["PATH"]
			p.env["PATH"] = t.TempDir()
			for _, name := range []string{"git", "sh"} {
				if err := os.Symlink(usual+"/"+name, p.env["PATH"]+"/"+name); err != nil {
					t.Fatal(err)
				}
			}
			rig.APIAgent(t, p.env, maker, server)

			p.ralph(0, "build", "--goal", "Greet people", "--yes").
				says("no agent program is installed", "Writing it.", "1 of 1 task done", "tokens in")

			equal(t, "what landed", words(p.sh("git show main:hello.txt")), "hello")
			equal(t, "attempts", p.task("T1").Attempts, 2)
			equal(t, "the cost is unknown", p.status().Cost == nil, true)
			requests := server.Requests()
			repair, review := requests[slices.IndexFunc(requests, isRepair)], requests[len(requests)-1]
			equal(t, "prompts in the repair's conversation", len(promptedTask.FindAllString(repair.Conversation, -1)), 2)
			contains(t, "its system prompt", repair.System, "Be brief.")
			equal(t, "the reviewer's tools", strings.Join(review.Tools, " "), "read_file search")
			contains(t, "what it read", review.ToolOutput, "1\thello")
		})
	}
}

func TestTheKeyDoesNotReachTheAPIAgentsShell(t *testing.T) {
	if !isolatedWithAKey(t) {
		return
	}
	// The result is masked, so the command compares for itself. It leaves the key's start out, or it would be a match.
	look := "for f in /proc/[0-9]*/environ; do tr '\\0' '\\n' <$f; done 2>/dev/null >$TMPDIR/seen; " +
		"echo keys=$(grep -c " + rig.Key[3:] + " $TMPDIR/seen) homes=$(grep -c -m1 ^HOME= $TMPDIR/seen) | tee found"
	p := newProject(t, files{".ralph/config.toml": "", "PLAN.md": "- [ ] T1: Look\n"})
	server := model.Start(t, model.Steps(model.Shell(look)))
	program := rig.APIAgent(t, p.env, "ANTHROPIC", server)
	p.env["A_COPY"] = "Bearer " + rig.Key

	alone := p.env.Command(t.TempDir(), program, "--terminal", "--mode=bypass", "--model=mine", "--message=Look.")
	if out, err := alone.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	contains(t, "by itself, it found", server.Requests()[1].ToolOutput, "keys=0 homes=1")
	equal(t, "the model", server.Requests()[1].Model, "mine")

	p.ralph(0, "build", "--no-verify", "--model", "other")
	contains(t, "under ralph, it found", server.Requests()[3].ToolOutput, "keys=0 homes=1")
	equal(t, "the model", server.Requests()[3].Model, "other")
}
