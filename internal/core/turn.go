package core

import (
	"cmp"
	"slices"
)

// Opened ends StepOpen.
type Opened struct {
	On
	Desk Desk `json:"desk"`
}

func (e Opened) apply(s *State) {
	it := s.Items[e.Task]
	desk := e.Desk
	desk.Shown = it.Desk != nil && it.Desk.Shown
	desk.Primed = s.wantsTurn(it) && desk.Shared == s.writesInCheckout(it)
	it.Step, it.Desk = "", &desk
	s.showDesk(it)
}

// TurnEnded ends StepTurn. The work is judged once it has been collected.
type TurnEnded struct {
	On
	Agent string `json:"agent,omitempty"`
	Outcome
	Question string `json:"question,omitempty"`
	Subject  string `json:"subject,omitempty"`
	Kept     bool   `json:"kept,omitempty"`
	Final    bool   `json:"final,omitempty"`

	// What a worker found in its workspace, and the files that it sent do not show.
	Unmerged []string   `json:"unmerged,omitempty"`
	Withheld []string   `json:"withheld,omitempty"`
	Omitted  []Omission `json:"omitted,omitempty"`
}

func (e TurnEnded) apply(s *State) {
	it := s.Items[e.Task]
	it.Step, it.Subject, it.Final = "", cmp.Or(e.Subject, it.Subject), e.Final
	it.unsettle()
	it.Withheld = slices.Concat(it.Withheld, e.Withheld)
	if it.Desk != nil {
		it.Desk.Conflicts = slices.Concat(it.Desk.Conflicts, e.Unmerged)
	}
	s.spend(it, e.Usage)

	turn := *it.Turn
	if e.Session != turn.Session {
		turn.Spent = Usage{}
	}
	turn.Agent, turn.Outcome, turn.Spent = e.Agent, e.Outcome, turn.Spent.Plus(e.Usage)
	turn.Kept, turn.Omitted, turn.Unjudged = e.Kept, e.Omitted, true
	it.Turn = &turn

	if e.Question != "" || e.Ending != Finished && e.Ending != Errored {
		it.Attempts--
	}
	if e.Ending == Finished || e.Question != "" {
		it.heard()
		it.Afresh = false
	}
	if e.Ending == Unanswered && it.Mark == Open {
		it.Hold = &Hold{Cause: Operator, Reason: e.Error}
	}
	if e.Question != "" && it.Mark == Open {
		it.Question, it.Hold = e.Question, &Hold{Cause: Question, Reason: e.Question}
	}
	it.Send = false
	if e.Ending.TurnedAway() {
		s.Run.TurnedAway++
	}
	s.heedEnding(e.Agent, e.Outcome)
}

func (s *State) spend(it *Item, u Usage) {
	it.Usage, s.Usage, s.Run.Usage = it.Usage.Plus(u), s.Usage.Plus(u), s.Run.Usage.Plus(u)
}

// heedEnding does what the end of any agent's turn means for the whole run.
func (s *State) heedEnding(agent string, e Outcome) {
	switch e.Ending {
	case Finished, Errored:
		s.served(agent)
	case OverBudget:
		// It goes on with a new share, if any is left. With no cost that would never end.
		if cost := e.Usage.Cost; cost == nil || *cost == 0 {
			s.stop(Stopping{AtLimit, e.Error})
		}
	case LoggedOut, Unstartable:
		s.stop(Stopping{Fault, e.Error})
	}
}

// remarksKept bounds how many of a person's messages later turns are told of.
const remarksKept = 10

// heard files a message that an agent has had. Later turns may be other
// conversations, and must not ask again.
func (it *Item) heard() {
	if remark := it.Remark(); remark != "" {
		it.Remarks = append(slices.Clone(it.Remarks[max(0, len(it.Remarks)-remarksKept+1):]), remark)
	}
	it.Message, it.Question = "", ""
}

// Remark is the message that is waiting, with the question that it answers.
func (it *Item) Remark() string {
	if it.Message == "" || it.Question == "" {
		return it.Message
	}
	return "You asked: " + it.Question + "\nThe answer: " + it.Message
}

// KeepsConflicts reports whether the workspace is work even as it was laid out.
func (it *Item) KeepsConflicts() bool {
	return it.Turn != nil && it.Turn.Unjudged && it.Turn.Kept && len(it.Desk.Conflicts) > 0
}
