package core

import "time"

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
)

// TurnedAway reports whether the provider may serve the same turn later.
func (e Ending) TurnedAway() bool { return e == Limited || e == Unavailable }

// Outcome is the one durable result of a turn.
type Outcome struct {
	Ending  Ending    `json:"ending"`
	Text    string    `json:"text,omitempty"`  // the agent's last words
	Error   string    `json:"error,omitempty"` // the cause, unless Finished
	Session string    `json:"session,omitempty"`
	Usage   Usage     `json:"usage,omitzero"` // of this turn alone
	ResetAt time.Time `json:"reset_at,omitzero"`
}

// Usage is what turns consumed.
type Usage struct {
	Input  int64    `json:"input,omitempty"` // cached tokens included
	Output int64    `json:"output,omitempty"`
	Cost   *float64 `json:"cost_usd,omitempty"` // nil when no agent reported one
	// Estimate says that some of the cost is a list price, which a subscription does not charge.
	Estimate bool `json:"estimate,omitempty"`
}

// Plus adds two usages. The cost stays unknown only if both are.
func (u Usage) Plus(v Usage) Usage {
	sum := Usage{Input: u.Input + v.Input, Output: u.Output + v.Output, Cost: u.Cost, Estimate: u.Estimate || v.Estimate}
	if v.Cost != nil {
		sum.Cost = v.Cost
		if u.Cost != nil {
			sum.Cost = new(*u.Cost + *v.Cost)
		}
	}
	return sum
}
