package checks_test

import (
	"errors"
	"testing"

	"ralph/internal/provision"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestWorkThatFailsOnlyWithNewerWorkHasLostARace(t *testing.T) {
	const note, together = `echo "+$(cat one)$(cat two)" >>"$SIDE/notes"; `, "! test -f one -a -f two"
	two := worktest.Files{"two": "2"}
	for name, c := range map[string]struct {
		config, own string
		landed      worktest.Files
		runs        string
		race        bool
	}{
		"passes on its own base":  {own: note + together, landed: two, runs: "+12 +1", race: true},
		"fails there too":         {own: note + "! test -f one", landed: two, runs: "+12 +1"},
		"is not retried there":    {"verify_retries = 1", note + "false", two, "+12 +12 +1", false},
		"has the same files":      {own: note + "false", runs: "+1"},
		"the branch fails anyway": {"verify = ['" + note + "! test -f two']", "true", two, "+12 +2", false},
		"its base is RALPH_BASE":  {own: `! git cat-file -e "$RALPH_BASE:two"`, landed: two, race: true},
		"setup fails on the two":  {"setup = ['" + together + "']", note, two, "+1", true},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, c.config, nil)
			a := p.Overtaken(work.StepTest, "echo 1 >one", c.landed)
			a.Def.Verify = []string{c.own}
			v, err := newJudge(p).Judge(t.Context(), a)
			worktest.Must(t, err)
			worktest.Equal(t, "the decision", v.Decision, work.SendBack)
			worktest.Equal(t, "a race", v.Failure.Race, c.race)
			worktest.Equal(t, "runs", p.Notes(), c.runs)
		})
	}
}

func TestARaceIsLostOnlyToWhatTheAgentHasNotHad(t *testing.T) {
	p := worktest.New(t, "verify = ['! test -f one -a -f two']", worktest.Files{"CHANGELOG.md": "- old\n"})
	first := p.Tip()
	a := p.Overtaken(work.StepTest, "touch one", worktest.Files{"two": "2", "CHANGELOG.md": "- two\n- old\n"})
	const logged = `touch one; printf -- '- one\n- two\n- old\n' >CHANGELOG.md`
	b := p.Overtaken(work.StepTest, logged, worktest.Files{"three": "3"})
	for _, c := range []struct {
		name string
		work *work.Work
		had  string
		race bool
	}{
		{"a turn with the newer work has changed nothing", a.Task.Work, a.Onto, false},
		{"a formatter has moved it onto the newer work", b.Task.Work, first, true},
	} {
		b.Task.Work, b.Task.Turn.Base = c.work, c.had
		v, err := newJudge(p).Judge(t.Context(), b)
		worktest.Must(t, err)
		worktest.Equal(t, c.name, v.Failure.Race, c.race)
	}
}

func TestFailingACheckThatCameWithNewerWorkIsALostRace(t *testing.T) {
	p := worktest.New(t, "", nil)
	j := newJudge(p)
	a := p.Overtaken(work.StepTest, "touch one", worktest.Files{"Makefile": "test:\n\t! test -f one\n"})
	v, err := j.Judge(t.Context(), a)
	worktest.Must(t, err)
	worktest.Equal(t, "a race", v.Failure.Race, true)
}

func TestAnOutageWhileARaceIsLookedIntoIsAnError(t *testing.T) {
	p := worktest.New(t, `setup = ['cat two; test ! -e "$SIDE/outage"']`, nil)
	a := p.Overtaken(work.StepTest, "touch one", worktest.Files{"two": "2"})
	a.Def.Verify = []string{`touch "$SIDE/outage"; false`}
	_, err := newJudge(p).Judge(t.Context(), a)
	if _, ok := errors.AsType[*provision.SetupError](err); !ok {
		t.Errorf("the error is %v", err)
	}
}
