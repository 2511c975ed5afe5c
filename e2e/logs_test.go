package e2e

import (
	"encoding/json"
	"strings"
	"testing"
)

// logEntry has the fields of a line of `logs --json`.
type logEntry struct {
	Took    int64 `json:"took_ns"`
	Outcome *struct {
		Ending string
		Usage  struct {
			Input, Output int
			Cost          float64 `json:"cost_usd"`
		}
	}
}

func (p *project) logEntries(id string) (entries []logEntry) {
	p.t.Helper()
	for line := range strings.Lines(p.ralph(0, "logs", id, "--json").stdout.String()) {
		var entry logEntry
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			p.t.Fatal(err)
		}
		entries = append(entries, entry)
	}
	return entries
}

// claudeFormat makes the scripted agent's output count as claude's events.
const claudeFormat = scriptedConfig + "format = \"claude\"\n"

// claudeResult ends a turn that cost $0.25.
const claudeResult = `
echo '{"type":"result","result":"Finished.","total_cost_usd":0.25,"usage":{"input_tokens":700,"output_tokens":30}}'
`

// awaitOutput waits until a running ralph has said something.
func (p *project) awaitOutput(r *process, phrase string) {
	p.t.Helper()
	p.await(phrase+" in the output", func() bool { return strings.Contains(words(r.output()), phrase) })
}

func TestEachTurnIsLoggedWithItsTimeTokensAndCost(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "- [ ] T1: First\n", ".ralph/config.toml": claudeFormat})
	p.agent(`echo '{"type":"assistant","message":{"content":[{"type":"text","text":"Looking."},` +
		`{"type":"tool_use","id":"1","name":"Bash","input":{"command":"ls"}}]}}'
echo "$RALPH_ATTEMPT" >n` + claudeResult)

	build := p.ralph(0, "build", "--headless", "--verify", `echo "n is $(cat n)"; grep -q 2 n`).
		says("Looking.", "[Bash] ls", "$0.50")

	equal(t, "the run's cost", *build.object().Cost, 0.5)
	equal(t, "the task's cost", *p.task("T1").Cost, 0.5)
	p.ralph(0, "logs", "T1").
		says("Looking.", "[Bash] ls", "n is 1", "n is 2", "700 tokens", "$0.25", p.sh("git rev-parse --short=7 main"))
	turns := 0
	for _, entry := range p.logEntries("T1") {
		o := entry.Outcome
		if o != nil && entry.Took > 0 && o.Usage.Input == 700 && o.Usage.Output == 30 && o.Usage.Cost == 0.25 {
			turns++
		}
	}
	equal(t, "turns with their figures", turns, 2)
	equal(t, "git status", p.sh("git status --porcelain"), "")
}

func TestLogsFollowsATaskUntilItLands(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "- [ ] T1: First\n"})
	p.agent(`echo early words; hold turn; echo late words; ` + writeOwnFile)
	build := p.start("build", "--verify", "echo the check speaks")
	p.awaitOutput(build, "early words")

	logs := p.start("logs", "T1", "-f")
	p.awaitOutput(logs, "early words")
	p.release("turn")

	logs.exits(0).says("late words", "the check speaks", "landed")
	equal(t, "times it was said", strings.Count(logs.output(), "early words"), 1)
	build.exits(0)
}

func TestDiffShowsRunningFailedAndLandedWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": "- [ ] T1: First\n"})
	p.agent(writeOwnFile + `; hold turn`)
	diff := func() string { return p.ralph(0, "diff", "T1").stdout.String() }
	equal(t, "before any work", diff(), "")

	build := p.start("build", "--verify", "false", "--max-attempts", "1")
	p.held("turn")
	running := diff()
	contains(t, "while it runs", running, "+++ b/T1.txt", "+T1\n")
	p.release("turn")
	build.exits(1)
	equal(t, "after it failed", diff(), running)

	p.ralph(0, "task", "retry", "T1")
	p.ralph(0, "build", "--verify", "true")
	equal(t, "after it landed", diff(), running)
	contains(t, "as JSON", p.ralph(0, "diff", "T1", "--json").stdout.String(), `+T1\n`)
}
