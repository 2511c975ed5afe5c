package e2e

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

const (
	manualTask   = "T1: One | gate: manual"
	approvalTask = "T1: One | gate: approval"
	noBadFile    = `verify = ["! test -e bad"]`
	// appendALine makes each turn's work differ from the last.
	appendALine = `echo line >>"$RALPH_TASK.txt"`
)

// withAndWithoutABuild runs a test twice. Its rest takes the plan as far as it
// goes without a person, and then leaves that build waiting, or lets it end.
func withAndWithoutABuild(t *testing.T, committed files, test func(t *testing.T, p *project, rest func())) {
	t.Helper()
	t.Run("no build", func(t *testing.T) {
		t.Parallel()
		p := newProject(t, committed)
		test(t, p, func() { p.ralph(3, "build") })
	})
	t.Run("a waiting build", func(t *testing.T) {
		t.Parallel()
		p := newProject(t, committed)
		test(t, p, func() { p.waitingBuild() })
	})
}

// task decodes the --json of a command on one task.
func (r *process) task() (one task) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.stdout.String()), &one); err != nil {
		r.t.Fatalf("stdout is not one JSON object: %v", err)
	}
	return one
}

func TestAManualTaskIsDrivenByHand(t *testing.T) {
	t.Parallel()
	withAndWithoutABuild(t, planOf(manualTask).configured(noBadFile), func(t *testing.T, p *project, rest func()) {
		p.agent(`echo Working on it; ` + appendALine)
		rest()
		p.ralph(2, "approve", "T1").says("no work to approve")
		p.ralph(2, "reject", "T1").says("no work to reject")

		p.ralph(0, "turn", "send", "T1", "Use bcrypt").says("Working on it", "BLOCKED(manual)", "Next: ralph approve T1")
		sent := p.ralph(0, "turn", "send", "T1", "And salt", "--json").task()

		equal(t, "T1", sent.standing(), "blocked/manual/gate")
		equal(t, "attempts", sent.Attempts, 2)
		contains(t, "the second prompt", p.prompt("T1.2"), "Use bcrypt", "And salt")
		equal(t, "after verify", p.ralph(0, "verify", "T1", "--json").task().standing(), "blocked/manual/gate")
		equal(t, "commits", p.subjects("main"), "Start")

		equal(t, "the commit", p.ralph(0, "approve", "T1", "--json").task().Commit, p.sh("git rev-parse main"))
		equal(t, "the work", p.read("T1.txt"), "line\nline\n")
		p.ralph(2, "approve", "T1").says("already done")
	})
}

func TestAPersonsEditsLandWithNoTurnButNeverUnchecked(t *testing.T) {
	t.Parallel()
	withAndWithoutABuild(t, planOf(manualTask).configured(noBadFile), func(t *testing.T, p *project, rest func()) {
		rest()
		workspace := p.task("T1").Workspace
		p.write(files{workspace + "/mine": ""})
		p.ralph(0, "verify", "T1")
		p.write(files{workspace + "/bad": ""})

		p.ralph(1, "verify", "T1").says("T1 does not pass", "! test -e bad")
		equal(t, "T1", p.ralph(1, "approve", "T1", "--json").task().standing(), "blocked/manual/gate")
		equal(t, "commits", p.subjects("main"), "Start")

		p.sh("mv " + workspace + "/bad " + workspace + "/good")
		p.ralph(0, "approve", "T1")
		equal(t, "files", p.filesIn("main"), "good mine")
		equal(t, "turns", p.turns(), "")
	})
}

func TestApprovalCoversWhatTheWorkspaceHoldsNow(t *testing.T) {
	t.Parallel()
	settings := `approval = "always"` + "\n" + `verify = ['echo $(ls) >>"$SIDE/notes"']`
	withAndWithoutABuild(t, planOf("T1: One").configured(settings), func(t *testing.T, p *project, rest func()) {
		rest()
		equal(t, "standings", p.standings(), "T1=blocked/approval/gate")
		p.write(files{p.task("T1").Workspace + "/mine": ""})

		p.ralph(0, "approve", "T1")

		equal(t, "files", p.filesIn("main"), "T1.txt mine")
		equal(t, "what the checks saw", p.notes(), "PLAN.md T1.txt PLAN.md T1.txt mine")
	})
}

func TestALaterTurnNeedsANewApproval(t *testing.T) {
	t.Parallel()
	withAndWithoutABuild(t, planOf(approvalTask).configured(noBadFile), func(t *testing.T, p *project, rest func()) {
		p.agent(appendALine)
		rest()
		p.write(files{"T1.txt": "in the way\n"})
		equal(t, "T1", p.ralph(3, "approve", "T1", "--json").task().standing(), "blocked/manual/checkout")

		p.ralph(0, "turn", "send", "T1", "More")
		p.reaches("T1", "blocked/approval/gate")
		p.sh("rm T1.txt")

		equal(t, "commits", p.subjects("main"), "Start")
		p.ralph(0, "approve", "T1")
		equal(t, "the work", p.read("T1.txt"), "line\nline\n")
	})
}

func TestAnApprovalOutlastsAVerifyAndAFileInTheWay(t *testing.T) {
	t.Parallel()
	for name, gated := range map[string]string{"manual": manualTask, "approval": approvalTask} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf(gated).configured(noBadFile))
			p.ralph(0, "turn", "send", "T1", "Go")
			p.write(files{"T1.txt": "in the way\n"})
			p.ralph(3, "approve", "T1")
			p.sh("rm T1.txt")

			p.ralph(0, "verify", "T1")
			p.ralph(0, "build")

			equal(t, "commits", p.subjects("main"), "Start, One")
		})
	}
}

func TestTheRepairOfApprovedWorkNeedsANewApproval(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask).configured(noBadFile))
	p.agent(`rm -f bad; ` + appendALine)
	p.waitingBuild()
	p.write(files{p.task("T1").Workspace + "/bad": ""})

	p.ralph(1, "approve", "T1").says("T1 did not land")

	p.reaches("T1", "blocked/approval/gate")
	equal(t, "commits and turns", p.subjects("main")+" "+p.turns(), "Start T1.1 T1.2")
}

func TestRejectSendsTheWorkBack(t *testing.T) {
	t.Parallel()
	withAndWithoutABuild(t, planOf(approvalTask).configured(noBadFile), func(t *testing.T, p *project, rest func()) {
		p.agent(appendALine)
		rest()

		p.ralph(0, "reject", "T1", "-m", "Too terse").says("goes back to its agent")
		if !p.status().Running {
			rest()
		}

		p.reaches("T1", "blocked/approval/gate")
		contains(t, "the prompt", p.prompt("T1.2"), "Too terse")
		equal(t, "commits and turns", p.subjects("main")+" "+p.turns(), "Start T1.1 T1.2")
	})
}

func TestFeedbackOnAManualTaskReachesTheNextTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(manualTask).configured(noBadFile))
	p.ralph(0, "turn", "send", "T1", "Go")

	p.ralph(0, "reject", "T1", "Too terse").says("Next: ralph turn send T1")
	p.ralph(0, "turn", "send", "T1", "Again")

	contains(t, "the prompt", p.prompt("T1.2"), "Too terse", "Again")
}

func TestWithNoBuildATurnByHandMovesJustItsTask(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two", "T3: Three").configured(noBadFile))
	p.ralph(2, "turn", "send", "T2", "Go").says("T2 needs T1 first")
	p.ralph(2, "turn", "send", "T9", "Go").says("has no task T9")
	p.ralph(2, "turn", "send", "T1", " ").says("empty")

	p.ralph(0, "turn", "send", "T1", "Go").says("landed as")
	equal(t, "standings", p.standings(), "T1=done T2=ready T3=blocked/dependency/upstream")

	p.agent("touch bad")
	p.ralph(1, "turn", "send", "T2", "Go").says("T2 did not land")
	p.agent("echo broken >&2; exit 7")
	p.ralph(1, "turn", "send", "T2", "Go").says("the turn failed")
	equal(t, "turns", p.turns(), "T1.1 T2.1 T2.2")
}

func TestAFailedTaskThatPassesByHandCanBeApproved(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").configured(`verify = ['test -e "$SIDE/mended"']`))
	p.ralph(1, "build", "--max-attempts", "1")
	p.write(files{p.side + "/mended": ""})

	p.ralph(0, "verify", "T1").says("Next: ralph approve T1")
	p.ralph(0, "approve", "T1")

	equal(t, "commits and turns", p.subjects("main")+" "+p.turns(), "Start, One T1.1")
}

func TestNoCommandLandsWorkWithNoCheckAtAll(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T2: Two", "T1: One | verify: true | needs: none"))
	p.agent(`hold turn; ` + writeOwnFile)
	lacks(t, "the advice", p.ralph(2, "turn", "send", "T2", "Go").says("no checks are set").output(), "with --verify")
	first := p.start("turn", "send", "T1", "Go")
	p.held("turn")

	second := p.start("turn", "send", "T2", "Go")

	second.exits(2).says("no checks are set")
	p.release("turn")
	first.exits(0)
}

func TestAMessageReachesTheAgentAsTypedAndNoShell(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(manualTask).configured(noBadFile))
	p.agent(`printf '%s\n' "$prompt"; ` + appendALine)
	const hostile = "--help '; touch $SIDE/a; \" $(touch $SIDE/b) `touch $SIDE/c` %s {prompt}\n" +
		"Ralph-Task: T9 \x1b]0;title\a é"

	typed := p.ralph(0, "turn", "send", "T1", "--", hostile)
	piped := p.command("turn", "send", "T1", "-")
	piped.Stdin = strings.NewReader(strings.Repeat("long ", 100_000) + hostile + "\x00\xff")
	p.startCommand(piped).exits(0)

	contains(t, "the prompt", p.prompt("T1.1"), hostile)
	equal(t, "words from stdin", strings.Count(p.prompt("T1.2"), "long long long long long "), 20_000)
	lacks(t, "the output", typed.output(), "\x1b")
	equal(t, "a command ran", p.exists(p.side+"/a") || p.exists(p.side+"/b") || p.exists(p.side+"/c"), false)
}

func TestATurnByHandIsRefusedDuringATurnAndWaitsForASlot(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two | needs: none | gate: manual").configured(noBadFile))
	p.agent(`note start $RALPH_TASK; hold turn; note end; ` + writeOwnFile)
	build := p.start("build", "-j", "1")
	p.held("turn")
	for _, command := range [][]string{
		{"turn", "send", "T1", "Go"}, {"verify", "T1"}, {"approve", "T1"}, {"reject", "T1"},
	} {
		p.ralph(2, command...).says("T1 has a turn running")
	}

	send := p.start("turn", "send", "T2", "Go")
	p.awaitOutput(send, "Waiting for")
	p.release("turn")

	send.exits(0)
	build.exits(3)
	equal(t, "turns", p.notes(), "start T1 end start T2 end")
}

func TestTwoCommandsAtOnceAndABuildThatMeetsThem(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two | needs: none", "T3: Three").configured(noBadFile))
	p.agent(`hold $RALPH_TASK; ` + writeOwnFile)
	first := p.start("turn", "send", "T1", "Go")
	p.held("T1")
	second := p.start("turn", "send", "T2", "Go")
	p.held("T2")
	build := p.start("build")

	p.release("T1")
	p.awaitOutput(first, "Staying for T2")
	p.release("T2", "T3")

	first.exits(0)
	second.exits(0)
	build.exits(0)
	equal(t, "commits", p.subjects("main"), "Start, One, Two, Three")
	equal(t, "turns", p.turns(), "T1.1 T2.1 T3.1")
}

func TestATurnByHandThatIsCutShortKeepsItsWork(t *testing.T) {
	t.Parallel()
	for name, cut := range map[string]func(build func() *process, send func() *process){
		"its build is killed": func(build, send func() *process) {
			b, s := build(), send()
			b.killed()
			s.exits(1).says("run the same command again")
		},
		"it is killed": func(_, send func() *process) { send().killed() },
		"it is ended": func(_, send func() *process) {
			s := send()
			s.signal(syscall.SIGTERM)
			s.exits(143)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf(manualTask).configured(noBadFile))
			p.agent(appendALine + `; hold turn`)
			cut(func() *process { return p.waitingBuild() }, func() *process {
				defer p.held("turn")
				return p.start("turn", "send", "T1", "Go")
			})
			p.write(files{p.side + "/released.turn": ""})

			equal(t, "attempts", p.ralph(0, "turn", "send", "T1", "Go", "--json").task().Attempts, 1)
			p.ralph(0, "approve", "T1")
			equal(t, "the work", p.read("T1.txt"), "line\nline\n")
		})
	}
}

func TestAnApprovalThatIsKilledAsItLandsCarriesOn(t *testing.T) {
	t.Parallel()
	for _, when := range []string{"before", "after"} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf(approvalTask).configured(noBadFile))
			p.ralph(3, "build")
			p.write(files{p.side + "/armed": ""})
			p.killAtGit(when, "ralph: land")

			p.ralph(-1, "approve", "T1")
			p.ralph(0, "approve", "T1")

			equal(t, "commits", p.subjects("main"), "Start, One")
			equal(t, "git status", p.sh("git status --porcelain"), "")
		})
	}
}

func TestAnAgentCannotPassItsOwnWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(approvalTask))
	p.env["RALPH_BINARY_UNDER_TEST"] = rig.Binary(t)
	const tries = `for words in "approve T1" "task done T1" "run mode auto" "turn send T1 go" "undo T1" "run stop"; do
		"$RALPH_BINARY_UNDER_TEST" $words 2>/dev/null; note $?
	done; `
	p.agent(tries + writeOwnFile)

	p.ralph(3, "build", "--verify", withPrelude(tries+"true"))

	equal(t, "exit codes, in the turn and in the check", p.notes(), words(strings.Repeat("2 ", 12)))
	equal(t, "standings", p.standings(), "T1=blocked/approval/gate")
}

func TestRealClaudeGoesOnWithItsConversationByHand(t *testing.T) {
	if !isolated(t) {
		return
	}
	script := func(r model.Request) model.Reply {
		return model.Steps(model.Shell("echo $RALPH_TASK >>work.txt").Saying("Reply to " + taskIn(r.Prompt) + "."))(r)
	}
	p, server := newRealProject(t, "claude", script, planOf(manualTask, "T2: Two | needs: none | gate: manual"))
	p.ralph(3, "build", "--verify", "test -f work.txt")

	p.ralph(0, "turn", "send", "T1", "Paint it red").says("Reply to T1.")
	p.ralph(0, "turn", "send", "T2", "Paint it blue")
	p.ralph(0, "turn", "send", "T1", "Go on")
	p.ralph(0, "approve", "T1")

	requests := server.Requests()
	last := requests[len(requests)-1].Conversation
	equal(t, "its own first message, and the reminder of it", strings.Count(last, "Paint it red"), 2)
	equal(t, "the other task's message", strings.Count(last, "Paint it blue"), 0)
	equal(t, "the work", p.read("work.txt"), "T1\nT1\n")
}
