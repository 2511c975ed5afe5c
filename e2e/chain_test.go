package e2e

import "testing"

// notesItsStart is an agent that notes the commit and the files that it was given,
// and leaves an ignored file behind.
const notesItsStart = `note $(git log -1 --format=%s) $(ls) $(git status --porcelain); touch ignored; ` + writeOwnFile

func chainOfThree(t *testing.T) *project {
	t.Helper()
	p := newProject(t, files{"PLAN.md": pairPlan + "- [ ] T3: Third\n", ".gitignore": "ignored\n"})
	p.agent(notesItsStart)
	return p
}

func TestATaskStartsOnWhatTheUserHasJustCommitted(t *testing.T) {
	t.Parallel()
	p := chainOfThree(t)
	p.write(files{p.side + "/armed": ""})
	// The user commits at the moment that the first landing has moved the branch.
	p.atGit("ralph: land", `$git "$@" | while read -r said; do
		[ "$said" != "commit: ok" ] || [ -e mine ] || { touch mine; $git add mine; $git commit -qm Mine; }; echo "$said"
	done; exit`)

	p.ralph(0, "build", "--no-verify")

	equal(t, "starts", p.notes(), "Start PLAN.md Mine PLAN.md T1.txt mine Second PLAN.md T1.txt T2.txt mine")
}

func TestALandingThatWaitsKeepsNoWorkspaceLocked(t *testing.T) {
	t.Parallel()
	p := chainOfThree(t)
	p.write(files{"T1.txt": "mine\n"})
	build := p.start("build", "--no-verify", "--wait")
	p.reaches("T1", "blocked/manual/checkout")

	p.sh(`flock -w 90 "$HOME"/.local/state/ralph/*/ralph-1.lock true; rm T1.txt`)
	build.exits(0)

	equal(t, "starts", p.notes(), "Start PLAN.md First PLAN.md T1.txt Second PLAN.md T1.txt T2.txt")
}

func TestAKillWhileAWorkspaceIsResetRepeatsNothing(t *testing.T) {
	t.Parallel()
	p := chainOfThree(t)
	p.agent(notesItsStart + `; touch "$SIDE/armed"`)
	p.killAtGit("after", "read-tree --reset -u")

	p.ralph(-1, "build", "--no-verify")
	p.ralph(0, "build", "--no-verify")

	equal(t, "commits", p.subjects("main"), "Start, First, Second, Third")
	equal(t, "starts", p.notes(), "Start PLAN.md First PLAN.md T1.txt Second PLAN.md T1.txt T2.txt")
	equal(t, "git status", p.sh("git status --porcelain"), "")
}

func TestALandingSurvivesTheDeathOfTheLastOnesGit(t *testing.T) {
	t.Parallel()
	p := chainOfThree(t)
	p.atGit("ralph: land", "") // never armed: it only notes the id
	p.agent(`[ $RALPH_TASK != T2 ] || kill -9 $(cat "$SIDE/landing"); ` + writeOwnFile)

	p.ralph(0, "build", "--no-verify")

	equal(t, "the reflog", words(p.sh("git reflog -3 --format=%gs:%s main")),
		"ralph: land:Third ralph: land:Second ralph: land:First")
	equal(t, "HEAD's", p.sh("git reflog -3 --format=%gs:%s HEAD"), p.sh("git reflog -3 --format=%gs:%s main"))
}

func TestEachLandingHasItsOwnTimeAndTheUsersLatestAddress(t *testing.T) {
	t.Parallel()
	p := chainOfThree(t)
	p.unconfined()
	p.agent(`git -C "$SIDE/../repo" config author.email $RALPH_TASK@example.com
		began=$(date +%s); while [ $(date +%s) = $began ]; do sleep 0.1; done; ` + writeOwnFile)

	p.ralph(0, "build", "--no-verify")

	equal(t, "times in the reflog", words(p.sh("git reflog -3 --format=%gd --date=unix main | uniq | wc -l")), "3")
	equal(t, "times of the commits", words(p.sh("git log -3 --format=%ct | uniq | wc -l")), "3")
	equal(t, "addresses", words(p.sh("git log -3 --format=%ae")), "T3@example.com T2@example.com T1@example.com")
}

func TestACandidateThatGitPrunesIsMadeAgain(t *testing.T) {
	t.Parallel()
	for _, branch := range []string{"main", "work"} {
		t.Run(branch, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, files{"PLAN.md": soloPlan})
			build := p.start("build", "--branch", branch, "--verify", withPrelude("hold check"))
			p.held("check")

			p.sh(`git for-each-ref --format='delete %(refname)' refs/ralph/held | git update-ref --stdin
				git reflog expire --expire=now --all; git gc -q --prune=now`)
			p.release("check")
			build.exits(0)

			equal(t, "commits", p.subjects(branch), "Start, First")
			equal(t, "faults", p.sh("git fsck --no-dangling 2>&1; git status --porcelain"), "")
			equal(t, "turns", p.turns(), "T1.1")
		})
	}
}

func TestAnEditToThePlanDuringATurnOutranksTheTickMadeAhead(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"PLAN.md": pairPlan})

	p.buildAround(`sed -i s/Second/Reworded/ PLAN.md; git commit -qam Mine`).exits(0)

	equal(t, "commits", p.subjects("main"), "Start, Mine, First, Reworded")
	equal(t, "the plan", p.sh("git show main:PLAN.md; git status --porcelain"), "- [x] T1: First\n- [x] T2: Reworded")
}
