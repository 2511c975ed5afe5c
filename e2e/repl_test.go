package e2e

import (
	"io"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const (
	startQuestion = "Start this task? [y/n]"
	applyQuestion = "Apply this change? [y/n/e/q/v]"
)

// obedient is an agent that runs the user's message as a shell script.
const obedient = `printf '%s\n' "$prompt" >"$SIDE/prompt.last"
eval "$(printf '%s\n' "$prompt" |
	sed -n '/^# From the user, now/,/^This comes first/p; /^# Your task/,/^# [^Y]/p' | sed '1d;$d')"`

// newREPLProject is a project with an obedient agent, whose check fails on a file named bad.
func newREPLProject(t *testing.T, committed files) *project {
	t.Helper()
	committed[".ralph/config.toml"] = "verify = ['! ls bad 2>/dev/null']\n" + scriptedConfig
	p := newProject(t, committed)
	p.agent(obedient)
	return p
}

var turnTime = regexp.MustCompile(`(?m)^\([\d.]+s\)\n`)

// sit pipes lines to the REPL, and returns the dialogue less how long turns took.
func (p *project) sit(lines ...string) string {
	p.t.Helper()
	cmd := p.command("repl")
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	r := p.startCommand(cmd).exits(0)
	equal(p.t, "stderr", r.stderr.String(), "")
	return turnTime.ReplaceAllString(r.stdout.String(), "")
}

// openREPL is a piped REPL that is given its lines bit by bit.
type openREPL struct {
	*process
	p  *project
	in io.WriteCloser
}

func (p *project) openREPL() openREPL {
	p.t.Helper()
	cmd := p.command("repl")
	in, err := cmd.StdinPipe()
	if err != nil {
		p.t.Fatal(err)
	}
	return openREPL{p.startCommand(cmd), p, in}
}

// until enters lines, and waits for a phrase in what follows.
func (s openREPL) until(phrase string, lines ...string) {
	s.t.Helper()
	from := len(s.stdout.String())
	for _, line := range lines {
		_, _ = io.WriteString(s.in, line+"\n")
	}
	s.p.await(phrase, func() bool { return strings.Contains(s.stdout.String()[from:], phrase) })
}

func (p *project) changes() string { return words(p.sh("git status --porcelain")) }

func TestREPLShowsAProposalAndAppliesItUncommitted(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{"a.txt": "one\n", "staged.txt": ""})
	p.sh("echo two >>a.txt; echo mine >new.txt; echo x >staged.txt; git add staged.txt")
	index := p.sh("git ls-files --stage")

	got := p.sit("cat new.txt >>a.txt; echo Added it.", "y", "y")

	equal(t, "the dialogue", got, `ralph in repo (agent: scripted)
Say what you want. Your files change only when you approve. /help has more.
ralph:build> cat new.txt >>a.txt; echo Added it.
Task: cat new.txt >>a.txt; echo Added it.
Start this task? [y/n] y
  Added it.

Proposal: 1 file
  a.txt  +1 -0

diff --git a/a.txt b/a.txt
index 814f4a4..`+p.sh("git hash-object a.txt")[:7]+` 100644
--- a/a.txt
+++ b/a.txt
@@ -1,2 +1,3 @@
 one
 two
+mine

Checks pass: ! ls bad 2>/dev/null
Apply this change? [y/n/e/q/v] y
Applied 1 file, uncommitted. /undo takes it back.

ralph:build> `+"\n")
	equal(t, "the file", p.read("a.txt"), "one\ntwo\nmine\n")
	equal(t, "the index", p.sh("git ls-files --stage"), index)
	equal(t, "commits", p.subjects("main"), "Start")
}

func TestREPLApprovesOnlyOnYes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		answers     []string
		turns, says string
	}{
		"no at the start":      {[]string{"n"}, "", "Not started."},
		"nothing at the start": {[]string{"", "yes please"}, "", "Please answer y or n."},
		"end of input":         {[]string{"y"}, "chat.1", "The proposal was not applied."},
		"empty and unknown":    {[]string{"y", "", "ok", "yy"}, "chat.1", "Please answer y, n, e, q or v."},
		"no":                   {[]string{"y", "n", ""}, "chat.1", "Dropped the proposal."},
		"no, then a command":   {[]string{"y", "n", "/apply"}, "chat.1", "there is no proposal"},
		"quit":                 {[]string{"y", "q", "y", "/apply"}, "chat.1", "The proposal was not applied."},
		"no file taken":        {[]string{"y", "v", "n"}, "chat.1", "You took no file."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newREPLProject(t, files{})
			contains(t, "the dialogue", p.sit(append([]string{"echo x >x"}, c.answers...)...), c.says)
			equal(t, "turns", p.turns(), c.turns)
			equal(t, "changes", p.changes(), "")
		})
	}
}

func TestREPLSaysHowToRecoverAProposal(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	_, command, _ := strings.Cut(p.sit("echo x >x", "y", "q"), "To get it back:\n")
	p.sh("git gc -q --prune=now;" + command)
	equal(t, "the file", p.read("x"), "x\n")
}

func TestREPLAnswersAQuestionAndRemembersIt(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	got := p.sit("echo Forty-$((1+1))", "y", "echo $RALPH_KIND", "y")
	equal(t, "answers shown", strings.Count(got, "Forty-2"), 1)
	contains(t, "the dialogue", got, "\n  chat\n")
	lacks(t, "the dialogue", got, applyQuestion, "Checks")
	contains(t, "the second prompt", p.prompt("last"),
		"# Your last answer\n\nForty-2", "# What the user has said before\n\necho Forty")

	p.sit("echo Forty-two", "y", "/clear", "true", "y")
	lacks(t, "the prompt after /clear", p.prompt("last"), "Forty")
}

func TestREPLTakesFeedbackForAnotherRound(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	got := p.sit("echo x >bad", "y", "n", "exit 1", "n", "mv bad good", "y")
	contains(t, "the dialogue", got, "Checks fail: ! ls bad 2>/dev/null (exit 1)\n  bad\n"+applyQuestion+" n\n",
		"ralph: the turn failed", "Feedback: mv bad good\n")
	contains(t, "the second prompt", p.prompt("chat.2"), "# The proposal so far", "check failed: ! ls bad")
	equal(t, "changes", p.changes(), "?? good")
}

func TestREPLShowsEachKindOfChangeAndTakesFilesOneByOne(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{"old": "1\n2\n3\n", "run": "true\n", "gone": "x\n"})
	got := p.sit(`mv old new; chmod +x run; rm gone; printf '\0' >bin; `+
		`printf 'a\033]0;b\r\n' >evil; printf '\033[2JDone\n'`,
		"y", "v", "y", "n", "y", "n", "y")
	contains(t, "the dialogue", got, `
  Done

Proposal: 5 files
  bin        binary  new
  evil       +1 -0  new
  gone       +0 -1  deleted
  old → new  +0 -0  renamed
  run        +0 -0  mode 100644 → 100755
`, "+a^[]0;b^M\n", "Applied 3 files and left 2")
	lacks(t, "the dialogue", got, "\x1b", "\r")
	equal(t, "changes", p.changes(), "D gone M run ?? bin")
}

func TestREPLEditsAProposalAndNothingEatsItsInput(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	p.write(files{p.side + "/editor": "#!/bin/sh\ncat >/dev/null; echo \"$1\" >>\"$2\"\n"})
	contains(t, "with no editor", p.sit("echo x >x", "y", "e"), "set EDITOR")

	p.env["EDITOR"] = p.side + "/editor mine"
	got := p.sit("cat; echo theirs >'a b'", "y", "e", "y", "/commit Subject", "e", "y")
	contains(t, "the dialogue", got, "+theirs\n+mine\n")
	equal(t, "the commit", p.sh("git show --format=%B --name-only"), "Subject\nmine\n\n\na b")
	equal(t, "the file", p.read("a b"), "theirs\nmine\n")
}

func TestREPLMergesWithLaterEditsOrChangesNothing(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{"f": "1\n2\n3\n4\n5\n"})
	s := p.openREPL()
	s.until(applyQuestion, "sed -i s/1/one/ f", "y")
	equal(t, "changes before approval", p.changes(), "")
	p.sh("sed -i s/5/five/ f")
	s.until("Applied", "y")
	equal(t, "the merged file", words(p.read("f")), "one 2 3 4 five")

	s.until(applyQuestion, "sed -i s/3/three/ f; echo x >other", "y")
	p.sh("sed -i s/3/drei/ f")
	s.until("nothing was changed, because the proposal conflicts", "y")
	equal(t, "the file", words(p.read("f")), "one 2 drei 4 five")
	equal(t, "changes", p.changes(), "M f")

	s.until("Applied 2 files", "sed -i '/^[<=>]/d' f", "y", "y")
	equal(t, "the resolved file", words(p.read("f")), "one 2 drei three 4 five")
}

func TestREPLSignals(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	s := p.openREPL()
	s.until(startQuestion, "echo x >part; hold turn", "y")
	p.held("turn")
	s.signal(syscall.SIGINT)
	p.await("the prompt", func() bool { return strings.HasSuffix(s.stdout.String(), "or say more.\n\nralph:build> ") })
	s.until(applyQuestion, "/apply") // it has not been seen
	equal(t, "changes", p.changes(), "")

	s.until("Feedback:", "n", "hold again")
	p.held("again")
	s.signal(syscall.SIGTERM)
	s.exits(143).says("The proposal was not applied.")

	s = p.openREPL()
	p.await("the prompt", func() bool { return strings.HasSuffix(s.stdout.String(), "> ") })
	s.signal(syscall.SIGINT)
	s.exits(130)
}

func TestREPLOutlivesAFailedTurn(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	got := p.sit("exit 3", "y", `echo "question: Which one?" >"$RALPH_OUTBOX"`, "y", "; echo x >x", "y", "y")
	contains(t, "the dialogue", got, "ralph: the turn failed: ", "The agent asks: Which one?")
	contains(t, "the prompt", p.prompt("last"), "You asked: Which one?")
	equal(t, "changes", p.changes(), "?? x")
}

func TestBareRalphNeedsATerminal(t *testing.T) {
	t.Parallel()
	r := newREPLProject(t, files{}).ralph(2).says("needs a terminal", "ralph repl")
	equal(t, "stdout", r.stdout.String(), "")
}
