package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"ralph/e2e/rig"
)

// dashboard runs ralph at 80×24 below a shell that says how it left the terminal.
func (p *project) dashboard(args ...string) *rig.Terminal {
	p.t.Helper()
	const script = `trap : INT; tty >"$SIDE/tty"; before=$(stty -g)
		sh -c 'echo $$ >"$SIDE/pid"; exec "$@"' - "$0" "$@"; code=$?
		[ "$(stty -g)" = "$before" ] && echo restored; exit $code`
	cmd := p.env.Command(p.dir, "sh", append([]string{"-c", script, rig.Binary(p.t)}, args...)...)
	var pid int
	p.outlasts(&pid)
	term := rig.StartTerminal(p.t, cmd, 80, 24)
	p.t.Cleanup(func() { _, _ = fmt.Sscan(p.read(p.side+"/pid"), &pid) })
	term.Timeout = patience
	return term
}

// outlasts keeps the project's files until a process has ended, if its id is known by then. Call it before
// starting a terminal: a ralph that is still on that when it closes goes on to save its work.
func (p *project) outlasts(pid *int) {
	p.t.Cleanup(func() {
		p.await("ralph to end with its terminal", func() bool {
			unreaped := strings.Contains(p.read(fmt.Sprintf("/proc/%d/stat", *pid)), ") Z ") // a container may have no init
			return *pid == 0 || unreaped || syscall.Kill(*pid, 0) != nil
		})
	})
}

func (p *project) signalDashboard(sig syscall.Signal) {
	p.t.Helper()
	var pid int
	if _, err := fmt.Sscan(p.read(p.side+"/pid"), &pid); err != nil {
		p.t.Fatal(err)
	}
	_ = syscall.Kill(pid, sig)
}

func TestWatchFollowsAndSteersARunningBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Add login | gate: approval", "T2: Add logout", "T3: Document both").
		configured(`verify = ['. "$SIDE/prelude.sh"; echo "testing $RALPH_TASK"; hold check; echo tested']`))
	p.agent(`echo "thinking about $RALPH_TASK"; hold "$RALPH_TASK"; echo "version $RALPH_ATTEMPT" >"$RALPH_TASK.txt"`)
	term := p.dashboard("watch")
	term.WaitFor(`No build is running. Press B to run: ralph build(?s:.*)` +
		`● T1 +ready +Add login\n +● T2 +BLOCKED\(dependency\) +Add logout +needs T1`)

	build := p.start("build", "--wait")
	lacks(t, "the screen with nothing measured", term.WaitFor(`T1 +running \d:\d\d(?s:.*)thinking about T1`), " left")
	p.release("T1")
	term.Press("c")
	lacks(t, "the checks in mid-run", term.WaitFor(`about \w+ left(?s:.*)T1 +verifying(?s:.*)^ testing T1`),
		"\n tested", "thinking")
	p.release("check")
	term.WaitFor(`1 waiting for you(?s:.*)BLOCKED\(approval\)(?s:.*)^ tested(?s:.*)a approve  r reject`)

	term.Press("d")
	term.WaitFor(`^ T1.txt\n new file mode 100644\n @@.*\n \+version 1`)
	term.Press("r")
	term.Paste("Use bcrypt\nq, S and a are only text here")
	term.Press("Enter")
	term.WaitFor(`BLOCKED\(approval\)(?s:.*)^ \+version 2`)
	contains(t, "the second prompt", p.prompt("T1.2"), "Use bcrypt\nq, S and a are only text here")
	p.reaches("T1", "blocked/approval/gate") // the diff can be newer than the state beside it

	term.Press("m")
	term.WaitFor(`PLAN.md → main · interactive(?s:.*)without you`) // a late reply would replace the next one
	term.Press("Down", "a")
	term.WaitFor(`T2 is BLOCKED\(dependency\), so it cannot be approved now`)
	term.Press("n", "a")
	term.WaitFor(`1 of 3 done(?s:.*)T2 +BLOCKED\(mode\)(?s:.*)T1 is approved`)
	equal(t, "what landed", p.sh("git show main:T1.txt"), "version 2")

	term.Press("?")
	term.WaitFor(`a +approve(?s:.*)R +retry(?s:.*)o +attach(?s:.*)S +stop(?s:.*)q  Ctrl-C +leave; the build goes on`)
	term.Press("x", "m")
	term.WaitFor(`T2 +running`)
	term.Press("q")
	equal(t, "exit code", term.Wait(), 0)
	equal(t, "the screen after leaving", term.Screen(), "restored")

	term = p.dashboard("watch")
	term.WaitFor(`1 of 3 done · 1 running(?s:.*)thinking about T2`)
	term.Press("S")
	term.WaitFor(`Winding down: asked to stop`)
	p.release("T2")
	build.exits(3)
	term.WaitFor(`2 of 3 done\n The last build stopped: asked to stop`)
	term.Press("C-c")
	equal(t, "exit code after Ctrl-C", term.Wait(), 130)
	p.ralph(2, "watch").says("watch needs a terminal")
}

func TestWhatWatchSetsGoingNeedsNoBuildAndOutlivesIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: By hand | gate: manual", "T2: Asks | needs: none").configured(`verify = ["true"]`))
	p.agent(`case $RALPH_TASK.$prompt in
		T1.*) hold turn ;;
		*Postgres*) hold killed ;;
		*) echo "question: Which database?" >>"$RALPH_OUTBOX" ;;
	esac; ` + writeOwnFile)
	p.ralph(3, "build")
	term := p.dashboard("watch")
	term.WaitFor(`2 waiting for you`)
	term.Type("t\r")
	term.WaitFor(`the message is empty`)
	term.Type("t--start $(here)\r")
	term.WaitFor(`T1 gets a turn with your message`)
	p.held("turn")
	contains(t, "the prompt", p.prompt("T1.1"), "--start $(here)")
	p.signalDashboard(syscall.SIGHUP)
	equal(t, "exit code", term.Wait(), 143)
	equal(t, "the screen", term.Screen(), "restored")
	p.release("turn")
	p.buildEnds()

	term = p.dashboard("watch")
	term.WaitFor(`its work waits for your approval`)
	term.Press("a")
	term.WaitFor(`1 of 2 done.*\n No build is running`)
	equal(t, "commits", p.subjects("main"), "Start, By hand")
	term.Press("n")
	term.WaitFor(`the agent asks: Which database\?(?s:.*)R answer`)
	term.Type("RPostgres\r")
	term.WaitFor(`1 waiting for a build(?s:.*)T2 will be tried again. No build is running, so it waits. Next: press B`)

	build := p.start("build")
	p.held("killed")
	term.WaitFor(`T2 +running`)
	build.signal(syscall.SIGKILL)
	term.WaitFor(`No build is running: the last one died(?s:.*)T2 +ready`)

	p.release("killed")
	term.Press("B")
	term.WaitFor(`2 of 2 done`)
	term.Press("s", "Enter", "g")
	term.WaitFor(`T2 asked:\n +Which database\?\n T2 was answered:\n +Postgres(?s:.*)T2 landed as`)
	p.buildEnds()
}

func TestWatchKeepsAFailedApprovalInViewAndADraftOverARestart(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One | gate: approval").configured(`verify = ['test ! -e "$SIDE/broken"']`))
	p.ralph(3, "build")
	p.write(files{p.side + "/broken": ""})
	term := p.dashboard("watch")
	term.WaitFor(`a approve`)
	term.Type("rHalf a thought")
	term.WaitFor(`> Half a thought`)
	p.signalDashboard(syscall.SIGKILL)

	term = p.dashboard("watch")
	term.WaitFor(`a approve`)
	term.Press("r")
	term.WaitFor(`> Half a thought`)
	term.Press("Escape")
	term.WaitFor(`a approve`)
	term.Press("a")
	term.WaitFor(`1 waiting for a build(?s:.*)T1 was approved, but did not land: .*broken`)
	p.runsLetGo()
}

func TestABuildOnATerminalShowsTheDashboardAndLeavesItsSummary(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One | gate: approval").configured(`verify = ["true"]`))
	p.agent(`echo "chatter"; echo "task: Mend the roof" >>"$RALPH_OUTBOX"; ` + writeOwnFile)
	term := p.dashboard("build")
	term.WaitFor(`T1 added T2 to the plan(?s:.*)T1 +BLOCKED\(approval\)`)
	term.Press("a")
	term.WaitFor(`1 of 2 done`)
	p.signalDashboard(syscall.SIGTERM)

	equal(t, "exit code", term.Wait(), 143)
	left := term.Scrollback()
	contains(t, "the scrollback", words(left), "Building PLAN.md", "agent scripted",
		"T1 added T2 to the plan", "Landed on main T1 done One", "1 of 2 tasks done", "restored")
	lacks(t, "the scrollback", left, "chatter", "? keys")
}

func TestABuildGoesOnInLinesWhenItsDashboardIsLeft(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*rig.Terminal){
		"by q": func(term *rig.Terminal) { term.Press("q") },
		"by Ctrl-Z": func(term *rig.Terminal) {
			for _, resume := range []string{"fg", "bg"} {
				term.WaitFor(`T1 +running`)
				term.Press("C-z")
				term.WaitFor(`Stopped.*\n\$$(?s:\s*)\z`)
				term.Type("clear; " + resume + "\r")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, planOf("T1: One"))
			p.agent("hold turn; " + writeOwnFile)
			p.env["BINARY"], p.env["PS1"] = rig.Binary(t), "$ "
			term := rig.StartTerminal(t, p.env.Command(p.dir, "sh", "-i"), 80, 24)
			term.Type("clear() { printf '\\033[H\\033[J'; }; \"$BINARY\" build --no-verify\r")
			term.WaitFor(`T1 +running`)
			leave(term)
			term.WaitFor(`The build goes on, in lines`)
			p.release("turn")
			term.WaitFor(`T1 +landed \w+: One(?s:.*)1 of 1 task done`)
		})
	}
}

func TestTheDashboardIsSoundWithHostileBytesAFloodAndAnySize(t *testing.T) {
	t.Parallel()
	const hostile = `\033[2J\033[?1049l\033]2;exited 9\007\033(0\016\377\376\233 2J\r\033P hidden \033\\`
	plan := "- [ ] T1: 日本語の題名 \x1b[31m\u202e" + strings.Repeat("広い", 60) + "\n"
	for i := 2; i <= 1000; i++ {
		plan += fmt.Sprintf("- [ ] T%d: Later %[1]d\n", i)
	}
	p := newProject(t, files{"PLAN.md": plan})
	p.env["NO_COLOR"] = "1"
	p.agent(`printf '` + hostile + `\tx\n' >bad.txt; seq 1 3000; printf '` + hostile + `\nstill legible 漢字\n'; hold turn`)
	term := p.dashboard("build", "--no-verify")
	p.held("turn")
	term.WaitFor(`\A PLAN.md → main(?s:.*)T1 +running \S+ +日本語の題名 (広い)+広?…$(?s:.*)` +
		`\[Log\](?s:.*)^ still legible 漢字\n─{80}\n.*q leave\z`)
	if styled := term.StyledScreen(); strings.Contains(styled, "\x1b") {
		t.Errorf("NO_COLOR is set, and the screen has styles: %q", styled)
	}
	term.Press("d", "Enter")
	term.WaitFor(regexp.QuoteMeta(` +^[[2J^[[?1049l^[]2;exited 9^G`))
	term.Press("Escape")
	term.WaitFor(`↓ \d+ more`)

	term.Press("G")
	term.WaitFor(`↑ \d+ more(?s:.*)^▌ ■ T1000 +BLOCKED`)
	term.Type("/later 500\r")
	term.WaitFor(`^▌ ● T500 `)
	term.Press("f", "l")
	term.WaitFor(`Tasks that run or wait ─+\n  T1 +running \S+ +日本語.*  still legible 漢字\n▌ T500 +BLOCKED.*\n─ T500`)
	term.Press("Escape")
	term.WaitFor(`^▌ T1 .*\n─ T1: `)
	term.Press("f")
	for _, size := range [][2]int{{1, 1}, {20, 5}, {40, 10}} {
		term.Resize(size[0], size[1])
		time.Sleep(100 * time.Millisecond) // a frame at that size; what follows shows that it was survived
	}
	term.Resize(160, 40)
	term.WaitFor(`\A PLAN.md(.*\n)+─ Tasks .*┬─ T1: 日本語(?s:.*)^ +● T30 .{70,85}│(?s:.*)` +
		`^─ Now .*\n  T1 +still legible 漢字 +│ still legible 漢字\n─{88}┴─{71}\n.*q leave\z`)

	term.Press("C-c")
	term.WaitFor("Ctrl-C again")
	term.Press("C-c")
	equal(t, "exit code", term.Wait(), 130)
	contains(t, "the scrollback", term.Scrollback(), "0 of 1000 tasks done", "restored")
}

func TestWatchLendsTheTerminalToATasksAgent(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"PLAN.md": "- [ ] T1: By hand\n  - gate: manual\n",
		".ralph/config.toml": "verify = []\n" + scriptedConfig +
			`interactive = ["sh", "-c", "trap 'echo ouch' INT; echo talk to me; ` +
			`until read -r said; do :; done; echo $said >said.txt"]` + "\n",
	})
	term := p.dashboard("build")
	term.WaitFor(`1 waiting for you`)
	term.Press("o")
	term.WaitFor(`talk to me`)
	term.Press("C-c") // for the agent, not for the build
	term.WaitFor(`ouch`)
	term.Type("hello\r")
	term.WaitFor(`its work waits for your approval(?s:.*)a approve`)
	term.Press("a")
	equal(t, "exit code", term.Wait(), 0)
	equal(t, "what landed", p.sh("git show main:said.txt"), "hello")
}

func TestWatchEntersAPaneAndASignalThereRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One"))
	p.agent("hold turn; " + writeOwnFile)
	build := p.start("build")
	p.held("turn")
	term := p.dashboard("watch")
	term.WaitFor(`o attach`)
	term.Press("o")
	term.WaitFor(`of T1 starts(?s:.*)^\[ralph\] 0:T1`)
	term.Press("C-b", "d")
	term.WaitFor(`T1 +running(?s:.*)q leave`)
	term.Press("o")
	term.WaitFor(`of T1 starts(?s:.*)^\[ralph\] 0:T1`)

	p.signalDashboard(syscall.SIGTERM)
	equal(t, "exit code", term.Wait(), 143)
	contains(t, "the screen", term.Screen(), "restored")
	equal(t, "clients left on the pane", p.tmux("list-clients"), "")
	p.release("turn")
	build.exits(0)
}

func TestTheDashboardComesBackFromAStopAndMakesWayForADump(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two"))
	term := p.dashboard("watch")
	term.WaitFor(`^▌ . T1`)
	p.signalDashboard(syscall.SIGSTOP)
	p.sh(`tty=$(cat "$SIDE/tty"); stty sane <"$tty"; printf '\033[H\033[Ja shell was here' >"$tty"`)
	term.WaitFor(`\Aa shell was here\z`)
	p.signalDashboard(syscall.SIGCONT)
	term.WaitFor(`\A PLAN.md(?s:.*)q leave\z`)
	term.Press("j")
	term.WaitFor(`^▌ . T2`)

	p.signalDashboard(syscall.SIGQUIT)
	equal(t, "exit code", term.Wait(), 2)
	contains(t, "the scrollback", term.Scrollback(), "SIGQUIT", "restored")
}
