package e2e

import "testing"

const commitNotes = "echo private-notes >notes.txt; git add notes.txt; git commit -qm Notes"

// sent is the contents of every object that the remote has.
func (p *project) sent() string {
	return p.sh(`git -C "$(git remote get-url origin | sed s,^file://,,)" cat-file --batch-all-objects --batch`)
}

func TestTheUsersUnpushedCommitStopsABuildThatPushes(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": soloPlan}).withOrigin()
	p.sh(commitNotes)
	for _, flag := range []string{"--push", "--push-work"} {
		p.ralph(2, "build", "--no-verify", flag).says("would publish 1 commit of yours", "Notes", "git push origin")
	}
	p.env["RALPH_PUSH"] = "true"
	p.ralph(2, "doctor").says("FAIL push")
	equal(t, "turns and branches", p.turns()+p.sh("git branch --list 'ralph/*'"), "")
	lacks(t, "the remote", p.sent(), "private-notes")

	p.sh("git push -q origin main")
	p.ralph(0, "build", "--no-verify")
	equal(t, "the remote's branch", p.subjects("origin/main"), "Start, Notes, First")
}

func TestACommitMadeInMidRunIsNotPushed(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSecond}).withOrigin()
	p.agent(writeOwnFile + "; hold turn")
	build := p.start("build", "--no-verify", "--push-work")
	p.held("turn")
	p.sh(commitNotes)
	p.release("turn")

	build.exits(1).says("would publish 1 commit of yours")
	equal(t, "commits", p.subjects("main"), "Start, Notes, First")
	lacks(t, "the remote", p.sent(), "private-notes")
}

func TestAnApprovalPushesNoCommitOfTheUsers(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSolo}).withOrigin()
	p.ralph(3, "build", "--no-verify", "--push")
	p.sh(commitNotes)

	p.ralph(1, "approve", "T1").says("would publish 1 commit of yours")
	equal(t, "commits", p.subjects("main"), "Start, Notes, First")
	lacks(t, "the remote", p.sent(), "private-notes")
}

func TestThePrePushHookScansUnlandedWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": gatedSolo}).withOrigin()
	p.agent("echo forbidden-word >T1.txt")
	p.write(files{".git/hooks/pre-push": `#!/bin/sh
while read -r _ commit _; do ! git grep forbidden-word "$commit" -- '*.txt' || exit 1; done
`})

	p.ralph(1, "build", "--no-verify", "--push-work").says("the pre-push hook refused it", "T1.txt:forbidden-word")
	lacks(t, "the remote", p.sent(), "forbidden-word")
}

func TestARepositorysLooserSettingCountsOnceTrusted(t *testing.T) {
	t.Parallel()
	p := newProject(t, planOf("T1: One", "T2: Two").configured("approval = 'never'\nverify = []"))
	p.write(files{p.env["HOME"] + "/.config/ralph/config.toml": "approval = 'always'\n"})
	warning := []string{`.ralph/config.toml:1: approval = "never" is ignored`, "ralph trust"}

	p.ralph(3, "build", "--only", "T1").says(warning...)
	p.ralph(0, "approve", "T1")
	p.ralph(0, "doctor").says(warning...)
	p.ralph(0, "trust").says(`Accepted approval = "never"`)
	lacks(t, "the output", p.ralph(0, "build").output(), "ignored")
	equal(t, "the checkout", p.sh("git status --porcelain"), "")

	p.ralph(0, "trust", "--revoke")
	p.ralph(0, "build", "--dry-run").says(warning...)
}
