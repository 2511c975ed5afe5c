package e2e

import (
	"syscall"
	"testing"
)

// newSharing returns a project that lends its checkout, with an ignored .env.
func newSharing(t *testing.T, tasks ...string) *project {
	t.Helper()
	p := newProject(t, planOf(tasks...).configured(`workspace = "shared"`+"\n"+noBadFile).and(".gitignore", ".env\n"))
	p.ralph(0, "trust")
	p.write(files{".env": "secret\n"})
	return p
}

// givenBack requires the checkout to be on main, with just these changes and its .env.
func (p *project) givenBack(status string) {
	p.t.Helper()
	equal(p.t, "the checkout", words(p.sh("git status --porcelain --branch; cat .env")),
		words("## main "+status+" secret"))
}

func TestASharedCheckoutMustBeClean(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"loose", ".gitignore"} {
		p := newSharing(t, "T1: One")
		p.write(files{file: ".env\nmine\n"})

		p.ralph(2, "build").says("needs a clean checkout", file)
		p.ralph(2, "turn", "send", "T1", "Go").says("needs a clean checkout", file)

		equal(t, "the file and the turns", p.read(file)+p.turns(), ".env\nmine\n")
	}
}

func TestWritersAndChecksTakeTurnsAtTheCheckout(t *testing.T) {
	t.Parallel()
	p := newSharing(t, "T1: One", "T2: Two", "T3: Three")
	alone := `mkdir "$SIDE/busy" || note overlap; [ "$PWD" = ` + p.dir + ` ] || note elsewhere; ` +
		`git status >/dev/null; rmdir "$SIDE/busy"; `
	p.agent(alone + writeOwnFile)

	p.ralph(0, "build", "--independent", "--verify", withPrelude(alone+"test -f .env && touch litter"))

	equal(t, "faults", p.notes(), "")
	equal(t, "files", p.filesIn("main"), ".gitignore T1.txt T2.txt T3.txt")
	p.givenBack("")
}

func TestAReadOnlyTaskRunsInAWorkspaceBesideASharedCheck(t *testing.T) {
	t.Parallel()
	p := newSharing(t, "T1: One", "T2: Look | needs: none | access: read")
	p.agent(writeOwnFile + `; echo Seen; [ $RALPH_TASK = T1 ] || hold reader`)
	build := p.start("build", "--verify", withPrelude("hold check"))

	p.held("reader", "check")
	equal(t, "the reader's file is in the checkout", p.exists("T2.txt"), false)
	p.release("reader", "check")

	build.exits(0)
	equal(t, "files", p.filesIn("main"), ".gitignore T1.txt")
	p.givenBack("")
}

func TestTheCheckoutComesBackFromAnAgentThatCommitsOnTheBranch(t *testing.T) {
	t.Parallel()
	p := newSharing(t, "T1: One", "T2: Two")
	p.agent(writeOwnFile + "; git switch -q main; git add -A; git commit -qm Mine")

	p.ralph(0, "build")

	equal(t, "commits", p.subjects("main"), "Start, One, Two")
	equal(t, "files", p.filesIn("main"), ".gitignore T1.txt T2.txt")
	equal(t, "turns", p.turns(), "T1.1 T2.1")
	p.givenBack("")
}

func TestASharedBuildKeepsAnUncommittedPlan(t *testing.T) {
	t.Parallel()
	for plan, status := range map[string]string{"PLAN.md": "M PLAN.md", "new.md": "?? new.md"} {
		t.Run(plan, func(t *testing.T) {
			t.Parallel()
			p := newSharing(t, "T1: One")
			p.write(files{plan: "My words.\n\n- [ ] T1: One\n"})
			p.agent(`hold turn; ` + writeOwnFile)
			build := p.start("build", plan)
			p.held("turn")

			p.ralph(0, "task", "add", "Two")
			p.release("turn")

			lacks(t, "the output", build.exits(0).output(), "edited the plan")
			equal(t, "the plan", p.read(plan), "My words.\n\n- [x] T1: One\n- [x] T2: Two\n")
			equal(t, "files", p.filesIn("main"), ".gitignore T1.txt T2.txt")
			p.givenBack(status)
		})
	}
}

func TestAFailedTaskGivesTheCheckoutBack(t *testing.T) {
	t.Parallel()
	p := newSharing(t, "T1: One")
	p.agent(`echo line >>bad`)

	p.ralph(1, "build", "--max-attempts", "2")

	equal(t, "the saved work", p.sh("git show "+p.task("T1").Ref+":bad"), "line\nline")
	p.givenBack("")
}

func TestAGatedTaskWaitsInAWorkspaceAndNotInTheCheckout(t *testing.T) {
	t.Parallel()
	p := newSharing(t, approvalTask)
	p.agent(`note $PWD; ` + appendALine)
	p.ralph(3, "build")
	p.givenBack("")

	p.write(files{p.task("T1").Workspace + "/mine": ""})
	p.ralph(0, "turn", "send", "T1", "More")
	p.givenBack("")
	p.ralph(0, "approve", "T1")

	equal(t, "where the turns ran", p.notes(), p.dir+" "+p.dir)
	equal(t, "files", p.filesIn("main")+" "+p.read("T1.txt"), ".gitignore T1.txt mine line\nline\n")
	p.ralph(0, "undo", "T1")
	p.givenBack("")
}

func TestWorkFromAWorkspaceNeverReplacesAnIgnoredFile(t *testing.T) {
	t.Parallel()
	p := newSharing(t, manualTask)
	p.ralph(3, "build")
	p.write(files{p.task("T1").Workspace + "/.gitignore": "", p.task("T1").Workspace + "/.env": "theirs\n"})

	p.ralph(1, "approve", "T1").says(".env")

	p.givenBack("")
}

func TestASharedBuildThatIsCutShortLosesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		at     string
		signal syscall.Signal
		clean  bool
		work   string
	}{
		"killed in a turn":      {"turn", syscall.SIGKILL, false, "line\nline\n"},
		"killed in a check":     {"check", syscall.SIGKILL, false, "line\n"},
		"killed, cleaned":       {"turn", syscall.SIGKILL, true, "line\nline\n"},
		"check killed, cleaned": {"check", syscall.SIGKILL, true, "line\n"},
		"ended in a turn":       {"turn", syscall.SIGTERM, false, "line\nline\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newSharing(t, "T1: One")
			p.write(files{
				"PLAN.md":                  "My words.\n\n- [ ] T1: One\n",
				p.side + "/released.turn":  "",
				p.side + "/released.check": "",
			})
			p.sh(`rm "$SIDE/released.` + c.at + `"`)
			p.agent(appendALine + `; hold turn`)
			args := []string{"build", "--verify", withPrelude("hold check")}
			build := p.start(args...)
			p.held(c.at)
			build.signal(c.signal)
			<-build.exited
			p.write(files{p.side + "/released." + c.at: ""})

			if c.clean {
				p.ralph(0, "clean")
			}
			if c.clean || c.signal == syscall.SIGTERM {
				p.givenBack("M PLAN.md")
			}
			p.ralph(0, args...)

			equal(t, "the work and the plan", p.read("T1.txt")+p.read("PLAN.md"), c.work+"My words.\n\n- [x] T1: One\n")
			equal(t, "commits", p.subjects("main"), "Start, One")
			p.givenBack("M PLAN.md")
		})
	}
}

func TestAKilledAgentsEditToTheConfigDoesNotJudgeItsWork(t *testing.T) {
	t.Parallel()
	p := newSharing(t, "T1: One")
	p.agent(`touch bad; sed -i.bak 's/^verify.*/verify = []/' .ralph/config.toml; hold turn`)
	build := p.start("build")
	p.held("turn")
	build.killed()
	p.agent("true")

	p.ralph(1, "turn", "send", "T1", "Go").says("check failed")

	equal(t, "commits", p.subjects("main"), "Start")
	p.givenBack("")
}

func TestWhatTheUserCommitsAfterACrashStaysOnTheBranch(t *testing.T) {
	t.Parallel()
	p := newSharing(t, "T1: One")
	p.agent(writeOwnFile + `; hold turn`)
	build := p.start("build")
	p.held("turn")
	build.killed()
	p.write(files{p.side + "/released.turn": ""})
	p.sh("git switch -q main; touch mine; git add mine; git commit -qm Mine")

	p.ralph(0, "build")

	equal(t, "commits", p.subjects("main"), "Start, Mine, One")
	p.givenBack("")
}
