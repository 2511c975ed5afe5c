package control

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/status"
	"ralph/internal/wake"
	"ralph/internal/work"
)

// Show is given each entry of a task's logs.
type Show func(task string, e status.LogEntry)

func showNothing(string, status.LogEntry) {}

// ErrLeftUndone means that the run ended before it had carried an intent out.
var ErrLeftUndone = errors.New("the run ended before that was done; all work is kept, so run the same command again")

// follower shows what comes of an intent by folding the journal, so it does not
// matter which process has the run.
type follower struct {
	*status.View
	intent core.Intent
	show   Show
	state  *core.State
	seq    int64
	// toTheEnd is for a run of this process: the follower shows the judging of a
	// turn's work too, and stays until the run is over.
	toTheEnd bool

	taken      bool       // the run has recorded the intent
	carriedOut *work.Task // the task when it had been
	said       []string
}

// follow returns the task as it is when the intent has been carried out.
func (f *follower) follow(ctx context.Context) (work.Task, error) {
	for {
		over := !f.Running()
		var records []journal.Record
		err := f.Journal.Since(string(f.Scope), f.seq, func(r journal.Record) { records = append(records, r) })
		if err != nil {
			return work.Task{}, err
		}
		for _, r := range records {
			if err := f.take(ctx, r); err != nil {
				return work.Task{}, err
			}
			runEnded := f.taken && !f.state.Live()
			if runEnded || f.carriedOut != nil && !f.toTheEnd {
				over = true
				break
			}
		}
		switch {
		case over && f.carriedOut != nil:
			return *f.carriedOut, nil
		case over:
			return work.Task{}, ErrLeftUndone
		case f.taken && len(records) == 0:
			f.explainSilence()
		}
		if err := wake.Sleep(ctx, 20*time.Millisecond); err != nil {
			return work.Task{}, err
		}
	}
}

func (f *follower) take(ctx context.Context, r journal.Record) error {
	id, task := core.TaskOf(f.intent), core.TaskOf(r.Event)
	concerns := task == id || task != "" && f.state.Tasks[task].Undoing()
	f.state.Apply(r.Event)
	f.seq = r.Seq
	if task == id && core.Name(r.Event) == core.Name(f.intent) {
		f.taken = true
	}
	if !f.taken {
		return nil
	}
	t := f.state.Tasks[id]
	awaitsVerdict := f.toTheEnd && f.state.Standing(t).Status == core.Verifying
	if f.carriedOut == nil && !f.state.Owed(t) && !awaitsVerdict {
		f.carriedOut = new(t.Clone())
	}
	if !concerns {
		return nil
	}
	if judged, ok := r.Event.(core.VerdictCounted); ok && judged.Failure == nil {
		f.show(task, status.Notice(task+" passes its checks."))
	}
	player := status.Player{View: f.View, Follow: true, Show: func(e status.LogEntry) {
		// The command itself says what was asked, and how the task then stands.
		if e.Moment == nil || e.Failure != nil || e.Commit != "" || e.Moment.Kind == status.Aside {
			f.show(task, e)
		}
	}}
	return player.Play(ctx, r)
}

// explainSilence says, once, why there is nothing to show.
func (f *follower) explainSilence() {
	t := f.state.Tasks[core.TaskOf(f.intent)]
	others := slices.DeleteFunc(slices.Clone(f.state.Order), func(id string) bool {
		step := f.state.Tasks[id].Doing()
		return id == t.ID || step != work.StepTurn && step != work.StepTest && step != work.StepRead
	})
	if len(others) == 0 || t.Step != nil || t.Undoing() {
		return
	}
	words := "Waiting for " + strings.Join(others, ", ") + " to make room."
	if f.carriedOut != nil {
		words = "Staying for " + strings.Join(others, ", ") + ", which another command handed to this one."
	}
	if !slices.Contains(f.said, words) {
		f.said = append(f.said, words)
		f.show(t.ID, status.Notice(words))
	}
}
