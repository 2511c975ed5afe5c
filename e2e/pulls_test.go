package e2e

import (
	"fmt"
	"strings"
	"testing"

	"ralph/e2e/rig/forges"
)

func TestAPlansPullRequestIsOpenedUpdatedAndSucceeded(t *testing.T) {
	t.Parallel()
	const plan = "- [ ] T1: One\n- [ ] T2: Two\n  - gate: approval\n"
	tm := newTeam(t, forges.Start(t, forges.Gitea), files{"PLAN.md": plan})
	tm.Push(owner, "main", map[string]string{"fresh.txt": "newer than the clone\n"})
	tm.sh(commitNotes)

	build := tm.ralph(3, "build", "--pr")
	pr := tm.pull("ralph/PLAN")
	build.says("Pull request: " + pr.URL)
	equal(t, "the title of a draft", pr.Title, "WIP: One")
	contains(t, "the body", pr.Body, "1 of 2 tasks done", "Needs you", "T2")
	contains(t, "the events", tm.read(tm.side+"/events"), `"pull_request":"`+pr.URL)
	equal(t, "the branch", tm.subjects(tm.there("ralph/PLAN")), "Start, A commit by owner, One")

	// The approval's push is refused, as a reviewer has pushed. The base's plan conflicts with the ticks.
	theirs := tm.Push(writer, "ralph/PLAN", map[string]string{"reviewer.txt": "by hand\n"})
	tm.ralph(1, "approve", "T2")
	tm.ralph(0, "build", "--pr")
	tm.Push(owner, "main", map[string]string{"PLAN.md": "- [x] T0: Zero\n" + plan})
	tm.ralph(0, "build", "--pr")
	head := tm.there("ralph/PLAN")
	tm.sh("git merge-base --is-ancestor " + theirs + " " + head)
	equal(t, "the plan", tm.sh("git show "+head+":PLAN.md")+"\n",
		"- [x] T0: Zero\n"+strings.ReplaceAll(plan, "[ ]", "[x]"))
	equal(t, "the title and the turns", tm.pull("ralph/PLAN").Title+" "+tm.turns(), "One; Two T1.1 T2.1")
	tm.ralph(0, "status").says(pr.URL, "Merge main into ralph/PLAN")
	equal(t, "the user's branch", tm.subjects("main")+tm.sh("git status --porcelain"), "Start, Notes")

	tm.Merge(pr.Number)
	tm.ralph(0, "build", "--pr").says("no pull request to open")
	equal(t, "branches", tm.branchesThere(), "main ralph/PLAN")
	tm.sh(`git fetch -q && git reset -q --hard origin/main &&
		echo '- [ ] T3: Three' >>PLAN.md && git commit -qam More && git push -q`)
	tm.ralph(0, "build", "--pr")
	next := tm.pull("ralph/PLAN-2")
	equal(t, "the next title, and pull requests", fmt.Sprint(next.Title, len(tm.PullRequests())), "Three2")
	contains(t, "the next body", next.Body, "1 of 1 task done")
}

func TestFollowMendsRedCITwiceAndThenAsks(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, forges.Start(t, forges.Gitea), planOf("T1: One"))
	tm.agent(`case $RALPH_TASK.$prompt in
review-*"Why this name"*) echo 'Reply 1: It is the id.' ;;
review-*"The answer: Blue"*) echo 'Reply 1: Blue already.' ;;
review-*"Paint it"*) echo 'question: Which colour?' >"$RALPH_OUTBOX" ;;
review-*) echo 'incomplete: That would break the tests.' >"$RALPH_OUTBOX" ;;
*) ` + writeOwnFile + ` ;;
esac`)
	const branch = "ralph/PLAN"
	tm.SetStatus(tm.there("main"), "lint", "failure", "")
	build := tm.start("build", "--pr", "--follow")
	tm.await("the pull request", tm.movesOn(branch, ""))
	pr := tm.pull(branch)

	tm.SetStatus(pr.Head.SHA, "lint", "failure", "")
	tm.await("looks at the base's results", tm.hasAsked("/commits/"+tm.there("main"), 4))
	equal(t, "turns for a failure that the base has too", tm.turns(), "T1.1")
	for range 2 {
		head := tm.pull(branch).Head.SHA
		tm.SetStatus(head, "unit", "failure", "")
		tm.await("a fix", tm.movesOn(branch, head))
	}
	head := tm.pull(branch).Head.SHA
	tm.SetStatus(head, "unit", "failure", "")
	tm.await("the call for a person", tm.hasSaid(pr.Number, "needs a person"))

	tm.Comment(writer, pr.Number, "Why this name?")
	tm.await("an answer", tm.hasSaid(pr.Number, "It is the id."))
	tm.Comment(writer, pr.Number, "Drop it all.")
	tm.await("a reason", tm.hasSaid(pr.Number, "That would break the tests."))
	equal(t, "turns, posts and the head",
		fmt.Sprint(len(strings.Fields(tm.turns())), len(tm.posts(pr.Number)), tm.there(branch)), "5 3"+head)

	tm.Comment(writer, pr.Number, "Paint it.")
	tm.await("the question", tm.hasSaid(pr.Number, "Which colour?"))
	tm.Comment(outsider, pr.Number, "Red")
	tm.Comment(writer, pr.Number, "Blue")
	tm.await("the reply", tm.hasSaid(pr.Number, "Blue already."))

	_, git := tm.Clone(writer)
	git("checkout", branch)
	git("commit", "--amend", "--message", "Reworded")
	git("push", "--force")
	rewritten := git("rev-parse", "HEAD")
	tm.await("ralph to take the rewritten branch", func() bool { return tm.sh("git rev-parse "+branch) == rewritten })
	equal(t, "turns, posts and the head",
		fmt.Sprint(len(strings.Fields(tm.turns())), len(tm.posts(pr.Number)), tm.there(branch)), "7 5"+rewritten)

	tm.Merge(pr.Number)
	build.exits(0).says("the pull request was merged")
}

func TestAFailedMergeEndsWhenAPersonMendsTheBranch(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, forges.Start(t, forges.Gitea), planOf("T1: One"))
	tm.env["RALPH_MAX_ATTEMPTS"] = "1"
	tm.agent(`[ $RALPH_TASK != T1 ] || echo ours >shared.txt`)
	tm.start("build", "--pr", "--follow")
	tm.await("the pull request", tm.movesOn("ralph/PLAN", ""))
	tm.Push(owner, "main", map[string]string{"shared.txt": "theirs\n"})
	tm.await("the merge to fail", func() bool { return strings.HasSuffix(tm.standings(), "=failed") })

	_, git := tm.Clone(writer)
	git("checkout", "ralph/PLAN")
	git("merge", "--strategy-option=ours", "origin/main")
	git("push")

	tm.await("the merge to be dropped", func() bool { return strings.HasSuffix(tm.standings(), "=skipped") })
}

func TestAPullRequestFromAFork(t *testing.T) {
	t.Parallel()
	forges.Each(t, func(t *testing.T, f *forges.Forge) {
		tm := newTeam(t, f, planOf("T1: One"))
		fork := team{tm.project, f.Fork()}
		tm.ralph(2, "build", "--pr").says("may not push to " + f.Repo)
		tm.sh("git remote set-url origin " + strings.Replace(fork.Remote, "//", "//bot:"+f.Token(forges.Bot)+"@", 1))
		f.Push(owner, "main", map[string]string{"fresh.txt": "newer than the fork\n"})

		build := tm.start("build", "--pr", "--follow")
		tm.await("the pull request", tm.movesOn("ralph/PLAN", ""))
		pr := tm.pull("ralph/PLAN")
		f.SetStatus(pr.Head.SHA, "unit", "failure", "")
		tm.await("the fix", tm.movesOn("ralph/PLAN", pr.Head.SHA))
		f.Merge(pr.Number)

		build.exits(0).says("from " + fork.Repo)
		lacks(t, "the output", build.output(), f.Token(forges.Bot))
		equal(t, "the fork's branch", tm.subjects(fork.there("ralph/PLAN")),
			"Start, A commit by owner, One, Make CI pass: unit")
		equal(t, "the parent's branches", tm.branchesThere(), "main")
	})
}

func TestWhatTheForgeWouldRefuseIsNamedBeforeAnyTurn(t *testing.T) {
	t.Parallel()
	forges.Each(t, func(t *testing.T, f *forges.Forge) {
		tm := newTeam(t, f, planOf("T1: One"))
		wayOut := map[string]string{forges.Gitea: "GITEA_TOKEN", forges.GitHub: "gh auth"}[f.Kind]
		f.LogIn(tm.env, "made-up-and-wrong")
		tm.ralph(2, "build", "--pr").says(wayOut)
		f.LogIn(tm.env, f.ReadOnlyTokens[0])
		tm.ralph(2, "build", "--issues", "ralph").says(wayOut)
		f.LogIn(tm.env, f.Token(forges.Bot))
		tm.ralph(2, "build", "--pr", "--branch", "main").says("a branch other than main")
		f.Push(owner, "locked", map[string]string{"locked.txt": "\n"})
		f.Protect("locked")
		tm.ralph(2, "build", "--pr", "--branch", "locked").says("locked is protected")
		if f.Kind == forges.Gitea { // which tells nothing of a branch that is yet to be made
			f.Protect("ralph/*")
			tm.ralph(2, "build", "--pr").says("refuses pushes to ralph/PLAN")
		}
		tm.ralph(2, "build", "--follow").says("--follow needs --pr or --issues")
		equal(t, "turns and branches", tm.turns()+tm.sh("git branch --list 'ralph/*' locked"), "")
	})
}
