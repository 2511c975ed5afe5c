package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

// realAgents are the pinned programs, each with its own way to log in.
var realAgents = map[string]struct {
	program, config, login string
	resumes                bool
}{
	"claude":   {program: "claude", login: "/login", resumes: true},
	"cline":    {program: "cline", login: "cline auth"},
	"codex":    {program: "codex", login: "codex login", resumes: true},
	"gemini":   {program: "gemini", login: "GEMINI_API_KEY", resumes: true},
	"opencode": {program: "opencode", login: "opencode auth login", resumes: true},
	// Over ACP, gemini finds a conversation that has only just ended some of the time.
	"gemini-acp":   {program: "gemini", login: "GEMINI_API_KEY", config: acpConfig(`"gemini", "--acp"`)},
	"opencode-acp": {program: "opencode", login: "opencode auth login", config: acpConfig(`"opencode", "acp"`), resumes: true},
}

func acpConfig(command string) string {
	return "agent = \"acp\"\n[agents.acp]\nformat = \"acp\"\ncommand = [" + command + "]\n"
}

// isolated is rig.Isolate for a slow, parallel test.
func isolated(t *testing.T) bool {
	t.Helper()
	t.Parallel()
	rig.Binary(t)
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
	committed[".ralph/config.toml"] = realAgents[name].config
	p, server := newProject(t, committed), model.Start(t, script)
	rig.Agent(t, p.env, realAgents[name].program, server, p.dir)
	return p, server
}

func isRepair(r model.Request) bool { return strings.Contains(r.Prompt, "did not land") }

func TestRealAgentLandsATaskAfterARepair(t *testing.T) {
	t.Parallel()
	script := func(r model.Request) model.Reply {
		if isRepair(r) {
			return model.Steps(model.Shell("echo hello >hello.txt"))(r)
		}
		return model.Steps(model.Write("hello.txt", "hullo\n").Saying("Writing it."))(r)
	}
	for name, agent := range realAgents {
		if name == "claude" { // it has a whole project below
			continue
		}
		t.Run(name, func(t *testing.T) {
			if !isolated(t) {
				return
			}
			p, server := newRealProject(t, name, script, files{"PLAN.md": "- [ ] T1: Greet\n"})

			build := p.ralph(0, "build", "--verify", "grep hello hello.txt").says("Writing it.", "echo hello >hello.txt", "tokens in")

			if agent.config == "" {
				build.says("agent "+name, "installed")
			}
			equal(t, "what landed", words(p.sh("git show --format=%s --name-only main; git show main:hello.txt")), "Greet PLAN.md hello.txt hello")
			equal(t, "attempts", p.task("T1").Attempts, 2)
			requests := server.Requests()
			if name != "gemini-acp" {
				equal(t, "resumed", strings.Count(requests[len(requests)-1].Conversation, "T1: Greet") == 2, agent.resumes)
			}

			// The two turns did as much as each other, so the second must not count the first.
			var used []string
			for _, entry := range p.logEntries("T1") {
				if o := entry.Outcome; o != nil && o.Usage.Input >= model.InputTokens {
					used = append(used, fmt.Sprintf("%d tokens, $%.6f", o.Usage.Input, o.Usage.Cost))
				}
			}
			if len(used) != 2 || used[0] != used[1] {
				t.Errorf("the turns used %q", used)
			}
		})
	}
}

func TestRealAgentThatIsLoggedOutStopsTheRun(t *testing.T) {
	t.Parallel()
	for name, agent := range realAgents {
		t.Run(name, func(t *testing.T) {
			if !isolated(t) {
				return
			}
			p, server := newRealProject(t, name, model.Steps(model.Fail(http.StatusUnauthorized)), files{"PLAN.md": "- [ ] T1: One\n- [ ] T2: Two\n"})
			build := func(situation string) {
				result := p.ralph(1, "build", "--headless", "--no-verify", "--independent", "-j", "1").object()
				contains(t, situation, result.Error, agent.login)
				equal(t, situation, p.standings(), "T1=ready T2=ready")
				equal(t, "attempts", result.Tasks[0].Attempts, 0)
				equal(t, "T2's log entries", len(p.logEntries("T2")), 0)
			}

			build("with a bad key")
			if n := len(server.Requests()); n > 3 {
				t.Errorf("the agent was left to try %d times", n)
			}
			p.forgetKey()
			build("with no key")
		})
	}
}

// forgetKey takes the API key out of the environment and the agent's settings.
func (p *project) forgetKey() {
	p.t.Helper()
	for name, value := range p.env {
		if value == rig.Key {
			delete(p.env, name)
		}
	}
	err := filepath.WalkDir(p.env["HOME"], func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) != ".json" {
			return err
		}
		return os.WriteFile(path, []byte(strings.ReplaceAll(p.read(path), rig.Key, "")), 0o600)
	})
	if err != nil {
		p.t.Fatal(err)
	}
}

var promptedTask = regexp.MustCompile(`# Your task\s+(\w+):`)

func taskIn(prompt string) string { return promptedTask.FindStringSubmatch(prompt)[1] }

// calculator is a model that builds a Go package, and at first gets T2 wrong.
func calculator(r model.Request) model.Reply {
	if isRepair(r) {
		return model.Steps(model.Shell("sed -i 's/a + b/a * b/' mul.go"))(r)
	}
	source := func(file, code string) model.Reply { return model.Write(file, "package calc\n\n"+code+"\n") }
	id := taskIn(r.Prompt)
	steps := map[string][]model.Reply{
		"T1": {source("add.go", "func Add(a, b int) int { return a + b }").Saying("Adding Add.")},
		"T2": {
			source("mul.go", "func Mul(a, b int) int { return a + b }"),
			source("mul_test.go", `import "testing"`+"\n\n"+`func TestMul(t *testing.T) { if n := Mul(2, 3); n != 6 { t.Fatal("Mul gave", n) } }`),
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

	build := p.ralph(0, "build", "--headless").says("agent claude", "installed", "go test ./...", "Adding Add.", "[Write]", "[Bash]", "Mul gave 5")

	equal(t, "standings", p.standings(), "T1=done T2=done T3=done")
	contains(t, "mul.go", p.sh("git show main:mul.go"), "a * b")
	equal(t, "git status", p.sh("git status --porcelain"), "")
	requests := server.Requests()
	repair := requests[slices.IndexFunc(requests, isRepair)]
	contains(t, "the repair's prompt", repair.Prompt, "Mul gave 5")
	equal(t, "prompts in its conversation", fmt.Sprint(promptedTask.FindAllString(repair.Conversation, -1)), "[# Your task\n\nT2: # Your task\n\nT2:]")
	contains(t, "T3's prompt", requests[len(requests)-1].Prompt, "Notes of T1.")

	// Every answer of the model costs the same, and T1 took two.
	status := p.status()
	perAnswer := *status.Tasks[0].Cost / 2
	answers := func(cost *float64) string { return fmt.Sprintf("%.3f", *cost/perAnswer) }
	equal(t, "T2's cost, in answers", answers(status.Tasks[1].Cost), "5.000")
	equal(t, "the total, in answers", answers(status.Cost), fmt.Sprint(len(requests), ".000"))
	equal(t, "the object's cost", *build.object().Cost, *status.Cost)
}
