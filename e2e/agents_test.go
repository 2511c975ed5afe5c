package e2e

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

// agentSlots bounds the isolated tests that run at once. Their agents keep a core busy, where other tests mostly wait.
var agentSlots = make(chan struct{}, runtime.GOMAXPROCS(0))

// isolated is rig.Isolate for a slow, parallel test.
func isolated(t *testing.T) bool {
	t.Helper()
	t.Parallel()
	rig.Binary(t)
	agentSlots <- struct{}{}
	defer func() { <-agentSlots }()
	return rig.Isolate(t)
}

// isolatedWithAFleet is isolated for a test that needs ralph-fleet too.
func isolatedWithAFleet(t *testing.T) bool {
	t.Helper()
	if !rig.Isolated() { // there it is alone, and may set variables
		t.Parallel()
	}
	rig.Binary(t)
	rig.FleetBinary(t)
	return rig.Isolate(t)
}

// newRealProject installs one agent, which the config names only if it must.
func newRealProject(t *testing.T, name string, script model.Script, committed files) (*project, *model.Server) {
	t.Helper()
	committed[".ralph/config.toml"] = ""
	if command := realAgents[name].acp; command != "" {
		const table = "agent = \"acp\"\n[agents.acp]\nformat = \"acp\"\n"
		committed[".ralph/config.toml"] = table + "command = [" + command + "]\n"
	}
	p, server := newProject(t, committed), model.Start(t, script)
	rig.Agent(t, p.env, strings.TrimSuffix(name, "-acp"), server, p.dir)
	return p, server
}

func isRepair(r model.Request) bool { return strings.Contains(r.Prompt, "did not land") }

func TestRealAgentsStayInTheWorkspaceAndCountTheirSubagents(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ subagent, worktree string }{
		"claude": {"Agent", "EnterWorktree"}, "opencode": {"task", ""},
	} {
		t.Run(name, func(t *testing.T) {
			if !isolated(t) {
				return
			}
			// claude's sub-agent runs in the background, and here outlasts the first result by more than ralph's 3 s.
			slowly := map[string]string{"claude": "sleep 4; "}[name]
			kind := map[string]string{"claude": "general-purpose", "opencode": "general"}[name]
			p, server := newRealProject(t, name, func(r model.Request) model.Reply {
				switch {
				case strings.Contains(r.Prompt, "T1: One"):
					args := map[string]any{"description": "Help", "prompt": "Make the file.", "subagent_type": kind}
					return model.Steps(model.Call(c.subagent, args))(r)
				case strings.HasPrefix(r.Prompt, "Make the file."):
					return model.Steps(model.Shell(slowly + "touch made"))(r)
				}
				return model.Say("It is made.")
			}, planOf("T1: One"))
			p.env["RALPH_REVIEW"] = "off"

			p.ralph(0, "build", "--max-attempts", "1", "--verify", "test -f made")

			requests, entries := server.Requests(), p.logEntries("T1")
			turn := entries[slices.IndexFunc(entries, func(e logEntry) bool { return e.Outcome != nil })]
			equal(t, "tokens in", turn.Outcome.Usage.Input, len(requests)*model.InputTokens)
			equal(t, "it can leave", slices.Contains(requests[0].Tools, c.worktree), false)
		})
	}
}

var promptedTask = regexp.MustCompile(`# Your task\s+(\w+):`)

func taskIn(prompt string) string { return promptedTask.FindStringSubmatch(prompt)[1] }

// calculator is a model that builds a Go package, and at first gets T2 wrong.
func calculator(r model.Request) model.Reply {
	if strings.Contains(r.Prompt, "# How to review") {
		return model.Say("MET 1: it does\nVERDICT: PASS")
	}
	if isRepair(r) {
		return model.Steps(model.Shell("sed -i 's/a + b/a * b/' mul.go"))(r)
	}
	source := func(file, code string) model.Reply { return model.Write(file, "package calc\n\n"+code+"\n") }
	id := taskIn(r.Prompt)
	steps := map[string][]model.Reply{
		"T1": {source("add.go", "func Add(a, b int) int { return a + b }").Saying("Adding Add.")},
		"T2": {
			source("mul.go", "func Mul(a, b int) int { return a + b }"),
			source("mul_test.go", `import "testing"`+"\n\n"+
				`func TestMul(t *testing.T) { if n := Mul(2, 3); n != 6 { t.Fatal("Mul gave", n) } }`),
		},
		"T3": {source("dot.go", "func Dot(a, b, c, d int) int { return Add(Mul(a, b), Mul(c, d)) }")},
	}[id]
	return model.Steps(append(steps, model.Say("Notes of "+id+"."))...)(r)
}

func TestRealClaudeBuildsAGoProject(t *testing.T) {
	if !isolated(t) {
		return
	}
	p, server := newRealProject(t, "claude", calculator, files{
		"go.mod":  "module calc\n\ngo 1.22\n",
		"doc.go":  "package calc\n",
		"PLAN.md": "- [ ] T1: Add Add\n- [ ] T2: Add Mul\n  - needs: none\n- [ ] T3: Add Dot\n  - needs: T1, T2\n",
	})

	build := p.ralph(0, "build", "--headless").
		says("agent claude", "installed", "go test ./...", "Adding Add.", "[Write]", "[Bash]", "Mul gave 5")

	equal(t, "standings", p.standings(), "T1=done T2=done T3=done")
	contains(t, "mul.go", p.sh("git show main:mul.go"), "a * b")
	equal(t, "git status", p.sh("git status --porcelain"), "")
	requests := server.Requests()
	repair := requests[slices.IndexFunc(requests, isRepair)]
	contains(t, "the repair's prompt", repair.Prompt, "Mul gave 5")
	equal(t, "prompts in its conversation", fmt.Sprint(promptedTask.FindAllString(repair.Conversation, -1)),
		"[# Your task\n\nT2: # Your task\n\nT2:]")
	contains(t, "T3's prompt", requests[len(requests)-1].Prompt, "Notes of T1.")

	// Every answer of the model costs the same, and T1 took two and its review one.
	status := p.status()
	perAnswer := *status.Tasks[0].Cost / 3
	answers := func(cost *float64) string { return fmt.Sprintf("%.3f", *cost/perAnswer) }
	equal(t, "T2's cost, in answers", answers(status.Tasks[1].Cost), "5.000")
	equal(t, "the total, in answers", answers(status.Cost), fmt.Sprint(len(requests), ".000"))
	equal(t, "the object's cost", *build.object().Cost, *status.Cost)
}
