package e2e

import (
	"fmt"
	"strings"
	"testing"

	"ralph/e2e/rig"
)

// killLanding kills ralph and the git that holds the branch's lock.
const killLanding = `; kill -STOP $PPID; kill -9 $(cat "$SIDE/landing") $PPID`

func (p *project) gitLocks() string {
	p.t.Helper()
	return words(p.sh(`find .git -name '*.lock' ! -path '.git/ralph*' -o -name 'index.*' | sort`))
}

func TestWhatAKilledGitLeavesIsMended(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ call, script string }{
		"the branch's, HEAD's and the index's locks": {"read-tree -m -u", `: >"$GIT_INDEX_FILE.lock"` + killLanding},
		"locks with nothing written to them yet": {"ralph: land",
			`touch -t 200101010000 .git/refs/heads/main.lock .git/HEAD.lock; kill -9 $PPID`},
		"truncated files":                         {"read-tree -m -u", `printf ne >changed; : >added` + killLanding},
		"a file that was removed to be rewritten": {"read-tree -m -u", `rm changed; echo new >added` + killLanding},
		"the lock of a saved ref": {savingRefs,
			`ref=$(head -z -n 2 | tr -d '\0' | cut -d' ' -f2); mkdir -p .git/${ref%/*}; : >.git/$ref.lock; kill -9 $PPID`},
		"the lock of a workspace's index": {"read-tree --reset -u", `: >"$GIT_INDEX_FILE.lock"; kill -9 $PPID`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan, "changed": "old\n"})
			p.agent(`echo new >changed; echo new >added`)
			p.write(files{p.side + "/armed": ""})
			p.atGit(c.call, `cd "`+p.dir+`"; `+c.script)

			p.ralph(-1, "build", "--no-verify")
			p.ralph(0, "build", "--no-verify")

			equal(t, "commits", p.subjects("main"), "Start, First")
			equal(t, "files", p.read("changed")+p.read("added"), "new\nnew\n")
			equal(t, "git status", p.sh("git status --porcelain"), "")
			equal(t, "locks", p.gitLocks(), "")
			equal(t, "turns", p.turns(), "T1.1")
			equal(t, "workspaces", p.poolSize(), 1)
		})
	}
}

// midAdd runs git while a worktree's entry is as `git worktree add` has it for
// a moment, with one file not yet final.
func midAdd(file, content string) string {
	return `entry=.git/worktrees/ralph-9; mkdir -p $entry
echo "$SIDE/ralph-9/.git" >$entry/gitdir; echo ../.. >$entry/commondir; $git rev-parse HEAD >$entry/HEAD
printf '` + content + `' >$entry/` + file + `
$git "$@"; code=$?; echo $code >>"$SIDE/notes"; rm -r $entry; exit $code`
}

func TestAWorktreeBeingAddedFailsNoOtherGitCommand(t *testing.T) {
	t.Parallel()
	t.Run("a landing", func(t *testing.T) {
		t.Parallel()
		p := newProject(t, files{"PLAN.md": soloPlan})
		p.agent(writeOwnFile + `; touch "$SIDE/armed"`)
		p.sh(`git worktree add -q "$SIDE/mine"`)
		p.atGit("worktree list", midAdd("commondir", ""))

		p.ralph(0, "build", "--no-verify", "--branch", "work")

		equal(t, "git's first exit code", p.notes(), "128")
		equal(t, "commits", p.subjects("work"), "Start, First")
	})
	t.Run("a fetch", func(t *testing.T) {
		t.Parallel()
		p := newProject(t, files{"PLAN.md": gatedSecond}.configured("verify = ['true']")).withOrigin()
		p.agent(writeOwnFile)
		p.ralph(3, "build", "--push-work")
		other := p.elsewhere()
		other.write(files{other.side + "/armed": ""})
		other.atGit("fetch --quiet", midAdd("HEAD", strings.Repeat("0", 40)))

		other.ralph(0, "approve", "T2")

		equal(t, "git's first exit code", other.notes(), "1")
		equal(t, "the work", other.read("T2.txt"), "T2\n")
	})
}

func TestMendingLeavesWhatIsTheUsers(t *testing.T) {
	t.Parallel()
	for _, file := range []string{".git/index.lock", ".git/HEAD.lock", ".git/refs/heads/main.lock", "changed"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan, "changed": "old\n"})
			p.agent(`echo new >changed; touch "$SIDE/armed"`)
			p.atGit("read-tree -m -u", "printf ne >changed"+killLanding)
			p.ralph(-1, "build", "--no-verify")
			p.sh("rm " + file + "; echo mine >" + file)

			p.ralph(3, "build", "--no-verify").says(file)

			equal(t, "the user's file", p.read(file), "mine\n")
			equal(t, "commits", p.subjects("main"), "Start")
		})
	}
}

func TestALockOnPackedRefsIsClearedOnlyIfItIsRalphs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		then, locks string
	}{
		"ralph's":    {"true", ""},
		"the user's": {"touch -t 209901010000 .git/packed-refs.lock", ".git/packed-refs.lock"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": pairPlan})
			p.ralph(0, "build", "--no-verify", "--only", "T1")
			p.write(files{p.side + "/armed": ""})
			p.atGit("update-ref --stdin", `: >"`+p.dir+`/.git/packed-refs.lock"; kill -9 $PPID`)
			p.ralph(-1, "clean")
			p.sh(c.then)

			p.ralph(0, "build", "--no-verify")

			equal(t, "locks", p.gitLocks(), c.locks)
		})
	}
}

func TestABuildCarriesOnWhateverOfItsOwnIsLost(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ mishap, says string }{
		"a workspace":         {`rm -r "$HOME"/.local/state/ralph/*/ralph-1`, ""},
		"all workspaces":      {`rm -r "$HOME"/.local/state`, ""},
		"the logs":            {"rm -r .ralph/logs", ""},
		"the journal":         {"rm .git/ralph/journal.db*", "the journal was lost"},
		"the journal's sense": {"rm .git/ralph/journal.db-*; seq 9999 >.git/ralph/journal.db", "set aside as"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": pairPlan})
			p.agent(`[ $RALPH_TASK = T1 ] || hold turn; ` + writeOwnFile)
			args := []string{"build", "--no-verify", "--max-attempts", "1"}
			build := p.start(args...)
			p.held("turn")
			build.killed()
			p.sh(`for lock in "$HOME"/.local/state/ralph/*/ralph-*.lock; do flock "$lock" true; done; ` + c.mishap)
			p.release("turn")

			p.ralph(0, args...).says(c.says)

			equal(t, "commits", p.subjects("main"), "Start, First, Second")
			equal(t, "turns", p.turns(), "T1.1 T2.1 T2.1")
			equal(t, "git status", p.sh("git status --porcelain"), "")
			p.ralph(0, "logs", "T2")
		})
	}
}

func TestAFullDiskStopsTheRunAtNoAttempt(t *testing.T) {
	t.Parallel()
	unshare, mount := rig.Need(t, "unshare"), rig.Need(t, "mount")
	p := newProject(t, files{"PLAN.md": pairPlan})
	p.agent(`echo line >>$RALPH_TASK.txt
		if [ $RALPH_TASK = T2 ] && mkdir "$SIDE/filled"; then cat /dev/zero >"$SIDE/disk/filler"; exit 1; fi`)
	p.env["XDG_STATE_HOME"] = p.side + "/disk/state"
	p.unconfined()
	if p.env.Command(p.dir, unshare, "-rm", "true").Run() != nil {
		t.Skip("needs user and mount namespaces")
	}

	out := p.env.Run(t, p.dir, unshare, "-rm", "sh", "-ec", `
		mkdir "$SIDE/disk"; $1 -t tmpfs -o size=128m tmpfs "$SIDE/disk"; cp -R . "$SIDE/disk/repo"; cd "$SIDE/disk/repo"
		$0 build --no-verify --max-attempts 1 >"$SIDE/full" 2>&1 || echo exit $?
		rm ../filler
		$0 build --no-verify --max-attempts 1 >&2
		git log --reverse --format=%s; cat T2.txt; git status --porcelain`, rig.Binary(t), mount)

	equal(t, "exit code, commits and work", words(out), "exit 1 Start First Second line line")
	contains(t, "the output", words(p.read(p.side+"/full")), "MB of disk is free", "its work is kept")
	equal(t, "turns", p.turns(), "T1.1 T2.1 T2.1")
}

func TestARunDropsOldHistoryAndNeverUnlandedWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": unorderedPlan(3), "OTHER.md": "- [ ] N1: New\n"})
	p.agent(writeOwnFile + `; [ $RALPH_TASK != T3 ]`)
	p.ralph(1, "build", "PLAN.md", "--no-verify", "--max-attempts", "1")
	kept := func() string {
		return fmt.Sprint(words(p.sh("git for-each-ref --format='%(refname)' refs/ralph | cut -d/ -f4 | sort")),
			", logs: ", strings.Count(p.sh("ls .ralph/logs/*"), ".jsonl"))
	}
	equal(t, "at first", kept(), "T1 T2 T3, logs: 3")
	p.query("UPDATE events SET time = 0 WHERE task != 'T2'")
	p.sh(`touch -t 200101010000 .ralph/logs/* "$HOME"/.local/state/ralph/*/*.json`)

	p.ralph(0, "build", "OTHER.md", "--no-verify")

	equal(t, "later", kept(), "N1 T2 T3, logs: 3")
	equal(t, "workspaces", p.poolSize(), 1)
	p.ralph(0, "diff", "T1", "--plan", "PLAN.md").says("T1.txt")
	p.ralph(0, "diff", "T3", "--plan", "PLAN.md").says("T3.txt")
}

func TestAnAgentThatReadsStdinToTheEndGetsEndOfFile(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.agent("cat >rest.txt") // the prompt has been read already

	p.ralph(0, "build", "--verify", "cat && test ! -s rest.txt", "--max-attempts", "1")

	equal(t, "files", p.filesIn("main"), "rest.txt")
}
