package core

import (
	"fmt"

	"ralph/internal/core/phase"
	"ralph/internal/work"
)

// These intents come from a person who is in a task's workspace, or in the REPL.

// Visit asks for the task's workspace to be laid out for a person.
type Visit struct{ On }

func (e Visit) refusal(s *State) error { return needWorkable(s, e.Task) }

func (e Visit) apply(s *State) {
	t := s.Tasks[e.Task]
	t.Occupied, t.Asked.Visit = true, true
	if t.Workspace != nil && !t.Workspace.Shared {
		t.Workspace.Shown = true
	}
}

// Presence says that a person has entered or left a task's workspace.
type Presence struct {
	On
	There bool `json:"there"`
}

func (Presence) refusal(*State) error { return nil }

func (e Presence) apply(s *State) {
	t := s.Task(e.Task)
	t.Occupied = e.There
	if !e.There {
		t.Asked.Visit = false
		phase.LookAgain(t.Task)
	}
}

// Talked records a conversation that a person had with an agent in the task's workspace, as one turn.
type Talked struct {
	On
	ID    string `json:"id"`
	Agent string `json:"agent"`
	work.Outcome
}

func (e Talked) refusal(s *State) error {
	if t := s.Tasks[e.Task]; t.Doing() == work.StepTurn || t.Mark != work.Open || t.Workspace == nil {
		return fmt.Errorf("%s is not waiting for a person", e.Task)
	}
	return nil
}

func (e Talked) apply(s *State) {
	t := s.Tasks[e.Task]
	phase.NoteTalk(t, work.Turn{ID: e.ID, Workspace: t.Workspace.Path, Agent: e.Agent, Outcome: e.Outcome})
}

// Discard forgets a task's work, which a person has taken or turned down. The
// work stays under its ref, and the conversation goes on.
type Discard struct {
	On
	Remark string `json:"remark,omitempty"` // tells later turns what became of it
}

func (e Discard) refusal(s *State) error { return needIdle(s, e.Task) }

func (e Discard) apply(s *State) {
	t := s.Task(e.Task)
	t.Work, t.Failure, t.Question = nil, nil, ""
	t.Enter(work.Writing{})
	phase.KeepRemark(t.Task, e.Remark)
}

// Choose puts other work in the place of a task's, and leaves its workspace as
// it is. A person who takes part of a proposal has that part checked this way.
type Choose struct {
	On
	Work work.Work `json:"work"`
}

func (e Choose) refusal(s *State) error { return needIdle(s, e.Task) }

func (e Choose) apply(s *State) {
	t := s.Task(e.Task)
	t.Work, t.WorkTree = &e.Work, ""
	t.Failure, t.Candidate, t.Verdicts.Amended = nil, nil, nil
	phase.WithdrawApproval(t.Task)
}

// Forget makes a task's next turn the start of a new conversation.
type Forget struct{ On }

func (e Forget) refusal(s *State) error { return needIdle(s, e.Task) }

func (e Forget) apply(s *State) {
	t := s.Task(e.Task)
	phase.SetOwed(t.Task, "", false)
	t.Remarks, t.Question = nil, ""
	if t.Turn != nil {
		t.Turn.Session, t.Turn.Text = "", ""
	}
}

// Said changes nothing. It keeps a line of a dialogue, for replay.
type Said struct {
	Prompt string `json:"prompt,omitempty"` // what ralph asked, if a person answered
	Text   string `json:"text"`
}

func (Said) refusal(*State) error { return nil }
func (Said) apply(*State)         {}
