package schedule

import (
	"slices"

	"ralph/internal/core"
	"ralph/internal/work"
)

// queue is the landing queue of one branch, which is speculative. Each candidate is built on
// the nearest one ahead that may yet land, and is tested at the same time as it.
// A candidate counts, for or against its task, only when it was built on the tip.
//
// A failure wastes every test behind it. So, like TCP's, the queue's window
// halves at each failure and grows by one at each landing.
type queue struct {
	s           *core.State
	branch, tip string
}

// queues returns those of the branches that have a task under way, and are ready for it.
func queues(s *core.State) (all []queue) {
	for t := range s.Ranking().Active() {
		if q := queueOf(t); !lacksBranch(t) && !slices.Contains(all, q) {
			all = append(all, q)
		}
	}
	return all
}

func queueOf(t core.Task) queue { return queue{t.State, t.Branch, t.Tip()} }

// lacksBranch reports whether the task has a branch of its own, which the target has yet to make ready.
func lacksBranch(t core.Task) bool { return t.Branch != "" && t.Tip() == "" }

func (q queue) ids() []string {
	return slices.DeleteFunc(slices.Clone(q.s.Queue), func(id string) bool { return q.s.Tasks[id].Branch != q.branch })
}

// sound returns the head of the queue whose candidates are built on the right
// commit, and the commit that the next one must be built on.
func (q queue) sound() (sound []string, onto string) {
	ids, onto := q.ids(), q.tip
	for i, id := range ids {
		t := q.s.Task(id)
		if t.Candidate == nil || t.Candidate.Onto != onto {
			return ids[:i], onto
		}
		if expectedToLand(t) {
			onto = t.Candidate.Commit
		}
	}
	return ids, onto
}

func expectedToLand(t core.Task) bool {
	return t.Doing() == work.StepLand || t.Candidate.Failure == nil && t.MayLand()
}

// unlanded returns a commit of the task's queue, or "" if that is the tip.
func unlanded(t core.Task, commit string) string {
	if commit == t.Tip() {
		return ""
	}
	return commit
}

// Suspect returns the task, if any, on whose candidate a step of t could not be done.
// Another try would be no use until that has landed or changed, so t waits.
func Suspect(t core.Task) string {
	if t.BrokeOn == "" {
		return ""
	}
	sound, _ := queueOf(t).sound()
	for _, id := range sound {
		if under := t.State.Task(id); under.Candidate.Commit == t.BrokeOn && expectedToLand(under) {
			return id
		}
	}
	return ""
}

// windowIsFull reports whether one more candidate would rest on too many verdicts that are not yet in.
func (q queue) windowIsFull(sound []string) bool {
	unproven := 0
	for _, id := range sound {
		if t := q.s.Task(id); expectedToLand(t) && (unproven > 0 || !t.Candidate.Passed) {
			unproven++
		}
	}
	return q.s.Run.Window > 0 && unproven >= q.s.Run.Window
}

// next decides the queue's next move, if it has one.
func (q queue) next(busy load) core.Event {
	s, rules := q.s, q.s.Run.Rules
	sound, onto := q.sound()
	mayTest := busy.checks < rules.MaxParallelChecks && busy.hasRoom(rules)
	failing := false // one ahead has just failed on the tip, and would be checked again if that moved
	for _, id := range sound {
		t := s.Task(id)
		switch c := t.Candidate; {
		case t.Step != nil:
			failing = failing || t.Doing() == work.StepTest && c.Failure != nil && c.Onto == q.tip
		case !c.Passed && c.Failure == nil:
			if mayTest && !busy.checkout {
				return begin(t, work.Step{Kind: work.StepTest, Shared: rules.Shared, Under: unlanded(t, c.Onto)})
			}
		case s.Unmet(t.Task) != nil && !t.Undoing() && !t.Asked.Check: // no review is paid for, and nothing counts, yet
		case c.Passed && t.WantsReading() && !s.AwaitsReader(t.Task):
			if mayTest && core.HasShare(s) {
				by := rules.Author(s.Pauses.FirstAvailable(t.Readers()), "")
				return begin(t, work.Step{Kind: work.StepRead, Agent: by.Agent, Model: by.Model, Under: unlanded(t, c.Onto)})
			}
		case c.Onto != q.tip || busy.landing:
		case c.Passed && t.MayLand():
			if !busy.checkout && !failing {
				return core.Began{On: core.On{Task: id}, Step: work.Step{Kind: work.StepLand, Shared: rules.Shared}}
			}
		case refusedOnLostBase(t):
			if mayTest {
				return begin(t, work.Step{Kind: work.StepAmend, Onto: q.tip})
			}
		default:
			return core.VerdictCounted{On: core.On{Task: id}, Failure: c.Failure}
		}
	}
	// A candidate that cannot be tested now would only go stale.
	if !mayTest || busy.merging || q.windowIsFull(sound) {
		return nil
	}
	if ids := q.ids(); len(sound) < len(ids) {
		return towardsCandidate(s.Task(ids[len(sound)]), onto, busy)
	}
	for t := range s.Ranking().Active() {
		if t.Step == nil && t.Candidate == nil && t.Branch == q.branch && t.WantsQueue() && Suspect(t) == "" {
			return towardsCandidate(t, onto, busy)
		}
	}
	return nil
}

// refusedOnLostBase reports whether a hook has refused the task's work on top of other work that will not land.
func refusedOnLostBase(t core.Task) bool {
	v := t.Verdicts
	return v.Amended != nil && v.Amended.Failure != nil && v.AmendedOn != "" && t.Early.SentBack != "" && !t.Undoing()
}

// towardsCandidate has work amended before it joins the queue, since what a
// formatter rewrites must be in the tree that is tested.
func towardsCandidate(t core.Task, onto string, busy load) core.Event {
	switch rules, under := t.State.Run.Rules, unlanded(t, onto); {
	case t.Step != nil, Suspect(t) != "":
	case !rules.Amends || t.Verdicts.Amended != nil || t.Undoing():
		return core.Began{On: core.On{Task: t.ID}, Step: work.Step{Kind: work.StepMerge, Onto: onto, Under: under}}
	case under != "" && (t.State.Unmet(t.Task) != nil || len(t.Early.On) > 0) && t.Work != nil && !rules.Shared:
		// The tip lacks what it stands on.
		return begin(t, work.Step{Kind: work.StepAmend, Onto: t.Work.Base, Under: under})
	case !busy.checkout:
		return begin(t, work.Step{Kind: work.StepAmend, Onto: t.Tip(), Shared: rules.Shared})
	}
	return nil
}
