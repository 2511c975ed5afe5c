package checks_test

import (
	"strings"
	"testing"

	"ralph/internal/judge/checks"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func newJudge(p *worktest.Project) *checks.Judge {
	list, err := checks.Choose(p.Env)
	worktest.Must(p.T, err)
	return checks.New(list, checks.NewLocal(p.Env, p.Workspaces))
}

// ask has work judged that adds the file "one", for a task with these checks of its own.
func ask(p *worktest.Project, j *checks.Judge, own ...string) (work.Verdict, error) {
	a := p.Judging(work.StepTest, "echo one >one")
	a.Def.Verify = own
	return j.Judge(p.T.Context(), a)
}

func TestConformance(t *testing.T) {
	for _, workspace := range []string{"worktree", "shared"} {
		t.Run(workspace, worktest.Judge{
			Config: "verify = ['touch leftover; ! grep -s broken bad']\nworkspace = '" + workspace + "'",
			New:    func(p *worktest.Project) work.Judge { return newJudge(p) },
			Bad:    "echo broken here >bad", Decision: work.SendBack, Evidence: "broken here",
		}.Test)
	}
}

func TestWhichChecksATaskGets(t *testing.T) {
	const makefile = "test:\n\ttrue\n"
	for name, c := range map[string]struct {
		config   string
		files    worktest.Files
		landed   worktest.Files // since the run began
		noVerify bool
		task     work.Spec
		want     string
	}{
		"the project's, then its own, each once": {
			config: "verify = ['a', 'b']", task: work.Spec{Verify: []string{"b", "c"}}, want: "a, b, c",
		},
		"detected":                    {files: worktest.Files{"Makefile": makefile}, want: "make test"},
		"detected in what has landed": {landed: worktest.Files{"Makefile": makefile}, want: "make test"},
		"still, once the file has lost it": {
			files: worktest.Files{"Makefile": makefile}, landed: worktest.Files{"Makefile": ""}, want: "make test",
		},
		"none, as configured": {config: "verify = []", files: worktest.Files{"Makefile": makefile}},
		"only its own with --no-verify": {
			config: "verify = ['a']", noVerify: true, task: work.Spec{Verify: []string{"c"}}, want: "c",
		},
		"only the final ones": {
			config: "verify = ['a']", task: work.Spec{ID: work.FinalChecks, Verify: []string{"c"}}, want: "c",
		},
		"no final ones in a plan": {config: "verify = ['a']\nverify_final = ['z']", want: "a"},
		"an issue's, with the final ones": {
			config: "verify = ['a']\nverify_final = ['z']", task: work.Spec{Branch: "b"}, want: "a, z",
		},
		"no script that is not executable": {
			config: "verify = ['a']", files: worktest.Files{work.ValidateScript: "true\n"}, want: "a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, c.config, c.files)
			p.Env.Flags.NoVerify = c.noVerify
			list := newJudge(p).List
			p.Write(c.landed)
			tip := p.Sh("git add -A; git commit -q --allow-empty -m Landed; git rev-parse main")
			worktest.Equal(t, "checks", strings.Join(checks.Shells(list.For(work.Definition{Spec: c.task}, tip)), ", "), c.want)
		})
	}
}

func TestAllThreeKindsOfCheckRunAsTheCheckoutDefinesThem(t *testing.T) {
	p := worktest.New(t, `verify = ['echo project >>"$SIDE/notes"']`,
		worktest.Files{work.ValidateScript: "#!/bin/sh\nexit 1\n"})
	p.Write(worktest.Files{work.ValidateScript: "#!/bin/sh\ncat one >>\"$SIDE/notes\"\n"})

	v, err := ask(p, newJudge(p), `echo own >>"$SIDE/notes"`)

	worktest.Must(t, err)
	worktest.Equal(t, "the decision", v.Decision, work.Pass)
	worktest.Equal(t, "checks", p.Notes(), "project one own")
}

func TestAFailedCheckIsRetriedOnACleanTreeSoManyTimes(t *testing.T) {
	const note = `mkdir leftover && echo ran >>"$SIDE/notes" && `
	for name, c := range map[string]struct {
		check, runs, flaky string
		want               work.Decision
	}{
		"passes":       {note + "true", "ran", "", work.Pass},
		"fails once":   {note + `! mkdir "$SIDE/failed"`, "ran ran", note + `! mkdir "$SIDE/failed"`, work.Pass},
		"always fails": {note + "false", "ran ran ran", "", work.SendBack},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "verify_retries = 2", nil)
			j := newJudge(p)
			v, err := ask(p, j, c.check)
			worktest.Must(t, err)
			worktest.Equal(t, "the decision", v.Decision, c.want)
			worktest.Equal(t, "runs", p.Notes(), c.runs)
			worktest.Equal(t, "flaky checks", strings.Join(j.Flaky(), ", "), c.flaky)
		})
	}
}

func TestWhetherACheckAlreadyFailedIsFoundOutOnce(t *testing.T) {
	for onBase, want := range map[string]bool{"true": false, "false": true} {
		p := worktest.New(t, `verify = ['test ! -e one && echo base >>"$SIDE/notes" && `+onBase+`']`, nil)
		j := newJudge(p)
		for range 2 {
			v, err := ask(p, j)
			worktest.Must(t, err)
			worktest.Equal(t, "it already failed", v.Failure.Preexisting, want)
		}
		worktest.Equal(t, "runs on the base", p.Notes(), "base")
	}
}

func TestACheckThatCannotStartIsAnErrorUnlessATurnCouldMendIt(t *testing.T) {
	const script = "#!/bin/sh\nexec no-such-tool\n"
	for name, c := range map[string]struct {
		config  string
		task    work.Spec
		isError bool
	}{
		"the project's": {config: "verify = ['./test.sh']", isError: true},
		"the final one": {
			task: work.Spec{ID: work.FinalChecks, Verify: []string{"./test.sh"}}, isError: true,
		},
		"a program that the machine lacks": {task: work.Spec{ID: "T1", Verify: []string{"no-such-tool"}}, isError: true},
		"a script that the task must add":  {task: work.Spec{ID: "T1", Verify: []string{"./new.sh"}}},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, c.config, worktest.Files{"test.sh": script})
			a := p.Judging(work.StepTest, "touch one")
			a.Task.Spec, a.Def.Spec = c.task, c.task
			v, err := newJudge(p).Judge(t.Context(), a)
			if c.isError {
				worktest.Fails(t, err, "cannot start", "no-such-tool")
				return
			}
			worktest.Must(t, err)
			worktest.Equal(t, "the decision", v.Decision, work.SendBack)
		})
	}
}

func TestAPassDoesNotOutlastAChangeOfRules(t *testing.T) {
	seen := map[string]string{}
	for _, config := range []string{"verify = ['a']", "verify = ['b']", "verify = ['a']\nsetup = ['c']"} {
		version := newJudge(worktest.New(t, config, nil)).Version()
		worktest.Equal(t, "another config with the version of "+config, seen[version], "")
		seen[version] = config
	}
}

func TestATreeThatPassedIsNotCheckedAgainWithTheSameCommands(t *testing.T) {
	p := worktest.New(t, `verify = ['echo project >>"$SIDE/notes"']`, nil)
	j := newJudge(p)
	for _, own := range [][]string{nil, nil, {`echo own >>"$SIDE/notes"`}} {
		v, err := ask(p, j, own...)
		worktest.Must(t, err)
		worktest.Equal(t, "the decision", v.Decision, work.Pass)
	}
	worktest.Equal(t, "what ran", p.Notes(), "project project own")
}

func TestAFailureStandsUntilAnAgentOrAPersonAnswersIt(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*work.Task)
		runs string
	}{
		"the same attempt":  {func(*work.Task) {}, "ran"},
		"an identical try":  {func(t *work.Task) { t.ID, t.Turn = work.TryID("T1", 2), &work.Turn{ID: "other"} }, "ran"},
		"a turn since":      {func(t *work.Task) { t.ID, t.Turn = "T1", &work.Turn{ID: "repair"} }, "ran ran"},
		"another task":      {func(t *work.Task) { t.ID = "T2" }, "ran ran"},
		"a person's verify": {func(t *work.Task) { t.Asked.Check = true }, "ran ran"},
		"their approval":    {func(t *work.Task) { t.Phase = work.Judging{Approval: work.Given} }, "ran ran"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			j, a := newJudge(p), p.Judging(work.StepTest, "touch one")
			a.Def.Verify = []string{`echo ran >>"$SIDE/notes"; echo why; false`}
			a.Task.ID, a.Task.Turn = work.TryID("T1", 1), &work.Turn{ID: "first"}
			for range 2 {
				v, err := j.Judge(t.Context(), a)
				worktest.Must(t, err)
				worktest.Contains(t, "the evidence", worktest.Evidence(v), "why")
				c.then(&a.Task)
			}
			worktest.Equal(t, "runs", p.Notes(), c.runs)
		})
	}
}

func TestAFailureStandsWhenTwoTasksChangePlacesInTheQueue(t *testing.T) {
	p := worktest.New(t, "", nil)
	j := newJudge(p)
	for _, step := range [][2]string{{"T1", "touch bad"}, {"T2", "touch bad good"}, {"T1", "touch good bad"}} {
		a := p.Judging(work.StepTest, step[1])
		a.Task.ID, a.Task.Turn = step[0], &work.Turn{ID: step[0]}
		a.Def.Verify = []string{`ls bad good >>"$SIDE/notes"; false`}
		v, err := j.Judge(t.Context(), a)
		worktest.Must(t, err)
		worktest.Equal(t, "the decision", v.Decision, work.SendBack)
	}
	worktest.Equal(t, "runs", p.Notes(), "bad bad good")
}

func TestAPassDoesNotOutlastAFailureOnTheSameTree(t *testing.T) {
	p := worktest.New(t, "", nil)
	j, a := newJudge(p), p.Judging(work.StepTest, "touch one")
	a.Def.Verify = []string{`mkdir "$SIDE/once"`}
	for i, want := range []work.Decision{work.Pass, work.SendBack, work.SendBack} {
		a.Task.Asked.Check = i == 1
		v, err := j.Judge(t.Context(), a)
		worktest.Must(t, err)
		worktest.Equal(t, "the decision", v.Decision, want)
	}
}

func TestTheEvidenceOfTwoAttemptsSharesARun(t *testing.T) {
	p := worktest.New(t, "", nil)
	j, a := newJudge(p), p.Judging(work.StepTest, "touch one")
	newTests := p.Work(a.Onto, "touch one_test").Commit
	list := []work.Command{{Shell: `echo ran >>"$SIDE/notes"; false`, Role: work.CheckRole}}
	for _, turn := range []string{"first", "repair"} {
		a.Task.Turn = &work.Turn{ID: turn}
		failed, err := j.Try(t.Context(), a, newTests, list, func(string) bool { return true })
		worktest.Must(t, err)
		worktest.Equal(t, "it fails", failed != nil, true)
	}
	worktest.Equal(t, "runs", p.Notes(), "ran")
}

func TestAnAttemptThatFailedIsNoPassInALaterRunForTheEvidence(t *testing.T) {
	p := worktest.New(t, "verify = ['test ! -e one']", nil)
	j, a := newJudge(p), p.Judging(work.StepTest, "touch one")
	_, err := j.Judge(t.Context(), a)
	worktest.Must(t, err)
	oldTests, list := a.Task.Candidate.Commit, j.List.For(a.Def, a.Onto)
	a = p.Judging(work.StepTest, "touch one bent_test")

	failed, err := j.Try(t.Context(), a, oldTests, list, func(string) bool { return true })
	worktest.Must(t, err)
	fails, err := j.Fails(t.Context(), a, oldTests, list)
	worktest.Must(t, err)

	worktest.Equal(t, "it fails", failed != nil && fails, true)
}
