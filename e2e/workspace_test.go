package e2e

import (
	"strings"
	"testing"
)

// savedCopies lists the distinct contents that a file has under refs/ralph/.
func (p *project) savedCopies(file string) string {
	p.t.Helper()
	return words(p.sh("for ref in $(git for-each-ref --format='%(refname)' refs/ralph); " +
		"do git show $ref:" + file + " || true; done | sort -u"))
}

func TestWorkIsWhatTheWorkspaceHolds(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": pairPlan, "f": "base\n"})
	p.agent(writeOwnFile + "\n[ $RALPH_TASK = T1 ] || exit 0\ngit add -A; git commit -qm Mine; touch loose")
	p.env["RALPH_START_EARLY"] = "false" // so that one workspace serves both turns

	p.ralph(0, "build", "--verify", "test -f T1.txt")

	equal(t, "commits", p.subjects("main"), "Start, First, Second")
	equal(t, "files", p.filesIn("main"), "T1.txt T2.txt f loose")
	equal(t, "turns", p.turns(), "T1.1 T2.1")
	equal(t, "workspaces", p.poolSize(), 2)
	p.ralph(0, "clean")
	equal(t, "left after clean", p.sh(`find "$HOME/.local/state/ralph" -mindepth 2 ! -name '*.lock'`), "")
}

func TestAnAgentThatDiscardsItsWorkGetsAFreshStart(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]string{
		"by deleting its folder": `rm -rf "$PWD"`,
		"by checking out":        `git checkout -q $RALPH_BASE`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan})
			p.agent("[ $RALPH_ATTEMPT = 2 ] && exec touch second\necho draft >f; git add f; git commit -qm Draft; " + leave)

			p.ralph(0, "build", "--no-verify")

			equal(t, "files", p.filesIn("main"), "second")
			equal(t, "workspaces", p.poolSize(), 1)
		})
	}
}

func TestTheAgentsEditsToThePlanAreKeptAndDoNotLand(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": pairPlan})
	p.agent("echo rewritten >PLAN.md; git commit -qam Tick; " + writeOwnFile)

	p.ralph(0, "build", "--no-verify")

	equal(t, "the first commit's plan", p.sh("git show main^:PLAN.md"), soloPlanTicked+"- [ ] T2: Second")
	equal(t, "the plan", p.read("PLAN.md"), pairPlanTicked)
	contains(t, "saved plans", p.savedCopies("PLAN.md"), "rewritten")
}

func TestLeftoversCannotPassACheck(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, ".gitignore": "*.log\n"})
	p.agent(writeOwnFile + "; touch pass.log")

	p.ralph(1, "build", "--max-attempts", "1", "--verify", "test -f pass.log").says("check failed", "already failed")

	equal(t, "commits", p.subjects("main"), "Start")
}

func TestWhatACheckLeavesIsNotWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": pairPlan, "f": "base\n"})
	p.agent(`echo $RALPH_ATTEMPT >$RALPH_TASK.txt`)

	p.ralph(0, "build", "--verify", `touch report; echo changed >f; git add -A; git commit -qm Check; grep 2 T1.txt`)

	equal(t, "files", p.filesIn("main"), "T1.txt T2.txt f")
	equal(t, "f", p.read("f"), "base\n")
	equal(t, "turns", inOrder(p.turns()), "T1.1 T1.2 T2.1")
}

func TestSetupCopyAndCache(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": pairPlan, "f": "base\n",
		".gitignore": "deps/\nwarm/\ncold/\n", ".ralph/config.toml": `
setup = ['. "$SIDE/prelude.sh"; note setup; mkdir -p deps; cp .env deps/env; touch generated; echo changed >f']
copy = [".env", "conf/*.local"]
cache = ["warm/"]
start_early = false # so that one workspace serves both turns
` + scriptedConfig})
	p.write(files{".env": "secret\n", "conf/a.local": ""})
	p.agent(`note $RALPH_TASK: $(ls -d conf/* cold warm); mkdir -p cold warm; touch cold/x warm/x; git add -f .env; ` +
		`[ $RALPH_TASK = T1 ] || echo new >go.sum; ` + writeOwnFile)

	p.ralph(0, "build", "--verify", "grep secret .env && grep secret deps/env && test -f generated && grep base f")

	equal(t, "notes", p.notes(), "setup T1: conf/a.local T2: conf/a.local warm setup")
	equal(t, "files", p.filesIn("main"), ".gitignore T1.txt T2.txt f go.sum")
	equal(t, "saved secrets", p.savedCopies(".env"), "")
}

func TestAFailedSetupStartsNoAgent(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md":            soloPlan,
		".ralph/config.toml": `setup = ['cat "$SIDE/tool"']` + "\n" + scriptedConfig,
	})

	p.ralph(2, "build", "--no-verify").says("setup failed", "No such file")
	p.write(files{p.side + "/tool": ""})
	p.ralph(0, "build", "--no-verify")

	equal(t, "turns", p.turns(), "T1.1")
}

func TestAnOutageInTheSetupOfACheckCostsNoTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan}.configured(`setup = ['test ! -e "$SIDE/outage" && touch made']`))
	p.agent(`touch "$SIDE/outage" package.json`)

	p.ralph(1, "build", "--verify", "true").says("setup failed", "without the task's work", "Next: ralph build")
	p.sh("rm '" + p.side + "/outage'")
	p.ralph(0, "build", "--verify", "true")

	equal(t, "turns", p.turns(), "T1.1")
}

func TestValidateScriptIsTheCheckoutsAndJudgesTheWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, ".ralph/validate.sh": "#!/bin/sh\nexit 0\n"})
	p.write(files{".ralph/validate.sh": "#!/bin/sh\ncd \"$(dirname \"$0\")/..\" && grep 2 T1.txt\n"})
	p.agent(`echo $RALPH_ATTEMPT >T1.txt
		if [ $RALPH_ATTEMPT = 1 ]; then echo '#' >>.ralph/validate.sh; else git checkout HEAD .ralph; fi`)

	p.ralph(0, "build")

	equal(t, "turns", p.turns(), "T1.1 T1.2")
	equal(t, "git status", p.sh("git status --porcelain"), " M .ralph/validate.sh")
}

func TestAWorkspaceWhoseSnapshotFailedIsNotReused(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(2), ".gitattributes": "T1.txt filter=fussy\n"})
	p.sh("git config filter.fussy.clean false; git config filter.fussy.required true")
	p.agent(`note "$PWD"; ` + writeOwnFile)

	p.ralph(1, "build", "-j", "1", "--verify", "true").says("could not be saved")
	equal(t, "standings", p.standings(), "T1=failed T2=done")
	unsaved := strings.Fields(p.notes())[0]
	p.ralph(0, "clean").says(unsaved)
	equal(t, "the unsaved work", p.read(unsaved+"/T1.txt"), "T1\n")

	p.sh("git config --remove-section filter.fussy")
	p.ralph(0, "clean")
	equal(t, "saved at last", p.savedCopies("T1.txt"), "T1")
	equal(t, "workspaces", p.poolSize(), 0)
}

func TestTasksThatMakeNoCommitLeakNoWorkspace(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(6)})
	p.agent("echo Not $RALPH_TASK") // failures that are alike would stop the run

	p.ralph(1, "build", "-j", "1", "--max-attempts", "1", "--verify", "true")

	equal(t, "turns", len(strings.Fields(p.turns())), 6)
	if size := p.poolSize(); size > 3 { // work that is being checked keeps its own
		t.Errorf("one turn and one check at a time took %d workspaces", size)
	}
}

func TestCleanKeepsUnlandedWorkAndRunningTurns(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(2), "other.md": "- [ ] T3: Third\n"})
	p.ralph(1, "build", "--max-attempts", "1", "--verify", "! test -f T2.txt")
	p.agent(writeOwnFile + "; hold turn")
	build := p.start("build", "other.md", "--no-verify")
	p.held("turn")

	p.ralph(0, "clean")
	equal(t, "workspaces", p.poolSize(), 1)
	equal(t, "tasks with refs",
		p.sh("git for-each-ref --format='%(refname)' refs/ralph | grep -v /held/ | cut -d/ -f4"), "T2")

	p.release("turn")
	build.exits(0)
	equal(t, "files", p.filesIn("main"), "T1.txt T3.txt other.md")
}

func TestMarkersFromTheAgentsOwnRebaseDoNotLand(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, "f": "base\n"})
	p.sh("git switch -qc side; echo side >f; git commit -qam Side; git switch -q main")
	p.agent("echo mine >f; git commit -qam Mine; git rebase side; true")

	p.ralph(1, "build", "--no-verify", "--max-attempts", "1").says("conflict markers are left in f")

	equal(t, "commits", p.subjects("main"), "Start")
}

func TestAnAgentCannotCommitStraightToTheTarget(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.agent("git switch work; touch bad; git add -A; git commit -qm Unchecked")

	p.ralph(1, "build", "--branch", "work", "--max-attempts", "1", "--verify", "! test -f bad")

	equal(t, "commits", p.subjects("work"), "Start")
}

func TestACommitThatTheAgentWalksAwayFromIsKept(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.agent("echo idea >f; git add f; git commit -qm Idea; git checkout -q $RALPH_BASE")

	p.ralph(1, "build", "--no-verify", "--max-attempts", "1")

	equal(t, "the saved file", p.savedCopies("f"), "idea")
}

func TestAnAgentsStashOutlastsTheLandingAndClean(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, "f": ""})
	p.agent("echo idea >f; git stash -q; " + writeOwnFile)

	p.ralph(0, "build", "--no-verify")
	p.ralph(0, "clean")

	equal(t, "the saved file", p.savedCopies("f"), "idea")
}
