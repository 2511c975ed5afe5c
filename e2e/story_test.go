package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func inSequence(t *testing.T, what, got string, phrases ...string) {
	t.Helper()
	for i, phrase := range phrases {
		phrases[i] = regexp.QuoteMeta(phrase)
	}
	if !regexp.MustCompile("(?s)" + strings.Join(phrases, ".*")).MatchString(got) {
		t.Errorf("%s lacks, in this order, %q:\n%.5000s", what, phrases, got)
	}
}

func TestALogTellsATasksWholeStoryInOrder(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md":            "- [ ] T1: Store users\n  Keep them for a year.\n",
		".ralph/config.toml": "verify = [\"true\"]\nprotect = [\"db/**\"]\n" + scriptedConfig,
	})
	p.agent(`case $prompt in
		*"One is enough"*) rm -r db; echo one >users.txt ;;
		*"Take the second"*) mkdir db; for n in $(seq 30); do echo $n >db/$n.sql; done ;;
		*) printf 'question: Which database?\n1. MySQL\n2. Postgres: slower\n' >>"$RALPH_OUTBOX" ;;
	esac`)
	p.ralph(3, "build")
	p.ralph(0, "status").says("Which database? 1. MySQL 2. Postgres: slower")
	p.ralph(0, "tell", "T1", "Take the second")
	p.ralph(3, "build")
	p.ralph(0, "reject", "T1", "One is enough")
	p.ralph(0, "build")

	inSequence(t, "the log", p.ralph(0, "logs", "T1").output(), "T1: Store users", "Keep them for a year.",
		"turn at", "scripted", "asked: Which database?\n1. MySQL\n2. Postgres: slower", "answered: Take the second",
		"30 findings", "passed its checks", "rejected. One is enough", "passed its checks", "evidence", "landed as")
	var kinds []string
	for line := range strings.Lines(p.ralph(0, "logs", "T1", "--json").stdout.String()) {
		var e struct {
			Moment *struct {
				Kind     string
				Attempt  int
				Findings []struct{ File string }
			}
		}
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		if m := e.Moment; m != nil {
			if kinds = append(kinds, fmt.Sprint(m.Kind, m.Attempt)); m.Kind == "guard" {
				equal(t, "findings", len(m.Findings), 30)
				equal(t, "the first one's file", m.Findings[0].File, "db/1.sql")
			}
		}
	}
	equal(t, "the moments", strings.Join(kinds, " "),
		"ask0 turn1 question1 answer1 turn2 guard2 checks2 evidence2 rejection2 turn3 checks3 evidence3 landed3")
}

func TestAPlansTaskAndAJobAreTwoThings(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("job-1: Planned").configured(`verify = ["true"]`))
	equal(t, "the job's id", p.ralph(0, "do", "Asked for", "--headless").object().Session, "job-2")
	p.ralph(0, "build")
	p.ralph(0, "logs", "job-1").says("job-1: Planned")

	p.write(files{"PLAN.md": p.read("PLAN.md") + "- [ ] job-2: Planned later\n"})
	p.ralph(2, "tell", "job-2", "Words").says("both a task and a job", "--plan PLAN.md", "job:2")
	p.ralph(0, "diff", "job:2").says("job-2.txt")
	p.ralph(0, "diff", "job-2", "--plan", "PLAN.md").says("changed nothing yet")
}
