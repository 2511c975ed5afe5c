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
		"ignored source":       {"mkdir lib build; echo code >lib/util.py; echo code >build/make.py", "ignored", "build/make.py lib/util.py", "lib/util.py"},
		"an empty repository":  {"git init -q sub; echo code >sub/g", "nested", "g", "sub"},
		"a repository":         {"git init -q sub; cd sub; echo code >g; " + commit, "nested", "g", "sub"},
		"a committed one":      {"git init -q sub; (cd sub; echo code >g; " + commit + "); " + commit, "nested", "g", "sub"},
		"a worktree":           {"git worktree add -q sub; rm -r sub/.ralph sub/.gitignore; mv sub/PLAN.md sub/g", "nested", "g", "sub"},
		"a link home":          {`ln -s "$SIDE/../repo/node_modules" deps`, "link", "deps", "deps"},
		"a link to itself":     {`ln -s "$PWD/T1.txt" self`, "link", "self", "self"},
		"a relative link home": {`ln -s "$(realpath --relative-to=. "$SIDE/../repo")" home`, "link", "home", "home"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan, ".gitignore": "lib/\nbuild/\n"})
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

func TestIgnoredSourceLandsOnceTheAgentAddsIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, ".gitignore": "lib/\n"})
	p.agent(`case $prompt in *lib/util.py*) git add -f lib ;; *) mkdir lib; echo code >lib/util.py ;; esac`)

	p.ralph(0, "build", "--verify", "test -d lib")

	equal(t, "files", p.filesIn("main"), ".gitignore lib/util.py")
}

func TestBuildOutputIsNeitherKeptNorMentioned(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, ".gitignore": "lib/\ndist/\n*.o\n*.log\n.cache/\n", "src/a.ts": "a"})
	p.agent(writeOwnFile + `; mkdir -p lib dist .cache node_modules/x __pycache__; ln -s T1.txt inside
		for f in lib/a.js dist/b.js a.o run.log .cache/c node_modules/x/i.js __pycache__/m.pyc; do echo built >$f; done`)

	p.ralph(0, "build", "--verify", "true")

	equal(t, "turns", p.turns(), "T1.1")
	equal(t, "files", p.filesIn("main"), ".gitignore T1.txt inside src/a.ts")
	equal(t, "kept as source", p.keptAs("ignored"), "")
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
	for name, agent := range map[string]string{
		"an edit":    "echo mine >lib/version",
		"a new file": "echo mine >lib/new",
		"a commit":   "echo mine >lib/version; git -C lib commit -qam Mine; git commit -qam Bump",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan})
			p.withSubmodule()
			p.agent(writeOwnFile + "; " + agent)

			p.ralph(3, "build", "--verify", "true").says("refs/ralph/")

			equal(t, "standings", p.standings(), "T1=blocked/manual/submodule")
			equal(t, "commits", p.subjects("main"), "Start, Vendor")
			contains(t, "the kept files", p.savedCopies("version")+p.savedCopies("new"), "mine")
			equal(t, "the checkout", p.sh("git status --porcelain; cat lib/version"), "v1")
		})
	}
}
