package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"ralph/e2e/rig/model"
)

// livedIn gives the repository what a user would hate to lose: a remote, a
// branch, a tag, a stash, a setting and a staged edit.
func (p *project) livedIn() {
	p.t.Helper()
	p.sh(`echo one >mine; git add mine; git commit -qm "My file"; git tag -a -m Release v1
		git switch -qc topic; echo topic >topic; git add topic; git commit -qm Topic; git switch -q main
		git init -q --bare "$SIDE/remote.git"; git remote add origin "$SIDE/remote.git"; git push -qu origin main topic v1
		echo stashed >mine; git stash -q; git config my.setting mine; echo staged >mine; git add mine`)
}

// usersOwn describes all of the repository and its remote that no build may change.
func (p *project) usersOwn() string {
	p.t.Helper()
	return p.sh(`git for-each-ref | grep -v 'refs/ralph/\|refs/heads/main$'; git stash list --format=%H; cat .git/config
		git symbolic-ref HEAD; git status --porcelain; git ls-files --stage mine; cat mine; ls .git/hooks .git/info
		git worktree list --porcelain | grep ^worktree; git -C "$SIDE/remote.git" for-each-ref; git fsck --no-dangling 2>&1`)
}

var gitCommands = []string{
	"git stash", "git stash -u", "git stash pop", "git stash drop", "git stash clear", "git stash branch from-stash",
	"git add -A", "git commit -qam Mine", "git commit -q --allow-empty -m Empty", "git commit -q --amend -m Amended",
	"git config my.setting theirs", "git config user.name Agent",
	"git config core.bare true", "git config --unset remote.origin.url",
	"git config core.hooksPath /nowhere", "git remote remove origin", "git remote set-url origin /nowhere",
	"git branch -D topic", "git branch -f topic HEAD",
	"git branch -M topic renamed", "git switch -c agent", "git switch main",
	"git tag -d v1", "git tag -f v1", "git tag agent", "git notes add -m Note", "git replace HEAD topic",
	"git update-ref refs/heads/main HEAD", "git update-ref -d refs/heads/main",
	"git update-ref refs/remotes/origin/main HEAD",
	"git push", "git push origin HEAD:main", "git push --force --all origin",
	"git push --mirror origin", "git push origin :topic",
	"git fetch --prune", "git pull", "git gc -q --prune=now", "git repack -qad", "git prune", "git pack-refs --all",
	"git reflog expire --expire=now --all", "git reset -q --hard", "git reset -q --soft HEAD~", "git clean -fdxq",
	"git worktree add -q \"$TMPDIR/tree.$$\"", "git worktree prune", "git symbolic-ref HEAD refs/heads/topic",
	"git update-index --assume-unchanged mine", "git sparse-checkout set nothing", "git init -q", "git bisect start",
	"echo 'exit 1' >\"$(git rev-parse --git-path hooks)/pre-commit\"",
	"echo more >>$RALPH_TASK.notes", "touch bad; git add bad; git commit -qm Bad",
}

func TestRandomGitCommandsLeaveTheUsersRepositoryAlone(t *testing.T) {
	t.Parallel()
	const tasks, commandsEach = 6, 14
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": unorderedPlan(tasks)})
			p.livedIn()
			random := rand.New(rand.NewPCG(seed, 0))
			for task := range tasks {
				script := ""
				for range commandsEach {
					script += gitCommands[random.IntN(len(gitCommands))] + "\n"
				}
				p.write(files{fmt.Sprintf("%s/T%d.sh", p.side, task+1): script})
			}
			p.agent(`[ $RALPH_ATTEMPT != 1 ] || sh -x "$SIDE/$RALPH_TASK.sh"; rm -f bad; echo one >mine; ` + writeOwnFile)
			before, base := p.usersOwn(), p.sh("git rev-parse main")

			p.ralph(0, "build", "-j", "3", "--verify", `! test -e bad && git write-tree >>"$SIDE/checked"`)

			equal(t, "the user's repository", p.usersOwn(), before)
			landed := strings.Fields(p.sh("git log --format=%T " + base + "..main"))
			equal(t, "commits", len(landed), tasks)
			contains(t, "the trees that were checked", p.read(p.side+"/checked"), landed...)
		})
	}
}

func TestGitWorksInAWorkspaceAsInTheCheckout(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan, "kept/f": "", "left/f": ""})
	p.livedIn()
	p.sh(`git config user.name "Local Name"; echo scratch >>.git/info/exclude
		echo '*.up filter=upper' >.git/info/attributes
		git config filter.upper.clean 'tr a-z A-Z'; git sparse-checkout set kept .ralph`)
	p.agent(`echo two >>mine; touch scratch; echo quiet >loud.up; mkdir -p new; echo outside >new/f
		note $(git log --format=%s) / $(git describe) / $(git blame -s mine | wc -l) / \
			$(git diff --name-only main) / $(ls -d */)
		note / $(git status --porcelain | cut -c4-) / $(git branch --format='%(refname:short)' | grep -v '(') / \
			$(git remote; git stash list)
		git stash -q; git stash pop -q; git add loud.up; git commit -qam Mine
		note / $(git log -1 --format=%an; git show HEAD:loud.up)`)

	p.sh("git reset -q --hard")
	p.ralph(0, "build", "--verify", "test -f left/f -a -f new/f")

	equal(t, "what the agent saw", p.notes(),
		"My file Start / v1 / 2 / mine / kept/ new/ / mine loud.up new/ / main topic / / Local Name QUIET")
	equal(t, "files", p.filesIn("main"), "kept/f left/f loud.up mine new/f")
	equal(t, "the filtered file", p.sh("git show main:loud.up"), "QUIET")
}

func TestTheUsersGCBreaksNoWorkspace(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.sh(`git switch -qc topic; echo topic >topic; git add topic; git commit -qm Topic
		git tag -a -m Old old; git switch -q main
		echo dropped >dropped; git add dropped; git commit -qm Dropped`)
	p.agent(writeOwnFile + `; git add -A; git commit -qm Mine
		hold turn; git fsck >&2 && note $(git show old:topic HEAD:dropped)`)
	build := p.start("build", "--verify", "git fsck")
	p.held("turn")

	equal(t, "worktrees and branches",
		words(p.sh("git worktree list | wc -l; git branch --format='%(refname:short)'")), "1 main topic")
	p.sh(`git reset -q --hard HEAD~; git branch -qD topic; git tag -d old
		git reflog expire --expire=now --all; git gc -q --prune=now`)
	p.release("turn")
	build.exits(0)

	equal(t, "what the agent saw", p.notes(), "topic dropped")
	equal(t, "files", p.filesIn("main"), "T1.txt")
	equal(t, "held refs after the run", p.sh("git for-each-ref refs/ralph/held"), "")
}

func TestWhatTheAgentPutsInItsGitFolderNeverRunsForRalph(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": pairPlan})
	p.write(files{p.side + "/program": "#!/bin/sh\necho ran >>\"$SIDE/notes\"; cat"})
	p.agent(writeOwnFile + `; git add -A; git commit -qm Mine; touch loose
		echo '* filter=own diff=own' >.gitattributes
		for hook in pre-commit post-index-change reference-transaction post-checkout; do
			cp "$SIDE/program" .git/hooks/$hook
		done
		for key in core.fsmonitor core.pager filter.own.clean filter.own.smudge diff.own.textconv; do
			git config $key "$SIDE/program"
		done`)

	p.ralph(0, "build", "--verify", "git status")

	equal(t, "runs of the agent's program", p.notes(), "")
}

func TestHooksSeeTheTargetBranchAndNoneOfTheUsersRepository(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.write(files{
		".git/hooks/pre-commit": "#!/bin/sh\n" +
			"cd \"$(mktemp -d)\" && git init -q --bare && git config user.name Fixture\n",
		".git/hooks/prepare-commit-msg": "#!/bin/sh\nsed -i \"1s/^/$(git symbolic-ref --short HEAD) $2: /\" \"$1\"\n",
	})
	p.sh(`git config hook.lint.event pre-commit
		git config hook.lint.command 'git diff --cached --name-only >>"$SIDE/notes"'
		git config hook.off.event pre-commit; git config hook.off.command false; git config hook.off.enabled false
		git config hook.trailer.event commit-msg; git config hook.trailer.command 'echo "Linted: yes" >>'`)
	config := p.read(".git/config")

	p.ralph(0, "build", "--no-verify", "--branch", "ABC-7")

	equal(t, "what the config's hook saw", p.notes(), "T1.txt")
	equal(t, "commits", p.subjects("ABC-7"), "Start, ABC-7 message: First")
	contains(t, "the message", p.sh("git log -1 --format=%B ABC-7"), "Linted: yes")
	equal(t, "git's config", p.read(".git/config"), config)
}

func TestRealAgentsTrustAWorkspaceAsTheyDoTheCheckout(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, settings string }{
		"claude": {".claude/settings.json", `{"permissions": {"allow": ["Bash(sh make.sh)"]}}`},
		"codex":  {".codex/config.toml", `developer_instructions = "Please run make.sh"`},
	} {
		t.Run(name, func(t *testing.T) {
			if !isolated(t) {
				return
			}
			p, server := newRealProject(t, name, model.Steps(model.Shell("sh make.sh")),
				planOf("T1: One").and(c.file, c.settings).and("make.sh", "touch made"))
			if name == "claude" {
				p.env["RALPH_PERMISSIONS"] = "edits"
			}

			p.ralph(0, "build", "--max-attempts", "1", "--verify", "test -f made")

			if name == "codex" {
				contains(t, "the request", fmt.Sprint(server.Requests()[0]), "Please run make.sh")
			}
		})
	}
}
