package e2e

import (
	"strings"
	"testing"

	"ralph/e2e/rig"
)

func TestALinkDoesNotReplaceASubmoduleThatHasFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.withSubmodule()
	p.write(files{"lib/draft": "mine\n"})
	p.agent("git rm -qf lib; ln -s T1.txt lib; " + writeOwnFile)

	p.ralph(3, "build", "--no-verify").says("lib")
	equal(t, "the user's file", p.read("lib/draft"), "mine\n")

	p.sh(`mv lib "$SIDE/moved"`)
	p.ralph(0, "build", "--no-verify")
	equal(t, "the link", p.sh("readlink lib; git status --porcelain"), "T1.txt")
}

func TestACopyOfARepositoryHasWorkspacesOfItsOwn(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.agent(`echo "$WHO" >who; note "$PWD"; [ "$WHO" = copy ] || hold turn`)
	p.env["WHO"] = "original"
	build := p.start("build", "--verify", "true")
	p.held("turn")

	twin := *p
	twin.dir, twin.env["WHO"] = p.dir+"-copy", "copy"
	p.sh("cp -a . " + twin.dir)
	twin.ralph(0, "build", "--verify", "true")
	twin.ralph(0, "clean")
	p.release("turn")
	build.exits(0)

	equal(t, "what landed", p.read("who")+twin.read("who"), "original\ncopy\n")
	folders := strings.Fields(p.notes())
	equal(t, "they shared a workspace", folders[0] == folders[1], false)
}

func TestAMovedRepositoryKeepsTheWorkOfAKilledTurn(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.agent(`[ -e draft ] && exit; echo draft >draft; hold turn`)
	build := p.start("build", "--verify", "true")
	p.held("turn")
	_ = build.cmd.Process.Kill()
	build.exits(-1)

	p.sh(`mv "$PWD" "$PWD-moved"`)
	p.dir += "-moved"
	p.ralph(0, "build", "--verify", "true")

	equal(t, "files", p.filesIn("main"), "draft")
}

func TestGitCryptFilesAreReadableAndLandEncrypted(t *testing.T) {
	t.Parallel()
	rig.Need(t, "git-crypt")
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.sh(`git crypt init; echo 'secret filter=git-crypt diff=git-crypt' >.gitattributes
		echo old >secret; git add -A; git commit -qm Secret`)
	p.agent("echo new >>secret; git commit -qam Mine")

	p.ralph(0, "build", "--verify", "grep old secret && grep new secret")

	equal(t, "the checkout", p.sh("cat secret; git status --porcelain"), "old\nnew")
	contains(t, "what is stored", p.sh("git cat-file blob main:secret"), "GITCRYPT")
	lacks(t, "every object", p.sh("git cat-file --batch-all-objects --batch"), "old\nnew")
}

func TestLargeFilesWorkAndArePushed(t *testing.T) {
	t.Parallel()
	rig.Need(t, "git-lfs")
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.sh(`git lfs install --local --skip-repo; git lfs track '*.bin'; echo old >old.bin; git add -A; git commit -qm Large
		git init -q --bare "$SIDE/remote.git"; git remote add origin "file://$SIDE/remote.git"
		git lfs push origin main; git push -q origin main`)
	p.agent("cat old.bin >new.bin; echo new >>new.bin; git add -A; git commit -qm Mine")

	p.ralph(0, "build", "--push", "--verify", "grep old old.bin && grep new new.bin")

	contains(t, "what is stored", p.sh("git cat-file blob main:new.bin"), "git-lfs")
	equal(t, "the checkout", p.sh("cat new.bin; git status --porcelain"), "old\nnew")
	equal(t, "a clone", p.sh(`git clone -q "file://$SIDE/remote.git" "$SIDE/clone"; cd "$SIDE/clone"
		git lfs install --local >&2; git lfs pull; cat new.bin`), "old\nnew")
}

func TestAFilterThatHangsIsEndedAndLosesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One").and(".gitattributes", "T1.txt filter=slow\n").configured(`verify_timeout = "1s"`))
	p.sh(`git config filter.slow.clean '. "$SIDE/prelude.sh"; hold filter; cat'`)

	p.ralph(1, "build", "--no-verify").says("could not be saved", "verify_timeout")
	equal(t, "filters left", p.sh(`pgrep -f "hold filte[r]" -P 1 || true`), "")

	p.release("filter")
	p.ralph(0, "clean")
	equal(t, "the saved work", p.savedCopies("T1.txt"), "T1")
}

func TestNothingInTheRepositoryIsAFIFO(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.agent(writeOwnFile + "; hold turn")
	build := p.start("build", "--no-verify", "--wait")
	p.held("turn")

	equal(t, "special files", p.sh(`find . "$HOME/.local/state" ! -type f ! -type d`), "")
	equal(t, "running", p.status().Running, true)
	p.ralph(0, "run", "mode", "interactive")
	p.release("turn")
	p.reaches("T1", "blocked/mode/interactive")
	p.ralph(0, "run", "mode", "auto")
	build.exits(0)
}

func TestATinyBudgetStopsTheBuild(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": pairPlan, ".ralph/config.toml": scriptedConfig + `format = "claude"`})
	p.agent(writeOwnFile + `; echo '{"type":"result","subtype":"success","result":"Done","total_cost_usd":0.25}'`)

	p.ralph(4, "build", "--no-verify", "--max-cost", "1e-10").says("budget")

	lacks(t, "turns", p.turns(), "T2")
}

func TestStashWorksWithLargeFilesThatAreStoredElsewhere(t *testing.T) {
	t.Parallel()
	rig.Need(t, "git-lfs")
	p := newProject(t, files{"PLAN.md": soloPlan})
	p.sh(`git lfs install --local; git config lfs.storage "$HOME/large"; git lfs track '*.bin'
		echo old >a.bin; git add -A; git commit -qm Large`)
	p.agent(`echo new >a.bin && git stash -q && note "$(cat a.bin)" && git stash pop -q`)

	p.ralph(0, "build", "--verify", "grep new a.bin", "--max-attempts", "1")

	equal(t, "the file while the edit was stashed", p.notes(), "old")
	equal(t, "what landed", p.read("a.bin"), "new\n")
}
