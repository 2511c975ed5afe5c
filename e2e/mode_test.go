package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// jsonLine is a command's JSON on one line, with its keys in order.
func (r *process) jsonLine() string {
	r.t.Helper()
	var object map[string]any
	if err := json.Unmarshal([]byte(r.stdout.String()), &object); err != nil {
		r.t.Fatalf("stdout is not one JSON object: %v", err)
	}
	line, _ := json.Marshal(object)
	return string(line)
}

// waitingBuild starts a build, and returns when only a person can move it on.
func (p *project) waitingBuild(args ...string) *process {
	p.t.Helper()
	build := p.start(append([]string{"build", "--wait"}, args...)...)
	p.awaitOutput(build, "waiting for you")
	return build
}

func TestTheModeCanBeSetBeforeAnyBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	equal(t, "the mode", p.ralph(0, "run", "mode").stdout.String(), "auto\n")

	set := p.ralph(0, "run", "mode", "interactive", "--json")

	equal(t, "the answer", set.jsonLine(), `{"mode":"interactive","plan":"PLAN.md","running":false}`)
	equal(t, "standings", p.standings(), "T1=blocked/mode/interactive T2=blocked/dependency/upstream")
	p.ralph(3, "build", "--no-verify").says("BLOCKED(mode)", "Next: ralph run mode auto")
	equal(t, "turns", p.turns(), "")

	p.ralph(0, "run", "mode", "auto").says("Next: ralph build --no-verify")
	p.ralph(0, "build", "--no-verify")
	equal(t, "commits", p.subjects("main"), "Start, One, Two")
}

func TestAMistypedSwitchIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))

	p.ralph(2, "run", "mode", "interactiv").says("did you mean")
	p.ralph(2, "run", "mode", "interactive", "--plan", "PALN.md").says("there is no plan at PALN.md")

	equal(t, "the mode", p.status().Mode, "auto")
}

func TestTheSwitchKeepsARunningTurnsWorkAndAPersonsEdits(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	p.agent(`hold turn; ` + writeOwnFile)
	build := p.start("build", "--wait", "--verify", "test -f mine.txt")
	p.held("turn")

	p.ralph(0, "run", "mode", "interactive")
	equal(t, "standings", p.standings(), "T1=running T2=blocked/dependency/upstream")
	p.release("turn")
	p.awaitOutput(build, "waiting for you")

	waiting := p.task("T1")
	equal(t, "T1", waiting.standing(), "blocked/mode/interactive")
	equal(t, "the saved work", p.filesIn(waiting.Ref), "T1.txt")
	equal(t, "commits", p.subjects("main"), "Start")
	p.ralph(0, "status").says(waiting.Workspace)
	build.says("BLOCKED(mode): its work waits for your approval")

	p.write(files{waiting.Workspace + "/mine.txt": "mine\n"})
	p.ralph(0, "run", "mode", "auto")

	build.exits(0)
	equal(t, "turns", p.turns(), "T1.1 T2.1")
	equal(t, "what T1 landed", p.filesIn("main^"), "T1.txt mine.txt")
}

func TestTheSwitchStopsWorkThatIsBeingChecked(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	build := p.start("build", "--verify", withPrelude("hold check"))
	p.held("check")

	p.ralph(0, "run", "mode", "interactive")
	p.release("check")

	build.exits(3)
	equal(t, "commits", p.subjects("main"), "Start")
	p.ralph(0, "approve", "T1")
	equal(t, "commits and turns", p.subjects("main")+" "+p.turns(), "Start, One T1.1")
}

func TestNothingStartsOrLandsOnceTheSwitchHasReturned(t *testing.T) {
	t.Parallel()
	const tasks = 60
	var plan strings.Builder
	for i := range tasks {
		fmt.Fprintf(&plan, "- [ ] T%d: Task\n", i)
	}
	p := newProject(t, files{"PLAN.md": plan.String() + "- [ ] END1: Keep the build waiting\n  - gate: manual\n"})
	p.ralph(0, "run", "mode", "interactive")
	p.waitingBuild("--independent", "--verify", "true")
	look := func() (begun int, busy bool) {
		for _, task := range p.status().Tasks {
			begun, busy = begun+task.Attempts, busy || task.State == "running" || task.State == "verifying"
		}
		return begun, busy
	}

	for round := range 10 {
		p.ralph(0, "run", "mode", "auto")
		for range round % 5 { // so that the switch meets every step
			look()
		}
		p.ralph(0, "run", "mode", "interactive")
		tip := p.read(".git/refs/heads/main")
		begun, _ := look()

		p.await("the turns to end", func() bool { _, busy := look(); return !busy })

		equal(t, "turns", len(strings.Fields(p.turns())), begun)
		equal(t, "the branch", p.read(".git/refs/heads/main"), tip)
	}
}

func TestStopFinishesRunningTurnsAndExits(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three"))
	p.agent(`hold turn; ` + writeOwnFile)
	equal(t, "with no build", p.ralph(0, "run", "stop", "--json").jsonLine(), `{"plan":"PLAN.md","stopping":false}`)
	build := p.start("build", "--wait", "--no-verify", "--independent", "-j", "1")
	p.held("turn")

	equal(t, "with a build", p.ralph(0, "run", "stop", "--json").jsonLine(), `{"plan":"PLAN.md","stopping":true}`)
	for _, command := range [][]string{{"turn", "send", "T2", "go"}, {"verify", "T2"}, {"approve", "T2"}} {
		p.ralph(2, command...).says("the build is stopping")
	}
	p.release("turn")

	lacks(t, "the output", build.exits(3).output(), "Ctrl-C again")
	equal(t, "standings", p.standings(), "T1=done T2=ready T3=ready")
}

func TestTheModeOutlastsAKilledBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(writeOwnFile + `; hold turn`)
	build := p.start("build", "--no-verify")
	p.held("turn")
	p.ralph(0, "run", "mode", "interactive")
	build.killed()

	p.ralph(0, "run", "stop").says("No build")
	p.ralph(3, "build", "--no-verify")

	equal(t, "turns", p.turns(), "T1.1")
	p.ralph(0, "approve", "T1")
	equal(t, "files", p.filesIn("main"), "T1.txt")
}
