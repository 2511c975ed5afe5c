package checkout_test

import (
	"errors"
	"testing"

	"ralph/internal/checkout"
	"ralph/internal/git"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

// landing would put on main what a script makes of its files.
func landing(p *worktest.Project, script string) checkout.Landing {
	w := p.Work(p.Tip(), script)
	return checkout.Landing{Branch: "main", From: w.Base, To: w.Commit, Files: w.Commit}
}

// waits requires that an obstacle holds the landing up, and that nothing changes.
func waits(p *worktest.Project, l checkout.Landing, reason string) {
	p.T.Helper()
	before := p.Checkout()
	err := p.Env.Checkout.Land(p.T.Context(), l)
	if obstacle, ok := errors.AsType[*checkout.Obstacle](err); !ok || len(obstacle.Paths) == 0 {
		p.T.Fatalf("got %v, want an obstacle with paths to watch", err)
	}
	worktest.Fails(p.T, err, reason)
	worktest.Fails(p.T, p.Env.Checkout.Obstructed(l), reason)
	worktest.Equal(p.T, "the checkout", p.Checkout(), before)
}

func lands(p *worktest.Project, l checkout.Landing, status string) {
	p.T.Helper()
	worktest.Must(p.T, p.Env.Checkout.Obstructed(l))
	worktest.Must(p.T, p.Env.Checkout.Land(p.T.Context(), l))
	worktest.Equal(p.T, "the tip", p.Tip(), l.To)
	worktest.Equal(p.T, "git status", p.Sh("git status --porcelain"), status)
}

func TestALandingNeverOverwritesTheUsersFile(t *testing.T) {
	for name, c := range map[string]struct{ work, user, file, clear string }{
		"modified":            {"echo agent >f", "echo mine >f", "f", "git checkout f"},
		"staged":              {"echo agent >f", "echo mine >f; git add f", "f", "git reset --hard"},
		"modified, to delete": {"rm f", "echo mine >f", "f", "git checkout f"},
		"untracked":           {"echo agent >g", "echo mine >g", "g", "rm g"},
		"ignored":             {"echo agent >g.log", "echo mine >g.log", "g.log", "rm g.log"},
		"file for folder":     {"mkdir g.log; echo agent >g.log/h", "echo mine >g.log", "g.log", "rm g.log"},
		"folder for file":     {"echo agent >g", "mkdir g; echo mine >g/h.log", "g/h.log", "rm -r g"},
		"assumed unchanged":   {"echo agent >f", "git update-index --assume-unchanged f; echo mine >f", "f", "echo base >f"},
		"skipped by git":      {"echo agent >f", "git update-index --skip-worktree f; echo mine >f", "f", "echo base >f"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"f": "base\n", ".gitignore": "*.log\n"})
			l := landing(p, c.work)
			p.Sh(c.user)

			waits(p, l, "uncommitted changes in "+c.file)
			worktest.Equal(t, "the user's file", p.Read(c.file), "mine\n")

			p.Sh(c.clear)
			lands(p, l, "")
		})
	}
}

func TestALandingKeepsWhatTheUserDoesBesideIt(t *testing.T) {
	for name, c := range map[string]struct{ user, status, f string }{
		"edits":       {"echo mine >f; echo new >g", " M f\n?? g", "mine\n"},
		"stages":      {"echo staged >f; git add f; echo mine >f", "MM f", "mine\n"},
		"did it too":  {"echo one >one", "", "base\n"},
		"only stamps": {"touch -t 200001010000 f README", "", "base\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"f": "base\n"})
			l := landing(p, "echo one | tee one README >/dev/null")
			p.Sh(c.user)

			lands(p, l, c.status)

			worktest.Equal(t, "the files", p.Read("f")+p.Read("one")+p.Read("README"), c.f+"one\none\n")
		})
	}
}

func TestALandingWaitsForARebaseOrMerge(t *testing.T) {
	for command, reason := range map[string]string{"rebase": "rebasing", "merge": "merge", "cherry-pick": "cherry-pick"} {
		t.Run(command, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"f": "base\n"})
			p.Sh("git switch -qc side; echo side >f; git commit -qam Side; " +
				"git switch -q main; echo main >f; git commit -qam Main")
			l := landing(p, "touch one")
			p.Sh("! git " + command + " side")

			worktest.Fails(t, p.Env.Checkout.Land(t.Context(), l), reason, "finish or abort")
			worktest.Fails(t, p.Env.Checkout.Obstructed(l), reason)
			worktest.Equal(t, "the tip", p.Tip(), l.From)

			p.Sh("git " + command + " --abort")
			lands(p, l, "")
		})
	}
}

func TestALandingWaitsOnlyForARebaseThatWouldMoveItsBranch(t *testing.T) {
	const linked = "git switch -q --detach; git worktree add -q ../other main; cd ../other; "
	for name, c := range map[string]struct{ user, reason string }{
		"in another worktree":     {linked + "! git rebase side", "rebasing main"},
		"by patches":              {"! git rebase --apply side", "rebasing main"},
		"left for another branch": {"! git rebase side; git checkout -qf side", "rebasing main"},
		"in a moved worktree":     {linked + "! git rebase side; mv ../other ../moved", "rebasing main"},
		"in a second checkout":    {"git worktree add -qf ../other main; ! git -C ../other rebase side", "rebasing main"},
		"of another branch":       {"git config transfer.hideRefs refs; git switch -q side; ! git rebase main", ""},
		"of another, left for it": {"git switch -q side; ! git rebase main; git checkout -qf main", "middle of a rebase"},
		"a bisection":             {"git bisect start main main~2", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", worktest.Files{"f": "base\n"})
			p.Sh("git switch -qc side; echo side >f; git commit -qam Side; " +
				"git switch -q main; echo main >f; git commit -qam Main; git commit -q --allow-empty -m More")
			l := landing(p, "touch one")
			p.Sh(c.user)

			err := p.Env.Checkout.Land(t.Context(), l)

			if c.reason == "" {
				worktest.Must(t, err)
			} else {
				worktest.Fails(t, err, c.reason)
			}
			worktest.Equal(t, "it landed", p.Tip() == l.To, c.reason == "")
		})
	}
}

func TestABranchMovesOnlyWithTheWorktreeThatHasIt(t *testing.T) {
	const linked = "git switch -q --detach; git worktree add -q ../other main; "
	for name, c := range map[string]struct{ user, branch, written, reason string }{
		"a linked one":        {linked, "main", "../other/one", ""},
		"under another name":  {"git symbolic-ref refs/heads/old refs/heads/main", "old", "one", ""},
		"one that is deleted": {linked + "rm -r ../other", "main", "", ""},
		"one on a disk that is away": {
			linked + "git worktree lock ../other; mv ../other ../away", "main", "", "cannot enter",
		},
		"one whose folder is empty": {
			"git switch -q --detach; git worktree add -q --lock disk main; mv disk ../away; mkdir disk",
			"main", "", "cannot enter",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			l := landing(p, "touch one")
			l.Branch = c.branch
			p.Sh(c.user)

			err := p.Env.Checkout.Land(t.Context(), l)

			if c.reason == "" {
				worktest.Must(t, err)
			} else {
				worktest.Fails(t, err, c.reason)
			}
			worktest.Equal(t, "it landed", p.Tip() == l.To, c.reason == "")
			worktest.Equal(t, "written", p.Sh("ls one ../*/one 2>/dev/null | grep -v /repo/ || true"), c.written)
		})
	}
}

func TestALandingKeepsAFileThatIsOnlyInTheIndex(t *testing.T) {
	for staged, work := range map[string]string{"g": "mkdir g; touch g/h", "g/h": "touch g"} {
		t.Run(staged, func(t *testing.T) {
			p := worktest.New(t, "", nil)
			p.Write(worktest.Files{staged: "mine\n"})
			p.Sh("git add g; rm -r g")

			waits(p, landing(p, work), "uncommitted changes in "+staged)

			worktest.Equal(t, "the staged file", p.Sh("git show :"+staged), "mine")
		})
	}
}

func TestALandingKeepsTheUsersIndexFlags(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"a/f": "base\n", "b/f": "base\n"})
	l := landing(p, "echo agent | tee a/f b/f b/g >/dev/null")
	p.Sh("git update-index --skip-worktree a/f; git update-index --assume-unchanged b/f")

	lands(p, l, "")

	worktest.Equal(t, "flags and files", p.Words("git ls-files -v a/f b/f; cat a/f b/f b/g"),
		"S a/f h b/f agent agent agent")
}

func TestALandingThatGitGivesUpOnLeavesTheCheckoutAsItWas(t *testing.T) {
	p := worktest.New(t, "", worktest.Files{"a": "old\n", "gone": "", "z": "old\n", ".gitattributes": "z filter=fussy\n"})
	l := landing(p, "rm gone; for f in a added z; do echo new >$f; done")
	p.Sh("git config filter.fussy.clean cat; git config filter.fussy.required true; " +
		"git config filter.fussy.smudge 'grep -v new'")

	waits(p, l, "fussy")

	worktest.Equal(t, "the checkout", p.Sh("git status --porcelain; cat a z"), "old\nold")
}

// In a reftable, git keeps no file for a cherry-pick or a revert. Git before 2.45 has none, and ignores the variable.
func TestALandingWaitsForAPickInAnyWorktreeAndFormatOfRefs(t *testing.T) {
	for _, holder := range []string{".", "../other"} {
		p := worktest.New(t, "", worktest.Files{"f": "base\n"})
		p.Sh("mkdir ../own; cd ../own; GIT_DEFAULT_REF_FORMAT=reftable git init -q; git pull -q ../repo main; " +
			"test " + holder + " = . || { git switch -q --detach; git worktree add -q " + holder + " main; }; " +
			"cd " + holder + "; ! git cherry-pick HEAD") // it is empty, so the index is clean
		repo, err := git.Open(p.Dir + "/../own")
		worktest.Must(t, err)
		t.Cleanup(repo.Close)

		tip := p.Tip()
		err = checkout.New(repo).Obstructed(checkout.Landing{Branch: "main", From: tip, To: tip, Files: tip})

		worktest.Fails(t, err, "in the middle of a cherry-pick")
	}
}
