package core

import (
	"fmt"
	"slices"
)

// Next returns the next decision, or nil if there is none until a step reports
// back. Apply it before asking again.
func (s *State) Next() Event {
	busy, tidy := s.survey()
	if tidy != nil {
		return tidy
	}
	if s.aborted() {
		return nil
	}
	if e := s.nextInQueue(busy); e != nil {
		return e
	}
	if e := s.nextTurn(busy); e != nil {
		return e
	}
	return s.giveUpWaiting()
}

// load counts the steps in flight.
type load struct {
	turns, checks, workspaces int
	merging, landing          bool
	failing                   bool // a candidate has a failure that is yet to be judged
	vacating                  int  // workspaces that are being saved or given back
	promised                  int  // turns whose workspace is open or opening
	checkout                  bool // a step or a desk has the user's checkout to itself
}

// hasRoom keeps the pool to one workspace for each turn and check that may run.
func (l load) hasRoom(r Rules) bool { return l.workspaces < r.MaxParallelTurns+r.MaxParallelChecks }

// hasRoomToOpen is stricter if nothing is checked: a turn's workspace then falls vacant sooner
// than another could be made. It waits to hear of a conflict too, since that is repaired there.
func (l load) hasRoomToOpen(r Rules) bool {
	verdictDue := l.merging || l.failing && (l.landing || l.checks > 0)
	return l.hasRoom(r) && (!r.Unchecked || !verdictDue && l.turns+l.vacating < r.MaxParallelTurns)
}

// survey counts what is in flight, unless it finds a workspace to save or give
// back. That comes before all else, and even when the run is aborted.
func (s *State) survey() (busy load, tidy Event) {
	for it := range s.Active() {
		busy.checkout = busy.checkout || it.Step != "" && it.InCheckout || it.Desk != nil && it.Desk.Shared
		busy.failing = busy.failing || it.Candidate != nil && it.Candidate.Failure != nil
		if it.Step == StepOpen && s.wantsTurn(it) || it.Step == "" && it.Desk != nil && it.Desk.Primed {
			busy.promised++
		}
		switch it.Step {
		case StepOpen, StepTurn:
			busy.turns++
			busy.workspaces++
		case StepHook, StepCheck, StepReview:
			busy.checks++
			busy.workspaces++
		case StepCollect, StepRelease:
			busy.vacating++
			busy.workspaces++
		case StepMerge:
			busy.merging = true
		case StepLand:
			busy.landing = true
		default:
			if it.Desk != nil && it.Desk.Primed {
				busy.workspaces++
			}
			if step := s.deskStep(it); step != "" && tidy == nil {
				tidy = Began{On: On{it.ID}, Step: step}
			}
		}
	}
	return busy, tidy
}

func (s *State) deskStep(it *Item) Step {
	switch desk := it.Desk; {
	case desk == nil:
	case desk.Stale:
		return StepCollect
	case it.Occupied && it.Mark != Open && !desk.Shared: // it goes when the person does
	case it.Mark != Open, !desk.Shown && (!desk.Primed || !s.mayStart(it)):
		return StepRelease
	}
	return ""
}

// nextTurn starts a turn, or opens a workspace for one or for a person. Items
// that were begun go first, so that work is finished before more is started.
func (s *State) nextTurn(busy load) Event {
	slotFree := busy.turns < s.Run.Rules.MaxParallelTurns && s.hasShare()
	var best *Item
	for it := range s.Active() {
		switch {
		case it.Step != "":
		case !s.mayStart(it):
			// People do not queue behind agents, but they do take turns with each other.
			if it.Desk == nil && s.wantsDesk(it) && s.Run.Stop == nil && !s.wantsCheck(it) && busy.turns <= s.Run.Rules.MaxParallelTurns {
				return Began{On: On{it.ID}, Step: StepOpen, ID: s.nextID(it), Onto: s.Tip}
			}
		case !slotFree:
		case it.Desk != nil && it.Desk.Primed:
			return Began{On: On{it.ID}, Step: StepTurn, ID: s.nextID(it), Agent: s.agentFor(it)}
		case s.writesInCheckout(it) && busy.checkout:
		case best == nil || urgency(it) > urgency(best):
			best = it
		}
	}
	if limit := s.Run.Rules.MaxTurns; !slotFree || !busy.hasRoomToOpen(s.Run.Rules) || limit > 0 && s.turnsTaken()+busy.promised >= limit {
		return nil
	}
	for it := range s.agenda().all(fresh) {
		if best != nil && (urgency(best) > 0 || s.sorted.rank[best.ID] < s.sorted.rank[it.ID]) {
			break
		}
		if s.mayStart(it) && (!s.writesInCheckout(it) || !busy.checkout) {
			best = it
		}
	}
	if best == nil {
		return nil
	}
	return Began{On: On{best.ID}, Step: StepOpen, ID: s.nextID(best), Onto: s.Tip, Shared: s.writesInCheckout(best)}
}

func (s *State) writesInCheckout(it *Item) bool { return s.Run.Rules.Shared && !it.ReadOnly }

func urgency(it *Item) int {
	switch {
	case it.Send:
		return 2
	case it.Turn != nil:
		return 1
	}
	return 0
}

// mayStart reports whether the item can have a turn now.
func (s *State) mayStart(it *Item) bool {
	return s.affordsTurn(it) && (len(s.Pauses) == 0 || slices.ContainsFunc(s.agentsFor(it), s.Available))
}

// affordsTurn reports whether the item is due a turn and the run can afford one.
func (s *State) affordsTurn(it *Item) bool {
	stop := s.Run.Stop
	return s.wantsTurn(it) && !s.outOfTurns() && (stop == nil || stop.Cause == BrokenBase && it.Attempts > 0)
}

func (s *State) outOfTurns() bool {
	return s.Run.Rules.MaxTurns > 0 && s.turnsTaken() >= s.Run.Rules.MaxTurns
}

func (s *State) turnsTaken() int { return s.Run.Turns - s.Run.TurnedAway }

func (s *State) nextID(it *Item) string {
	return fmt.Sprintf("%s-%03d-%s", s.Run.ID, s.Run.Logs+1, it.ID)
}

// Unwanted returns the items whose step in flight should be cancelled.
func (s *State) Unwanted() []string {
	sound, _ := s.soundQueue()
	var ids []string
	for it := range s.Active() {
		switch id := it.ID; it.Step {
		case StepOpen, StepTurn, StepHook, StepReview:
			if s.aborted() || it.Mark != Open || s.withdrawn(it) {
				ids = append(ids, id)
			}
		case StepCheck:
			if s.aborted() || !slices.Contains(sound, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
