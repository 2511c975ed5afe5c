package pulls

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"ralph/internal/core"
	"ralph/internal/forge"
	"ralph/internal/project"
	"ralph/internal/work"
	"ralph/internal/worktest"
)

var errOutage = &forge.Error{Kind: forge.ErrOutage, Wait: time.Second}

// downUntil is a forge that cannot be reached before a time.
type downUntil struct {
	forge.Forge
	time time.Time
}

func (f downUntil) Repository(context.Context) (forge.Repository, error) {
	if time.Now().Before(f.time) {
		return forge.Repository{}, errOutage
	}
	return forge.Repository{}, nil
}

func TestAnOutageIsWaitedOutUnlessItIsOneIssuesAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := downUntil{time: time.Now().Add(time.Hour)}
		s := &Site{forge: f, env: &project.Env{Flags: project.Flags{Follow: true}}, Tell: func(string) {}}
		worktest.Must(t, s.retryOne(t.Context(), func() error {
			_, err := f.Repository(t.Context())
			return err
		}))

		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if err := s.retryOne(ctx, func() error { return errOutage }); !errors.Is(err, errOutage) {
			t.Errorf("an issue on which the forge always fails gives %v", err)
		}
	})
}

func TestAnIssuesUsageCountsEachTryOnce(t *testing.T) {
	run := core.New()
	spent := map[string]int64{"issue-1": 1, "issue-1-v2": 20, work.TryID("issue-1-v2", 1): 20, "issue-12": 300}
	for id, tokens := range spent {
		run.Tasks[id] = &work.Task{Spec: work.Spec{ID: id}, Usage: work.Usage{Input: tokens}}
	}
	worktest.Equal(t, "tokens", usageOf(run, 1).Input, 21)
}

func TestIssuesThatAreLongGoneAreNotHeld(t *testing.T) {
	d := Issues{shown: map[int]project.Pull{
		1: {Issue: project.Issue{Number: 1, Left: time.Now().AddDate(0, -1, 0)}},
		2: {Issue: project.Issue{Number: 2, Left: time.Now()}},
	}}
	d.hideLongGone()
	if pulls := d.Pulls(); len(pulls) != 1 || pulls[0].Issue.Number != 2 {
		t.Errorf("it holds %v", pulls)
	}
}

func TestAVisitInTheSecondOfAChangeDoesNotStandInForTheOneAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := &issue{Request: &Request{}}
		i.noteChange()
		over := time.Now().Add(time.Second)
		for range 2 { // for the change, and then for a task that has moved
			i.planNextVisit(time.Now(), true)
			worktest.Equal(t, "the next visit is when the second is over", i.again.Equal(over), true)
		}
		i.planNextVisit(over, true)
		worktest.Equal(t, "another visit is due", !i.again.IsZero(), false)
	})
}
