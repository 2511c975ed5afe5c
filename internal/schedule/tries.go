package schedule

import (
	"cmp"
	"slices"

	"ralph/internal/core"
	"ralph/internal/work"
)

// authorsOfTries returns who should each try a task that is about to have its first turn.
func authorsOfTries(t core.Task) (authors []work.Author) {
	rules := t.State.Run.Rules
	begun := t.Turn != nil || t.Work != nil || t.Workspace != nil || t.Tries.IDs != nil
	if begun || t.IsTry() || t.ReadOnly || t.Checkpoint || t.Writing().Sent {
		return nil
	}
	listed := []work.Author{rules.Author(cmp.Or(t.Agent, rules.Agent), t.Model)}
	list := func(a work.Author) {
		if !slices.Contains(listed, a) {
			listed = append(listed, a)
		}
	}
	for _, a := range rules.Escalate {
		list(rules.Author(a.Agent, a.Model))
	}
	for _, agent := range rules.Fallback {
		list(rules.Author(agent, ""))
	}
	for n := range cmp.Or(t.BestOf, rules.BestOf) {
		authors = append(authors, listed[n%len(listed)])
	}
	return authors
}

// pick ranks a task's tries, once it is time to. Work that has passed does not
// wait for a try that the budget or a pause holds up.
func pick(t core.Task) (ranked []string) {
	if !t.MayPick() {
		return nil
	}
	tries := t.OpenTries()
	moves := func(try core.Task) bool {
		return try.Step != nil || try.Workspace.Is(work.Unsaved) || try.Occupied || try.MayStart() || try.WantsQueue()
	}
	if slices.ContainsFunc(tries, moves) {
		return nil
	}
	slices.SortStableFunc(tries, func(a, b core.Task) int { return slices.Compare(demerits(a.Task), demerits(b.Task)) })
	unfinished := func(try core.Task) bool { return try.TryState() == work.TryUnfinished }
	if tries[0].TryState() != work.TryPassed && slices.ContainsFunc(tries, unfinished) {
		return nil
	}
	for _, try := range tries {
		ranked = append(ranked, try.ID)
	}
	return ranked
}

var (
	tryStates = []work.TryState{work.TryPassed, work.TryHeld, work.TryFailed, work.TryUnfinished}
	// Where other tries found code to change, one that changes none has most likely missed the point.
	evidences = []work.Evidence{work.Proven, work.Unproven, work.NotCode, "", work.ChangedExpectations}
)

// demerits lists what counts against a try, the weightiest first.
func demerits(t *work.Task) []int {
	count := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	state := slices.Index(tryStates, t.TryState())
	if t.TryState() != work.TryPassed {
		return []int{state, count(t.Work == nil), count(t.Failure == nil || !t.Failure.Conflict)}
	}
	p := cmp.Or(t.Proof(), &work.Proof{})
	return []int{
		state, count(len(t.Verdicts.Shown) > 0), count(t.Work == nil),
		slices.Index(evidences, p.Evidence), len(p.Grave), len(p.Doubts()), count(!t.Reviewed(p)), t.Verdicts.Size,
	}
}
