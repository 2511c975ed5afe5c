package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ralph/e2e/rig"
)

// paneProject is a project with the tmux runner. Its user's tmux server is a
// private one, since every rig.Env has its own TMUX_TMPDIR.
type paneProject struct{ *project }

func newPaneProject(t *testing.T, committed files, keys ...string) paneProject {
	t.Helper()
	return withPanes(newProject(t,
		committed.configured(strings.Join(append(keys, `runner = "tmux"`, `verify = ["true"]`), "\n"))))
}

func withPanes(plain *project) paneProject {
	p := paneProject{plain}
	rig.Need(p.t, "tmux")
	p.t.Cleanup(func() {
		if p.t.Failed() {
			for window := range strings.FieldsSeq(p.windows()) {
				p.t.Logf("window %s shows:\n%s", window, p.shows(window))
			}
		}
		p.tmux("kill-server")
	})
	return p
}

// tmux runs a command on the user's server. With no server it returns "".
func (p paneProject) tmux(args ...string) string {
	out, _ := p.env.Command(p.side, "tmux", append([]string{"-u"}, args...)...).Output()
	return strings.TrimSpace(string(out))
}

// windows lists the names of all windows, sorted.
func (p paneProject) windows() string { return inOrder(p.tmux("list-windows", "-a", "-F", "#W")) }

// paneID waits for a window, and returns its pane's id.
func (p paneProject) paneID(window string) (id string) {
	p.t.Helper()
	p.await("window "+window, func() bool {
		id = p.tmux("list-panes", "-a", "-F", "#D", "-f", "#{==:#W,"+window+"}")
		return id != ""
	})
	return id
}

func (p paneProject) shows(window string) string {
	return p.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", p.paneID(window))
}

func (p paneProject) comesToShow(window, phrase string) {
	p.t.Helper()
	p.await(window+" to show "+phrase, func() bool { return strings.Contains(p.shows(window), phrase) })
}

// logged waits for a phrase in a task's log, and returns the log. What a pane shows gets there by another process.
func (p paneProject) logged(task, phrase string) (log *process) {
	p.t.Helper()
	p.await(task+"'s log to have "+phrase, func() bool {
		log = p.ralph(0, "logs", task)
		return strings.Contains(log.output(), phrase)
	})
	return log
}

func (p paneProject) atPrompt(task string) {
	p.t.Helper()
	p.await(task+"'s prompt", func() bool { return strings.HasSuffix(p.shows(task), task+" $") })
}

// typeAt types at a task's prompt, with no client on its window.
func (p paneProject) typeAt(task, keys string) {
	p.t.Helper()
	p.atPrompt(task)
	p.tmux("send-keys", "-t", p.paneID(task), "-l", keys)
}

// waitsInPane starts a build in interactive mode, with a pane open for T1, whose
// agent has had a turn.
func (p paneProject) waitsInPane() *process {
	p.t.Helper()
	p.ralph(0, "run", "mode", "interactive")
	build := p.start("build", "--wait")
	p.await("the build", func() bool { return p.status().Running })
	p.ralph(0, "turn", "send", "T1", "Begin")
	p.reaches("T1", "blocked/mode/interactive")
	return build
}

func (p paneProject) notedProcessesEnd() {
	p.t.Helper()
	for field := range strings.FieldsSeq(p.notes()) {
		pid, _ := strconv.Atoi(field)
		p.await("process "+field+" to end", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

func TestTmuxRunsTasksInNamedWindowsThatClose(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One | needs: none", "T2: Two | needs: none", "T3: Three | needs: T1, T2"))
	p.agent(`echo "Working on $RALPH_TASK"; echo "── ralph: turn $RALPH_TURN of $RALPH_TASK ended"
		hold $RALPH_TASK; echo Over; ` + writeOwnFile)
	build := p.start("build")
	p.held("T1", "T2")

	equal(t, "windows", p.windows(), "T1 T2")
	p.comesToShow("T2", "of T2 ended")
	equal(t, "standings, whatever the screen says", p.standings(), "T1=running T2=running T3=blocked/dependency/upstream")
	equal(t, "the shell's folder", p.tmux("display-message", "-p", "-t", p.paneID("T1"), "#{pane_current_path}"),
		p.task("T1").Workspace)
	p.release("T1", "T2", "T3")

	build.exits(0).says("Working on T1")
	equal(t, "turns", inOrder(p.turns()), "T1.1 T2.1 T3.1")
	equal(t, "files", words(p.sh("git ls-tree --name-only main")), ".ralph PLAN.md T1.txt T2.txt T3.txt")
	equal(t, "windows", p.windows(), "")
	_, captured, _ := strings.Cut(p.logged("T3", "\nOver\n── ralph: turn ").output(), "T3: its pane\n")
	contains(t, "the capture", captured, " of T3 starts\nWorking on T3\n", "\nOver\n── ralph: turn ")
}

func TestTmuxRunsInTheSharedWorkspace(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One", "T2: Two"), `workspace = "shared"`)
	p.ralph(0, "trust")
	p.agent(`note "$PWD"; ` + writeOwnFile)

	p.ralph(0, "build")

	equal(t, "the turns' folders", p.notes(), p.dir+" "+p.dir)
	equal(t, "commits", p.subjects("main"), "Start, One, Two")
	equal(t, "windows", p.windows(), "")
	p.logged("T2", "of T2 starts")
}

func TestTmuxMustBeThereAndRecent(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	program := filepath.Join(p.env["PATH"], "tmux")
	_ = os.Remove(program)
	p.ralph(2, "build", "--no-verify", "--runner", "tmux").
		says("needs tmux 3.2 or later, and there is none on the PATH", `runner = "process"`)

	p.write(files{program: "#!/bin/sh\necho tmux 3.1c\n"})
	p.ralph(2, "build", "--no-verify", "--runner", "tmux").says("tmux 3.1c is too old")
	equal(t, "turns", p.turns(), "")
}

func TestTmuxNeverReadsTitlesPromptsOrPaths(t *testing.T) {
	t.Parallel()
	const odd = `é #{pane_id} #[x] #(touch ran) %Y %% 'a "b $(touch ran) ;`
	p := newPaneProject(t, planOf("T1.a: "+odd+" | gate: manual"))
	moved := filepath.Join(filepath.Dir(p.dir), odd)
	if err := os.Rename(p.dir, moved); err != nil {
		t.Fatal(err)
	}
	p.dir, p.env["XDG_STATE_HOME"], p.env["LANG"] = moved, filepath.Join(p.env["HOME"], odd), "C"
	build := p.start("build", "--wait")
	p.atPrompt("T1.a")

	p.ralph(0, "turn", "send", "T1.a", odd+"\n"+odd)
	contains(t, "the prompt", p.prompt("T1.a.1"), odd+"\n"+odd)
	lacks(t, "the pane", p.shows("T1.a"), "touch ran")
	term := p.attach("T1.a", "T1.a")
	p.await("the knock", func() bool { return p.sh("find .git/ralph -name door") != "" })
	leavePane(t, term)
	p.ralph(0, "approve", "T1.a")

	build.exits(0)
	equal(t, "commits", p.subjects("main"), "Start, "+odd)
	p.logged("T1.a", "of T1.a starts").says("its pane")
	equal(t, "files made by a shell", p.sh(`find .. "$HOME" -name ran`), "")
}

func TestTmuxPanesHaveRalphsEnvironmentAndKeepItsKeys(t *testing.T) {
	t.Parallel()
	const key = "made-up-key-7f3a"
	p := newPaneProject(t, planOf("T1: One"))
	p.env["API_KEY"], p.env["STALE"] = "old", "stale"
	p.tmux("new-session", "-d", "-n", "mine")
	delete(p.env, "STALE")
	p.env["API_KEY"], p.env["BYTES"] = key, "\xff\n"
	const probe = `echo "${#API_KEY},$STALE,$(printf %s "$BYTES" | od -An -tx1 | tr -d ' ')" >>"$SIDE/notes"`
	p.agent(probe + "; " + writeOwnFile)
	p.waitsInPane()

	p.typeAt("T1", probe+"; echo probed $((6*7))\r")
	p.comesToShow("T1", "probed 42")

	equal(t, "what the agent and the shell saw", p.notes(), "16,,ff0a 16,,ff0a")
	lacks(t, "tmux", p.shows("T1")+p.tmux("show-environment", "-g")+p.tmux("show-environment", "-t", p.paneID("T1")), key)
	for _, top := range []string{filepath.Dir(p.dir), p.env["HOME"], p.env["TMPDIR"]} {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && strings.Contains(p.read(path), key) {
				t.Errorf("the key is in %s", path)
			}
			return nil
		})
	}
}

func TestTmuxLeavesTheUsersOwnAloneAndCopesWithTheirConfig(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One | needs: none", "T2: Two | needs: none", "T3: Three"))
	p.write(files{p.env["HOME"] + "/.bashrc": "exit\n",
		p.env["HOME"] + "/.inputrc": "set editing-mode vi\n", p.env["HOME"] + "/.tmux.conf": `
set -g base-index 1
set -g pane-base-index 1
set -g renumber-windows on
set -g remain-on-exit on
set -g destroy-unattached on
set -g default-command cat
set -g allow-rename on
set -g synchronize-panes on
`})
	p.ralph(0, "build", "--only", "T1") // ralph starts the server
	equal(t, "windows", p.windows(), "")

	rig.StartTerminal(t, p.env.Command(p.dir, "tmux", "new-session", "-s", "ralph", "-n", "T2"), 80, 24).WaitFor(`1:T2`)
	settings := func() string {
		return p.tmux("show-options", "-s", ";", "show-options", "-g", ";", "show-options", "-gw", ";",
			"show-hooks", "-g", ";", "show-options", "-t", "=ralph:", ";", "show-hooks", "-t", "=ralph:", ";",
			"show-environment", "-g", ";", "list-keys", ";", "list-clients", "-F", "#S #W", ";",
			"list-panes", "-a", "-F", "#S #W #D #{pane_pipe}", ";", "capture-pane", "-p", "-t", "=ralph:")
	}
	before := settings()
	contains(t, "the user's tmux", before, "destroy-unattached on", "ralph T2")
	p.ralph(0, "build")

	equal(t, "commits", p.subjects("main"), "Start, One, Two, Three")
	equal(t, "the user's tmux is as it was", settings() == before, true)
}

func TestTmuxDispatchGetsPastWhatWasLeftInThePane(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One"))
	p.waitsInPane()

	p.typeAt("T1", "touch half-typed")
	p.comesToShow("T1", "touch half-typed")
	p.tmux("copy-mode", "-t", p.paneID("T1"))
	p.ralph(0, "turn", "send", "T1", "Again")
	p.typeAt("T1", "echo $(touch expanded)\x01\x1b") // Escape and C-e would expand it
	p.ralph(0, "turn", "send", "T1", "Again")

	equal(t, "turns in the pane", strings.Count(p.shows("T1"), "of T1 starts"), 3)
	equal(t, "the workspace", words(p.sh("ls '"+p.task("T1").Workspace+"'")), "PLAN.md T1.txt")
}

func TestTmuxAKilledPaneIsAFailedTurnWithItsWorkKept(t *testing.T) {
	t.Parallel()
	for name, kill := range map[string]func(paneProject){
		"pane":    func(p paneProject) { p.tmux("kill-pane", "-t", p.paneID("T1")) },
		"server":  func(p paneProject) { p.tmux("kill-server") },
		"SIGKILL": func(p paneProject) { p.sh("kill -9 " + p.tmux("display-message", "-p", "#{pid}")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPaneProject(t, planOf("T1: One"))
			p.agent(`echo $RALPH_ATTEMPT >>T1.txt; [ $RALPH_ATTEMPT = 2 ] && exit; setsid sleep 1000 & note $$ $!; hold turn`)
			build := p.start("build")
			p.held("turn")

			kill(p)

			build.exits(0).says("its tmux pane was killed")
			p.notedProcessesEnd()
			equal(t, "what landed", p.sh("git show main:T1.txt"), "1\n2")
			equal(t, "attempts", p.task("T1").Attempts, 2)
			equal(t, "windows", p.windows(), "")
		})
	}
}

func TestTmuxATurnOutlivesRalphAndIsPickedUp(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One | needs: none", "T2: Two | needs: none"))
	p.agent(`echo "At $RALPH_TASK"; hold $RALPH_TASK; ` + writeOwnFile)
	build := p.start("build")
	p.held("T1", "T2")
	build.killed()

	p.release("T1")
	p.comesToShow("T1", "of T1 ended")
	build = p.start("build")
	p.reaches("T1", "done")
	equal(t, "the other", p.task("T2").standing(), "running")
	p.release("T2")

	build.exits(0)
	equal(t, "turns", inOrder(p.turns()), "T1.1 T2.1")
	equal(t, "commits", p.subjects("main"), "Start, One, Two")
	equal(t, "windows", p.windows(), "")
}

func TestTmuxATurnKeepsItsTimeoutWithoutRalph(t *testing.T) {
	t.Parallel()
	// The build must be killed before the time is up, on a busy machine too.
	p := newPaneProject(t, planOf("T1: One"), `turn_timeout = "8s"`, "max_attempts = 1")
	p.agent(`setsid sleep 1000 & note $$ $!; hold turn`)
	build := p.start("build")
	p.held("turn")
	build.killed()

	p.comesToShow("T1", "turn_timeout")
	p.notedProcessesEnd()

	p.ralph(1, "build").says("turn_timeout")
	equal(t, "turns", p.turns(), "T1.1")
}

func TestTmuxTheSecondCtrlCEndsTheTurnInThePane(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One"))
	p.agent(`echo line >>T1.txt; setsid sleep 1000 & note $$ $!; hold turn`)
	term := p.onScreen("build")
	p.held("turn")

	term.Press("C-c")
	term.WaitFor("Ctrl-C again")
	term.Press("C-c")

	equal(t, "exit code", term.Wait(), 130)
	p.notedProcessesEnd()
	equal(t, "standings", p.standings(), "T1=ready")
	p.release("turn")
	p.ralph(0, "build")
	equal(t, "turns", p.turns(), "T1.1 T1.1")
	equal(t, "what landed", p.sh("git show main:T1.txt"), "line\nline")
	equal(t, "windows", p.windows(), "")
}

func TestTmuxAWaitingBuildUsesNoCPU(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	p := newPaneProject(t, planOf("T1: One"))
	build := p.waitsInPane()

	// A loop fed by its own events, or a poll, would read something in any such span.
	p.await("a second in which the build reads nothing", func() bool {
		counters := fmt.Sprintf("/proc/%d/io", build.cmd.Process.Pid)
		before := p.read(counters)
		time.Sleep(time.Second)
		return before != "" && p.read(counters) == before
	})
}
