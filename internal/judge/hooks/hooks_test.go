package hooks_test

import (
	"cmp"
	"strings"
	"sync"
	"testing"
	"time"

	"ralph/internal/clash"
	"ralph/internal/judge/hooks"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

const trailer = "Ralph-Task: T1\n"

// withHooks takes the shell code of each hook, by its name.
func withHooks(p *worktest.Project, scripts worktest.Files) work.Judge {
	for name, script := range scripts {
		p.Write(worktest.Files{".git/hooks/" + name: "#!/bin/sh\n" + script + "\n"})
	}
	return hooks.New(p.Env, p.Workspaces, func(pattern string, a work.Action) string {
		t, pattern := a.Task, cmp.Or(pattern, "{title}")
		fields := strings.NewReplacer("{title}", t.Title, "{lowercase_title}", strings.ToLower(t.Title))
		return fields.Replace(pattern) + "\n\n" + trailer
	})
}

func TestConformance(t *testing.T) {
	for _, workspace := range []string{"worktree", "shared"} {
		t.Run(workspace, worktest.Judge{
			Config: "workspace = '" + workspace + "'",
			New: func(p *worktest.Project) work.Judge {
				return withHooks(p,
					worktest.Files{"pre-commit": "! git diff --cached --name-only | grep bad", "commit-msg": "true"})
			},
			Bad: "touch bad.txt", Decision: work.SendBack, Evidence: "bad.txt",
		}.Test)
	}
}

func TestWithNoHookThereIsNoJudge(t *testing.T) {
	worktest.Equal(t, "the judge", withHooks(worktest.New(t, "", nil), nil), nil)
}

func TestWorkThatAHookRefusesOnlyWithNewerWorkHasLostARace(t *testing.T) {
	for hook, want := range map[string]bool{
		"! test -f one -a -f two":                               true,
		"{ test -s one || ! echo neat >one; } && ! test -f two": true,
		"! test -f one":                                         false,
		"test -f two || exec ./not-there; false":                false,
	} {
		p := worktest.New(t, "", nil)
		a := p.Overtaken(work.StepAmend, "touch one", worktest.Files{"two": "2"})
		v, err := withHooks(p, worktest.Files{"pre-commit": hook}).Judge(t.Context(), a)
		worktest.Must(t, err)
		worktest.Equal(t, hook+": a race", v.Failure.Race, want)
	}
}

func TestPreCommit(t *testing.T) {
	const note = `echo ran >>"$SIDE/notes"; `
	for name, c := range map[string]struct {
		script, runs, amended string
		want                  work.Decision
	}{
		"passes":                       {"true", "ran", "", work.Pass},
		"refuses":                      {"false", "ran", "", work.SendBack},
		"rewrites":                     {"echo neat >one", "ran", "neat", work.Pass},
		"fails when it has to rewrite": {"grep -q neat one || ! echo neat >one", "ran ran", "neat", work.Pass},
		"rewrites and fails for ever":  {"echo more >>one; false", "ran ran", "one\nmore\nmore", work.SendBack},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			judge := withHooks(p, worktest.Files{"pre-commit": note + c.script})
			v, err := judge.Judge(t.Context(), p.Judging(work.StepAmend, "echo one >one"))
			worktest.Must(t, err)
			worktest.Equal(t, "the decision", v.Decision, c.want)
			worktest.Equal(t, "runs", p.Notes(), c.runs)
			if worktest.Equal(t, "it amends the work", v.Work != nil, c.amended != ""); v.Work != nil {
				worktest.Equal(t, "the work, and its ref", p.Sh("git show "+v.Work.Commit+":one; git rev-parse "+v.Ref),
					c.amended+"\n"+v.Work.Commit)
			}
		})
	}
}

func TestRewrittenWorkIsStillCarriedAndStillNamesItsFiles(t *testing.T) {
	p := worktest.New(t, "", nil)
	judge := withHooks(p, worktest.Files{"pre-commit": "echo neat >one"})
	a := p.Judging(work.StepAmend, "echo one >one")
	a.Task.Work.Carried, a.Task.Work.Paths = true, []string{"one"}
	v, err := judge.Judge(t.Context(), a)
	worktest.Must(t, err)
	worktest.Equal(t, "it is carried", v.Work.Carried, true)
	worktest.Equal(t, "its files", strings.Join(v.Work.Paths, " "), "one")
}

func TestTheTrailersStayLastWhateverAHookDoesToTheMessage(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"leaves it":        {"true", "One\n\n" + trailer},
		"adds a paragraph": {`printf '\nSee ticket 7.\n' >>"$1"`, "One\n\nSee ticket 7.\n\n" + trailer},
		"adds a trailer":   {`echo 'Change-Id: 7' >>"$1"`, "One\n\n" + trailer + "Change-Id: 7\n"},
		"replaces it":      {`echo Mine >"$1"`, "Mine\n\n" + trailer},
		"empties it":       {`: >"$1"`, "One\n\n" + trailer},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			judge := withHooks(p, worktest.Files{"prepare-commit-msg": c.script})
			v, err := judge.Judge(t.Context(), p.Judging(work.StepAmend, "touch one"))
			worktest.Must(t, err)
			worktest.Equal(t, "the message", v.Message, c.want)
		})
	}
}

// An error costs no attempt, and stops the run.
func TestWhatNoAgentCouldMendIsAnError(t *testing.T) {
	for script, says := range map[string][]string{
		"no-such-tool": {`the hook "pre-commit" cannot start`, "no-such-tool"},
		`[ "$(git branch --show-current)" != main ] || ! echo Not on this branch`: {
			"refuses commits on main", "--branch NAME",
		},
	} {
		p := worktest.New(t, "", nil)
		judge := withHooks(p, worktest.Files{"pre-commit": script})
		_, err := judge.Judge(t.Context(), p.Judging(work.StepAmend, "touch one"))
		worktest.Fails(t, err, says...)
	}
}

func TestHooksSeeTheRunsBranch(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Sh("git branch work")
	p.Env.Branch = "work"
	v, err := withHooks(p, worktest.Files{"pre-commit": `[ "$(git branch --show-current)" = work ]`}).
		Judge(t.Context(), p.Judging(work.StepAmend, "touch one"))
	worktest.Must(t, err)
	worktest.Equal(t, "the decision", v.Decision, work.Pass)
}

func TestARefusedMessageComesWithTheWayOut(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Env.Plan = "PLAN.md"
	judge := withHooks(p, worktest.Files{"commit-msg": `grep -q '^feat: [a-z]' "$1" || ! echo Be conventional`})
	a := p.Judging(work.StepAmend, "touch one")

	err := judge.(work.Preflighter).Preflight(t.Context(), []work.Definition{a.Def})
	worktest.Fails(t, err,
		`refuses "One", the subject for T1`, "Be conventional", `commit_message = "feat: {lowercase_title}"`)

	v, err := judge.Judge(t.Context(), a)
	worktest.Must(t, err)
	worktest.Contains(t, "the evidence", worktest.Evidence(v), "Be conventional", "commit: SUBJECT")
}

func TestAHookThatFindsTheProjectByItsOwnPathFindsTheWork(t *testing.T) {
	for dir, up := range map[string]string{".git/hooks": "../..", ".githooks": "..", "tools/git/hooks": "../../.."} {
		t.Run(dir, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"mine.txt": "committed\n"})
			p.Write(worktest.Files{
				dir + "/pre-commit": "#!/bin/sh\nfor hook in \"$0\".d/*; do \"$hook\" || exit; done",
				dir + "/pre-commit.d/format": "#!/bin/sh\ncd \"$(dirname \"$0\")/../" + up + "\" && " +
					"sed -i s/T1/t1/ *.txt && git add -A",
				"mine.txt": "T1\n",
			})
			p.Sh("git config core.hooksPath " + dir)

			v, err := withHooks(p, nil).Judge(t.Context(), p.Judging(work.StepAmend, "echo T1 >one.txt"))

			worktest.Must(t, err)
			if v.Decision != work.Pass || v.Work == nil {
				t.Fatalf("the verdict is %+v", v)
			}
			worktest.Equal(t, "the change",
				p.Words("git diff --name-only main "+v.Work.Commit+"; git show "+v.Work.Commit+":one.txt"), "one.txt t1")
			worktest.Equal(t, "the user's file", p.Sh("cat mine.txt; git diff --cached"), "T1")
		})
	}
}

func TestAHookCannotHaveAnotherFileReadAsTheMessage(t *testing.T) {
	p := worktest.New(t, "", nil)
	judge := withHooks(p, worktest.Files{"commit-msg": `echo hidden >"$SIDE/login"; ln -sf "$SIDE/login" "$1"`})
	_, err := judge.Judge(t.Context(), p.Judging(work.StepAmend, "touch one"))
	worktest.Fails(t, err, "no plain file for the commit message")
}

func TestAHookThatFailsBesideACheckRunsAgainAlone(t *testing.T) {
	const note = `echo ran >>"$SIDE/notes"; `
	for name, c := range map[string]struct {
		script, runs string
		want         work.Decision
	}{
		"it was a clash": {`test "$(wc -l <"$SIDE/notes")" -gt 1`, "ran ran", work.Pass},
		"it was none":    {"false", "ran ran", work.SendBack},
		"it left a file": {"test -f stamp || ! touch stamp", "ran ran", work.SendBack},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			check, err := clash.Admit(t.Context(), p.Env.Repo.StateDir(), clash.ChecksAndHooks, false)
			worktest.Must(t, err)
			leave := sync.OnceValue(check.Leave)
			p.Workspaces.Timed = func(work.Command, time.Duration, bool) { leave() }

			v, err := withHooks(p, worktest.Files{"pre-commit": note + c.script}).
				Judge(t.Context(), p.Judging(work.StepAmend, "echo one >one"))

			worktest.Must(t, err)
			worktest.Equal(t, "the decision", v.Decision, c.want)
			worktest.Equal(t, "runs", p.Notes(), c.runs)
		})
	}
}

func TestAFormatterThatFailsWaitsForNoCheck(t *testing.T) {
	p := worktest.New(t, "", nil)
	check, err := clash.Admit(t.Context(), p.Env.Repo.StateDir(), clash.ChecksAndHooks, false)
	worktest.Must(t, err)
	defer check.Leave()

	v, err := withHooks(p, worktest.Files{"pre-commit": "grep -q neat one || ! echo neat >one"}).
		Judge(t.Context(), p.Judging(work.StepAmend, "echo one >one"))

	worktest.Must(t, err)
	worktest.Equal(t, "the decision", v.Decision, work.Pass)
}
