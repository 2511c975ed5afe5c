package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ralph/e2e/rig"
	"ralph/e2e/rig/forges"
)

func TestTellFollowsUpAnIssueOnItsPullRequestAndAfterItsMerge(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, forges.Start(t, forges.Gitea), nil)
	issue := tm.OpenIssue(writer, "One", "", "ralph")
	build := tm.start("build", "--issues", "ralph", "--follow")
	tm.await("the pull request", tm.hasSaid(issue, "has opened a pull request"))
	pr := tm.pull("ralph/issue-1")

	tm.ralph(0, "tell", "issue-1", "Add more").says("issue-1-followup-1 is added", "the same pull request")
	tm.await("the follow-up", func() bool { return strings.Contains(tm.pull("ralph/issue-1").Body, "2 of 2 tasks done") })
	equal(t, "the branch", tm.subjects(tm.there("ralph/issue-1")), "Start, One, Add more")
	contains(t, "the prompt", tm.prompt("issue-1-followup-1.1"), "Add more", "This follows up issue-1")
	tm.ralph(0, "run", "stop")
	build.exits(0)

	// ralph hears of the merge only after it has been told.
	tm.Merge(pr.Number)
	tm.await("the issue to close", func() bool { return tm.Issue(issue).State == "closed" })
	tm.ralph(0, "tell", "issue-1", "Add the rest").says("No build is running", "--issues ralph")
	equal(t, "tasks", tm.standings(), "issue-1=done issue-1-followup-1=done issue-1-followup-2=ready")
	tm.ralph(0, "build", "--issues", "ralph").says("3 of 3 tasks done")
	next := tm.pull("ralph/issue-1-2")
	equal(t, "the next pull request", fmt.Sprint(next.Title, next.Draft, len(tm.PullRequests())), "Add the restfalse 2")
	contains(t, "its body", next.Body, "Follows up #1", "1 of 1 task done")
	equal(t, "its commits", tm.subjects(tm.there("main")+".."+next.Head.SHA), "Add the rest")

	tm.Close(writer, next.Number)
	tm.ralph(0, "build", "--issues", "ralph")
	tm.ralph(2, "tell", "issue-1", "Again").says("was closed", "remove the label and add it again")
}

func TestAnIssuesWorkGoesOnUnderAnotherLabelAndByHand(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, forges.Start(t, forges.Gitea), nil)
	tm.env["RALPH_APPROVAL"] = "always"
	tm.OpenIssue(writer, "One", "", "ralph", "urgent")
	tm.OpenIssue(writer, "Protected", "", "ralph")
	tm.Protect("ralph/issue-2")
	tm.ralph(1, "build", "--issues", "ralph").says("#2:", "ralph/issue-2")
	equal(t, "tasks", tm.standings(), "issue-1=blocked/approval/gate issue-2=blocked/dependency/upstream")

	tm.ralph(3, "build", "--issues", "urgent")
	tm.ralph(2, "turn", "send", "issue-2", "Go").says("ralph build --issues ralph")
	tm.ralph(0, "approve", "issue-1")
	equal(t, "the branch", tm.subjects(tm.there("ralph/issue-1")), "Start, One")
	tm.ralph(0, "build", "--issues", "urgent")
	equal(t, "turns and pull requests", fmt.Sprint(tm.turns(), len(tm.PullRequests())), "issue-1.11")
}

func TestANewLabelGivesNewAttemptsOrANewPullRequest(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, forges.Start(t, forges.Gitea), nil)
	tm.env["RALPH_MAX_ATTEMPTS"] = "1"
	tm.agent("touch bad")
	issue := tm.OpenIssue(writer, "One", "", "ralph")
	relabel := func() {
		forges.NextSecond()
		tm.Unlabel(writer, issue, "ralph")
		tm.Label(writer, issue, "ralph")
	}
	tm.ralph(1, "build", "--issues", "ralph")
	contains(t, "the posts", strings.Join(tm.posts(issue), ""), "could not finish")

	tm.agent("rm -f bad; " + writeOwnFile)
	relabel()
	tm.ralph(0, "run", "mode", "interactive")
	tm.ralph(3, "build", "--issues", "ralph")
	equal(t, "turns in interactive mode", tm.turns(), "issue-1.1")
	tm.ralph(0, "run", "mode", "auto")
	tm.start("build", "--issues", "ralph", "--follow")
	tm.await("the pull request", tm.hasSaid(issue, "has opened a pull request"))

	tm.Close(writer, tm.pull("ralph/issue-1").Number)
	tm.await("the end", tm.hasSaid(issue, "was closed"))
	relabel()
	tm.await("the next pull request", tm.hasSaid(issue, "has opened a pull request"))
	tm.Merge(tm.pull("ralph/issue-1-2").Number)
	tm.await("the claim to go", func() bool { return !strings.Contains(tm.sh("git ls-remote origin"), "claims/issue") })
	tm.ralph(0, "tell", "issue-1-v2", "Add more")
	tm.await("the follow-up's pull request", tm.movesOn("ralph/issue-1-3", ""))
	equal(t, "turns and posts", fmt.Sprint(tm.turns(), " ", len(tm.posts(issue))),
		"issue-1.1 issue-1.1 issue-1-v2.1 issue-1-followup-1.1 1")
}

func TestTheForgesTokenReachesNoChatOrPane(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, forges.Start(t, forges.Gitea), files{".ralph/config.toml": mateConfig})
	p := withPanes(tm.project)
	p.unconfined()
	p.env["RALPH_APPROVAL"] = "always"
	p.write(files{
		p.env["PATH"] + "/mate": "#!/bin/sh\necho \"$RALPH_KIND:$GITEA_TOKEN\" | tee -a mate.txt >>\"$SIDE/notes\"\n",
	})
	tm.OpenIssue(writer, "One", "", "ralph")
	p.ralph(3, "build", "--issues", "ralph")

	equal(t, "the chat's exit code", p.onScreen("attach", "issue-1", "--chat").Wait(), 0)
	term := p.attach("issue-1", "issue-1")
	term.Type(`echo "shell:$GITEA_TOKEN$(tmux show-environment -g | grep GITEA_TOKEN)" >>"$SIDE/notes"; ` +
		`mate; echo "exit $?."` + "\r")
	term.WaitFor(`^exit 0\.`)
	leavePane(t, term)
	equal(t, "who had a token", p.notes(), "build: chat: shell: chat:")
}

func TestIssuesFromAFork(t *testing.T) {
	t.Parallel()
	forges.Each(t, func(t *testing.T, f *forges.Forge) {
		tm := newTeam(t, f, nil)
		fork := team{tm.project, f.Fork()}
		tm.sh("git remote rename origin upstream && " +
			"git remote add origin " + fork.Remote + " && git config remote.pushDefault origin")
		f.Push(owner, "main", map[string]string{"fresh.txt": "newer than the fork\n"})
		issue := f.OpenIssue(writer, "One", "", "ralph")
		if f.Kind == forges.GitHub { // which tells only a writer who else is one
			tm.ralph(2, "build", "--issues", "ralph").says("write access", f.Repo)
			f.Call(owner, "PUT /collaborators/"+forges.Bot, map[string]any{"permission": "push"}, nil)
		}

		tm.ralph(0, "build", "--issues", "ralph").says("from " + fork.Repo)
		contains(t, "the body", tm.pull("ralph/issue-1").Body, fmt.Sprint("Closes #", issue))
		contains(t, "the posts", strings.Join(tm.posts(issue), ""), "has opened a pull request")
		equal(t, "the fork's branch", tm.subjects(fork.there("ralph/issue-1")), "Start, A commit by owner, One")
		equal(t, "the parent's branches, and turns", tm.branchesThere()+" "+tm.turns(), "main issue-1.1")
	})
}

func TestARemoteThatIsAPathNeedsTheForgeNamed(t *testing.T) {
	t.Parallel()
	f := forges.Start(t, forges.GitHub)
	tm := newTeam(t, f, planOf("T1: One"))
	tm.sh("ln -s " + f.StandIn.Dir(f.Repo) + ` "$SIDE/code" && git remote set-url origin "$SIDE/code"`)
	f.OpenIssue(writer, "Two", "", "ralph")
	tm.ralph(2, "build", "--pr").says("forge.url", "forge.repo")

	tm.write(files{
		".ralph/config.toml": tm.read(".ralph/config.toml") + fmt.Sprintf("url = %q\nrepo = %q\n", f.URL, f.Repo),
	})
	tm.ralph(0, "build", "--pr")
	tm.ralph(0, "build", "--issues", "ralph")
	equal(t, "the titles", tm.pull("ralph/PLAN").Title+" "+tm.pull("ralph/issue-1").Title, "One Two")
}

func TestSystemdAcceptsTheUnitAndRalphItsCommand(t *testing.T) {
	t.Parallel()
	analyze := rig.Need(t, "systemd-analyze")
	unit, err := os.ReadFile("../examples/ralph.service")
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t, files{".ralph/config.toml": `verify = ["true"]` + "\n" + scriptedConfig})
	p.env["XDG_RUNTIME_DIR"] = p.side
	p.write(files{p.side + "/ralph.service": string(unit)})
	p.sh(`mkdir -p "$HOME/.local/bin" && ln -s ` + rig.Binary(t) + ` "$HOME/.local/bin/ralph"`)
	equal(t, "what systemd objects to",
		p.sh(analyze+` --user --man=no verify "$SIDE/ralph.service" 2>&1 | grep ralph || true`), "")
	contains(t, "what it says of a bad key",
		p.sh(`echo Bad=1 >>"$SIDE/ralph.service"; `+analyze+` --user --man=no verify "$SIDE/ralph.service" 2>&1`), "Bad")

	_, command, _ := strings.Cut(string(unit), "ExecStart=")
	command, _, _ = strings.Cut(command, "\n")
	p.ralph(2, strings.Fields(command)[1:]...).says("remote")
}
