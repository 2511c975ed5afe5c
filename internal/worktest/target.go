package worktest

import (
	"errors"
	"testing"

	"ralph/internal/work"
)

// Target describes a work.Target whose deliveries show in the user's checkout.
type Target struct {
	Files Files
	New   func(*Project) work.Target
}

// Test holds the target to the contract.
func (c Target) Test(t *testing.T) {
	runClauses(t, targetContract, func(t *testing.T) targetUnderTest {
		p := New(t, "", c.Files)
		return targetUnderTest{c.New(p), p, c}
	})
}

type targetUnderTest struct {
	work.Target
	p         *Project
	described Target
}

func (s targetUnderTest) tip() string {
	s.p.T.Helper()
	tip, err := s.Tip()
	Must(s.p.T, err)
	return tip
}

// merge returns the landing of some work, whose candidate is built on onto.
func (s targetUnderTest) merge(w *work.Work, onto string) work.Action {
	s.p.T.Helper()
	a := s.p.Action(work.StepMerge)
	a.Onto, a.Task.Phase, a.Task.Work = onto, work.Judging{}, w
	c, err := s.Candidate(a)
	Must(s.p.T, err)
	a.Kind, a.Task.Candidate = work.StepLand, &c
	return a
}

func (s targetUnderTest) landing(script string) work.Action {
	s.p.T.Helper()
	return s.merge(s.p.Work(s.tip(), script), s.tip())
}

var targetContract = []clause[targetUnderTest]{
	{"its tip has the user's files, and keeps still", func(t *testing.T, s targetUnderTest) {
		tip := s.tip()
		Equal(t, "README", s.p.Sh("git show "+tip+":README"), "Start")
		Equal(t, "the tip", s.tip(), tip)
	}},
	{"a candidate is the work on its base, and changes nothing", func(t *testing.T, s targetUnderTest) {
		tip, checkout := s.tip(), s.p.Checkout()
		c := s.landing("echo one >one").Task.Candidate
		Equal(t, "onto, parent and tree", c.Onto+"\n"+s.p.Sh("git rev-parse "+c.Commit+"^ "+c.Commit+"^{tree}"),
			tip+"\n"+tip+"\n"+c.Tree)
		Equal(t, "its files", s.p.Sh("git diff --name-only "+tip+" "+c.Files), "one")
		Equal(t, "obstructed", s.Obstructed(*c), false)
		Equal(t, "the tip and the checkout", s.tip()+s.p.Checkout(), tip+checkout)
	}},
	{"delivery makes that very candidate the tip", func(t *testing.T, s targetUnderTest) {
		a := s.landing("echo one >one; rm README")
		Must(t, s.Deliver(t.Context(), a))
		Equal(t, "the tip", s.tip(), a.Task.Candidate.Commit)
		Equal(t, "the user's files", s.p.Read("one")+s.p.Read("README"), "one\n")
	}},
	{"a later run may repeat a delivery", func(t *testing.T, s targetUnderTest) {
		a := s.landing("echo one >one; echo more >>README")
		Must(t, s.Deliver(t.Context(), a))
		checkout := s.p.Checkout()
		a.Resumed = true
		Must(t, s.described.New(s.p).Deliver(t.Context(), a))
		Equal(t, "the checkout", s.p.Checkout(), checkout)
	}},
	{"a candidate may be built on one that is yet to land", func(t *testing.T, s targetUnderTest) {
		first := s.landing("echo one >one")
		second := s.merge(s.p.Work(s.tip(), "echo two >two"), first.Task.Candidate.Commit)
		Must(t, s.Deliver(t.Context(), first))
		Must(t, s.Deliver(t.Context(), second))
		Equal(t, "the tip", s.tip(), second.Task.Candidate.Commit)
		Equal(t, "the user's files", s.p.Read("one")+s.p.Read("two"), "one\ntwo\n")
	}},
	{"a conflict, or a marker of one, is a failure with no commit", func(t *testing.T, s targetUnderTest) {
		ahead, w := s.landing("echo one >README").Task.Candidate.Commit, s.p.Work(s.tip(), "echo two >README")
		marked := &work.Work{Base: w.Base, Commit: w.Commit, Markers: []string{"README"}}
		for _, a := range []work.Action{s.merge(w, ahead), s.merge(marked, s.tip())} {
			c := a.Task.Candidate
			if c.Failure == nil || !c.Failure.Conflict || c.Commit != "" || c.Onto != a.Onto {
				t.Fatalf("the candidate is %+v", c)
			}
			Contains(t, "the failure", c.Failure.Summary, "README")
		}
	}},
	{"it holds back what would overwrite the user's edit, until that is gone", func(t *testing.T, s targetUnderTest) {
		a := s.landing("echo theirs >README; echo one >one")
		s.p.Write(Files{"README": "mine\n"})
		tip, checkout := s.tip(), s.p.Checkout()

		err := s.Deliver(t.Context(), a)
		hold, held := errors.AsType[*work.Hold](err)
		if !held || hold.Cause != work.InCheckout || len(hold.Paths) == 0 {
			t.Fatalf("got %#v, want a hold with paths to watch", err)
		}
		Contains(t, "the reason", hold.Reason, "README")
		Equal(t, "the tip and the checkout", s.tip()+s.p.Checkout(), tip+checkout)
		Equal(t, "obstructed", s.Obstructed(*a.Task.Candidate), true)

		s.p.Sh("git checkout -q README")
		Equal(t, "still obstructed", s.Obstructed(*a.Task.Candidate), false)
		Must(t, s.Deliver(t.Context(), a))
		Equal(t, "README", s.p.Read("README"), "theirs\n")
	}},
	{"it keeps the user's other edits", func(t *testing.T, s targetUnderTest) {
		a := s.landing("echo one >one")
		s.p.Write(Files{"README": "mine\n", "loose": "too\n"})
		Must(t, s.Deliver(t.Context(), a))
		Equal(t, "the user's files", s.p.Read("README")+s.p.Read("loose")+s.p.Read("one"), "mine\ntoo\none\n")
	}},
	{"it keeps what the user commits meanwhile", func(t *testing.T, s targetUnderTest) {
		a := s.landing("echo one >one")
		s.p.Sh("echo mine >README; git commit -qam Mine")
		checkout := s.p.Checkout()
		err := s.Deliver(t.Context(), a)
		if errors.Is(err, work.ErrMoved) {
			Equal(t, "the checkout", s.p.Checkout(), checkout)
			err = s.Deliver(t.Context(), s.merge(a.Task.Work, s.tip()))
		}
		Must(t, err)
		Equal(t, "the user's files", s.p.Read("README")+s.p.Read("one"), "mine\none\n")
		Contains(t, "the branch", s.p.Sh("git log --format=%s main"), "Mine")
	}},
}
