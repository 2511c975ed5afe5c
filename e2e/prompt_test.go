package e2e

import (
	"strings"
	"testing"
)

func TestThePromptHasAllItsParts(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": `# Shop

Prices are in cents.

- [ ] T1: Add the cart
- [ ] T2: Add the search
  - needs: none
- [ ] T3: Add the till
  It rounds down.
  - needs: T1
  - verify: seq 9000; test ! -e wrong
`})
	p.agent(writeOwnFile + `; echo "Words of $RALPH_TASK."
		rm -f wrong; [ "$RALPH_TASK.$RALPH_ATTEMPT" != T3.1 ] || touch wrong`)

	p.ralph(0, "build", "--verify", "test -e PLAN.md")

	parts := []string{"Prices are in cents.", "T3: Add the till", "It rounds down.",
		"test -e PLAN.md", "seq 9000; test ! -e wrong", "Words of T1.", "RALPH_OUTBOX"}
	contains(t, "the first prompt", p.prompt("T3.1"), parts...)
	lacks(t, "the first prompt", p.prompt("T3.1"), "Words of T2.", "Add the search", "did not land")
	contains(t, "the retry's prompt", p.prompt("T3.2"), append(parts, "\n8999\n9000\n")...)
	lacks(t, "the retry's prompt", p.prompt("T3.2"), "\n1000\n", "already failed")
}

func TestDryRunShowsTheBuildAndStartsNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Last | needs: T3", "T2: First | needs: none", "T3: Second | verify: test -e T3.txt"))
	build := []string{"build", "--verify", `echo ran >>"$SIDE/notes"`, "--branch", "new"}

	preview := p.ralph(0, append(build, "--dry-run")...).
		says("echo ran", "1. T2: First 2. T3: Second check: test -e T3.txt 3. T1: Last")
	equal(t, "headless", p.ralph(0, append(build, "--dry-run", "--headless")...).object().OK, true)

	equal(t, "turns and checks", p.turns()+p.notes(), "")
	equal(t, "refs and files", p.sh("git for-each-ref --format='%(refname)'; git status --porcelain --ignored"),
		"refs/heads/main")
	p.ralph(0, append(build, "--only", "T2")...)
	contains(t, "the dry run", preview.stdout.String(), "T2: First", strings.TrimSpace(p.prompt("T2.1")))
}
