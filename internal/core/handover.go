package core

import "fmt"

// Handover is what another clone needs to carry on with an item. It holds no
// verdict and no approval: the judges there see the work anew.
type Handover struct {
	Digest   string   `json:"digest,omitempty"` // of the task that it is work on
	Work     *Work    `json:"work,omitempty"`
	Worked   bool     `json:"worked,omitempty"`
	Attempts int      `json:"attempts,omitempty"`
	Agent    string   `json:"agent,omitempty"`
	Words    string   `json:"words,omitempty"` // the agent's last
	Subject  string   `json:"subject,omitempty"`
	Question string   `json:"question,omitempty"`
	Message  string   `json:"message,omitempty"`
	Remarks  []string `json:"remarks,omitempty"`
	Failure  *Failure `json:"failure,omitempty"`
	Withheld []string `json:"withheld,omitempty"`
}

// Handover returns what the item has to hand over, if that is anything.
func (it *Item) Handover() (h Handover, ok bool) {
	h = Handover{
		Work: it.Work, Worked: it.Worked, Attempts: it.Attempts, Subject: it.Subject, Question: it.Question,
		Message: it.Message, Remarks: it.Remarks, Failure: it.Failure, Withheld: it.Withheld,
	}
	if it.Turn != nil {
		h.Agent, h.Words = it.Turn.Agent, it.Turn.Text
	}
	return h, it.Mark == Open && (it.Work != nil || it.Turn != nil && (it.Worked || it.Question != ""))
}

// Touched reports whether an open item has been worked on, even if nothing is left of that.
func (it *Item) Touched() bool {
	return it.Mark == Open && (it.Turn != nil || it.Work != nil || it.Ref != "")
}

// MidTurn reports whether a turn is running, or its work is yet to be collected.
func (it *Item) MidTurn() bool { return it.Step == StepTurn || it.Turn != nil && it.Turn.Unjudged }

// Received puts another clone's work in the place of the item's, with a new set
// of attempts.
type Received struct {
	On
	Handover
	Ref  string `json:"ref,omitempty"`
	Over string `json:"over,omitempty"` // the item's Ref, when it was found to hold nothing that would be missed
	From string `json:"from"`           // a remote
}

func (e Received) refusal(s *State) error {
	it := s.Items[e.Task]
	if it.Step != "" || it.MidTurn() || it.Occupied || it.approved() || it.Ref != e.Over || it.Desk != nil && it.Desk.Shared {
		return fmt.Errorf("%s is being worked on here", e.Task)
	}
	return s.idle(e.Task)
}

func (e Received) apply(s *State) {
	it := s.Items[e.Task]
	it.Desk = nil // it shows the old work; the next run frees it as a stray
	it.Progress = Progress{
		Work: e.Work, Ref: e.Ref, Attempts: e.Attempts, Forgiven: e.Attempts, Subject: e.Subject, Question: e.Question,
		Remarks: e.Remarks, Failure: e.Failure, Asked: Asked{Message: e.Message}, Scrutiny: Scrutiny{Withheld: e.Withheld},
		Turn: &Turn{Agent: e.Agent, Outcome: Outcome{Ending: Finished, Text: e.Words}},
	}
	it.Worked = e.Worked && it.hasWork()
	if e.Question != "" && e.Message == "" {
		it.Hold = &Hold{Cause: Question, Reason: e.Question}
	}
}
