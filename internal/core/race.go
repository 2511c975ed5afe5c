package core

import (
	"slices"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// A task has lost a race if its work conflicts with what has landed meanwhile, or fails only with that. From the
// start of its next turn it is the leader: no other work joins the queue ahead of it, except at a person's word.

// freeRaces bounds what a task may lose at no attempt. After the first, only a person or another program can beat it.
const freeRaces = 3

// excuse gives back the attempt of a failure that is not the agent's doing, and reports whether it was one.
func excuse(t Task, f *work.Failure) bool {
	if t.IsTry() || t.ReadOnly {
		return false
	}
	if f.Race {
		t.Races++
	}
	switch {
	case t.Early.SentBack != "":
		f.Carried = true
		waste(t)
	case f.Race && t.Races <= freeRaces:
		phase.Refund(t.Task)
	default:
		return false
	}
	return true
}

// settleLead ends the lead of a task that has landed, is sent back, or waits for anything but ralph.
func settleLead(s *State) {
	if s.Leader == "" {
		return
	}
	t := s.Task(s.Leader)
	moves := t.Step != nil || !t.saved() || t.Workspace.Is(work.Ready) && t.MayStart() || t.WantsQueue()
	if !moves || t.Races == 0 || !t.movable() || !t.automatic() {
		s.Leader = ""
		for other := range s.Active() {
			other.Overdue = other.Judging()
		}
	}
}

// Yields reports whether the task's work must keep out of the queue, since it would not be built on the leader's.
func Yields(t Task) bool {
	s := t.State
	if s.Leader == "" || s.Leader == t.ID || s.Tasks[s.Leader].Branch != t.Branch || t.IsTry() || t.approved() {
		return false
	}
	leader := s.Task(s.Leader)
	lead, own := slices.Index(s.Queue, leader.ID), slices.Index(s.Queue, t.ID)
	aheadOfLeader := lead < 0 || 0 <= own && own < lead
	leaderHeldUp := leader.Candidate != nil && (leader.Candidate.Failure != nil || !leader.MayLand())
	return aheadOfLeader || leaderHeldUp
}
