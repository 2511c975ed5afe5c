package e2e

import (
	"strings"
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
		"an ignored worktree":  {"git worktree add -q .trees/a; cd .trees/a; git rm -qr .; echo code >g", "nested", "g", ".trees/a"},
		"a worktree beside it": {"git worktree add -q ../a; cd ../a; git rm -qr .; echo code >g", "nested", "g", "../a"},
		"a branch":             {"git switch -qc b; git rm -qr .; echo code >g; git add g; git commit -qm G; git switch -q --detach main", "branch", "g", "not checked out"},
		"source named like output": {"mkdir -p src/coverage .github testdata; for f in src/coverage/a.py .github/ci.yml testdata/1.out .env.example; do echo code >$f; done",
			"ignored", ".env.example .github/ci.yml src/coverage/a.py testdata/1.out", "ci.yml"},
		"a link home":          {`ln -s "$SIDE/../repo/node_modules" deps`, "link", "deps", "deps"},
		"a link to itself":     {`ln -s "$PWD/T1.txt" self`, "link", "self", "self"},
		"a relative link home": {`ln -s "$(realpath --relative-to=. "$SIDE/../repo")" home`, "link", "home", "home"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan, ".gitignore": "lib/\nbuild/\ncoverage/\n*.out\n.*\n!.gitignore\n!.ralph\n"})
			p.sh("mkdir node_modules")
			if strings.HasPrefix(c.told, "../") {
				p.unconfined()
			}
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

func TestSourceLandsAmongWhatIsUsuallyBuilt(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and(".gitignore", "build/\n").and("test/node_modules/a.js", "").
		configured("setup = ['mkdir -p build; echo made >build/made; echo made >go.sum']"))
	p.agent(`mkdir target; for f in target/t.go test/node_modules/b.js build/release.sh go.sum; do echo code >>$f; done; git add -Af`)

	p.ralph(0, "build", "--no-verify")

	equal(t, "files", p.filesIn("main"), ".gitignore build/release.sh go.sum target/t.go test/node_modules/a.js test/node_modules/b.js")
}

func TestACopiedFileUnderAnotherNameWaitsForAPerson(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One"))
	p.write(files{"CLAUDE.local.md": "private\n"})
	p.agent("mv CLAUDE.local.md NOTES.md")

	p.ralph(3, "build", "--no-verify").says("NOTES.md")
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
		"a stash":    "echo mine >lib/version; git -C lib stash -q",
		"a branch":   "cd lib; git switch -qc fix; echo mine >version; git commit -qam Mine; git checkout -q v1",
		"a tag":      "cd lib; echo mine >version; git commit -qam Mine; git tag v3",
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
