package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const notifyToFile = `notify = ['cat >>"$SIDE/events"']` + "\n"

// notifications lists what notifyToFile was told, one "event: message" to a line.
func (p *project) notifications() string {
	p.t.Helper()
	var all []string
	for line := range strings.Lines(p.read(p.side + "/events")) {
		var e struct{ Event, Message, Result string }
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			p.t.Fatal(err)
		}
		all = append(all, strings.TrimSuffix(e.Event+"/"+e.Result, "/")+": "+e.Message)
	}
	return strings.Join(all, "\n")
}

func TestNotifyTellsEachThingOnceInOrder(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		".ralph/config.toml": `notify = ['echo broken; exit 7', 'cat >>"$SIDE/events"', ` +
			`'echo $RALPH_EVENT >>"$SIDE/notes"']` + "\n" + scriptedConfig,
		"PLAN.md": "- [ ] T1: One\n- [ ] T2: Two\n  - verify: false\n" +
			"- [ ] T3: Three\n  - needs: T1\n  - gate: approval\n",
	})

	p.ralph(4, "build", "--verify", "true", "--max-attempts", "1", "--max-iterations", "2", "-j", "1").
		says("exit 7 broken")
	p.ralph(1, "build", "--verify", "true", "--max-attempts", "1")
	p.ralph(0, "approve", "T3")

	equal(t, "events", p.notifications(), `task_failed: T2 failed: check failed: false (exit 1)
limit: stopped after 2 turns, the limit of --max-iterations
run_ended/limit: PLAN.md: 1 of 3 tasks done
needs_person: T3 needs you: passed its checks and waits for your approval; see: ralph diff T3
run_ended/failed: PLAN.md: 1 of 3 tasks done`)
	equal(t, "RALPH_EVENT", p.notes(), "task_failed limit run_ended needs_person run_ended")
}

func TestReportEscapesWhatOthersWrote(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md": "- [ ] T1: Fix #1 for @ann <b> at http://x\n- [ ] T2: Ask\n- [ ] T3: Later\n- [-] T4: Never\n",
	})
	p.agent(writeOwnFile + "\n[ $RALPH_TASK = T1 ] || echo 'question: ``` or <i>?' >>\"$RALPH_OUTBOX\"")
	p.ralph(3, "build", "--verify", "true")

	want := strings.ReplaceAll(`# Build PLAN.md

1 of 4 tasks done, 1 skipped.

## Needs you

- **T2** Ask
  ''''
  the agent asks: ''' or <i>?
  Next: ralph tell T2 ANSWER
  ''''

## Done

- **T1** Fix \#&#8288;1 for @&#8288;ann \<b\> at http:/&#8288;/x (`+p.task("T1").Commit[:7]+`, not-code)

## Skipped

- **T4** Never

## Still to do

- **T3** Later (needs T2)

## By agent and model

| Agent | Model | Tasks | Landed | At first try | Cost | For each landed |
|---|---|--:|--:|--:|--:|--:|
| scripted | default | 2 | 1 | 1 | - | - |
`, "'", "`")
	equal(t, "the report", p.ralph(0, "report").stdout.String(), want)
	var object struct{ Title, Markdown, Branch string }
	if err := json.Unmarshal([]byte(p.ralph(0, "report", "PLAN.md", "--json").stdout.String()), &object); err != nil {
		t.Fatal(err)
	}
	equal(t, "its JSON", object.Title+object.Branch+object.Markdown, "Build PLAN.mdmain"+want)
}

func TestReportFitsAPullRequest(t *testing.T) {
	t.Parallel()
	var plan strings.Builder
	for n := range 1000 {
		fmt.Fprintf(&plan, "- [x] T%03d: %s\n", n, strings.Repeat("a", 88))
	}
	page := newProject(t, files{"PLAN.md": plan.String()}).ralph(0, "report").stdout.String()

	equal(t, "tasks listed", strings.Count(page, "\n- "), 599)
	contains(t, "the report", page, "no room for 401 more tasks")
}
