package workspace_test

import (
	"testing"

	"ralph/internal/dialogue"
	"ralph/internal/recovery"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

const commit = "git add -A; git commit -qm Mine; "

// workOf returns the commit of what a turn's script leaves in its workspace.
func workOf(p *worktest.Project, script string) string {
	p.T.Helper()
	task, _ := p.Wrote("T1", nil, script)
	if task.Work == nil {
		p.T.Fatal("there is no work")
	}
	return task.Work.Commit
}

func clean(p *worktest.Project) {
	p.T.Helper()
	_, err := recovery.Clean(p.T.Context(), p.Env.Project)
	worktest.Must(p.T, err)
}

func TestWorkIsWhatTheWorkspaceHolds(t *testing.T) {
	for name, c := range map[string]struct{ agent, files string }{
		"committed":           {commit + "touch loose", "f loose one"},
		"on a branch":         {"git switch -qc mine; " + commit, "f one"},
		"in an open rebase":   {commit + "! git rebase -x false HEAD^", "f one"},
		"with a locked index": {`touch "$(git rev-parse --git-dir)/index.lock"`, "f one"},
		"with a broken index": {`echo junk >"$(git rev-parse --git-dir)/index"`, "f one"},
		"without .git":        {"rm -rf .git", "f one"},
		"with a new .git":     {"rm -rf .git; git init -q; " + commit, "f one"},
		"assumed unchanged":   {"git update-index --assume-unchanged f; rm f", "one"},
		"skipped by git":      {"git update-index --skip-worktree f; rm f", "one"},
		"made sparse":         {"git sparse-checkout set --no-cone /README", "f one"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"f": "base\n"})
			worktest.Equal(t, "the work", p.FilesIn(workOf(p, "touch one; "+c.agent)), c.files)

			next, _ := p.Wrote("T2", nil, "test -f f; touch two; "+commit)
			worktest.Equal(t, "the next task's work", p.FilesIn(next.Work.Commit), "f two")
			worktest.Equal(t, "workspaces", len(p.Env.Pool.Paths()), 1)

			clean(p)
			worktest.Equal(t, "left after clean", p.Sh(`find "$HOME/.local/state/ralph" -mindepth 2 ! -name '*.lock'`), "")
		})
	}
}

func TestWorkOnAnOlderCommitRevertsNothing(t *testing.T) {
	for name, agent := range map[string]string{
		"checked out":       "git checkout -q HEAD~2; echo mine >>old",
		"committed on":      "git switch -qc fix HEAD~2; echo mine >>old; git commit -qam Mine",
		"reset to":          "git reset -q --hard HEAD~2; echo mine >>old",
		"left by a bisect":  "git bisect start HEAD HEAD~2; echo mine >>old",
		"reset softly":      "git reset -q --soft HEAD~2; echo mine >>old; git commit -qam Squashed",
		"moved back softly": "git checkout -q HEAD~2; echo mine >>old; git reset -q --soft main",
		"made an orphan":    "git checkout -q HEAD~2; git checkout -q --orphan x; echo mine >>old; git commit -qam Mine",
		"amended":           "echo mine >>old; git commit -qa --amend -m Amended",
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"old": "old\n"})
			p.Sh("for f in newer newest; do echo $f >$f; git add $f; git commit -qm $f; done")
			w := workOf(p, agent)
			worktest.Equal(t, "the change", p.Words("git show --format= --name-status "+w+"; git show "+w+":old"),
				"M old old mine")
		})
	}
}

func TestTakingBackNewerWorkOnPurposeIsWork(t *testing.T) {
	for name, agent := range map[string]string{
		"amended":  "git switch -qc fix; git rm -q newer; git commit -q --amend --allow-empty -m Amended",
		"reverted": "git checkout -q HEAD~; git checkout -q main; git revert --no-edit HEAD",
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			p.Sh("echo newer >newer; git add newer; git commit -qm Newer")
			worktest.Equal(t, "the change", p.Words("git diff --name-status main "+workOf(p, agent)), "D newer")
		})
	}
}

func TestFilesOutsideASparseWorkspaceAreNotDeleted(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"left/f": ""})
	p.Sh("git sparse-checkout set .ralph")
	worktest.Equal(t, "files", p.FilesIn(workOf(p, "git read-tree HEAD; touch one")), "left/f one")
}

const editAndLeaveOut = "echo mine >sub/f; touch one; " + commit + "git sparse-checkout set .ralph "

func TestAnEditThatASparseWorkspaceLeavesOutIsWork(t *testing.T) {
	for _, index := range []string{"--no-sparse-index", "--sparse-index"} {
		p := worktest.New(t, "", worktest.Files{"sub/f": "base\n", "sub/other": ""})
		w := workOf(p, editAndLeaveOut+index)
		worktest.Equal(t, "the change with "+index,
			p.Words("git show --format= --name-status "+w+"; git show "+w+":sub/f"), "A one M sub/f mine")
	}
}

func TestWorkNeverNamesContentsThatAreLost(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"sub/f": "base\n"})
	w := workOf(p, editAndLeaveOut+"; rm -rf .git/objects/?? .git/logs")
	worktest.Equal(t, "missing objects", p.Sh("git rev-list --objects --missing=print "+w+" | sed -n '/^?/p'"), "")
}

func TestAFilterInTheCheckoutIsFoundFromAWorkspace(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{".gitignore": "tools/\n", ".gitattributes": "one filter=lower\n"})
	p.Write(worktest.Files{"tools/lower": "#!/bin/sh\ntr A-Z a-z"})
	p.Sh("git config filter.lower.clean tools/lower")
	worktest.Equal(t, "the file", p.Sh("git cat-file blob "+workOf(p, "echo ONE >one")+":one"), "one")
}

func TestAFilterNeverRunsAnAgentsCode(t *testing.T) {
	const filter = "#!/bin/sh\ntr A-Z a-z"
	p := worktest.New(t, "", worktest.Files{".gitattributes": "one filter=lower\n", "tools/lower": filter})
	p.Sh("git config filter.lower.clean 'cd tools && ./lower'")
	w := workOf(p, "echo ONE >one; echo 'echo theirs' >>tools/lower")
	worktest.Equal(t, "the file", p.Sh("git cat-file blob "+w+":one"), "one")
}

// keptAs lists the files under the refs of one kind of omission.
func keptAs(p *worktest.Project, kind work.OmissionKind) string {
	return p.Words(`for ref in $(git for-each-ref --format='%(refname)' refs/ralph | ` +
		`grep -e '-` + string(kind) + `$' || true)
do git ls-tree -r --name-only $ref; done | sort -u`)
}

func TestWhatCannotLandIsKeptAndTheAgentIsTold(t *testing.T) {
	const nested, link = work.OmittedNested, work.OmittedLink
	for name, c := range map[string]struct {
		agent      string
		kind       work.OmissionKind
		kept, told string
	}{
		"ignored source": {
			"mkdir lib build; echo code >lib/util.py; echo code >build/make.py",
			work.OmittedIgnored, "build/make.py lib/util.py", "lib/util.py",
		},
		"an empty repository": {"git init -q sub; echo code >sub/g", nested, "g", "sub"},
		"a repository":        {"git init -q sub; cd sub; echo code >g; " + commit, nested, "g", "sub"},
		"a committed one":     {"git init -q sub; (cd sub; echo code >g; " + commit + "); " + commit, nested, "g", "sub"},
		"a worktree": {
			"git worktree add -q sub; rm -r sub/.ralph sub/.gitignore; mv sub/README sub/g", nested, "g", "sub",
		},
		"an ignored worktree": {
			"git worktree add -q .trees/a; cd .trees/a; git rm -qr .; echo code >g", nested, "g", ".trees/a",
		},
		"a worktree beside it": {"git worktree add -q ../a; cd ../a; git rm -qr .; echo code >g", nested, "g", "../a"},
		"a branch": {
			"git switch -qc b; git rm -qr .; echo code >g; git add g; git commit -qm G; git switch -q --detach main",
			work.OmittedBranch, "g", "not checked out",
		},
		"source named like output": {
			"mkdir -p src/coverage .github testdata; " +
				"for f in src/coverage/a.py .github/ci.yml testdata/1.out .env.example; do echo code >$f; done",
			work.OmittedIgnored, ".env.example .github/ci.yml src/coverage/a.py testdata/1.out", "ci.yml",
		},
		"a link home":          {`ln -s "$SIDE/../repo/node_modules" deps`, link, "deps", "deps"},
		"a link to itself":     {`ln -s "$PWD/one" self`, link, "self", "self"},
		"a relative link home": {`ln -s "$(realpath --relative-to=. "$SIDE/../repo")" home`, link, "home", "home"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{".gitignore": "lib/\nbuild/\ncoverage/\n*.out\n.*\n!.gitignore\n!.ralph\n"})
			p.Sh("mkdir node_modules")
			a := p.Action(work.StepTurn)

			a.Task, _ = p.Wrote("T1", nil, "touch one; "+c.agent)

			worktest.Equal(t, "the work", p.FilesIn(a.Task.Work.Commit), ".gitignore one")
			prompt, err := (&dialogue.Dialogue{Env: p.Env}).Prompt(a)
			worktest.Must(t, err)
			worktest.Contains(t, "the next prompt", prompt, c.told)
			clean(p)
			worktest.Equal(t, "kept", keptAs(p, c.kind), c.kept)
		})
	}
}

func TestAFolderIsNoWorktreeOfTheAgentsJustBecauseItsListSaysSo(t *testing.T) {
	p := worktest.New(t, "", nil)

	task, _ := p.Wrote("T1", nil, `touch one; git worktree add -q ../a; rm -r ../a
		realpath "$SIDE/../repo/.git" >.git/worktrees/a/gitdir; git worktree list | grep '/repo '`)

	worktest.Equal(t, "omissions", len(task.OmittedAs(work.OmittedNested)), 0)
}

func TestAnAgentsWorktreeIsKeptHoweverItLeavesItsRepository(t *testing.T) {
	for _, harm := range []string{"rm .git/HEAD", "echo '[' >>.git/config"} {
		t.Run(harm, func(t *testing.T) {
			p := worktest.New(t, "", nil)

			task, _ := p.Wrote("T1", nil, "touch one; git worktree add -q ../a; echo precious >../a/f; "+harm)

			kept := task.OmittedAs(work.OmittedNested)
			worktest.Equal(t, "omissions", len(kept), 1)
			worktest.Contains(t, "what is kept", p.Sh("git grep -h precious "+kept[0].Ref), "precious")
		})
	}
}

func TestIgnoredFilesThatAreNotForGitAreKeptInAFolder(t *testing.T) {
	for name, c := range map[string]struct{ agent, kept string }{
		"large":            {"yes | head -c 11000000 >data/big.csv; echo small >data/small.csv", "./data/big.csv"},
		"many":             {"for i in $(seq 1000 3001); do echo x >data/$i.csv; done", "./data/3000.csv ./data/3001.csv"},
		"in hidden folder": {"mkdir .notes .cache; echo mine >.notes/a.md; echo built >.cache/b", "./.notes/a.md"},
		"ignoring itself":  {"echo '*' >data/.gitignore; echo mine >data/a.md", "./data/.gitignore ./data/a.md"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{".gitignore": "data/\n.notes/\n.cache/\n"})
			a := p.Action(work.StepTurn)

			a.Task, _ = p.Wrote("T1", nil, "mkdir data; touch one; "+c.agent)

			surplus := a.Task.OmittedAs(work.OmittedSurplus)
			worktest.Equal(t, "omissions", len(surplus), 1)
			prompt, err := (&dialogue.Dialogue{Env: p.Env}).Prompt(a)
			worktest.Must(t, err)
			worktest.Contains(t, "the next prompt", prompt, surplus[0].Ref)
			p.Sh("touch -t 200001010000 '" + surplus[0].Ref + "'")
			clean(p)
			worktest.Equal(t, "kept", p.Words("cd '"+surplus[0].Ref+"'; find . -type f -size +0 | sort"), c.kept)
		})
	}
}

func TestSourceIsWorkAmongWhatIsUsuallyBuilt(t *testing.T) {
	p := worktest.New(t, "setup = ['mkdir -p build; echo made >build/made; echo made >go.sum']",
		worktest.Files{".gitignore": "build/\n", "test/node_modules/a.js": ""})
	w := workOf(p, "mkdir target; "+
		"for f in target/t.go test/node_modules/b.js build/release.sh go.sum; do echo code >>$f; done; git add -Af")
	worktest.Equal(t, "files", p.FilesIn(w),
		".gitignore build/release.sh go.sum target/t.go test/node_modules/a.js test/node_modules/b.js")
}

func TestBuildOutputIsNeitherKeptNorMentioned(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{".gitignore": "lib/\ndist/\n*.o\n*.log\n.cache/\n", "src/a.ts": "a"})

	task, _ := p.Wrote("T1", nil, `touch one; mkdir -p lib dist .cache node_modules/x __pycache__; ln -s one inside
for f in lib/a.js dist/b.js a.o run.log .cache/c node_modules/x/i.js __pycache__/m.pyc; do echo built >$f; done`)

	worktest.Equal(t, "files", p.FilesIn(task.Work.Commit), ".gitignore inside one src/a.ts")
	worktest.Equal(t, "omissions",
		len(task.OmittedAs(work.OmittedIgnored, work.OmittedLink, work.OmittedNested, work.OmittedSurplus)), 0)
	worktest.Equal(t, "kept as source", keptAs(p, work.OmittedIgnored), "")
}

func TestEditsInASubmoduleAreKeptApart(t *testing.T) {
	for name, agent := range map[string]string{
		"an edit":    "echo mine >lib/version",
		"a new file": "echo mine >lib/new",
		"a stash":    "echo mine >lib/version; git -C lib stash -q",
		"a branch":   "cd lib; git switch -qc fix; echo mine >version; git commit -qam Mine; git checkout -q v1",
		"a tag":      "cd lib; echo mine >version; git commit -qam Mine; git tag v3",
		"a commit":   "echo mine >lib/version; git -C lib commit -qam Mine; git commit -qam Bump",
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			p.Sh(`git config --global protocol.file.allow always; git init -q "$SIDE/lib"
(cd "$SIDE/lib"; for v in v1 v2; do echo $v >version; git add .; git commit -qm $v; git tag $v; done)
git submodule -q add "$SIDE/lib" lib; git -C lib checkout -q v1; git commit -qam Vendor`)

			task, _ := p.Wrote("T1", nil, "touch one; "+agent)

			if len(task.OmittedAs(work.OmittedSubmodule)) == 0 {
				t.Fatalf("the omissions are %+v", task.LeftOut.Omitted)
			}
			worktest.Contains(t, "the kept files",
				p.Sh("git grep -h '' $(git for-each-ref --format='%(refname)' refs/ralph) -- version new"), "mine")
			worktest.Equal(t, "the checkout", p.Sh("git status --porcelain; cat lib/version"), "v1")
		})
	}
}

func TestACheckoutIsNotLentInASeriesOfPicks(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Sh("git commit -q --allow-empty -m Empty; ! git cherry-pick HEAD~ HEAD; git commit -q --allow-empty -m Picked")

	worktest.Fails(t, p.Env.Pool.Shared.Lendable(nil), "finish or abort")
}
