package work

import (
	"cmp"
	"time"
)

// Ending says how a turn ended. It never says whether the work is any good:
// only the judges do.
type Ending string

// The ways in which a turn ends.
const (
	Finished    Ending = "finished"    // the agent reached its own end
	Errored     Ending = "failed"      // it crashed, gave up or ran out of time
	Interrupted Ending = "interrupted" // ralph ended it, or died under it
	Limited     Ending = "limited"     // the provider's usage limit was hit
	LoggedOut   Ending = "logged_out"  // the provider refused the credentials
	Unstartable Ending = "unstartable" // the program or its workspace could not be started
	Unanswered  Ending = "unanswered"  // the operator gave no answer in time
	Unavailable Ending = "unavailable" // the provider was overloaded or out of reach
	OverBudget  Ending = "over_budget" // the agent spent what the run had left

	NoCredit     Ending = "no_credit"     // the account cannot pay
	UnknownModel Ending = "unknown_model" // the agent or its provider has no model of that name
)

// TurnedAway reports whether the provider may serve the same turn later.
func (e Ending) TurnedAway() bool { return e == Limited || e == Unavailable || e == NoCredit }

// NeedsSetup reports whether no such turn can run until a person has changed something.
func (e Ending) NeedsSetup() bool { return e == LoggedOut || e == Unstartable || e == UnknownModel }

// Outcome is the one durable result of a turn.
type Outcome struct {
	Ending  Ending    `json:"ending"`
	Text    string    `json:"text,omitempty"`  // the agent's last words
	Error   string    `json:"error,omitempty"` // the cause, unless Finished
	Session string    `json:"session,omitempty"`
	Usage   Usage     `json:"usage,omitzero"` // of this turn alone
	ResetAt time.Time `json:"reset_at,omitzero"`
	Windows Windows   `json:"windows,omitzero"`
}

// Windows are the spans over which a subscription limits its use, as far as an agent reports them.
type Windows struct {
	FiveHour Window `json:"five_hour,omitzero"`
	SevenDay Window `json:"seven_day,omitzero"`
}

// Window is one of them.
type Window struct {
	Used    float64   `json:"used"` // percent
	ResetAt time.Time `json:"reset_at,omitzero"`
}

// LongestWindow is the length of SevenDay.
const LongestWindow = 7 * 24 * time.Hour

// Then returns the windows as a later report leaves them. One that names no reset does so within its own length.
func (w Windows) Then(report Windows, at time.Time) Windows {
	then := func(known, heard Window, length time.Duration) Window {
		if heard.ResetAt.IsZero() && heard.Used > 0 {
			heard.ResetAt = at.Add(length)
		}
		return cmp.Or(heard, known)
	}
	return Windows{then(w.FiveHour, report.FiveHour, 5*time.Hour), then(w.SevenDay, report.SevenDay, LongestWindow)}
}

// Usage is what turns consumed.
type Usage struct {
	Input  int64    `json:"input,omitempty"` // cached tokens included
	Output int64    `json:"output,omitempty"`
	Cost   *float64 `json:"cost_usd,omitempty"` // nil when no agent reported one
	// Estimate says that some of the cost is a list price, which a subscription does not charge.
	Estimate bool `json:"estimate,omitempty"`
	// Partial says that some of the use had no cost reported, so the whole is more than Cost.
	Partial bool `json:"partial,omitempty"`
}

// Plus adds two usages. The cost stays unknown only if both are.
func (u Usage) Plus(v Usage) Usage {
	cost := cmp.Or(u.Cost, v.Cost)
	if u.Cost != nil && v.Cost != nil {
		cost = new(*u.Cost + *v.Cost)
	}
	return Usage{
		Input: u.Input + v.Input, Output: u.Output + v.Output, Cost: cost, Estimate: u.Estimate || v.Estimate,
		Partial: u.Partial || v.Partial || cost != nil && (u.hasUnpriced() || v.hasUnpriced()),
	}
}

func (u Usage) hasUnpriced() bool { return u.Cost == nil && u.Input+u.Output > 0 }

// CannotStart is the outcome of a turn that never began.
func CannotStart(err error) Outcome { return Outcome{Ending: Unstartable, Error: err.Error()} }

// ErrorSize bounds what the journal keeps of an Outcome's Error.
const ErrorSize = 2 << 10

// Turn is one call of an agent.
type Turn struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	Base      string `json:"base,omitempty"` // the commit that the workspace was on
	Agent     string `json:"agent,omitempty"`
	Model     string `json:"model,omitempty"`
	Executor  string `json:"executor,omitempty"`
	Outcome
	Outbox
	Omitted     []Omission `json:"omitted,omitempty"`     // by the worker that had it
	Spent       Usage      `json:"spent,omitzero"`        // by the whole conversation
	MovedFrom   string     `json:"moved_from,omitempty"`  // the conversation's last workspace, if it is yet to run here
	Uncollected bool       `json:"uncollected,omitempty"` // it has ended, and its workspace is yet to be saved
}

// TurnResult is what an executor brings back.
type TurnResult struct {
	Outcome
	// What another machine found in its workspace, and the files that it sent do not show.
	Unmerged []string   `json:"unmerged,omitempty"`
	Withheld []string   `json:"withheld,omitempty"`
	Omitted  []Omission `json:"omitted,omitempty"`
}

// Outbox is what an agent has said back about its own task.
type Outbox struct {
	Question string `json:"question,omitempty"`
	Subject  string `json:"subject,omitempty"`
	Kept     bool   `json:"kept,omitempty"`  // conflicting files are to stay as they are
	Final    bool   `json:"final,omitempty"` // the classic loop has no work left

	Incomplete  string `json:"incomplete,omitempty"`   // why the agent gives up
	AlreadyDone string `json:"already_done,omitempty"` // why the task needs no change

	Parts  []string `json:"parts,omitempty"`  // the ids of the tasks that it is to be split into
	Titles []string `json:"titles,omitempty"` // of those
}

// Handover is what another clone needs to carry on with a task. It holds no
// verdict and no approval: the judges there see the work anew.
type Handover struct {
	Digest   string   `json:"digest,omitempty"` // of the task that it is work on
	Work     *Work    `json:"work,omitempty"`
	Judging  bool     `json:"worked,omitempty"`
	Attempts int      `json:"attempts,omitempty"`
	Agent    string   `json:"agent,omitempty"`
	Words    string   `json:"words,omitempty"` // the agent's last
	Subject  string   `json:"subject,omitempty"`
	Question string   `json:"question,omitempty"`
	GaveUp   string   `json:"gave_up,omitempty"` // why, if the task waits with that
	Message  string   `json:"message,omitempty"`
	Remarks  []string `json:"remarks,omitempty"`
	Failure  *Failure `json:"failure,omitempty"`
	Withheld []string `json:"withheld,omitempty"`
}

// Handover returns what the task has to hand over, if that is anything.
func (t *Task) Handover() (h Handover, ok bool) {
	h = Handover{
		Work: t.Work, Judging: t.Judging(), Attempts: t.Attempts, Subject: t.Subject, Question: t.Question,
		Message: t.Writing().Message, Remarks: t.Remarks, Failure: t.Failure, Withheld: t.LeftOut.Withheld,
	}
	if t.Turn != nil {
		h.Agent, h.Words = t.Turn.Agent, t.Turn.Text
	}
	if hold := t.Hold(); hold != nil && hold.Cause == Incomplete {
		h.GaveUp = hold.Reason
	}
	return h, t.Mark == Open && (t.Work != nil || t.Turn != nil && (h.Judging || t.Question != "" || h.GaveUp != ""))
}
