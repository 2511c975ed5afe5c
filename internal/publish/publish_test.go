package publish_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"ralph/internal/publish"
	"ralph/internal/worktest"
)

func TestMain(m *testing.M) { worktest.Main(m) }

func TestPushTellsARefusalFromABadMoment(t *testing.T) {
	p := worktest.New(t, "", nil)
	p.Sh("git init -q --bare ../remote; git remote add origin ../remote")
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
