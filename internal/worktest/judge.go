package worktest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"ralph/internal/work"
)

// Judge describes a work.Judge that passes work which only adds the file "good".
type Judge struct {
	Config string
	Files  Files
	// New may prepare the project too, as by writing a hook.
	New func(*Project) work.Judge
	// Define, if set, changes the task.
	Define func(*work.Definition)

	Bad      string        // a script that makes work which it does not pass
	Decision work.Decision // on that work
	Evidence string        // is in the failure or the findings
}

// Test holds the judge to the contract.
func (c Judge) Test(t *testing.T) {
	runClauses(t, judgeContract, func(t *testing.T) judgeUnderTest {
		p := New(t, c.Config, c.Files)
		return judgeUnderTest{c.New(p), p, c}
	})
}

const goodWork = "echo good >good"

type judgeUnderTest struct {
	judge work.Judge
	p     *Project
	Judge
}

func (s judgeUnderTest) action(script string) work.Action {
	s.p.T.Helper()
	a := s.p.Judging(s.judge.Step(), script)
	if s.Define != nil {
		s.Define(&a.Def)
	}
	return a
}

// verdict requires one that core can take.
func (s judgeUnderTest) verdict(script string) work.Verdict {
	t := s.p.T
	t.Helper()
	v, err := s.judge.Judge(t.Context(), s.action(script))
	Must(t, err)
	Equal(t, "it has a failure", v.Failure != nil, v.Decision == work.SendBack)
	Equal(t, "it has findings", len(v.Findings) > 0, v.Decision == work.HoldForPerson)
	Equal(t, "it counts a turn", v.Turn != nil, s.judge.Step() == work.StepRead)
	if s.judge.Step() != work.StepAmend {
		Equal(t, "its amendment", v.Amendment, work.Amendment{})
	}
	return v
}

// Evidence returns all that a verdict says against the work.
func Evidence(v work.Verdict) string {
	f := cmp.Or(v.Failure, &work.Failure{})
	return strings.TrimSpace(f.Summary + "\n" + f.Output + "\n" + strings.Join(v.Findings, "\n"))
}

var judgeContract = []clause[judgeUnderTest]{
	{"a run can plan for it", func(t *testing.T, s judgeUnderTest) {
		step, steps := s.judge.Step(), []work.StepKind{work.StepAmend, work.StepMerge, work.StepTest, work.StepRead}
		Equal(t, "judges are asked at its step", slices.Contains(steps, step), true)
		if versioned, ok := s.judge.(work.Versioned); ok {
			Equal(t, "its version in another run", s.New(s.p).(work.Versioned).Version(), versioned.Version())
		}
		if preflighter, ok := s.judge.(work.Preflighter); ok {
			Must(t, preflighter.Preflight(t.Context(), []work.Definition{s.action(goodWork).Def}))
		}
	}},
	{"it gives evidence against bad work, and holds none of that against the next", func(t *testing.T, s judgeUnderTest) {
		v := s.verdict(s.Bad)
		Equal(t, "the decision on bad work", v.Decision, s.Decision)
		Contains(t, "the evidence", Evidence(v), s.Evidence)
		Equal(t, "the decision on good work", s.verdict(goodWork).Decision, work.Pass)
		Equal(t, "the decision on bad work again", s.verdict(s.Bad).Decision, s.Decision)
	}},
	{"it leaves the checkout alone, and keeps no workspace", func(t *testing.T, s judgeUnderTest) {
		checkout := s.p.Checkout()
		s.verdict(goodWork)
		s.verdict(s.Bad)
		Equal(t, "the checkout", s.p.Checkout(), checkout)
		Equal(t, "claimed workspaces", s.p.Claimed(), "")
	}},
	{"it judges as many tasks at once as a run gives it", func(t *testing.T, s judgeUnderTest) {
		var judging sync.WaitGroup
		defer judging.Wait()
		for want, a := range map[work.Decision]work.Action{work.Pass: s.action(goodWork), s.Decision: s.action(s.Bad)} {
			judging.Go(func() {
				v, err := s.judge.Judge(t.Context(), a)
				Equal(t, "the error", err, nil)
				Equal(t, "the decision", v.Decision, want)
			})
			if s.p.Env.Shared { // a run lends the checkout to one step at a time
				judging.Wait()
			}
		}
	}},
	{"cut short, it neither passes bad work nor blames good", func(t *testing.T, s judgeUnderTest) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		for script, right := range map[string]work.Decision{goodWork: work.Pass, s.Bad: s.Decision} {
			v, err := s.judge.Judge(ctx, s.action(script))
			if err == nil && v.Decision != right && (v.Decision != work.CouldNotRun || v.Failure != nil) {
				t.Errorf("the verdict on %q is %+v", script, v)
			}
		}
		Equal(t, "claimed workspaces", s.p.Claimed(), "")
	}},
}
