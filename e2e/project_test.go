package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ralph/e2e/rig"
)

// landedFiles lists the files on a branch, ralph's own apart.
func (p *project) landedFiles(branch string) string {
	p.t.Helper()
	return words(p.sh("git ls-tree -r --name-only " + branch + " | grep -v '^.ralph/'"))
}

// configure puts keys ahead of the scripted agent's config.
func (p *project) configure(keys string) {
	p.t.Helper()
	p.write(files{".ralph/config.toml": keys + "\n" + scriptedConfig})
}

func TestAnEmptyFolderGrowsIntoAGoProject(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.sh("rm -rf .git .ralph")
	p.write(files{p.env["HOME"] + "/.config/ralph/config.toml": scriptedConfig})
	initAnswering := func(answer string) *process {
		cmd := p.command("init")
		cmd.Stdin = strings.NewReader(answer)
		return p.startCommand(cmd)
	}

	initAnswering("n\n").exits(2).says("Make it one", "ralph init --yes")
	equal(t, "a repository after no", p.exists(".git"), false)
	initAnswering("y\n").exits(0).says("Wrote .ralph/config.toml", "give the plan's first task a verify line")

	p.write(files{"PLAN.md": "- [ ] T1: Start the module\n  - verify: `go vet .`\n- [ ] T2: Test it\n"})
	p.agent(`case $RALPH_TASK.$RALPH_ATTEMPT in
T1.1)
	go mod init example.com/sum
	echo 'package sum; func Sum(a, b int) int { return a - b }' >sum.go
	for dir in node_modules web/node_modules .venv target; do mkdir -p $dir && touch $dir/big; done
	git add -A && git commit -qm Everything ;;
T2.1) echo 'package sum; import "testing"; ` +
		`func TestSum(t *testing.T) { if Sum(1, 2) != 3 { t.Fatal("bad sum") } }' >sum_test.go ;;
T2.2) echo 'package sum; func Sum(a, b int) int { return a + b }' >sum.go ;;
esac`)
	p.ralph(0, "build").says("2 tasks in one chain: one failure holds up the rest", "check failed: go test ./...")

	equal(t, "turns", p.turns(), "T1.1 T2.1 T2.2")
	contains(t, "the repair prompt", p.prompt("T2.2"), "bad sum")
	equal(t, "commits", p.subjects("main"), "First commit, Start the module, Test it")
	equal(t, "files", p.landedFiles("main"), "go.mod sum.go sum_test.go")
}

func TestAPnpmMonorepoKeepsItsHuskyHooksAndCommitlint(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		".gitignore":        "node_modules/\n",
		".husky/commit-msg": "commitlint --edit \"$1\"\n",
		".husky/pre-commit": "! grep -Hn debugger packages/*/*.js || exit 1\nsed -i \"s/'/\\\"/g\" packages/lib/index.js\n",
		"PLAN.md":           "- [ ] T1: Greet the world\n- [ ] T2: Add a package\n",
	})
	rig.Pnpm(t, p.env)
	if err := os.CopyFS(p.dir, os.DirFS(filepath.Join(rig.Root(t), "e2e/testdata/monorepo"))); err != nil {
		t.Fatal(err)
	}
	p.sh(`git add -A && git commit -q --amend -m Start && pnpm install --frozen-lockfile`)
	equal(t, "husky's hooks", p.sh("git config core.hooksPath && git check-ignore .husky/_/commit-msg"),
		".husky/_\n.husky/_/commit-msg")
	gitConfig := p.read(".git/config")
	p.agent(`case $RALPH_TASK.$RALPH_ATTEMPT in
T1.1) node packages/app/test.js && echo "debugger; exports.greeting = 'hello, world';" >packages/lib/index.js ;;
T1.2) echo "exports.greeting = 'hello, world';" >packages/lib/index.js ;;
T2.1)
	mkdir packages/cli && echo '{"name": "cli", "dependencies": {"lib": "workspace:*"}}' >packages/cli/package.json
	printf '  packages/cli:\n    dependencies:\n      lib:\n` +
		`        specifier: workspace:*\n        version: link:../lib\n\n' >"$SIDE/importer"
	sed -i -e "/^importers:/{n;r $SIDE/importer" -e '}' pnpm-lock.yaml ;;
esac`)

	p.ralph(2, "build").says(`the commit-msg hook refuses "Greet the world"`, `commit_message = "feat: {lowercase_title}"`)
	equal(t, "turns before the message is right", p.turns(), "")

	p.configure(`commit_message = "feat: {lowercase_title}"`)
	p.write(files{"PLAN.md": p.read("PLAN.md") + "  - verify: `test -e packages/cli/node_modules/lib/index.js`\n"})
	p.ralph(0, "build").
		says("pnpm install --frozen-lockfile (detected from pnpm-lock.yaml)", "pnpm test (detected from package.json)")

	equal(t, "turns", p.turns(), "T1.1 T1.2 T2.1")
	contains(t, "the repair prompt", p.prompt("T1.2"), "hook failed: pre-commit", "index.js:1:debugger")
	equal(t, "commits", p.subjects("main"), "Start, feat: greet the world, feat: add a package")
	equal(t, "the formatted file", p.sh("git show main:packages/lib/index.js"), `exports.greeting = "hello, world";`)
	equal(t, "T2's files", words(p.sh("git show --name-only --format= main")),
		"PLAN.md packages/cli/package.json pnpm-lock.yaml")
	equal(t, "git's config", p.read(".git/config"), gitConfig)
}

// editableProject has the package calc in the given folder, installed for
// editing in the virtualenv venv.
func editableProject(t *testing.T, folder, setuptools, venv string) *project {
	t.Helper()
	p := newProject(t, files{
		".gitignore":            ".venv/\n*.egg-info/\n__pycache__/\n_version.py\n",
		"pyproject.toml":        "[project]\nname = \"calc\"\nversion = \"1\"\n[tool.setuptools]\n" + setuptools,
		folder + "/__init__.py": "ANSWER = 42\n",
		"tests/test_calc.py":    "import calc\ndef test_answer(): assert calc.ANSWER == 42\n",
		"PLAN.md":               "- [ ] T1: Extend calc\n",
	})
	rig.Python(t, p.env)
	p.sh(makeVenv(venv))
	p.agent(`[ $RALPH_ATTEMPT = 1 ] && more='def broken(:' || more='MORE = 1'
printf 'ANSWER = 42\n%s\n' "$more" >` + folder + `/__init__.py`)
	return p
}

func makeVenv(dir string) string {
	return "python3 -m venv --without-pip --system-site-packages " + dir + " && " +
		dir + "/bin/python -m pip install -q --no-build-isolation -e ."
}

func (p *project) activate(venv string) {
	p.env["VIRTUAL_ENV"], p.env["PATH"] = venv, venv+"/bin:"+p.env["PATH"]
}

// buildsItsOwnPython requires that the first turn's syntax error is caught.
func (p *project) buildsItsOwnPython() *process {
	p.t.Helper()
	build := p.ralph(0, "build")
	equal(p.t, "turns", p.turns(), "T1.1 T1.2")
	contains(p.t, "the repair prompt", p.prompt("T1.2"), "SyntaxError")
	equal(p.t, "commits", p.subjects("main"), "Start, Extend calc")
	return build
}

func TestAnEditablePythonInstallNeverStandsInForTheWorkspace(t *testing.T) {
	t.Parallel()
	const installed = `cat "$SIDE"/venv/lib/*/site-packages/__editable__*`

	t.Run("a .pth file in the checkout's virtualenv", func(t *testing.T) {
		t.Parallel()
		p := editableProject(t, "src/calc", `package-dir = {"" = "src"}`, ".venv")
		equal(t, "the install", p.sh("cat .venv/lib/*/site-packages/__editable__*"), p.dir+"/src")
		p.write(files{"src/calc/_version.py": ""})
		p.ralph(2, "build", "--verify", ".venv/bin/python -m pytest").says(`Write it as "python -m pytest"`)
		p.buildsItsOwnPython().
			says("in place of your checkout (src)", `copy = ["src/calc/_version.py"]`, "python3 -m pytest (detected")
	})

	t.Run("a finder in an activated virtualenv", func(t *testing.T) {
		t.Parallel()
		p := editableProject(t, "lib/calc", `package-dir = {"calc" = "lib/calc"}`, `"$SIDE"/venv`)
		p.activate(p.side + "/venv")
		contains(t, "the install", p.sh(installed), "MAPPING")
		p.buildsItsOwnPython().says("in place of your checkout (lib)")
		contains(t, "the prompt", p.prompt("T1.1"), "Install nothing into it")

		p.ralph(0, "task", "add", "Reinstall")
		before := p.sh(installed)
		p.configure(`setup = ["python -m pip install -e ."]`)
		p.ralph(2, "build").says("python is only in your virtualenv, which setup may not alter")
		p.configure(`setup = ["python3 -m pip install --no-build-isolation -e ."]`)
		p.ralph(2, "build").says("Could not find an activated virtualenv")
		equal(t, "the user's install", p.sh(installed), before)

		p.configure("")
		// As pip install -e . does.
		p.agent(writeOwnFile + `; sed -i "s|` + p.dir + `|$PWD|" "$VIRTUAL_ENV"/lib/*/site-packages/__editable__*`)
		p.ralph(0, "build", "--verify", "true").says("imports from one of ralph's workspaces")
		p.ralph(2, "doctor").says("imports from one of ralph's workspaces", "pip install -e .")
	})

	t.Run("a finder that renames a folder", func(t *testing.T) {
		t.Parallel()
		p := editableProject(t, "source", `package-dir = {"calc" = "source"}`, `"$SIDE"/venv`)
		p.activate(p.side + "/venv")
		before := p.sh(installed)
		p.buildsItsOwnPython()
		equal(t, "the user's install", p.sh(installed), before)
	})

	t.Run("an install that setup makes", func(t *testing.T) {
		t.Parallel()
		p := editableProject(t, "source", `package-dir = {"calc" = "source"}`, `"$SIDE"/venv`)
		p.activate(p.side + "/venv")
		before := p.sh(installed)
		p.configure(`setup = ["python3 -m venv --without-pip --system-site-packages .venv", ` +
			`"python -m pip install -q --no-build-isolation -e ."]`)
		p.buildsItsOwnPython()
		equal(t, "the user's install", p.sh(installed), before)
	})
}

func TestUvGivesEachWorkspaceAnEnvironmentOfItsOwn(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"pyproject.toml": "[project]\nname = \"calc\"\nversion = \"1\"\nrequires-python = \">=3.12\"\n",
		"PLAN.md": "- [ ] T1: One\n" +
			"  - verify: `[ \"$(python -c 'import sys; print(sys.prefix)')\" = \"$PWD/.venv\" ]`\n",
	})
	rig.Python(t, p.env)
	p.sh(`uv lock -q && uv venv -q "$SIDE/venv" && git add -A && git commit -qm Lock`)
	p.activate(p.side + "/venv")
	p.env["UV_PROJECT_ENVIRONMENT"] = p.side + "/venv"

	p.ralph(0, "build").says("uv sync --frozen (detected from uv.lock)")

	equal(t, "files", p.landedFiles("main"), "PLAN.md T1.txt pyproject.toml uv.lock")
}

// twoPlans has A.md and B.md, each with a T1 whose turn holds at "a" or "b".
func twoPlans(t *testing.T) *project {
	t.Helper()
	p := newProject(t, files{"A.md": "- [ ] T1: Write alpha\n", "B.md": "- [ ] T1: Write beta\n"})
	p.configure(`verify = ["true"]`)
	p.agent(`case $prompt in *"T1: Write alpha"*) name=a ;; *) name=b ;; esac
note $name; echo $name >$name.txt; hold $name`)
	return p
}

func (p *project) firstTaskOf(plan string) task { return p.status(plan).Tasks[0] }

func TestTwoPlansBuildAtOnceOnOneBranch(t *testing.T) {
	t.Parallel()
	p := twoPlans(t)
	a := p.start("build", "A.md")
	p.held("a")
	b := p.start("build", "B.md")
	p.held("b")
	p.ralph(2, "undo", "T1").says("several plans are being built", "--plan")

	a.signal(syscall.SIGKILL)
	a.exits(-1)
	equal(t, "A is running", p.status("A.md").Running, false)
	equal(t, "B's T1", p.firstTaskOf("B.md").State, "running")
	p.release("b")
	b.exits(0)
	equal(t, "A's T1 once B's has landed", p.firstTaskOf("A.md").State, "ready")

	p.release("a")
	p.ralph(0, "build", "A.md")
	equal(t, "turns", p.notes(), "a b a")
	equal(t, "A's attempts", p.firstTaskOf("A.md").Attempts, 1)
	equal(t, "commits", p.firstTaskOf("B.md").Commit+"\n"+p.firstTaskOf("A.md").Commit, p.sh("git rev-parse main^ main"))

	p.sh("rm .git/ralph/journal.db*") // the trailers alone must tell them apart
	p.ralph(0, "undo", "T1", "--plan", "B.md")
	equal(t, "commits", p.subjects("main"), `Start, Write beta, Write alpha, Revert "Write beta"`)
	equal(t, "files", p.landedFiles("main"), "A.md B.md a.txt")
	equal(t, "the plans", p.read("A.md")+p.read("B.md"), "- [x] T1: Write alpha\n- [ ] T1: Write beta\n")
}

func TestTwoPlansBuildAtOnceOnTwoBranchesOneOfThemProtected(t *testing.T) {
	t.Parallel()
	p := twoPlans(t)
	p.sh(`git init -q --bare "$SIDE/remote" && git remote add origin "$SIDE/remote" && git push -q origin main`)
	p.write(files{p.side + "/remote/hooks/update": `#!/bin/sh
echo "$1" >>"$SIDE/pushes"
[ "$1" != refs/heads/main ] || { echo "GH006: Protected branch update failed for $1." >&2; exit 1; }
`})
	a, b := p.start("build", "A.md", "--push"), p.start("build", "B.md", "--push", "--branch", "beta")
	p.held("a", "b")
	p.release("a")
	a.exits(1).says("origin refuses pushes to main", "git branch NAME main && ralph build A.md --push --branch NAME")
	p.release("b")
	b.exits(0)
	p.sh("git branch alpha main")
	p.ralph(0, "build", "A.md", "--push", "--branch", "alpha")

	equal(t, "pushes", words(p.read(p.side+"/pushes")), "refs/heads/main refs/heads/beta refs/heads/alpha")
	equal(t, "alpha", p.subjects("origin/alpha"), "Start, Write alpha")
	equal(t, "beta", p.subjects("origin/beta"), "Start, Write beta")
	equal(t, "B's branch", p.status("B.md").Branch, "beta")

	p.ralph(0, "undo", "T1", "--plan", "B.md")
	equal(t, "beta", p.subjects("beta"), `Start, Write beta, Revert "Write beta"`)
	equal(t, "main", p.subjects("main"), "Start, Write alpha")
	equal(t, "the two tasks", p.firstTaskOf("A.md").State+" "+p.firstTaskOf("B.md").State, "done ready")
}
