package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ralph/internal/core"
	"ralph/internal/schedule"
	"ralph/internal/work"
)

// simulation runs the real scheduler against a clock of its own. Only turns take time.
type simulation struct {
	state   *core.State
	length  func(task string) float64
	fails   func(*work.Task) bool
	observe func(core.Event)
	early   bool

	now       float64
	inFlight  []step
	decisions int
	deciding  time.Duration // by the real clock
}

type step struct {
	core.Began
	ends float64
}

func (s *simulation) record(e core.Event) {
	s.deciding += timed(func() { s.state.Apply(e) })
	if s.observe != nil {
		s.observe(e)
	}
}

func (s *simulation) run(plan []work.Spec, slots int) {
	s.state = core.New()
	rules := core.Rules{MaxParallelTurns: slots, MaxParallelChecks: slots, MaxAttempts: 100, StartEarly: s.early}
	s.record(core.RunStarted{ID: "run", Branch: "main", Rules: rules})
	defs := make([]work.Definition, len(plan))
	for i, spec := range plan {
		defs[i].Spec = spec
	}
	change, _ := s.state.Replan(defs)
	s.record(change)
	for s.decide(); len(s.inFlight) > 0; s.decide() {
		next := s.inFlight[0]
		s.inFlight, s.now = s.inFlight[1:], next.ends
		s.record(s.result(next.Began))
	}
	if s.state.Result() != core.Complete {
		panic("the simulated run ended with work left")
	}
	s.record(core.RunEnded{})
}

func (s *simulation) decide() {
	for {
		var e core.Event
		s.deciding += timed(func() { e = schedule.Next(s.state) })
		if e == nil {
			return
		}
		s.decisions++
		s.record(e)
		if began, ok := e.(core.Began); ok {
			next := step{began, s.now}
			if began.Kind == work.StepTurn {
				next.ends += s.length(began.Task)
			}
			s.inFlight = append(s.inFlight, next)
			slices.SortStableFunc(s.inFlight, func(a, b step) int { return cmp.Compare(a.ends, b.ends) })
		}
	}
}

func (s *simulation) result(b core.Began) core.Event {
	t, id := s.state.Tasks[b.Task], fmt.Sprintf("%040x", s.decisions)
	switch b.Kind {
	case work.StepOpen:
		return core.Opened{On: b.On, Workspace: work.Workspace{Path: "worktree", Base: b.Onto}}
	case work.StepTurn:
		outcome := work.Outcome{Ending: work.Finished, Text: "Done."}
		return core.TurnEnded{On: b.On, TurnResult: work.TurnResult{Outcome: outcome}}
	case work.StepCollect:
		changed := &work.Work{Base: t.Workspace.Base, Commit: id}
		return core.Collected{On: b.On, Snapshot: work.Snapshot{Tree: id, Work: changed}}
	case work.StepRelease:
		return core.Released{On: b.On}
	case work.StepMerge:
		return core.Merged{On: b.On, Candidate: work.Candidate{Onto: b.Onto, Commit: id + b.Task, Tree: id + b.Task}}
	case work.StepTest:
		var failure *work.Failure
		if s.fails != nil && s.fails(t) {
			failure = &work.Failure{Summary: "check failed"}
		}
		return core.VerdictGiven{On: b.On, Step: b.Kind, Verdict: work.SendBackIf(failure)}
	}
	return core.Landed{On: b.On, Commit: t.Candidate.Commit}
}
