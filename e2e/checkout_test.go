package e2e

import (
	"strings"
	"testing"

	"ralph/e2e/rig"
)

const (
	soloPlan       = "- [ ] T1: First\n"
	soloPlanTicked = "- [x] T1: First\n"
	pairPlan       = soloPlan + "- [ ] T2: Second\n"
	pairPlanTicked = soloPlanTicked + "- [x] T2: Second\n"
)

// buildAround starts a build, and runs the user's script during T1's first turn.
func (p *project) buildAround(script string, args ...string) *process {
	p.t.Helper()
	p.agent("hold turn; " + writeOwnFile)
	build := p.start(append([]string{"build", "--verify", "true"}, args...)...)
	p.held("turn")
	p.sh(script)
	p.release("turn")
	return build
}

func TestTheUserKeepsWorkingDuringARun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ user, commits, status, f string }{
		"edits":   {"echo mine >f; echo new >g", "Start, First, Second", " M f\n?? g", "mine\n"},
		"commits": {"echo mine >f; git commit -qam Mine", "Start, Mine, First, Second", "", "mine\n"},
		"amends":  {"echo mine >f; git commit -qa --amend -m Amended", "Amended, First, Second", "", "mine\n"},
		"merges": {"git switch -qc side; echo mine >f; git commit -qam Mine; git switch -q main; git merge -q side",
			"Start, Mine, First, Second", "", "mine\n"},
		"collects": {"git gc -q --prune=now", "Start, First, Second", "", "base\n"},
		"cleans":   {"git clean -qffdx", "Start, First, Second", "", "base\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": pairPlan, "f": "base\n"})

			p.buildAround(c.user).exits(0)

			equal(t, "commits", p.subjects("main"), c.commits)
			equal(t, "files", p.filesIn("main"), "T1.txt T2.txt f")
			equal(t, "git status", p.sh("git status --porcelain"), c.status)
			equal(t, "the user's file", p.read("f"), c.f)
			equal(t, "the plan", p.read("PLAN.md"), pairPlanTicked)
			equal(t, "turns", p.turns(), "T1.1 T2.1")
		})
	}
}

func TestWorkDoesNotBringBackACommitThatTheUserDropped(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.sh("touch mistake; git add mistake; git commit -qm Mistake")

	p.buildAround("git reset -q --hard HEAD^").exits(0)

	equal(t, "commits", p.subjects("main"), "Start, First")
	equal(t, "files", p.filesIn("main"), "T1.txt")
}

func TestARunStaysOnItsBranchWhenTheUserLeavesIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": pairPlan})

	p.buildAround("git switch -qc side; echo '- [ ] T9: Other' >PLAN.md; git commit -qam Replan").exits(0)

	equal(t, "commits", p.subjects("main"), "Start, First, Second")
	equal(t, "git status", p.sh("git status --porcelain"), "")
	equal(t, "T1.txt is in the checkout", p.exists("T1.txt"), false)
	equal(t, "the branch's plan", p.sh("git show main:PLAN.md")+"\n", pairPlanTicked)
}

func TestALandingWaitsForARebaseOrMerge(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, "f": "base\n"})
	p.sh("git switch -qc side; echo side >f; git commit -qam Side; git switch -q main; echo main >f; git commit -qam Main")

	build := p.buildAround("! git rebase side", "--wait")
	p.reaches("T1", "blocked/manual/checkout")
	equal(t, "commits meanwhile", p.subjects("main"), "Start, Main")
	p.sh("git rebase --abort")
	build.exits(0)

	equal(t, "commits", p.subjects("main"), "Start, Main, First")
	equal(t, "git status", p.sh("git status --porcelain"), "")
}

func TestALandingNeverOverwritesTheUsersFile(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, ".gitignore": "*.log\n"})
	p.agent("echo agent >g.log; git add -f g.log")
	p.sh("echo mine >g.log")
	status := p.sh("git status --porcelain")
	check := withPrelude("note checked")

	p.ralph(3, "build", "--verify", check).says("BLOCKED(manual)", "uncommitted changes in g.log")
	equal(t, "standing", p.standings(), "T1=blocked/manual/checkout")
	equal(t, "the user's file", p.read("g.log"), "mine\n")
	equal(t, "git status", p.sh("git status --porcelain"), status)
	equal(t, "commits while blocked", p.subjects("main"), "Start")

	p.sh("rm g.log")
	p.ralph(0, "build", "--verify", check)
	equal(t, "commits", p.subjects("main"), "Start, First")
	equal(t, "git status at the end", p.sh("git status --porcelain"), "")
	equal(t, "turns and checks", p.turns()+" "+p.notes(), "T1.1 checked")
}

func TestAWaitingBuildMovesOnOnceTheWayIsClear(t *testing.T) {
	t.Parallel()
	const untracked = "echo mine >d/g"
	for name, c := range map[string]struct{ user, clear, commits, turns string }{
		"removed":       {untracked, "rm d/g", "Start, First", "T1.1"},
		"committed":     {untracked, "git add d/g; git commit -qm Mine", "Start, Mine, First", "T1.1 T1.1"},
		"switched from": {untracked, "git switch -qc side", "Start, First", "T1.1"},
		"hidden edit": {"git update-index --assume-unchanged d/f; echo mine >d/f", "echo base >d/f",
			"Start, First", "T1.1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan, "d/f": "base\n"})
			p.agent("echo agent >d/f; echo agent >d/g")
			p.sh(c.user)

			build := p.start("build", "--no-verify", "--wait")
			p.reaches("T1", "blocked/manual/checkout")
			p.sh(c.clear)
			build.exits(0)

			equal(t, "commits", p.subjects("main"), c.commits)
			equal(t, "turns", p.turns(), c.turns)
			equal(t, "times blocked", strings.Count(build.output(), "cannot land"), 1)
		})
	}
}

func TestALandingThatGitRefusesWaitsForAChange(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, ".gitattributes": "T1.txt filter=fussy\n"})
	p.write(files{"refuse": "", ".git/config": p.read(".git/config") + `[filter "fussy"]
		required
		clean = cat
		smudge = echo try >>$SIDE/notes && ! test -e refuse && cat
	`})

	build := p.start("build", "--no-verify", "--wait")
	p.reaches("T1", "blocked/manual/checkout")
	p.sh("touch .git/stir")
	contains(t, "the reason", p.task("T1").Reason, "filter fussy failed")
	p.sh("rm refuse")
	build.exits(0)

	equal(t, "tries", p.notes(), "try try")
	equal(t, "git status", p.sh("git status --porcelain"), "")
}

func TestALandingLetsTheUserFinishACommit(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, "f": "base\n"})
	p.write(files{"f": "mine\n", p.side + "/editor": "#!/bin/sh\n" + withPrelude(`hold editor; echo Mine >"$1"`)})
	p.env["GIT_EDITOR"] = p.side + "/editor"
	commit := p.startCommand(p.env.Command(p.dir, "git", "commit", "-a"))
	p.held("editor")

	build := p.start("build", "--no-verify", "--wait")
	p.reaches("T1", "blocked/manual/checkout")
	p.release("editor")
	commit.exits(0)
	build.exits(0)

	equal(t, "commits", p.subjects("main"), "Start, Mine, First")
}

func TestALandingKeepsTheUsersSparseCheckout(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, "a/f": "base\n", "b/f": "base\n", "c/f": "base\n"})
	p.agent("mkdir -p b; echo agent | tee a/f b/f b/g")
	p.sh("git sparse-checkout set a .ralph")

	p.ralph(0, "build", "--verify", "grep agent a/f && grep base c/f")

	equal(t, "landed", words(p.sh("git show main:a/f main:b/f main:b/g main:c/f")), "agent agent agent base")
	equal(t, "flags", words(p.sh("git ls-files -v a/f b/f")), "H a/f S b/f")
	equal(t, "git status", p.sh("git status --porcelain"), "")
}

func TestThePlanIsTickedWhereverItStands(t *testing.T) {
	t.Parallel()
	const edit = "\nMy note.\n"
	for name, c := range map[string]struct{ plan, user, status, file, committed string }{
		"outside": {"../out.md", "cp PLAN.md ../out.md", "", soloPlanTicked, ""},
		"dirty":   {"PLAN.md", "printf '" + edit + "' >>PLAN.md", " M PLAN.md", soloPlanTicked + edit, soloPlanTicked},
		"nested": {"a/b ü/[p].md", "mkdir -p 'a/b ü'; git mv PLAN.md 'a/b ü/[p].md'; git commit -qm Move",
			"", soloPlanTicked, soloPlanTicked},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan})
			p.sh(c.user)

			p.ralph(0, "build", "--no-verify", c.plan)

			equal(t, "the plan", p.read(c.plan), c.file)
			equal(t, "the committed plan", p.sh("git cat-file blob 'main:"+c.plan+"' || true; echo"), c.committed)
			equal(t, "git status", p.sh("git status --porcelain"), c.status)
			equal(t, "T1.txt", p.sh("git show main:T1.txt"), "T1")
		})
	}
}

func TestAnUntrackedPlanAndNotesSurviveAConflict(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	const plan, notes = "# Plan \r\n\r\n- [ ] T1: First", "- \xff odd  \r\nbytes"
	p.write(files{"PLAN.md": plan, ".ralph/notes.md": notes})

	p.buildAround("echo mine >T1.txt; git add T1.txt; git commit -qm Mine", "--max-attempts", "1").
		exits(0).says("conflict")

	equal(t, "the plan", p.read("PLAN.md"), strings.Replace(plan, "[ ]", "[x]", 1))
	equal(t, "the notes", p.read(".ralph/notes.md"), notes)
	equal(t, "git status", p.sh("git status --porcelain"), "?? .ralph/notes.md\n?? PLAN.md")
}

func TestThePlanChangesDuringARun(t *testing.T) {
	t.Parallel()
	const add = "echo '- [ ] T3: Third' >>PLAN.md"
	for name, c := range map[string]struct{ user, commits, plan, status string }{
		"a task is added": {add, "Start, First, Second, Third", pairPlanTicked + "- [x] T3: Third\n", " M PLAN.md"},
		"a task is committed": {add + "; git commit -qam Add",
			"Start, Add, First, Second, Third", pairPlanTicked + "- [x] T3: Third\n", ""},
		"a task is removed": {"echo '- [ ] T1: First' >PLAN.md", "Start, First", soloPlanTicked, " M PLAN.md"},
		"a task is skipped": {"printf -- '- [-] T1: First\n- [ ] T2: Second\n' >PLAN.md",
			"Start, Second", "- [-] T1: First\n- [x] T2: Second\n", " M PLAN.md"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": pairPlan})

			p.buildAround(c.user).exits(0)

			equal(t, "commits", p.subjects("main"), c.commits)
			equal(t, "the plan", p.read("PLAN.md"), c.plan)
			equal(t, "git status", p.sh("git status --porcelain"), c.status)
		})
	}
}

func TestLandingOnAnotherBranch(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ user, commits, elsewhere string }{
		"new": {"true", "Start, First, Second", ""},
		"existing": {"git switch -qc work; git commit -q --allow-empty -m Mine; git switch -q main",
			"Start, Mine, First, Second", ""},
		"from a detached HEAD":  {"git switch -q --detach", "Start, First, Second", ""},
		"checked out elsewhere": {"git worktree add -q -b work ../other", "Start, First, Second", pairPlanTicked + "T2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": pairPlan})
			p.sh(c.user)

			p.ralph(0, "build", "--no-verify", "--branch", "work")
			p.ralph(0, "build", "--no-verify", "--branch", "work")

			equal(t, "commits", p.subjects("work"), c.commits)
			equal(t, "the checkout's commits", p.subjects("HEAD"), "Start")
			equal(t, "git status", p.sh("git status --porcelain; ! test -d ../other || git -C ../other status --porcelain"), "")
			equal(t, "the other checkout", p.read("../other/PLAN.md")+p.read("../other/T2.txt"), c.elsewhere)
			equal(t, "turns", p.turns(), "T1.1 T2.1")
		})
	}
}

func TestADetachedHeadNeedsABranch(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.sh("git switch -q --detach")

	p.ralph(2, "build", "--no-verify").says("--branch")

	equal(t, "turns", p.turns(), "")
}

func TestTwoPlansShareABranch(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"a.md": unorderedPlan(3), "b.md": unorderedPlan(3)})
	p.agent(`hold $PLAN; touch $PLAN-$RALPH_TASK`)
	var builds []*process
	for _, plan := range []string{"a", "b"} {
		p.env["PLAN"] = plan
		builds = append(builds, p.start("build", plan+".md", "--verify", withPrelude(`note "$(git rev-parse HEAD^{tree})"`)))
	}
	p.held("a", "b")
	p.release("a", "b")
	for _, build := range builds {
		build.exits(0)
	}

	equal(t, "files", p.filesIn("main"), "a-T1 a-T2 a-T3 a.md b-T1 b-T2 b-T3 b.md")
	equal(t, "commits", p.sh("git rev-list --count main"), "7")
	contains(t, "checked trees", p.notes(), strings.Fields(p.sh("git log -6 --format=%T main"))...)
	equal(t, "git status", p.sh("git status --porcelain"), "")
	equal(t, "turns", sortedWords(p.turns()), "T1.1 T1.1 T2.1 T2.1 T3.1 T3.1")
}

func TestAPushIsRetriedAndItsFailureLosesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.sh("git clone -q --bare . ../remote; git remote add origin ../remote")
	p.write(files{
		"../remote/hooks/pre-receive": "#!/bin/sh\n" + withPrelude(`note push; [ $(wc -l <"$SIDE/notes") -gt 5 ]`),
	})

	failed := p.ralph(1, "build", "--no-verify", "--push", "--branch", "feature").says("pre-receive hook declined")
	equal(t, "tries", p.notes(), "push push push push")
	equal(t, "commits", p.subjects("feature"), "Start, First")

	_, again, _ := strings.Cut(failed.stderr.String(), "To try again: ralph ")
	p.ralph(0, strings.Fields(again)...)
	equal(t, "the remote", p.sh("git -C ../remote rev-parse feature"), p.sh("git rev-parse feature"))
	equal(t, "turns", p.turns(), "T1.1")
}

func TestCommitsAreSignedWhereTheRepositorySigns(t *testing.T) {
	t.Parallel()
	rig.Need(t, "ssh-keygen")
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.sh(`git config gpg.format ssh; git config commit.gpgSign true; git config user.signingKey "$SIDE/key"`)
	p.ralph(2, "build", "--no-verify").says("signing fails")

	p.sh(`ssh-keygen -q -t ed25519 -N '' -f "$SIDE/key"; echo "test@example.com $(cat "$SIDE/key.pub")" >"$SIDE/signers"`)
	p.ralph(0, "build", "--no-verify")

	equal(t, "signature", p.sh(`git -c gpg.ssh.allowedSignersFile="$SIDE/signers" log -1 --format='%s %G?'`), "First G")
}

func TestGitVariablesDoNotLeadAnAgentIntoTheCheckout(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.agent(writeOwnFile + "; git add -A; git commit -qm Stray")
	cmd := p.command("build", "--verify", `test "$(git rev-parse --show-toplevel)" = "$PWD"`)
	cmd.Env = append(cmd.Env, "GIT_DIR="+p.path(".git"), "GIT_WORK_TREE="+p.dir, "GIT_INDEX_FILE="+p.path(".git/index"))
	p.write(files{"mine": ""})

	p.startCommand(cmd).exits(0)

	equal(t, "commits", p.subjects("main"), "Start, First")
	equal(t, "git status", p.sh("git status --porcelain"), "?? mine")
}
