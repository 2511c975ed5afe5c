package core

import (
	"cmp"
	"slices"
)

// The landing queue is speculative. Each candidate is built on the nearest one
// ahead that may yet land, and is checked at the same time as it. A candidate
// counts, for or against its item, only when what it was built on is the tip.
//
// A failure wastes every check behind it. So, like TCP's, the queue's window
// halves at each failure and grows by one at each landing.

func (s *State) enqueue(it *Item) {
	it.Candidate = nil
	if !slices.Contains(s.Queue, it.ID) {
		s.Queue = append(s.Queue, it.ID)
	}
}

func (s *State) pruneQueue() {
	s.Queue = slices.DeleteFunc(s.Queue, func(id string) bool {
		it := s.Items[id]
		leaves := it.Step != StepLand && !s.wantsCheck(it)
		if leaves {
			it.Candidate = nil
		}
		return leaves
	})
}

// soundQueue returns the head of the queue whose candidates are built on the
// right commit, and the commit that the next one must be built on.
func (s *State) soundQueue() (sound []string, onto string) {
	onto = s.Tip
	for i, id := range s.Queue {
		it := s.Items[id]
		if it.Candidate == nil || it.Candidate.Onto != onto {
			return s.Queue[:i], onto
		}
		if s.builtOn(it) {
			onto = it.Candidate.Commit
		}
	}
	return s.Queue, onto
}

// builtOn reports whether those behind the item count on its landing.
func (s *State) builtOn(it *Item) bool {
	return it.Step == StepLand || it.Candidate.Failure == nil && s.mayLand(it)
}

// windowIsFull reports whether one more candidate would rest on too many verdicts that are not yet in.
func (s *State) windowIsFull(sound []string) bool {
	unproven := 0
	for _, id := range sound {
		if it := s.Items[id]; s.builtOn(it) && (unproven > 0 || !it.Candidate.Passed) {
			unproven++
		}
	}
	return s.Run.Window > 0 && unproven >= s.Run.Window
}

func (s *State) narrow() {
	s.Run.Window = max(1, cmp.Or(s.Run.Window, s.Run.Rules.MaxParallelChecks)/2)
}

func (s *State) widen() {
	if s.Run.Window++; s.Run.Window == 1 || s.Run.Window >= s.Run.Rules.MaxParallelChecks {
		s.Run.Window = 0
	}
}

// nextInQueue decides the queue's next move, if it has one.
func (s *State) nextInQueue(busy load) Event {
	sound, onto := s.soundQueue()
	mayCheck := busy.checks < s.Run.Rules.MaxParallelChecks && busy.hasRoom(s.Run.Rules)
	for _, id := range sound {
		it := s.Items[id]
		switch c := it.Candidate; {
		case it.Step != "":
		case !c.Passed && c.Failure == nil:
			if mayCheck && !busy.checkout {
				return Began{On: On{id}, Step: StepCheck, ID: s.nextID(it), Shared: s.Run.Rules.Shared}
			}
		case c.Passed && s.wantsReview(it) && !s.AwaitsReviewer(it):
			if mayCheck && s.hasShare() {
				return Began{On: On{id}, Step: StepReview, ID: s.nextID(it), Agent: s.firstAvailable(s.reviewersFor(it))}
			}
		case c.Onto != s.Tip || busy.landing:
		case c.Passed && s.mayLand(it):
			if !busy.checkout {
				return Began{On: On{id}, Step: StepLand, Shared: s.Run.Rules.Shared}
			}
		default:
			return Judged{On{id}, c.Failure}
		}
	}
	// A candidate that no check is free for would only go stale.
	if !mayCheck || busy.merging || s.windowIsFull(sound) {
		return nil
	}
	if len(sound) < len(s.Queue) {
		if it := s.Items[s.Queue[len(sound)]]; it.Step == "" {
			return s.prepare(it, onto, busy)
		}
		return nil
	}
	for it := range s.Active() {
		if it.Step == "" && it.Candidate == nil && s.wantsCheck(it) {
			return s.prepare(it, onto, busy)
		}
	}
	return nil
}

// Merged ends StepMerge.
type Merged struct {
	On
	Candidate Candidate `json:"candidate"`
}

func (e Merged) apply(s *State) {
	it := s.Items[e.Task]
	it.Step = ""
	if c := e.Candidate; slices.Contains(s.Queue, it.ID) {
		c.Passed = c.Failure == nil && c.Tree == it.Passed
		it.Candidate = &c
	}
}

// Checked ends StepCheck. The verdict is provisional until Judged or Landed.
type Checked struct {
	On
	Failure *Failure `json:"failure,omitempty"`
	// Early lets those behind be rebuilt while the step goes on to find out
	// whether the check failed before the work too.
	Early bool `json:"early,omitempty"`
}

func (e Checked) apply(s *State) {
	it := s.Items[e.Task]
	if !e.Early {
		it.Step = ""
	}
	if c := it.Candidate; c != nil {
		c.Passed, c.Failure = e.Failure == nil, e.Failure
		if c.Passed {
			it.Passed = c.Tree
		}
	}
}

// Judged makes a verdict count, for a candidate that does not land: it failed,
// or it passed and needs a person.
type Judged struct {
	On
	Failure *Failure `json:"failure,omitempty"`
}

func (e Judged) apply(s *State) {
	it := s.Items[e.Task]
	if it.Undo {
		s.dropUndo(it, *e.Failure)
		return
	}
	forReal := s.upForJudgement(it)
	if it.Check, it.Failure = false, e.Failure; it.Hooked != nil && it.Hooked.Refusal != nil {
		it.Hooked = nil // asked again, a hook may think again
	}
	switch {
	case e.Failure != nil && forReal:
		if it.Candidate != nil && it.Candidate.Commit != "" { // a conflict wastes no check
			s.narrow()
		}
		s.fail(it, *e.Failure)
	case e.Failure == nil:
		if it.Findings = it.Candidate.Findings; it.Worked && it.needsApproval() && (!it.approved() || !it.cleared()) {
			it.Approval = Due
		}
	}
}

// Landed ends StepLand: the candidate is the tip, and the plan has its tick.
type Landed struct {
	On
	Commit string `json:"commit"`
}

func (e Landed) apply(s *State) {
	it := s.Items[e.Task]
	s.Tip, s.Run.Streak = e.Commit, Streak{}
	s.widen()
	if it.Undo {
		it.Step, it.Mark, it.Progress = "", Open, Progress{Worked: it.Checkpoint}
		return
	}
	it.Step, it.Mark, it.Commit = "", Done, e.Commit
	it.Worked, it.Work, it.Ref, it.Candidate, it.Failure = false, nil, "", nil, nil
	it.closeOut()
}

// Held ends a StepLand that would have harmed the user's checkout.
type Held struct {
	On
	Hold Hold `json:"hold"`
}

func (e Held) apply(s *State) {
	it := s.Items[e.Task]
	if it.Step, it.Check = "", false; it.Undo {
		s.dropUndo(it, Failure{Summary: e.Hold.Reason})
	} else {
		it.Hold = &e.Hold
	}
}

// Freed lifts an item's hold.
type Freed struct{ On }

func (e Freed) apply(s *State) { s.Items[e.Task].Hold = nil }
