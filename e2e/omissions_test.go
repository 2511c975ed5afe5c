package e2e

import (
	"testing"
)

// keptAs lists the files under the refs that end in a suffix.
func (p *project) keptAs(suffix string) string {
	p.t.Helper()
	return words(p.sh(`for ref in $(git for-each-ref --format='%(refname)' refs/ralph | grep -e '-` + suffix + `$' || true)
		do git ls-tree -r --name-only $ref; done | sort -u`))
}

func TestWhatCannotLandIsKeptAndTheAgentIsTold(t *testing.T) {
	t.Parallel()
	const commit = "git add -A; git commit -qm Mine"
	for name, c := range map[string]struct{ agent, suffix, kept, told string }{
		"ignored source": {"mkdir lib build; echo code >lib/util.py; echo code >build/make.py",
			"ignored", "build/make.py lib/util.py", "lib/util.py"},
		"a repository": {"git init -q sub; cd sub; echo code >g; " + commit, "nested", "g", "sub"},
		"a branch": {"git switch -qc b; git rm -qr .; echo code >g; git add g; git commit -qm G; " +
			"git switch -q --detach main", "branch", "g", "not checked out"},
		"a link home": {`ln -s "$SIDE/../repo/node_modules" deps`, "link", "deps", "deps"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{
				"PLAN.md":    soloPlan,
				".gitignore": "lib/\nbuild/\ncoverage/\n*.out\n.*\n!.gitignore\n!.ralph\n",
			})
			p.sh("mkdir node_modules")
			p.agent(`[ -e T1.txt ] && exit; ` + writeOwnFile + "; " + c.agent)

			p.ralph(0, "build", "--verify", "true", "--max-attempts", "1").says("refs/ralph/")
			p.ralph(0, "clean")

			equal(t, "files", p.filesIn("main"), ".gitignore T1.txt")
			equal(t, "kept", p.keptAs(c.suffix), c.kept)
			contains(t, "the prompts", p.sh(`cat "$SIDE"/prompt.T1.*`), c.told)
		})
	}
}

func TestALargeIgnoredFileOutlastsItsTasksLandingForATime(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, ".gitignore": "*.csv\n"})
	p.agent(writeOwnFile + "; yes | head -c 11000000 >big.csv; echo mine >>PLAN.md")
	const sets = `"$HOME"/.local/state/ralph/*/kept/*/T1/*`
	size := func() string { return words(p.sh("cat " + sets + "/big.csv 2>/dev/null | wc -c")) }

	p.ralph(0, "build", "--verify", "true").says("big.csv", "/kept/")
	p.ralph(0, "logs", "T1").says("big.csv", "/kept/")
	p.ralph(0, "clean")
	equal(t, "what is kept", size(), "11000000")
	contains(t, "the edit to the plan", p.keptAs("with-plan-edits"), "PLAN.md")

	p.sh("touch -t 200001010000 " + sets)
	p.ralph(0, "clean")
	equal(t, "what is kept once it is old", size(), "0")
}

func TestIgnoredSourceLandsOnceTheAgentAddsIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, ".gitignore": "lib/\n"})
	p.agent(`case $prompt in *lib/util.py*) git add -f lib ;; *) mkdir lib; echo code >lib/util.py ;; esac`)

	p.ralph(0, "build", "--verify", "test -d lib")

	equal(t, "files", p.filesIn("main"), ".gitignore lib/util.py")
}

func TestACopiedFileUnderAnotherNameWaitsForAPerson(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.write(files{"CLAUDE.local.md": "private\n"})
	p.agent("mv CLAUDE.local.md NOTES.md")

	p.ralph(3, "build", "--no-verify").says("NOTES.md")
}

func TestAnEditToACopiedFileIsWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: Write AGENTS.md"))
	p.write(files{"AGENTS.md": "mine\n"})
	p.agent("echo theirs >>AGENTS.md")

	p.ralph(3, "build", "--verify", "true").says("AGENTS.md")
	equal(t, "the user's copy", p.read("AGENTS.md"), "mine\n")
	equal(t, "commits", p.subjects("main"), "Start")

	p.sh("rm AGENTS.md")
	p.ralph(0, "approve", "T1")
	equal(t, "the landed file", p.sh("git show main:AGENTS.md"), "mine\ntheirs")
}

func TestEditsInASubmoduleBlockTheTaskAndAreKept(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.withSubmodule()
	p.agent(writeOwnFile + "; echo mine >lib/version")

	p.ralph(3, "build", "--verify", "true").says("refs/ralph/")

	equal(t, "standings", p.standings(), "T1=blocked/manual/submodule")
	equal(t, "commits", p.subjects("main"), "Start, Vendor")
	contains(t, "the kept files", p.savedCopies("version"), "mine")
	equal(t, "the checkout", p.sh("git status --porcelain; cat lib/version"), "v1")
}
