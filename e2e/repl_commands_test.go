package e2e

import (
	"strings"
	"testing"
)

func TestREPLUndoesAndRedoesAcrossConversations(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	p.sit("echo 1 >f", "y", "y", "echo 2 >>f", "y", "y")
	contains(t, "undoing", p.sit("/undo", "/undo", "/undo"),
		"Undid: echo 2 >>f\n", "Undid: echo 1 >f\n", "there is nothing to undo")
	equal(t, "changes", p.changes(), "")
	contains(t, "redoing", p.sit("/redo"), "Redid: echo 1 >f\n")

	p.write(files{"f": "mine\n"})
	contains(t, "undoing over an edit", p.sit("/undo"), "was not undone")
	equal(t, "the file", p.read("f"), "mine\n")
}

func TestREPLDryRunPilesProposalsUp(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	s := p.openREPL()
	s.until("A proposal for 2 files is waiting", "/dry-run", "echo 1 >a", "y", "cp a b", "y")
	equal(t, "changes before /apply", p.changes(), "")
	s.until("Dropped", "/apply", "rm a", "y", "/discard")
	equal(t, "changes", p.changes(), "?? a ?? b")
	s.until("Undid", "/undo")
	equal(t, "changes after one /undo", p.changes(), "")
	lacks(t, "the dialogue", s.output(), applyQuestion)
}

func TestREPLRolesHaveTheirOwnPromptsAndTwoAreReadOnly(t *testing.T) {
	t.Parallel()
	for role, c := range map[string]struct{ heading, changes string }{
		"debug": {"# Find the cause", "M a ?? x"}, "review": {"+uncommitted", "M a"}, "triage": {"# Triage", "M a"},
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			p := newREPLProject(t, files{"a": ""})
			p.write(files{"a": "uncommitted\n"})
			contains(t, "the dialogue", p.sit("/mode "+role, "echo x >x", "y", "y", "/quit"), "ralph:"+role+"> echo")
			contains(t, "the prompt", p.prompt("last"), c.heading)
			equal(t, "changes", p.changes(), c.changes)
		})
	}
}

func TestREPLKeepsAReadOnlyTurnsWritingOutOfAProposal(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	p.sit("/dry-run", "echo a >a", "y", "/mode review", "echo b >b", "y",
		"/test", "/mode build", "echo c >c", "y", "/apply")
	equal(t, "changes", p.changes(), "?? a ?? c")
}

func TestREPLTestOffersAFix(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	p.write(files{"bad": ""})
	p.agent("rm bad")
	got := p.sit("/test", "n", "/fix", "y", "y", "/test")
	equal(t, "offers", strings.Count(got, "Have the agent fix this? [y/n]"), 2)
	contains(t, "the dialogue", got, "ralph:build> /test\nChecks pass")
	contains(t, "the prompt", p.prompt("chat.1"), "check failed: ! ls bad", "# Fix the fault")
	equal(t, "changes", p.changes(), "")
}

func TestREPLRefactorShowsBeforeAndAfter(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{"f": "a\nb\nc\n"})
	contains(t, "the dialogue", p.sit("/refactor sed -i s/b/B/ f", "y", "y"),
		"Before the refactoring\nChecks pass", "Before:\n a\n-b\n c\nAfter:\n a\n+B\n c\n\nChecks pass")
	contains(t, "the prompt", p.prompt("last"), "# Refactor")
	equal(t, "the file", p.read("f"), "a\nB\nc\n")
}

func TestREPLPlanAsksBetweenItsSteps(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	p.agent(`echo "$RALPH_ATTEMPT" >"file$RALPH_ATTEMPT"; echo "Answer $RALPH_ATTEMPT"`)
	p.sit("/plan a cache", "y", "n", "")
	equal(t, "turns after a refusal", p.turns(), "chat.1")

	got := p.sit("/plan a cache", "y", "y", "n", "shorter", "y", "y")
	contains(t, "the dialogue", got, "  Answer 1\nGo on to the plan? [y/n] y", "  Answer 3\nImplement this plan? [y/n] y")
	contains(t, "the analysis", p.prompt("chat.1"), "# Analyse the request", "read-only")
	contains(t, "the second plan", p.prompt("chat.3"), "shorter", "# Plan the change")
	contains(t, "the implementation", p.prompt("chat.4"), "which I have approved:\n\nAnswer 3")
	equal(t, "changes", p.changes(), "?? file4")
}

func TestREPLCommitsWhatItShowedAndNeverPushes(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{"old": "1\n2\n"})
	p.agent("[ $RALPH_ATTEMPT != 1 ] || mv old new; echo Rename the list")
	p.sh(`git clone -q --bare . "$SIDE/remote"; git remote add origin "$SIDE/remote"; echo A=1 >.env; echo own >mine`)
	p.env["RALPH_PUSH"] = "true"
	s := p.openREPL()
	s.until("There is nothing to commit.", "/commit")
	s.until("Applied", "Rename it", "y", "y")
	s.until("Nothing was committed.", "/commit", "n")
	contains(t, "the prompt", p.prompt("chat.2"), "rename to new", "# Write a commit message")
	lacks(t, "the prompt", p.prompt("chat.2"), "A=1", "+own")

	s.until("Commit with this message? [y/n/e]", "/commit")
	p.write(files{"new": "1\n2\n3\n"})
	s.until("your files have changed", "y")
	s.until("There is nothing to commit.", "/commit", "y", "/commit")
	equal(t, "commits", p.subjects("main"), "Start, Rename the list")
	equal(t, "changes", p.changes(), "?? .env ?? mine")
	p.write(files{"new": "my own edit\n"})
	contains(t, "after a later edit", p.sit("/commit"), "There is nothing to commit.")
	equal(t, "the remote", p.sh(`git -C "$SIDE/remote" log --format=%s`), "Start")
}

func TestREPLRunsJobsTogetherAndTheyOutliveIt(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	s := p.openREPL()
	s.until("Started job-3", "/background", "hold a; echo a >a", "hold b; echo b >b", "hold c")
	p.held("a", "b", "c")
	s.until("say which job to cancel: job-1, job-2 or job-3", "/cancel")
	s.until("job-3 was cancelled", "/cancel job-3")
	p.release("a")
	p.await("the announcement", func() bool { return strings.Contains(s.output(), "\njob-1 landed ") })
	s.until("Still running: job-2.", "/jobs", "/interactive", "/quit")
	s.exits(0).says("approvals are off", "job-1 done hold a", "job-2 running", "job-3 cancelled", "approvals are on")
	lacks(t, "the dialogue", s.output(), startQuestion, applyQuestion)

	s = p.openREPL()
	s.until("Running   job-2", "/status")
	p.release("b")
	p.await("the announcement", func() bool { return strings.Contains(s.output(), "\njob-2 landed ") })
	equal(t, "commits", p.subjects("main"), "Start, hold a; echo a >a, hold b; echo b >b")
	s.until("Undid: job-2", "/undo")
	equal(t, "b exists", p.exists("b"), false)
}

func TestREPLCommandsComeFromOneRegistry(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{
		".ralph/commands/twice.md": "# Say it twice\necho $ARGUMENTS $ARGUMENTS\n",
		".ralph/commands/quit.md":  "never",
	})
	got := p.sit("/help", "/twice ho", "y", "/twcie", "/mode revie", "/plan", "/undo 2",
		"/agent nobody", "/agent", "/bin/echo a path", "y", "/diff", "/history", "/quit", "/status")
	const commands = "background auto interactive undo redo fix refactor test commit plan dry-run apply discard " +
		"mode agent diff jobs cancel status history clear help quit replay"
	for _, name := range strings.Fields(commands) {
		contains(t, "the help", got, "\n  /"+name+" ")
	}
	contains(t, "the dialogue", words(got),
		"/twice [TEXT] Say it twice", "y ho ho", "(did you mean /twice?)", "(did you mean review?)",
		"an argument is missing: /plan TEXT", "/undo takes no argument", "The agent is scripted.", "y a path",
		"you have no uncommitted changes", "1 /help 2 /twice ho 3 /twcie")
	lacks(t, "the dialogue", got, "never\n", "> /status")
}

func TestREPLChangesItsAgent(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		".ralph/config.toml": scriptedConfig + "[agents.other]\ncommand = ['echo', 'I am the other']\n",
	})
	contains(t, "the dialogue", p.sit("/agent other", "who?", "y"), "The agent is now other.", "  I am the other\n")
}

func TestREPLReplaysAnEarlierConversation(t *testing.T) {
	t.Parallel()
	p := newREPLProject(t, files{})
	p.sit("echo new >f; echo Wrote it", "y", "y")
	played := []string{"ralph:build> echo new >f; echo Wrote it\n", startQuestion + " y\n",
		"\nWrote it\n", "+new\n", applyQuestion + " y\nApplied 1 file"}
	contains(t, "ralph replay", p.ralph(0, "replay").output(), played...)
	contains(t, "/replay", p.sit("/replay"), played...)
	equal(t, "turns", p.turns(), "chat.1")
}
