package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/agent"
	"ralph/internal/core"
	"ralph/internal/prompt"
	"ralph/internal/runner"
	"ralph/internal/text"
	"ralph/internal/workspace"
)

const (
	reviewKind   = "review"
	reviewPrompt = "review.md"
	// reviewDiffSize bounds the diff in a reviewer's prompt. It can ask git for the rest.
	reviewDiffSize = 96 << 10
)

// preflightReviewer leaves alone a command that can lead to no review.
func (r *Run) preflightReviewer() error {
	switch r.flags.byHand.(type) {
	case core.Undo, core.Visit, core.Presence:
		return nil
	}
	if r.Reviewer == "" || r.trying {
		return nil
	}
	reviewer, err := r.readyAgent(r.cfg, r.Reviewer)
	if err == nil && reviewer.IsOperator() {
		err = errors.New(`the operator cannot review; name an agent program, or read each diff yourself with approval = "always"`)
	}
	if err != nil {
		return fmt.Errorf("review: %w", err)
	}
	return nil
}

// criteria is what an item's work is held against: what its agent was asked.
func (r *Run) criteria(def item, it *core.Item) (_ string, err error) {
	var c prompt.Context
	def.brief(&c, r.state)
	c.Add("What the user has said since", text.Tail(strings.Join(it.Remarks, "\n\n"), 2*evidenceSize))
	instructions := ""
	if def.round { // they are the only task that it has
		instructions, err = def.instructions()
	}
	return c.Then(instructions), err
}

// review has the reviewer read the candidate, in a workspace of which nothing is kept.
func (r *Run) review(ctx context.Context, j job) (_ core.Event, err error) {
	c := j.it.Candidate
	if c.Files, err = r.withoutSecrets(*c); err != nil {
		return nil, err
	}
	if j.prompt, err = r.reviewPrompt(j); err != nil {
		return nil, err
	}
	j.def.kind, j.def.agent, j.def.model, j.underWay = reviewKind, "", "", func() {}
	j.it.ReadOnly, j.it.Desk, j.it.Turn = true, &core.Desk{Base: c.Onto, Tree: c.Files}, &core.Turn{}
	read := r.reviewHere
	if r.rules.Fleet {
		read = r.reviewOnFleet
	}
	outcome, err := read(ctx, j)
	if err != nil {
		return nil, err
	}
	if outcome.Ending.TurnedAway() {
		r.results <- result{event: core.PauseAfter(j.Agent, outcome, time.Now())}
	}
	return core.Reviewed{On: j.On, Agent: j.Agent, Work: j.it.Work.Commit, Outcome: outcome}, nil
}

func (r *Run) reviewHere(ctx context.Context, j job) (outcome core.Outcome, err error) {
	w, err := r.acquire(ctx, j)
	if err != nil {
		return outcome, err
	}
	defer func() { err = errors.Join(err, giveUp(w)) }()
	desk := j.it.Desk
	desk.Path = w.Path
	// The files can be read even if the setup fails.
	if _, err := r.furnish(ctx, j, w, workspace.Layout{Commit: desk.Base, Tree: desk.Tree}); err != nil {
		return outcome, err
	}
	turn, err := r.describeTurn(j, j.Agent)
	if err != nil {
		return outcome, err
	}
	defer takeOutbox(w.Path) // or the next turn here would seem to have written it
	return runner.RunTurn(ctx, turn, w.Lock.File, func(e agent.Event) { r.observer.Agent(j.Task, e) }), nil
}

// withoutSecrets returns the candidate's files, less those that must not reach
// the reviewer's provider.
func (r *Run) withoutSecrets(c core.Candidate) (tree string, err error) {
	if len(c.Secrets) == 0 {
		return c.Files, nil
	}
	commit, err := r.Repo.Filter(c.Onto, c.Files, func(path string) bool { return !slices.Contains(c.Secrets, path) })
	if err != nil {
		return "", err
	}
	return r.Repo.TreeOf(commit)
}

func (r *Run) reviewPrompt(j job) (string, error) {
	var diff firstBytes
	instructions, err := r.promptFile(reviewPrompt)()
	if err := errors.Join(j.err, err, r.Repo.Diff(&diff, j.it.Candidate.Onto, j.it.Candidate.Files)); err != nil {
		return "", err
	}
	var c prompt.Context
	c.Add("What the author was asked", prompt.Fence(j.prompt))
	c.Add("The checks, which have passed", prompt.Fence(strings.Join(commandsOf(r.checksFor(j.def, j.it.Candidate.Onto)), "\n")))
	if turn := j.it.Turn; turn != nil {
		c.Add("What the author says of the work", prompt.Fence(text.Tail(text.Clean(turn.Text), evidenceSize)))
	}
	if secrets := j.it.Candidate.Secrets; len(secrets) > 0 {
		c.Add("New files that are kept from you", "These look like secrets, so a person judges them. Do not look for them:", prompt.Fence(fileList(secrets)))
	}
	c.Add("The diff", prompt.Fence(text.Head(text.Clean(string(diff)), reviewDiffSize)))
	return c.Then(instructions), nil
}
