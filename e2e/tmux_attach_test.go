package e2e

import (
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

// attach enters a task's pane from a terminal outside the user's tmux.
func (p paneProject) attach(task string, args ...string) *rig.Terminal {
	p.t.Helper()
	term := p.onScreen(append([]string{"attach"}, args...)...)
	term.WaitFor(`^` + task + ` \$`)
	return term
}

// leavePane detaches, and returns the words that attach ends with.
func leavePane(t *testing.T, term *rig.Terminal) string {
	t.Helper()
	term.Press("C-b", "d")
	equal(t, "attach's exit code", term.Wait(), 0)
	return words(term.Screen())
}

// runInPane types a command, which must succeed, and waits for the next prompt.
func runInPane(t *testing.T, term *rig.Terminal, command string) {
	t.Helper()
	term.Type(command + "; echo \"exit $?.\"\r")
	contains(t, "the pane", term.WaitFor(`^exit \d+\.\n\S+ \$`), "exit 0.")
}

func TestTmuxAClientOnTheWindowHoldsTheTaskAndItsEditsLand(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One"))
	p.agent("hold turn; " + writeOwnFile)
	build := p.start("build", "--wait", "--verify", "test -f mine.txt")
	p.held("turn")
	term := p.onScreen("attach")
	term.WaitFor(`of T1 starts`)

	p.release("turn")
	p.reaches("T1", "blocked/manual/held")
	runInPane(t, term, "echo mien\x7f\x7fne >mine.txt")
	equal(t, "commits while held", p.subjects("main"), "Start")
	leavePane(t, term)

	build.exits(0)
	equal(t, "what landed", p.sh("git show main:mine.txt main:T1.txt"), "mine\nT1")
	equal(t, "turns", p.turns(), "T1.1")
	p.logged("T1", "echo mine >mine.txt")
}

func TestTmuxWordsTypedDuringATurnNeverReachTheShell(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One"))
	p.agent("echo line >>T1.txt; hold turn")
	build := p.start("build", "--wait")
	p.held("turn")
	term := p.onScreen("attach", "T1")
	term.WaitFor(`of T1 starts`)

	term.Type("\x1atouch up the docs\r") // after a Ctrl-Z, which must not suspend the turn
	term.WaitFor(`cannot hear you`)
	term.Type("touch more ")
	term.WaitFor(`touch more`)
	p.release("turn")
	equal(t, "warnings", strings.Count(term.WaitFor(`^ *T1 \$$`), "cannot hear you"), 1)
	runInPane(t, term, "true")
	leavePane(t, term)

	build.exits(0)
	equal(t, "files", words(p.sh("git ls-tree --name-only main")), ".ralph PLAN.md T1.txt")
}

func TestTmuxCtrlCInThePaneEndsTheTurnAtNoAttempt(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One"))
	p.agent("echo line >>T1.txt; hold turn")
	build := p.start("build", "--wait")
	p.held("turn")
	term := p.onScreen("attach", "T1")
	term.WaitFor(`of T1 starts`)

	term.Press("C-c")
	term.WaitFor(`of T1 interrupted$`)
	p.reaches("T1", "blocked/manual/held")
	p.release("turn")
	equal(t, "turns while held", p.turns(), "T1.1")
	leavePane(t, term)

	build.exits(0)
	equal(t, "turns", p.turns(), "T1.1 T1.1")
	equal(t, "what landed", p.sh("git show main:T1.txt"), "line\nline")
}

func TestTmuxABusyShellHoldsTheTask(t *testing.T) {
	t.Parallel()
	for name, keys := range map[string]struct{ start, finish string }{
		"a command":           {"echo Well; read -r word; echo $word >mine.txt\r", "mine\r"},
		"an open quote":       {"echo >mine.txt 'mine\r", "'\r"},
		"a suspended command": {"sh -c 'kill -STOP $$; echo mine >mine.txt'\r", "fg\r"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPaneProject(t, planOf("T1: One"))
			build := p.waitsInPane()
			term := p.attach("T1", "T1")
			term.Type(keys.start)
			term.WaitFor(`^Well|^>|Stopped`)
			contains(t, "attach's last words", leavePane(t, term), "T1 is BLOCKED(manual)")

			p.ralph(0, "run", "mode", "auto")
			equal(t, "standings", p.standings(), "T1=blocked/manual/held")
			p.tmux("send-keys", "-t", p.paneID("T1"), "-l", keys.finish)

			build.exits(0)
			equal(t, "what landed", words(p.sh("git show main:mine.txt")), "mine")
			equal(t, "turns", p.turns(), "T1.1")
		})
	}
}

func TestTmuxOnlyTheWindowThatAClientIsOnIsHeld(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One | gate: manual", "T2: Two | gate: manual | needs: none"))
	p.waitingBuild()
	p.atPrompt("T2")
	term := p.attach("T1", "T1")
	equal(t, "standings", p.standings(), "T1=blocked/manual/held T2=blocked/manual/gate")

	term.Press("C-b", "n")

	p.reaches("T1", "blocked/manual/gate")
	p.reaches("T2", "blocked/manual/held")
	leavePane(t, term)

	p.tmux("set-hook", "-g", "client-attached", "next-window") // sooner than attach can see them on T1
	term = p.attach("T2", "T1")
	p.reaches("T1", "blocked/manual/gate")
	leavePane(t, term)
}

func TestTmuxAttachWithNoBuild(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One", "T2: Two"))
	p.ralph(2, "attach", "T1").says("attach needs a terminal")
	contains(t, "with no pane", p.converse(2, "attach"), "no task has a pane open")
	contains(t, "out of order", p.converse(2, "attach", "T2"), "T2 needs T1 first")

	term := p.attach("T1", "T1")
	runInPane(t, term, "echo mine >mine.txt")
	contains(t, "attach's last words", leavePane(t, term), "T1 is ready", "Next: ralph build")

	equal(t, "the snapshot", p.sh("git show "+p.task("T1").Ref+":mine.txt"), "mine")
	equal(t, "commits", p.subjects("main"), "Start")
	p.ralph(0, "build")
	equal(t, "turns", p.turns(), "T2.1")
	equal(t, "what landed", p.sh("git show main~:mine.txt"), "mine")
	contains(t, "when done", p.converse(2, "attach", "T1"), "T1 is already done")
}

func TestTmuxAttachFromInsideTmuxSwitchesAndComesBack(t *testing.T) {
	t.Parallel()
	p := newPaneProject(t, planOf("T1: One"))
	build := p.waitsInPane()
	term := rig.StartTerminal(t, p.env.Command(p.dir, "tmux", "new-session", "-s", "mine", "-n", "editor", "sh"), 80, 24)
	term.WaitFor(`0:editor`)

	term.Type(rig.Binary(t) + " attach; echo \"attach exited $?\"\r")
	term.WaitFor(`^T1 \$`)
	p.reaches("T1", "blocked/manual/held")
	runInPane(t, term, "echo mine >mine.txt; ralph run mode auto")
	term.Type("exit\r") // the last window, and so the session

	term.WaitFor(`attach exited 0`)
	build.exits(0)
	equal(t, "what landed", p.sh("git show main:mine.txt"), "mine")
	equal(t, "windows", p.windows(), "editor")
}

// mateConfig has an agent that is found by name, and has an interactive form.
const mateConfig = `runner = "tmux"
verify = ["true"]
agent = "mate"
[agents.mate]
command = ["mate", "unattended"]
interactive = ["mate", "chat", "{prompt}"]
`

func TestTmuxCommandsAndAgentsTypedInThePane(t *testing.T) {
	t.Parallel()
	for name, building := range map[string]bool{"in a build": true, "with no build": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := withPanes(newProject(t, planOf("T1: One | gate: manual").and(".ralph/config.toml", mateConfig)))
			p.write(files{p.env["PATH"] + "/mate": "#!/bin/sh\necho \"$RALPH_KIND $1\" >>mate.txt\n"})
			if building {
				p.start("build", "--wait")
				p.atPrompt("T1")
			}
			term := p.attach("T1", "T1")

			runInPane(t, term, "mate --plan && ralph turn send T1 More && ralph attach T1 --chat && "+
				"ralph status && ralph verify T1 && ralph approve T1")

			equal(t, "turns", p.task("T1").Attempts, 3)
			equal(t, "windows while the person is there", p.windows(), "T1")
			contains(t, "attach's last words", leavePane(t, term), "T1 is done")
			equal(t, "what landed", p.sh("git show main:mate.txt"), "chat --plan\nbuild unattended\nchat chat")
			p.await("the window to close", func() bool { return p.windows() == "" })
			p.logged("T1", "turn by hand of T1 with mate ended").
				says("A person talked with mate by hand", "turn by hand of T1 with mate starts")
		})
	}
}

func TestTmuxAttachNamesTheWayWithAnotherRunner(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	contains(t, "the screen", p.converse(2, "attach", "T1"),
		`T1 has no pane, since runner is "process"`, "ralph attach T1 --chat")
	contains(t, "the screen", p.converse(2, "attach", "T1", "--chat"), "agent scripted has no interactive form")
}

// drafter is a model that writes a draft, and answers a person who asks about it.
func drafter(r model.Request) model.Reply {
	if strings.Contains(r.Prompt, "What did you write") {
		return model.Say("I wrote a draft.")
	}
	return model.Steps(model.Write("draft.txt", "draft\n"), model.Say("The draft is in place."))(r)
}

func askClaudeAboutTheDraft(term *rig.Terminal) {
	term.WaitFor(`for shortcuts|shift\+tab`)
	term.Type("What did you write?")
	term.WaitFor(`What did you write\?`)
	term.Press("Enter")
	term.WaitFor(`I wrote a draft`)
	term.Type("/exit")
	term.WaitFor(`/exit`)
	term.Press("Enter")
}

func TestRealClaudeIsSteeredInTmuxAndHandedBack(t *testing.T) {
	if !isolated(t) {
		return
	}
	switched := make(chan struct{})
	plain, server := newRealProject(t, "claude", func(r model.Request) model.Reply {
		select {
		case <-switched:
		case <-r.Done:
		}
		return drafter(r)
	}, planOf("T1: Write a draft"))
	p := withPanes(plain)
	build := p.onScreen("build", "--runner", "tmux", "--verify", "grep -q edited draft.txt")
	p.comesToShow("T1", "of T1 starts")
	p.ralph(0, "run", "mode", "interactive")
	close(switched)
	p.reaches("T1", "blocked/mode/interactive")

	term := p.attach("T1")
	term.WaitFor(`^\[Write\] draft.txt\nThe draft is in place`)
	term.Type("ralph attach T1 --chat; echo \"exit $?.\"\r")
	askClaudeAboutTheDraft(term)
	term.WaitFor(`^exit 0\.`)
	term.Type("claude --continue --print 'What did you write, again?'; echo \"by hand $?.\"\r")
	term.WaitFor(`^I wrote a draft\.\n.* with claude ended\nby hand 0\.`)
	term.Type("echo edited >>draft.txt; ralph run mode auto\r")
	term.WaitFor(`^auto\n`)
	leavePane(t, term)

	equal(t, "the build's exit code", build.Wait(), 0)
	p.ralph(0, "logs", "T1").says("A person talked with claude by hand", "I wrote a draft.", "echo edited >>draft.txt")
	equal(t, "what landed", p.sh("git show main:draft.txt"), "draft\nedited")
	requests := server.Requests()
	contains(t, "the first turn's conversation", requests[len(requests)-1].Conversation,
		"Nobody is watching", "What did you write?")
	equal(t, "turns", p.task("T1").Attempts, 3)
	equal(t, "windows", p.windows(), "")
}

func TestRealClaudeChatResumesWithTheProcessRunner(t *testing.T) {
	if !isolated(t) {
		return
	}
	p, server := newRealProject(t, "claude", drafter, planOf("T1: Write a draft | gate: approval"))
	p.ralph(3, "build", "--verify", "test -f draft.txt")

	term := p.onScreen("attach", "T1", "--chat")
	askClaudeAboutTheDraft(term)

	equal(t, "the exit code", term.Wait(), 0)
	requests := server.Requests()
	contains(t, "the first turn's conversation", requests[len(requests)-1].Conversation,
		"Nobody is watching", "What did you write?")
	p.ralph(0, "approve", "T1")
	equal(t, "commits", p.subjects("main"), "Start, Write a draft")
}
