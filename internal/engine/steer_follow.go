package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/journal"
)

// ErrLeftUndone means that the run ended before it had carried an intent out.
var ErrLeftUndone = errors.New("the run ended before that was done; all work is kept, so run the same command again")

// follower shows what comes of an intent by folding the journal, so it does not
// matter which process has the run.
type follower struct {
	*Board
	intent core.Intent
	show   func(task string, e LogEntry)
	state  *core.State
	seq    int64
	// toTheEnd is for a run of this process: the follower shows the judging of a
	// turn's work too, and stays until the run is over.
	toTheEnd bool

	taken      bool       // the run has recorded the intent
	carriedOut *core.Item // the item when it had been
	said       []string
}

// follow returns the item as it is when the intent has been carried out.
func (f *follower) follow(ctx context.Context) (core.Item, error) {
	for {
		over := !f.Running()
		var records []journal.Record
		if err := f.journal.Since(string(f.scope), f.seq, func(r journal.Record) { records = append(records, r) }); err != nil {
			return core.Item{}, err
		}
		for _, r := range records {
			if err := f.take(ctx, r); err != nil {
				return core.Item{}, err
			}
			if f.taken && !f.state.Live() || f.carriedOut != nil && !f.toTheEnd {
				over = true
				break
			}
		}
		switch {
		case over && f.carriedOut != nil:
			return *f.carriedOut, nil
		case over:
			return core.Item{}, ErrLeftUndone
		case f.taken && len(records) == 0:
			f.explainSilence()
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return core.Item{}, err
		}
	}
}

func (f *follower) take(ctx context.Context, r journal.Record) error {
	id, task := core.TaskOf(f.intent), core.TaskOf(r.Event)
	concerns := task == id || task != "" && f.state.Items[task].Undo
	f.state.Apply(r.Event)
	f.seq, f.taken = r.Seq, f.taken || task == id && core.Name(r.Event) == core.Name(f.intent)
	if !f.taken {
		return nil
	}
	if it := f.state.Items[id]; f.carriedOut == nil && !f.state.Owed(it) && (!f.toTheEnd || f.state.Standing(it).Status != core.Verifying) {
		f.carriedOut = new(it.Clone())
	}
	if !concerns {
		return nil
	}
	if judged, ok := r.Event.(core.Judged); ok && judged.Failure == nil {
		f.show(task, notice(task+" passes its checks."))
	}
	return f.play(ctx, f.scope, r, true, func(e LogEntry) { f.show(task, e) })
}

// explainSilence says, once, why there is nothing to show.
func (f *follower) explainSilence() {
	it := f.state.Items[core.TaskOf(f.intent)]
	others := slices.DeleteFunc(slices.Clone(f.state.Order), func(id string) bool {
		step := f.state.Items[id].Step
		return id == it.ID || step != core.StepTurn && step != core.StepCheck && step != core.StepReview
	})
	if len(others) == 0 || it.Step != "" || it.Undo {
		return
	}
	words := "Waiting for " + strings.Join(others, ", ") + " to make room."
	if f.carriedOut != nil {
		words = "Staying for " + strings.Join(others, ", ") + ", which another command handed to this one."
	}
	if !slices.Contains(f.said, words) {
		f.said = append(f.said, words)
		f.show(it.ID, notice(words))
	}
}

func notice(words string) LogEntry { return AgentEntry(agent.Event{Kind: agent.Notice, Text: words}) }
