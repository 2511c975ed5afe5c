package e2e

import "testing"

// newBuilt returns a project whose tasks have all landed.
func newBuilt(t *testing.T, committed files, args ...string) *project {
	t.Helper()
	p := newProject(t, committed)
	p.ralph(0, append([]string{"build"}, args...)...)
	return p
}

func TestUndoRevertsATaskWhichCanBeBuiltAgain(t *testing.T) {
	t.Parallel()
	p := newBuilt(t, planOf("T1: One | verify: test -f T1.txt"), "--verify", withPrelude("note $(ls)"))

	lacks(t, "the output", p.ralph(0, "undo", "T1").says("T1: undone by", "Next: ralph build").output(), "landed as")

	equal(t, "the files", p.sh("git diff --stat main~2 main; git status --porcelain"), "")
	equal(t, "what the checks saw", p.notes(), "PLAN.md T1.txt PLAN.md")
	p.ralph(2, "undo", "T1").says("T1 is not done")

	p.ralph(0, "build", "--no-verify")
	equal(t, "after a second undo", p.ralph(0, "undo", "T1", "--json").task().standing(), "ready")
	equal(t, "commits", p.subjects("main"), `Start, One, Revert "One", One, Revert "One"`)
	equal(t, "turns", p.turns(), "T1.1 T1.1")
}

func TestUndoCascadesOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	plan := planOf("T1: One", "T2: Two", "T3: Three", "T4: Four | gate: manual").configured(noBadFile)
	withAndWithoutABuild(t, plan, func(t *testing.T, p *project, rest func()) {
		rest()
		p.ralph(0, "run", "mode", "interactive")

		p.ralph(2, "undo", "T1").says("T2, T3", "ralph undo T1 --cascade")
		p.ralph(0, "undo", "T1", "--cascade").says("T3: undone by", "T2: undone by", "T1: undone by")

		equal(t, "commits", p.subjects("main"), `Start, One, Two, Three, Revert "Three", Revert "Two", Revert "One"`)
		equal(t, "the files", p.sh("git diff --stat main~6 main; git status --porcelain"), "")
		equal(t, "T1", p.task("T1").standing(), "blocked/mode/interactive")
	})
}

func TestARunningBuildTakesUpAnUndoneTask(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two | gate: manual").configured(noBadFile))
	p.waitingBuild()

	p.ralph(0, "undo", "T1")

	p.reaches("T1", "done")
	equal(t, "commits", p.subjects("main"), `Start, One, Revert "One", One`)
}

func TestAnUndoThatCannotLandChangesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, says string }{
		"a conflict":       {"echo mine >T2.txt; git commit -qam Mine", "conflict with newer work in T2.txt"},
		"a failing check":  {"touch strict; git add strict; git commit -qm Strict", "check failed"},
		"an edit in place": {"echo mine >T2.txt", "T2.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newBuilt(t, planOf("T1: One", "T2: Two"), "--verify", `test -f T2.txt || ! test -e strict`)
			p.sh(c.before)
			const look = "git rev-parse main; git status --porcelain; cat T2.txt PLAN.md"
			before := p.sh(look)

			p.ralph(1, "undo", "T2").says("T2 was not undone", c.says)
			p.ralph(1, "undo", "T1", "--cascade").says("T1 was not undone", c.says)

			equal(t, "the checkout", p.sh(look), before)
			equal(t, "standings", p.standings(), "T1=done T2=done")
		})
	}
}

func TestUndoKeepsTheUsersFilesAndPlanEdits(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		committed files
		status    string
	}{
		"an edited plan":    {planOf("T1: One"), "M PLAN.md ?? loose"},
		"an untracked plan": {files{}, "?? PLAN.md ?? loose"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, c.committed.and(".gitignore", ".env\n"))
			const plan = "My words.\n\n- [ ] T1: One\n"
			p.write(files{"PLAN.md": plan, ".env": "secret", "loose": "mine"})
			p.ralph(0, "build", "--no-verify")

			p.ralph(0, "undo", "T1")

			equal(t, "the files", p.read("PLAN.md")+p.read(".env")+p.read("loose")+p.read("T1.txt"), plan+"secretmine")
			equal(t, "git status", words(p.sh("git status --porcelain")), c.status)
		})
	}
}

func TestUndoInAFreshClone(t *testing.T) {
	t.Parallel()
	p := newBuilt(t, planOf("T1: One", "T2: Two").configured(noBadFile))
	p.sh("git clone -q . ../clone")
	p.dir += "/../clone"

	p.ralph(0, "undo", "T1", "--cascade")

	equal(t, "commits", p.subjects("main"), `Start, One, Two, Revert "Two", Revert "One"`)
	equal(t, "the files", p.sh("git diff --stat main~4 main; git status --porcelain"), "")
}

func TestUndoOnABranchThatIsNotCheckedOut(t *testing.T) {
	t.Parallel()
	p := newBuilt(t, planOf("T1: One").configured(noBadFile), "--branch", "work")

	p.ralph(0, "undo", "T1").says("Next: ralph build --branch work")

	equal(t, "commits", p.subjects("work")+"; "+p.subjects("main"), `Start, One, Revert "One"; Start`)
	equal(t, "the files", p.sh("git diff --stat main work; git status --porcelain"), "")
	equal(t, "standings", p.standings(), "T1=ready")
}

func TestAnUndoThatIsKilledCarriesOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ when, call string }{
		{"after", "commit-tree"}, {"before", "ralph: land"}, {"after", "read-tree -m -u"}, {"after", "ralph: land"},
	} {
		t.Run(c.when+" "+c.call, func(t *testing.T) {
			t.Parallel()
			p := newBuilt(t, planOf("T1: One", "T2: Two").configured(noBadFile))
			p.write(files{p.side + "/armed": ""})
			p.killAtGit(c.when, c.call)

			p.ralph(-1, "undo", "T1", "--cascade")
			p.ralph(0, "undo", "T1", "--cascade")

			equal(t, "commits", p.subjects("main"), `Start, One, Two, Revert "Two", Revert "One"`)
			equal(t, "the files", p.sh("git diff --stat main~4 main; git status --porcelain"), "")
		})
	}
}
