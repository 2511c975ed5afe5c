package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/model"
)

// replScreen is bare `ralph` on a small terminal.
type replScreen struct{ *rig.Terminal }

func (p *project) replOnScreen() replScreen {
	p.t.Helper()
	var pid int
	p.outlasts(&pid)
	s := replScreen{rig.StartTerminal(p.t, p.command(), 80, 24)}
	s.endsWith("ralph:build>")
	pid = s.Pid()
	return s
}

// endsWith waits until the last rows of the screen are these.
func (s replScreen) endsWith(rows string) { s.WaitFor(regexp.QuoteMeta(rows) + `\s*\z`) }

// answer waits for a prompt, and enters a line.
func (s replScreen) answer(prompt, line string) {
	s.endsWith(prompt)
	s.Type(line + "\n")
}

func (s replScreen) start(task string) {
	s.answer("ralph:build>", task)
	s.answer(startQuestion, "y")
}

func TestREPLOnScreenIgnoresWhatWasTypedBeforeAQuestion(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	s := p.replOnScreen()
	s.Type("hold turn; echo x >x\ny\n")
	s.WaitFor(`\[y/n\]\nWhat you entered earlier is not an answer`)
	equal(t, "turns", p.turns(), "")

	s.Type("y\n")
	p.held("turn")
	s.Type("y\n")
	s.Paste("yes")
	s.WaitFor(`the agent is working.*\n yes`)
	p.release("turn")
	s.WaitFor(`q/v\]\nWhat you entered earlier`)
	s.Press("Enter")
	s.WaitFor(`Please answer y, n, e, q or v`)
	s.answer(applyQuestion, "n")
	s.answer("Feedback:", "")
	s.endsWith("ralph:build> yes") // the half-typed line is back
	equal(t, "changes", p.changes(), "")
}

func TestREPLOnScreenCtrlCEndsTheTurnAndCtrlDLeaves(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	s := p.replOnScreen()
	s.start("echo Thinking; hold turn")
	s.WaitFor(`^  Thinking$`)
	s.Press("C-c")
	s.endsWith("Interrupted.\n\nralph:build>")
	s.Press("C-c")
	s.WaitFor(`To leave, type /quit`)
	s.start("echo x >x")
	s.endsWith(applyQuestion)
	s.Press("C-d")
	equal(t, "the exit code", s.Wait(), 0)
	equal(t, "changes", p.changes(), "")
}

func TestREPLOnScreenEditsLines(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{"docs/guide.md": "", ".ralph/commands/dream.md": "Dream"})
	p.sit("an old 日本語 line", "n", "/status")
	s := p.replOnScreen()
	press := func(want string, keys ...string) {
		s.Press(keys...)
		s.endsWith(want)
	}
	press("> /dr\n/dry-run /dream", "/dr", "Tab")
	press("> /mode review", "C-u", "/mo", "Tab", "r", "Tab")
	press("> see docs/guide.md", "C-u", "see d", "Tab", "Tab")
	press("> /status", "Up")
	press("> see docs/guide.md", "Down")
	press("> an old 日本語 line\nsearch: OLD", "C-u", "C-r", "OLD")
	press("> an old 日語 line", "C-e", "M-b", "Left", "Left", "BSpace")
	s.Press("C-e", "C-u")

	var lines []string
	for i := range 120 {
		lines = append(lines, fmt.Sprintf("echo 行%d >>f", i))
	}
	s.Paste(strings.Join(lines, "\n"))
	press("> [paste 1: 120 lines]\n             true", "M-Enter", "true")
	s.Paste("\n\thold turn")
	s.endsWith("true\n             ⇥hold turn")
	s.Press("Enter")
	s.answer(startQuestion, "y")
	p.held("turn")
	contains(t, "the prompt", p.prompt("last"), strings.Join(lines, "\n")+"\ntrue\n\thold turn\n")
	contains(t, "the scrollback", words(s.Scrollback()), "Task: "+strings.Join(lines, " "))
}

func TestREPLOnScreenLendsTheTerminalToThePagerAndTheEditor(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	p.write(files{p.side + "/editor": "#!/bin/sh\nprintf 'New text: '; read -r line; echo \"$line\" >\"$1\"\n"})
	p.env["PAGER"], p.env["EDITOR"] = rig.Need(t, "less"), p.side+"/editor"
	s := p.replOnScreen()
	s.start("seq 200 >f")
	s.endsWith("Space for more, q to go on")
	s.Press("G")
	s.endsWith("+200\n\n(END), q to go on")
	s.Press("q")
	s.answer(applyQuestion, "e")
	s.answer("New text:", "mine")
	s.WaitFor(`^\+mine$`)
	s.answer(applyQuestion, "y")
	s.WaitFor(`Applied 1 file`)
	equal(t, "the file", p.read("f"), "mine\n")
}

func TestREPLOnScreenAnnouncesAJobAboveTheLineBeingTyped(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	s := p.replOnScreen()
	s.Type("/auto\nhold job; echo x >x\nhalf a 行")
	s.endsWith("ralph:build> half a 行")
	p.release("job")
	s.WaitFor(`^job-1 landed \w{7}: hold job; echo x >x \(unproven\)\nralph:build> half a 行\s*\z`)
	s.Type(" more")
	s.endsWith("\nralph:build> half a 行 more")
}

func TestREPLWithRealClaudeGoesOnInOneConversation(t *testing.T) {
	if !isolated(t) {
		return
	}
	p, server := newRealProject(t, "claude", func(r model.Request) model.Reply {
		if strings.Contains(r.Prompt, "Now louder") {
			return model.Steps(model.Shell("tr a-z A-Z <hello.txt >loud.txt"), model.Say("It is loud."))(r)
		}
		return model.Steps(model.Write("hello.txt", "hello\n"), model.Say("I wrote the greeting."))(r)
	}, files{})
	s := p.replOnScreen()
	s.start("Write a greeting")
	s.answer(applyQuestion, "y")
	s.start("Now louder")
	s.endsWith(applyQuestion)
	equal(t, "changes before approval", p.changes(), "?? hello.txt")
	s.Type("y\n")
	s.answer("ralph:build>", "/quit")
	equal(t, "the exit code", s.Wait(), 0)

	equal(t, "the second file", p.read("loud.txt"), "HELLO\n")
	contains(t, "the screen", s.Scrollback(), "  [Write] ", "  [Bash] tr a-z A-Z")
	equal(t, "summaries shown", strings.Count(s.Scrollback(), "I wrote the greeting."), 1)
	requests := server.Requests()
	last := requests[len(requests)-1]
	const first = "# From the user, now\n\nWrite a greeting"
	contains(t, "the resumed conversation", last.Conversation, first)
	lacks(t, "the follow-up itself", last.Prompt, first)
}
