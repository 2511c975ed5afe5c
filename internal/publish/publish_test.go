package publish_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestPushTellsARefusalFromABadMoment(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main")
	land(p, "T1")
	push := func(hook string) error {
		p.Write(worktest.Files{"../remote/hooks/pre-receive": "#!/bin/sh\n" + hook})
		return publish.Push(t.Context(), p.Env.Repo, "origin", "main")
	}
	for says, refused := range map[string]bool{"Try later": false, "GH006": true, "This branch is protected": true} {
		err := push("echo " + says + "; false")
		worktest.Fails(t, err, says)
		worktest.Equal(t, says+" is a refusal", errors.Is(err, publish.ErrRefused), refused)
	}
	worktest.Must(t, push("true"))
	worktest.Equal(t, "the remote", p.Sh("git -C ../remote rev-parse main"), p.Tip())
}

func TestNamesAndHookOutputAreNotTheRemotesAnswer(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main")
	land(p, "T1")
	p.Write(worktest.Files{
		"../remote/hooks/pre-receive": "#!/bin/sh\nread old new ref; echo Try $ref or ${ref#refs/heads/} later; false",
		".git/hooks/pre-push":         "#!/bin/sh\necho ok: guests are not allowed, and a request timed out",
	})
	for _, to := range []string{"origin", "../it is protected, timed out"} {
		for _, branch := range []string{"protected", "fix/protected-routes", "GH006", "prohibited"} {
			err := remote.PushBranch(t.Context(), p.Env.Repo, to, branch, p.Tip())
			if err == nil || remote.IsRefusal(err) || remote.IsOutage(err) || errors.Is(err, remote.ErrHook) {
				t.Errorf("%s on %s: %v", branch, to, err)
			}
		}
	}
	p.Sh("rm ../remote/hooks/pre-receive; " +
		"git -C ../remote config core.bare false; git -C ../remote symbolic-ref HEAD refs/heads/main")
	err := remote.PushBranch(t.Context(), p.Env.Repo, "origin", "main", p.Tip())
	worktest.Equal(t, "a branch that is checked out there is refused", remote.IsRefusal(err), true)
}

func TestPusherTriesAgainOnlyWhereThatMayHelp(t *testing.T) {
	down := errors.New("down")
	for name, c := range map[string]struct {
		answers        []error // the last goes on for ever
		pushes, gaveUp int
		want           error
	}{
		"a bad moment": {[]error{down, nil}, 2, 0, nil},
		"an outage":    {[]error{down}, 4, 1, down},
		"a refusal":    {[]error{publish.ErrRefused}, 1, 1, publish.ErrRefused},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				pushes, gaveUp := 0, 0
				p := publish.StartPusher(t.Context(), func(context.Context) error {
					pushes++
					return c.answers[min(pushes, len(c.answers))-1]
				}, func() { gaveUp++ })
				p.Request()
				worktest.Equal(t, "the outcome", p.Finish(), c.want)
				worktest.Equal(t, "pushes", pushes, c.pushes)
				worktest.Equal(t, "times that it gave up", gaveUp, c.gaveUp)
			})
		})
	}
}

func TestRequestsDuringAPushWaitForNothingAndMakeOneMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pushes, slow := 0, make(chan struct{})
		p := publish.StartPusher(t.Context(), func(context.Context) error { <-slow; pushes++; return nil }, nil)
		for range 5 {
			p.Request()
			synctest.Wait()
		}
		close(slow)
		worktest.Must(t, p.Finish())
		worktest.Equal(t, "pushes", pushes, 2)
	})
}

// land adds a commit as ralph does.
func land(p *worktest.Project, task string) {
	p.Sh("git update-ref -m 'ralph: land' HEAD " +
		"$(git commit-tree -p HEAD -m Work -m 'Ralph-Task: " + task + "' HEAD^{tree})")
}

func withOrigin(t *testing.T) *worktest.Project {
	p := worktest.New(t, "", nil)
	p.Sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main")
	return p
}

func TestPushLeavesTheUsersCommits(t *testing.T) {
	const commit = "echo x >x; git add x; git commit -qm Mine; "
	for script, refused := range map[string]bool{
		commit: true,
		"echo x >x; git add x; git commit -q --amend --no-edit; GIT_COMMITTER_NAME=Later git rebase -qf HEAD~": true,
		"GIT_COMMITTER_NAME=Later git rebase -qf HEAD~":                                                        false,
		"echo x >x; git add x; git commit -q --amend --no-edit; git reset -q --hard HEAD@{1}":                  false,
		"git config i18n.logOutputEncoding UTF-16":                                                             false,
		"echo x >x; git add x; git commit -q --amend --no-edit":                                                true,
		commit + "git init -q --bare ../b; git remote add origin2 ../b; git push -q origin2 main":              true,
		commit + "git push -q origin main:refs/ralph/fleet/x":                                                  true,
		commit + "git push -q origin main:topic":                                                               false,
		commit + "git push -q ../remote main":                                                                  false,
		"git config push.followTags true; git tag -am Mine mine":                                               false,
	} {
		p := withOrigin(t)
		land(p, "T1")
		p.Sh(script)
		land(p, "T2")
		err := publish.Push(t.Context(), p.Env.Repo, "origin", "main")
		worktest.Equal(t, script+" is refused", errors.Is(err, remote.ErrUnpushed), refused)
		worktest.Equal(t, script+" is pushed", p.Sh("git -C ../remote rev-parse main") == p.Tip(), !refused)
		worktest.Equal(t, "tags", p.Sh("git -C ../remote tag"), "")
	}
}

func TestEveryPushRunsTheHook(t *testing.T) {
	p := withOrigin(t)
	land(p, "T1")
	origin, _ := remote.Named(p.Env.Repo, "origin")
	worktest.Must(t, origin.Put(t.Context(), "refs/ralph/old", "origin/main"))
	p.Write(worktest.Files{".git/hooks/pre-push": "#!/bin/sh\necho Keys are not allowed; false"})
	before := p.Sh("git ls-remote origin")
	for what, err := range map[string]error{
		"a branch":   publish.Push(t.Context(), p.Env.Repo, "origin", "main"),
		"work":       origin.Put(t.Context(), "refs/ralph/new", p.Tip()),
		"a deletion": origin.Delete(t.Context(), []string{"refs/ralph/old"}),
	} {
		worktest.Fails(t, err, "Keys are not allowed")
		worktest.Equal(t, what+" is refused by the hook", errors.Is(err, remote.ErrHook), true)
	}
	worktest.Equal(t, "the remote", p.Sh("git ls-remote origin"), before)
}

func TestACommitIsPublishedOnlyWhereThePushGoes(t *testing.T) {
	const pushURL, both = "git remote set-url --push origin ../public", "git remote set-url --add origin ../public"
	const rewrite = "git config url.../public.pushInsteadOf ../remote"
	const shared = "git push -q ../public main; "
	for _, c := range []struct {
		to, script string
		refused    bool
	}{
		{"origin", pushURL, true},
		{"origin", both, true},
		{"origin", rewrite, true},
		{"../remote", rewrite, true},
		{"origin", rewrite + "; git config url.../remote.insteadOf ../public", true}, // which would mislead a fetch
		{"origin", shared + both, false},
		{"origin", shared + "ln -s public ../a=b; git remote set-url --push origin ../a=b", false}, // as in a password
		// The branch that has the commit has since moved on, to one that this clone lacks.
		{"origin", "git push -q ../public main:topic; " + pushURL + "; cd ../public; " +
			"git branch -f topic $(git commit-tree -p topic -m Later topic^{tree})", false},
	} {
		p := withOrigin(t)
		p.Sh("git clone -q --bare . ../public; git commit -q --allow-empty -m Mine; git push -q origin main")
		known := p.Tip()
		p.Sh(c.script)
		land(p, "T1")
		out := remote.Outgoing{Repo: p.Env.Repo, Remote: c.to, Commit: p.Tip(), Branch: "main", Known: []string{known}}
		err := publish.PushCommit(t.Context(), out)
		worktest.Equal(t, c.script+" is refused", errors.Is(err, remote.ErrUnpushed), c.refused)
		worktest.Equal(t, c.script+" is pushed", p.Sh("git -C ../public rev-parse main") == p.Tip(), !c.refused)
	}
}
