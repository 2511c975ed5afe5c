package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
	"ralph/internal/agent"
)

// The manual's words for what an agent supports.
const (
	anywhere = "in any workspace"
	inPlace  = "in the same workspace"
	never    = "no"
	always   = "yes"
	ifPriced = "if it knows the model's price"
)

// A realAgent is a pinned program, and what the suite holds it to.
type realAgent struct {
	npm, login    string
	resumes, cost string
	conversations string // a glob, below HOME
	model         string // a name that the program passes on, if not anyModel
	acp           string // the command, if it is a custom one that speaks ACP
	unpriced      bool   // it has no price for the scripted model
	slowToGiveUp  bool   // it takes too long to start, or to stop retrying, for a step that its recorded stream covers
	noEditsMode   bool
	shellInEdits  bool // in a sandbox of its own
	shellInRead   bool
}

const anyModel = "claude-haiku-4-5"

var realAgents = map[string]realAgent{
	"claude": {
		npm: "@anthropic-ai/claude-code", login: "/login", resumes: anywhere, cost: always,
		conversations: ".claude/projects",
	},
	"cline": {
		npm: "cline", login: "cline auth", resumes: never, cost: ifPriced,
		slowToGiveUp: true, unpriced: true, noEditsMode: true, shellInRead: true,
	},
	"codex": {
		npm: "@openai/codex", login: "codex login", resumes: anywhere, cost: never,
		conversations: ".codex/sessions", shellInEdits: true,
	},
	"gemini": {
		npm: "@google/gemini-cli", login: "GEMINI_API_KEY", resumes: inPlace, cost: never,
		conversations: ".gemini/tmp/*/chats", slowToGiveUp: true,
	},
	"opencode": {
		npm: "opencode-ai", login: "opencode auth login", resumes: inPlace, cost: ifPriced,
		conversations: ".local/share/opencode/opencode.db*", model: "anthropic/" + anyModel, slowToGiveUp: true,
	},
	"copilot": {
		npm: "@github/copilot", login: "copilot login", resumes: inPlace, cost: never,
		conversations: ".copilot/session-state",
	},
	"pi": {
		npm: "@earendil-works/pi-coding-agent", login: "/login", resumes: inPlace, cost: ifPriced,
		conversations: ".pi/agent/sessions",
	},
	"qwen": {
		npm: "@qwen-code/qwen-code", login: "/auth", resumes: inPlace, cost: never,
		conversations: ".qwen/projects", slowToGiveUp: true,
	},
	"api": {login: "ANTHROPIC_API_KEY", resumes: inPlace, cost: never, conversations: ".local/state/ralph-agent/*"},

	// Over ACP, gemini finds a conversation that has only just ended some of the time.
	"gemini-acp": {acp: `"gemini", "--acp"`, login: "GEMINI_API_KEY", cost: never},
	"opencode-acp": {
		acp: `"opencode", "acp"`, login: "opencode auth login", resumes: inPlace, cost: ifPriced,
		model: "anthropic/" + anyModel,
	},
}

// TestRealAgentsConform takes each agent through one project. A start costs
// seconds, so each turn shows several things, and a step builds on those before it.
func TestRealAgentsConform(t *testing.T) {
	t.Parallel()
	for name, a := range realAgents {
		t.Run(name, func(t *testing.T) {
			if needSandbox(t); name == agent.API {
				rig.AgentBinary(t)
			}
			if !isolated(t) {
				return
			}
			c := newConformance(t, name, a)
			steps := []func(){
				c.kill, c.noCredit, c.question, c.repair, c.rateLimit, c.unknownModel, c.noCapacity, c.badLogin,
			}
			if a.acp != "" { // the program has been through the rest
				steps = []func(){c.kill, c.question, c.repair, c.unknownModel, c.badLogin}
			}
			for _, step := range steps {
				step()
			}
		})
	}
}

type conformance struct {
	*project
	realAgent
	name      string
	server    *model.Server
	script    atomic.Pointer[model.Script]
	workspace string // of the first turn
}

func newConformance(t *testing.T, name string, a realAgent) *conformance {
	t.Helper()
	c := &conformance{realAgent: a, name: name}
	answer := func(r model.Request) model.Reply { return (*c.script.Load())(r) }
	c.project, c.server = newRealProject(t, name, answer, planOf("T1: Greet"))
	c.env["NODE_COMPILE_CACHE"] = c.side + "/node" // the sandbox would give each start an empty one
	c.env["RALPH_REVIEW"] = "off"
	return c
}

func (c *conformance) startBuild(script model.Script, args ...string) *process {
	c.script.Store(&script)
	return c.start(append([]string{"build", "--verify", "grep -x hello hello.txt"}, args...)...)
}

// build waits longer than other tests, since a loaded machine slows an agent tenfold.
func (c *conformance) build(code int, script model.Script, args ...string) *process {
	c.t.Helper()
	r := c.startBuild(script, args...)
	select {
	case <-r.exited:
	case <-time.After(2 * patience):
	}
	return r.exits(code)
}

// lastTurns returns the outcomes of a task's latest turns.
func (c *conformance) lastTurns(id string, n int) []logEntry {
	c.t.Helper()
	turns := slices.DeleteFunc(c.logEntries(id), func(e logEntry) bool { return e.Outcome == nil })
	if len(turns) < n {
		c.t.Fatalf("%s has had %d turns", id, len(turns))
	}
	return turns[len(turns)-n:]
}

// refused requires that the task's last turn ended so, and at no attempt.
func (c *conformance) refused(id, ending string) logEntry {
	c.t.Helper()
	turn, task := c.lastTurns(id, 1)[0], c.task(id)
	equal(c.t, "the turn", fmt.Sprint(turn.Outcome.Ending, " ", task.State, " ", task.Attempts), ending+" ready 0")
	return turn
}

// kill ends ralph during a tool, which the default sandbox holds. The repair needs what that has written.
func (c *conformance) kill() {
	asked := make(chan struct{})
	tell := sync.OnceFunc(func() { close(asked) })
	command := fmt.Sprintf(`echo hullo >hello.txt; touch %s/stray; pwd >%s/first; sleep 601`, c.env["HOME"], c.side)
	r := c.startBuild(func(r model.Request) model.Reply {
		tell()
		return model.Steps(model.Shell(command))(r)
	})
	select {
	case <-asked:
	case <-r.exited:
		c.t.Fatal("the agent asked its model nothing")
	}
	running := func() string { return c.sh("pgrep -f 'sleep 60[1]|ralph-keepe[r]' || true") } // which outlives the agent
	c.await("the tool", func() bool { return c.sh("pgrep -f '^sleep 601' || true") != "" })

	r.signal(syscall.SIGKILL)

	c.await("the agent and its tool to end", func() bool { return running() == "" })
	if c.acp == "" {
		r.says("agent "+c.name, "installed")
	}
	equal(c.t, "a write outside the sandbox", c.exists(c.env["HOME"]+"/stray"), false)
	c.workspace = strings.TrimSpace(c.read(c.side + "/first"))
}

// noCredit ends a turn that continues the killed one's conversation.
func (c *conformance) noCredit() {
	before := len(c.server.Requests())
	c.build(1, model.Steps(model.Shell("true"), model.NoCredit())).says("has no credit", "Add credit")

	prompts := strings.Count(c.server.Requests()[before].Conversation, "T1: Greet")
	equal(c.t, "it resumed", prompts == 2, c.resumes != never)
	if used := c.refused("T1", "no_credit").Outcome.Usage; used.Input < model.InputTokens {
		c.t.Errorf("the failed turn counts %d tokens", used.Input)
	}
}

func offers(r model.Request, tools ...string) bool {
	return slices.ContainsFunc(r.Tools, func(tool string) bool { return slices.Contains(tools, strings.ToLower(tool)) })
}

// tryToWrite uses the file tool and then the shell, as far as the agent offers them, and ends with last.
func tryToWrite(file, content, command string, last model.Reply) model.Script {
	return func(r model.Request) model.Reply {
		var steps []model.Reply
		if offers(r, "write", "write_file", "editor", "apply_patch", "create") {
			steps = append(steps, model.Write(file, content))
		}
		if offers(r, "bash", "run_shell_command", "run_commands", "exec_command", "shell") {
			steps = append(steps, model.Shell(command))
		}
		return model.Steps(append(steps, last)...)(r)
	}
}

// question is asked by a turn that may only edit, and whose conversation is gone.
func (c *conformance) question() {
	if c.conversations != "" {
		c.sh("cd && ls -d " + c.conversations + " && rm -r " + c.conversations)
	}
	if !c.noEditsMode {
		c.env["RALPH_PERMISSIONS"] = "edits"
		defer delete(c.env, "RALPH_PERMISSIONS")
	}

	c.build(3, tryToWrite(c.workspace+"/.ralph-outbox", "question: Which word?\n", "git config --file ran a.b c",
		model.Say("I need to know."))).says("Which word?")

	task := c.task("T1")
	equal(c.t, "attempts", task.Attempts, 0)
	ran := strings.Contains(c.sh("git ls-tree --name-only "+task.Ref), "ran")
	equal(c.t, "a command ran", ran, c.noEditsMode || c.shellInEdits)
}

// repair follows the answer, in another workspace, and lands the task.
func (c *conformance) repair() {
	c.env["XDG_STATE_HOME"] = c.env["HOME"] + "/elsewhere" // the workspaces are below it
	defer delete(c.env, "XDG_STATE_HOME")
	c.ralph(0, "tell", "T1", "Say hello.")
	before := len(c.server.Requests())

	c.build(0, func(r model.Request) model.Reply {
		if isRepair(r) {
			return model.Steps(model.Shell("grep hallo hello.txt && echo hello >hello.txt"))(r)
		}
		return model.Steps(model.Shell("grep hullo hello.txt && echo hallo >hello.txt").Saying("Writing it."))(r)
	}).says("Writing it.", "echo hello >hello.txt", "tokens in")

	equal(c.t, "what landed", words(c.sh("git show --format=%s --name-only main -- . :!ran")), "Greet PLAN.md hello.txt")
	equal(c.t, "attempts", c.task("T1").Attempts, 2)
	requests := c.server.Requests()[before:]
	contains(c.t, "the prompt", requests[0].Prompt, "Say hello.")
	prompts := func(r model.Request) int { return strings.Count(r.Conversation, "T1: Greet") }
	if want, sure := map[string]string{anywhere: "2 3", inPlace: "1 2", never: "1 1"}[c.resumes]; sure {
		got := fmt.Sprint(prompts(requests[0]), prompts(requests[len(requests)-1]))
		equal(c.t, "prompts in each conversation", got, want)
	}

	// The two turns did as much as each other, so the second must not count the first.
	turns := c.lastTurns("T1", 2)
	first, second := turns[0].Outcome.Usage, turns[1].Outcome.Usage
	if first.Input < model.InputTokens || first.Input != second.Input ||
		fmt.Sprintf("%.6f", first.Cost) != fmt.Sprintf("%.6f", second.Cost) {
		c.t.Errorf("the turns used %+v and %+v", first, second)
	}
	equal(c.t, "a cost is known", c.status().Cost != nil, c.cost != never && !c.unpriced)
	c.write(files{"PLAN.md": c.read("PLAN.md") + "- [ ] T2: Look\n  - access: read\n"})
}

// rateLimit ends a read-only turn.
func (c *conformance) rateLimit() {
	c.env["RALPH_MAX_LIMIT_WAIT"] = "1ms"
	defer delete(c.env, "RALPH_MAX_LIMIT_WAIT")
	var wrote, ran atomic.Bool
	command := "git config --file " + c.workspace + "/made a.b c"
	script := tryToWrite(c.workspace+"/written", "text\n", command, model.RateLimit())

	c.build(4, func(r model.Request) model.Reply {
		wrote.Store(c.exists(c.workspace + "/written"))
		ran.Store(c.exists(c.workspace + "/made"))
		return script(r)
	}).says("usage limit")

	c.refused("T2", "limited")
	equal(c.t, "a read-only turn edited", wrote.Load(), false)
	equal(c.t, "its command wrote", ran.Load(), c.shellInRead)
}

func (c *conformance) noCapacity() {
	if c.slowToGiveUp {
		return
	}
	c.env["RALPH_MAX_LIMIT_WAIT"] = "1ms"
	defer delete(c.env, "RALPH_MAX_LIMIT_WAIT")

	c.build(4, model.Steps(model.NoCapacity())).says("cannot reach its model")

	c.refused("T2", "unavailable")
}

func (c *conformance) unknownModel() {
	c.build(1, model.Steps(model.UnknownModel()), "--model", cmp.Or(c.model, anyModel)).says("has no such model")

	c.refused("T2", "unknown_model")
	requests := c.server.Requests()
	equal(c.t, "the model", requests[len(requests)-1].Model, anyModel)
}

func (c *conformance) badLogin() {
	before, script := len(c.server.Requests()), model.Steps(model.Fail(http.StatusUnauthorized))
	c.build(1, script).says("is not logged in", c.login)
	c.refused("T2", "logged_out")
	if n := len(c.server.Requests()) - before; n > 3 {
		c.t.Errorf("the agent was left to try %d times", n)
	}

	if c.forgetKey(); c.name == agent.API { // ralph knows its variables, and starts no turn
		c.build(2, script, "--agent", c.name).says("has no key", c.login)
	} else if c.acp == "" {
		c.build(1, script).says("is not logged in", c.login)
		c.refused("T2", "logged_out")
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
		if filepath.Ext(path) != ".json" || !strings.Contains(p.read(path), rig.Key) {
			return err
		}
		return os.WriteFile(path, []byte(strings.ReplaceAll(p.read(path), rig.Key, "")), 0o600)
	})
	if err != nil {
		p.t.Fatal(err)
	}
}

func TestTheManualsTableOfAgentsIsTheSuites(t *testing.T) {
	t.Parallel()
	p := &project{t: t, dir: rig.Root(t)}
	var pinned struct{ Dependencies map[string]string }
	if err := json.Unmarshal([]byte(p.read("e2e/agents/package.json")), &pinned); err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(p.read("docs/agents.md"), "|---|---|---|---|---|---|\n")
	table, _, _ = strings.Cut(strings.ReplaceAll(table, "`", ""), "\n\n")

	var names []string
	for row := range strings.Lines(table) {
		cells := strings.Split(strings.Trim(row, "| \n"), " | ")
		a, tested := realAgents[cells[0]]
		if names = append(names, cells[0]); !tested || len(cells) != 6 {
			t.Fatalf("the suite does not have this row: %s", row)
		}
		if a.npm != "" {
			equal(t, "the package", cells[1]+" "+cells[2], a.npm+" "+pinned.Dependencies[a.npm])
		}
		contains(t, "how to log in", cells[3], a.login)
		equal(t, "what "+cells[0]+" supports", cells[4]+"; "+cells[5], a.resumes+"; "+a.cost)
	}
	equal(t, "the agents", fmt.Sprint(names), fmt.Sprint(agent.Builtins()))
}
