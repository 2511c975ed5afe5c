package e2e

import (
	"os"
	"syscall"
	"testing"

	"ralph/e2e/rig"
)

// halfDone is an agent that stops halfway, with a child running.
const halfDone = `echo half >>"$RALPH_TASK.txt"; ` + detachedChild + `hold turn; echo rest >>"$RALPH_TASK.txt"`

// carriesOn requires that T1 was cut off at no cost, and that a build finishes it.
func (p *project) carriesOn() {
	p.t.Helper()
	p.noneSurvive()
	cut := p.task("T1")
	equal(p.t, "state", cut.State, "ready")
	equal(p.t, "attempts", cut.Attempts, 0)
	equal(p.t, "the kept work", p.sh("git show "+cut.Ref+":T1.txt"), "half")

	p.release("turn")
	p.ralph(0, "build", "--no-verify")
	equal(p.t, "what landed", p.sh("git show main:T1.txt"), "half\nhalf\nrest")
}

func TestTheFirstCtrlCLetsRunningTurnsFinish(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	p.agent(halfDone)
	term := rig.StartTerminal(t, p.command("build", "--verify", "true"), 80, 24)
	p.held("turn")

	term.Press("C-c")
	term.WaitFor("Ctrl-C again")
	p.release("turn")

	equal(t, "exit code", term.Wait(), 130)
	equal(t, "standings", p.standings(), "T1=done T2=ready")
	equal(t, "what landed", p.sh("git show main:T1.txt"), "half\nrest")
	contains(t, "the screen", term.Screen(), "Next: ralph build --verify true")
}

func TestTheSecondCtrlCEndsTurnsAndAHostileAgentLeavesTheScreenWhole(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(`printf '\033[2J\033[?1049h\033[?25l\033]2;exited 9\007\033(0\016` +
		`\377\376\233 2J\r\033P hidden \033\\\nstill legible\n'; ` + halfDone)
	// The shell compares the terminal's settings before and after.
	term := rig.StartTerminal(t, p.env.Command(p.dir, "sh", "-c",
		`trap : INT; before=$(stty -g); "$0" build --no-verify --plain; code=$?; [ "$(stty -g)" = "$before" ] && exit $code`,
		rig.Binary(t)), 80, 40)
	p.held("turn")
	term.WaitFor("still legible")

	term.Press("C-c")
	term.WaitFor("Ctrl-C again")
	term.Press("C-c")

	equal(t, "exit code", term.Wait(), 130)
	contains(t, "the screen", term.Screen(), "Building PLAN.md", "still legible", "0 of 1 task done")
	lacks(t, "the logs", p.ralph(0, "logs", "T1").output(), "\x1b", "\x0e", "\xff", "\r")
	p.carriesOn()
}

func TestSIGTERMAndSIGHUPEndTurnsAtOnce(t *testing.T) {
	t.Parallel()
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(sig.String(), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf("T1: One"))
			p.agent(halfDone)
			build := p.start("build", "--no-verify", "--headless")
			p.held("turn")

			build.signal(sig)

			result := build.exits(143).object()
			equal(t, "ok", result.OK, false)
			contains(t, "the error", result.Error, "interrupted")
			p.carriesOn()
		})
	}
}

func TestClosingTheTerminalEndsTurnsAndKeepsTheirWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(halfDone)
	t.Run("in a terminal that then closes", func(t *testing.T) {
		rig.StartTerminal(t, p.command("build", "--no-verify"), 80, 24)
		p.held("turn")
	})

	p.await("the build to end", func() bool { return !p.status().Running })

	p.carriesOn()
}

func TestASignalDuringTheChecksCostsNoSecondTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").configured(`verify = ['. "$SIDE/prelude.sh"; note $$; hold check']`))
	build := p.start("build")
	p.held("check")
	equal(t, "standings", p.standings(), "T1=verifying")

	build.signal(syscall.SIGTERM)
	build.exits(143)
	p.noneSurvive()
	equal(t, "commits", p.subjects("main"), "Start")

	p.release("check")
	p.ralph(0, "build")
	equal(t, "turns", p.turns(), "T1.1")
}

func TestASignalsExitCodeOutranksALimitAndAFailure(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two | needs: none"))
	p.agent("hold turn")
	build := p.start("build", "--no-verify", "-j", "1", "--max-attempts", "1", "--max-iterations", "1")
	p.held("turn")

	build.signal(syscall.SIGINT)
	p.awaitOutput(build, "Ctrl-C again")
	p.release("turn")

	build.exits(130)
	equal(t, "standings", p.standings(), "T1=failed T2=ready")
}

func TestOnATerminalABuildWaitsForAPersonUntilCtrlC(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(`echo "question: Which database?" >>"$RALPH_OUTBOX"`)
	term := rig.StartTerminal(t, p.command("build", "--no-verify"), 80, 24)
	term.WaitFor("waiting for you")

	term.Press("C-c")

	equal(t, "exit code", term.Wait(), 130)
	equal(t, "standings", p.standings(), "T1=blocked/manual/question")
}

func TestAReaderThatLeavesDoesNotEndTheRun(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	p.env["BINARY"] = rig.Binary(t)

	p.sh(`"$BINARY" build --no-verify | true`)

	equal(t, "standings", p.standings(), "T1=done T2=done")
}

func TestAReaderThatStallsHoldsUpNoSignal(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.agent(`note $$; hold start; echo words; echo work >f; hold turn`)
	unread, stdout, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer unread.Close()
	defer stdout.Close()
	cmd := p.command("build", "--no-verify")
	cmd.Stdout = stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p.held("start")
	go func() { _, _ = stdout.Write(make([]byte, 1<<20)) }() // fills the pipe, as a long run under a pager does
	p.release("start")
	p.held("turn")

	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait()

	equal(t, "the exit code", cmd.ProcessState.ExitCode(), 143)
	equal(t, "the work", p.sh("git show "+p.task("T1").Ref+":f"), "work")
	p.noneSurvive()
}
