package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/checkout"
	"ralph/internal/core"
	"ralph/internal/git"
	"ralph/internal/text"
	"ralph/internal/toolchain"
)

// job is one step, with copies of all that it needs, so that it can run beside
// the loop.
type job struct {
	core.Began
	def    item
	it     core.Item
	spare  []string // workspaces that other items would like back
	prompt string
	err    error // from making the prompt

	unlogged bool               // it is no step of a run
	pickedUp bool               // an earlier run began it
	failing  func(core.Failure) // if set, hears of a failure that is yet to be confirmed
	underWay func()             // says that a turn has started, or never will
}

func (r *Run) jobFor(began core.Began) job {
	j := job{Began: began, def: r.items[began.Task], it: r.state.Items[began.Task].Clone()}
	switch began.Step {
	case core.StepTurn:
		j.prompt, j.err = r.promptFor(j.def, &j.it)
	case core.StepReview:
		j.prompt, j.err = r.criteria(j.def, &j.it)
		fallthrough
	case core.StepOpen:
		j.spare = r.spareWorkspaces()
	}
	return j
}

// perform does a step and returns the event that ends it.
func (r *Run) perform(ctx context.Context, j job) (core.Event, error) {
	switch j.Step {
	case core.StepOpen:
		return r.open(ctx, j)
	case core.StepTurn:
		return r.turn(ctx, j), nil
	case core.StepCollect:
		return r.collect(r.saving, r.scope, j.it)
	case core.StepRelease:
		return r.release(r.saving, r.scope, j.it)
	case core.StepHook:
		return r.hook(ctx, j)
	case core.StepMerge:
		return r.merge(j)
	case core.StepCheck:
		return r.check(ctx, j)
	case core.StepReview:
		return r.review(ctx, j)
	case core.StepLand:
		return r.land(j)
	}
	return nil, fmt.Errorf("unknown step %q", j.Step)
}

// environment is what an agent, a check or a setup command is told.
func (r *Run) environment(j job, dir, base string) []string {
	return append(slices.Concat(r.python.Env(dir), toolchain.UnsharedEnv),
		"GIT_CEILING_DIRECTORIES="+r.pool.Dir, // with its .git gone, git would look further up
		"RALPH_TASK="+j.Task,
		"RALPH_ATTEMPT="+strconv.Itoa(max(1, j.it.Attempts)),
		"RALPH_TURN="+j.ID,
		"RALPH_BASE="+base,
		"RALPH_SLOT="+strconv.Itoa(r.pool.Slot(dir)),
		"RALPH_KIND="+j.def.kind,
		"RALPH_OUTBOX="+outboxIn(dir),
		repoVariable+"="+r.Repo.Common,
	)
}

// rebase puts an item's work, if it has any, on another commit.
func (p *Project) rebase(def item, work *core.Work, onto string) (git.Merge, error) {
	if work == nil {
		tree, err := p.Repo.TreeOf(onto)
		return git.Merge{Tree: tree}, err
	}
	commit := work.Commit
	if def.keeps != nil {
		var err error
		if commit, err = p.Repo.Filter(work.Base, commit, def.keeps); err != nil {
			return git.Merge{}, err
		}
	}
	return p.Repo.Merge(work.Base, commit, onto)
}

func (r *Run) merge(j job) (core.Event, error) {
	refuse := func(summary, output string, conflict bool) (core.Event, error) {
		failure := &core.Failure{Summary: summary, Output: text.Tail(output, evidenceSize), Conflict: conflict}
		return core.Merged{On: j.On, Candidate: core.Candidate{Onto: j.Onto, Failure: failure}}, nil
	}
	if hooked := j.it.Hooked; hooked != nil && hooked.Refusal != nil && !j.it.Undo {
		return refuse(hooked.Refusal.Summary, hooked.Refusal.Output, false)
	}
	work := j.it.Work
	if j.it.Undo {
		var err error
		if work, err = r.revert(j.it.Commit); err != nil {
			return nil, err
		}
	}
	if work != nil && len(work.Markers) > 0 {
		return refuse("conflict markers are left in "+fileList(work.Markers), "", true)
	}
	merge, err := r.rebase(j.def, work, j.Onto)
	if err != nil {
		return nil, err
	}
	if len(merge.Conflicts) > 0 {
		return refuse("conflict with newer work in "+fileList(merge.Conflicts), merge.Messages, true)
	}
	candidate, err := r.target.candidate(j, merge.Tree)
	if err == nil {
		err = errors.Join(r.guard(j, &candidate), r.holdUncommitted(j, &candidate))
	}
	if r.rules.Guard != "" && !j.it.Undo {
		candidate.Findings = append(candidate.Findings, j.it.Withheld...)
	}
	return core.Merged{On: j.On, Candidate: candidate}, err
}

func fileList(files []string) string { return text.Line(strings.Join(files, ", "), 300) }

func (r *Run) land(j job) (core.Event, error) {
	err := r.target.deliver(r.saving, j)
	if obstacle, ok := errors.AsType[*checkout.Obstacle](err); ok {
		return core.Held{On: j.On, Hold: core.Hold{Cause: core.Checkout, Reason: obstacle.Reason, Paths: obstacle.Paths}}, nil
	}
	if errors.Is(err, checkout.ErrMoved) {
		return core.Stumbled{On: j.On}, nil // it goes round again, on the new tip
	}
	return core.Landed{On: j.On, Commit: j.it.Candidate.Commit}, err
}
