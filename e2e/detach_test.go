package e2e

import (
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"ralph/e2e/rig"
)

// adoptDetached has the detached build that printed these words end with the test.
func (p *project) adoptDetached(words string) {
	p.t.Helper()
	found := regexp.MustCompile(`as process (\d+)`).FindStringSubmatch(words)
	if found == nil {
		p.t.Fatalf("no process is named in:\n%s", words)
	}
	pid, _ := strconv.Atoi(found[1])
	p.t.Cleanup(func() {
		if p.status().Running {
			_ = syscall.Kill(pid, syscall.SIGTERM)
			p.buildEnds()
		}
	})
}

func (p *project) buildEnds() {
	p.t.Helper()
	p.await("the build to end", func() bool { return !p.status().Running })
}

func TestADetachedBuildOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two | gate: approval").configured(noBadFile))
	p.agent(`hold turn; ` + writeOwnFile)
	shell := p.env.Command(p.dir, "sh", "-c", `"$0" build --detach; read -r _`, rig.Binary(t))
	term := rig.StartTerminal(t, shell, 80, 24)
	term.WaitFor("ralph run stop")
	p.adoptDetached(term.Screen())
	p.held("turn")

	group, err := syscall.Getpgid(term.Pid())
	if err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(-group, syscall.SIGHUP)
	p.await("the shell to end", func() bool { return syscall.Kill(term.Pid(), 0) != nil })
	p.release("turn")

	p.reaches("T2", "blocked/approval/gate")
	p.ralph(0, "approve", "T2")
	p.buildEnds()
	equal(t, "commits", p.subjects("main"), "Start, One, Two")
	contains(t, "the log", p.sh("cat .ralph/logs/run-*.log"), "landed", "T2  approved")
}

func TestADetachedBuildWaitsUntilItIsStopped(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf(manualTask).configured(noBadFile))

	started := p.ralph(0, "build", "--detach", "--headless").object()
	p.adoptDetached(started.Result)

	equal(t, "ok and running", started.OK && p.status().Running, true)
	p.ralph(2, "build", "--detach").says("already running")
	p.ralph(0, "run", "stop")
	p.buildEnds()
	equal(t, "logs", p.sh("ls .ralph/logs | grep -c ^run-"), "1")
}

func TestABuildWaitsForOneThatShowsAsOver(t *testing.T) {
	t.Parallel()
	// The first build keeps its plan until this notice has run out of time.
	const slowNotice = `notify = ['. "$SIDE/prelude.sh"; grep -q run_ended && [ ! -e "$SIDE/held.end" ] && hold end; :']`
	p := newProject(t, planOf("T1: One", "T2: Two").configured(noBadFile+"\n"+slowNotice))
	p.agent(writeOwnFile)
	first := p.start("build", "--max-iterations", "1")
	p.held("end")
	equal(t, "the first build shows as running", p.status().Running, false)

	p.ralph(0, "build").says("2 of 2 tasks done")
	first.exits(4)
}

func TestDetachReportsWhatStopsABuildFromStarting(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	for _, args := range [][]string{{}, {"--no-verify", "--agent", "nobody"}, {"missing.md"}} {
		attached := p.ralph(2, append([]string{"build"}, args...)...)
		detached := p.ralph(2, append([]string{"build", "--detach"}, args...)...)
		equal(t, "the error", detached.output(), attached.output())
	}
	contains(t, "the headless error", p.ralph(2, "build", "--detach", "--headless").object().Error, "no checks are set")
}
