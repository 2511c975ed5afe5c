package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"ralph/internal/core"
)

// Budget is what one run may use, beside max_cost_usd. Zero is no limit.
type Budget struct {
	MaxTokens int64
	MaxTime   time.Duration
	Until     time.Time
}

// deadline returns when a run's time is up, if ever, and what to say then.
func (b Budget) deadline(began time.Time) (at time.Time, reason string) {
	if at = began.Add(b.MaxTime); b.MaxTime > 0 && (b.Until.IsZero() || at.Before(b.Until)) {
		return at, fmt.Sprintf("the time is up (--max-time %s)", b.MaxTime)
	}
	return b.Until, fmt.Sprintf("the time is up (--until %s)", b.Until.Format("15:04"))
}

// setBudget pins a build to what it may spend, and to what it does at a usage limit.
func (r *Run) setBudget() {
	if r.rules.Passive { // a person is waiting for the answer
		return
	}
	budget := r.flags.Budget
	r.rules.Fallback, r.rules.MaxLimitWait, r.rules.MaxTokens = r.cfg.Fallback, r.cfg.MaxLimitWait, budget.MaxTokens
	r.Fallback = r.cfg.Fallback
	if r.cfg.MaxCost > 0 {
		r.Budget = append(r.Budget, fmt.Sprintf("$%.2f", r.cfg.MaxCost))
	}
	if budget.MaxTokens > 0 {
		r.Budget = append(r.Budget, fmt.Sprintf("%d tokens", budget.MaxTokens))
	}
	if at, _ := budget.deadline(time.Now()); !at.IsZero() {
		r.Budget = append(r.Budget, "until "+Clock(at))
	}
}

// preflightBudget refuses a fallback that could not stand in, and warns of each
// agent that a cap cannot hold.
func (r *Run) preflightBudget() error {
	for _, name := range r.rules.Fallback {
		a, err := r.readyAgent(r.cfg, name)
		if err != nil {
			return fmt.Errorf("fallback: %w", err)
		}
		if !a.IsOperator() {
			r.rules.ReviewFallback = append(r.rules.ReviewFallback, name)
		}
	}
	names := append([]string{r.Agent, r.rules.Reviewer}, r.rules.Fallback...)
	if r.planFile != nil {
		for _, task := range r.openTasks() {
			names = append(names, cmp.Or(task.Agent, r.Agent))
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if a, err := r.findAgent(r.cfg, name); err == nil && !r.rules.Passive {
			r.Warnings = append(r.Warnings, a.BudgetCaveats(r.rules)...)
		}
	}
	return nil
}

// PauseStatus says that an agent takes no turn until a time.
type PauseStatus struct {
	Agent  string    `json:"agent"`
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
}

func (p PauseStatus) String() string { return p.Agent + " is paused until " + Clock(p.Until) }

// PauseOf describes the pause of an agent that is not available.
func PauseOf(state *core.State, agent string) PauseStatus {
	return PauseStatus{Agent: agent, Until: state.Pauses[agent].Until, Reason: state.Pauses[agent].Reason}
}

// Pauses lists the agents that are paused now.
func Pauses(state *core.State) (pauses []PauseStatus) {
	for _, agent := range slices.Sorted(maps.Keys(state.Pauses)) {
		if pause := PauseOf(state, agent); time.Now().Before(pause.Until) {
			pauses = append(pauses, pause)
		}
	}
	return pauses
}

// Clock is a local time, with its date unless that is today.
func Clock(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format("Jan 2 " + time.TimeOnly)
}
