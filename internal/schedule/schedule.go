package schedule

import (
	"fmt"
	"slices"

	"ralph/internal/core"
	"ralph/internal/work"
)

// Next returns the next decision, or nil if there is none until a step reports
// back. Apply it before asking again.
func Next(s *core.State) core.Event {
	busy, tidy := survey(s)
	if tidy != nil || s.Run.Aborted() {
		return tidy
	}
	if e := conclude(s); e != nil {
		return e
	}
	for _, q := range queues(s) {
		if e := q.next(busy); e != nil {
			return e
		}
	}
	if e := nextTurn(s, busy); e != nil {
		return e
	}
	return giveUpWaiting(s)
}

// conclude finds a task whose tries or parts have come to their end, or whose failed turn can be counted.
func conclude(s *core.State) core.Event {
	for t := range s.Ranking().Active() {
		if t.Mark == work.Open && t.Step == nil && (t.Early.Failure != nil && !baseMayLand(t) || gaveUpOnLostBase(t)) {
			return core.TurnCounted{On: core.On{Task: t.ID}}
		}
		if t.MayJoin() {
			return core.Joined{On: core.On{Task: t.ID}}
		}
		if ranked := pick(t); ranked != nil {
			return core.Picked{On: core.On{Task: t.ID}, Ranked: ranked}
		}
	}
	return nil
}

// begin is the decision to take a step that runs processes, and so has an id.
func begin(t core.Task, step work.Step) core.Event {
	step.ID = fmt.Sprintf("%s-%03d-%s", t.State.Run.ID, t.State.Run.Logs+1, t.ID)
	return core.Began{On: core.On{Task: t.ID}, Step: step}
}

// load counts the steps in flight.
type load struct {
	turns, checks, workspaces int
	merging, landing          bool
	failing                   bool // a candidate has a failure that is yet to count
	vacating                  int  // workspaces that are being saved or given back
	promised                  int  // turns whose workspace is open or opening
	checkout                  bool // a step or a task has the user's checkout to itself
}

// hasRoom keeps the pool to one workspace for each turn and check that may run.
func (l load) hasRoom(r core.Rules) bool {
	return l.workspaces < r.MaxParallelTurns+r.MaxParallelChecks
}

// hasRoomToOpen is stricter if nothing is checked: a turn's workspace then falls vacant sooner
// than another could be made. It waits to hear of a conflict too, since that is repaired there.
func (l load) hasRoomToOpen(r core.Rules) bool {
	verdictDue := l.merging || l.failing && (l.landing || l.checks > 0)
	return l.hasRoom(r) && (!r.Unchecked || !verdictDue && l.turns+l.vacating < r.MaxParallelTurns)
}

// survey counts what is in flight, and finds any workspace to save or give back.
// That comes before all else, and even when the run is aborted.
func survey(s *core.State) (busy load, tidy core.Event) {
	for t := range s.Ranking().Active() {
		busy.checkout = busy.checkout || t.Step != nil && t.Step.Shared || t.Workspace != nil && t.Workspace.Shared
		busy.failing = busy.failing || t.Candidate != nil && t.Candidate.Failure != nil
		switch t.Doing() {
		case work.StepBranch, work.StepOpen, work.StepTurn:
			busy.turns++
			if t.Doing() != work.StepTurn && t.WantsTurn() {
				busy.promised++
			}
			busy.workspaces++
		case work.StepAmend, work.StepTest, work.StepRead:
			busy.checks++
			busy.workspaces++
		case work.StepCollect, work.StepRelease:
			busy.vacating++
			busy.workspaces++
		case work.StepMerge:
			busy.merging = true
		case work.StepLand:
			busy.landing = true
		default:
			if t.Workspace.Is(work.Ready) {
				busy.promised++
				busy.workspaces++
			}
			if kind := workspaceStep(t); kind != "" && tidy == nil {
				tidy = core.Began{On: core.On{Task: t.ID}, Step: work.Step{Kind: kind}}
			}
		}
	}
	return busy, tidy
}

func workspaceStep(t core.Task) work.StepKind {
	switch w := t.Workspace; {
	case w == nil:
	case w.Is(work.Unsaved):
		return work.StepCollect
	case t.Occupied && t.Mark != work.Open && !w.Shared: // it goes when the person does
	case t.Mark != work.Open, !w.Shown && (!w.Is(work.Ready) || !t.MayStart()):
		return work.StepRelease
	}
	return ""
}

// nextTurn starts a turn, or opens a workspace for one or for a person. Tasks
// that were begun go first, so that work is finished before more is started.
func nextTurn(s *core.State, busy load) core.Event {
	rules, ranking := s.Run.Rules, s.Ranking()
	slotFree := busy.turns < rules.MaxParallelTurns && core.HasShare(s)
	var begun []core.Task
	for t := range ranking.Active() {
		switch {
		case t.Step != nil:
		case !t.MayStart():
			// People do not queue behind agents, but they do take turns with each other.
			wanted := t.Workspace == nil && t.WantsWorkspace() && !t.WantsQueue() && !lacksBranch(t)
			if wanted && s.Run.Stop == nil && busy.turns <= rules.MaxParallelTurns {
				return begin(t, work.Step{Kind: work.StepOpen, Onto: t.Tip()})
			}
		case !slotFree:
		case t.Workspace.Is(work.Ready) && !lacksBranch(t):
			by := t.NextAuthor()
			return begin(t, work.Step{Kind: work.StepTurn, Agent: by.Agent, Model: by.Model})
		case t.WritesInCheckout() && busy.checkout:
		case urgency(t) == lostRace && !mayLead(t):
		default:
			begun = append(begun, t)
		}
	}
	allPromised := rules.MaxTurns > 0 && s.Run.TurnsTaken()+busy.promised >= rules.MaxTurns
	if !slotFree || allPromised || !busy.hasRoomToOpen(rules) {
		return nil
	}
	best := choose(s, begun, busy)
	switch t := best.Task; {
	case t.Task == nil, outrankedSoon(t):
		return nil
	case t.Races > 0 && busy.landing: // it would start from a tip that is about to move
		return nil
	case lacksBranch(t) && busy.landing: // nobody looks at the branches meanwhile, so it may be ready
		return nil
	case lacksBranch(t):
		return core.Began{On: core.On{Task: t.ID}, Step: work.Step{Kind: work.StepBranch}}
	}
	best, ready := afterRivals(best)
	if !ready {
		return nil
	}
	if authors := authorsOfTries(best.Task); len(authors) > 1 {
		return core.TriesBegan{On: core.On{Task: best.ID}, Authors: authors}
	}
	under := unlanded(best.Task, best.onto)
	return begin(best.Task, work.Step{Kind: work.StepOpen, Onto: best.onto, Under: under, Shared: best.WritesInCheckout()})
}

// mayLead reports whether a task that has lost a race may start its repair. Beside another leader it would lose
// again. Work that has waited for the last one goes first, or it could wait for all.
func mayLead(t core.Task) bool {
	for other := range t.State.Ranking().Active() {
		if other.Branch == t.Branch && (other.ID == t.State.Leader || other.Overdue && other.WantsQueue()) {
			return false
		}
	}
	return true
}

// Unwanted returns the tasks whose step in flight should be cancelled.
func Unwanted(s *core.State) (ids []string) {
	for t := range s.Ranking().Active() {
		switch t.Doing() {
		case work.StepBranch: // it may be waiting out an outage
			if !t.MayStart() {
				ids = append(ids, t.ID)
			}
		case work.StepOpen, work.StepTurn, work.StepAmend, work.StepRead:
			if s.Run.Aborted() || t.Mark != work.Open || withdrawn(t) || t.Unheard != "" && s.Steerable(t.Task) {
				ids = append(ids, t.ID)
			}
		case work.StepTest:
			sound, _ := queueOf(t).sound()
			sameTree := t.Candidate != nil && t.Candidate.Reworded // so its verdict will stand
			if s.Run.Aborted() || !slices.Contains(sound, t.ID) && !sameTree {
				ids = append(ids, t.ID)
			}
		}
	}
	return ids
}

// withdrawn reports whether the task's turn waits for a worker, and may no longer start when one comes.
func withdrawn(t core.Task) bool {
	stopping := t.State.Run.Stop != nil && t.State.Run.Stop.Cause != core.BrokenBase
	return t.Doing() == work.StepTurn && t.Step.Unplaced() &&
		(stopping || t.State.Mode == core.Interactive && !t.Writing().Sent)
}
