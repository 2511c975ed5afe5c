// Package review is the judge that has a second agent read the work.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/text"
	"ralph/internal/work"
)

// diffSize bounds the diff in a reviewer's prompt. It can ask git for the rest.
const diffSize = 96 << 10

// Reader runs a turn of which nothing is kept, on the files that its task's Workspace names.
type Reader interface {
	Read(context.Context, work.Action) (work.Outcome, error)
	Ready(agent string) error
}

// Judge is that of one run.
type Judge struct {
	env    *project.Env
	reader Reader
	checks func(def work.Definition, onto string) []string
}

// New returns nil if no reviewer is set.
func New(env *project.Env, reader Reader, checks func(def work.Definition, onto string) []string) work.Judge {
	if env.Config.Review == "" {
		return nil
	}
	return &Judge{env, reader, checks}
}

// Step comes after the checks, so that no review is paid for in vain.
func (j *Judge) Step() work.StepKind { return work.StepRead }

// Agent is the reviewer.
func (j *Judge) Agent() string { return j.env.Config.Review }

// Preflight leaves alone a command that can lead to no review.
func (j *Judge) Preflight(context.Context, []work.Definition) error {
	if _, undoes := j.env.Flags.ByHand.(core.Undo); undoes || j.env.OnlyVisits() {
		return nil
	}
	if j.env.OwnAgents().IsOperator(j.Agent()) {
		return errors.New("review: the operator cannot review; name an agent program, " +
			`or read each diff yourself with approval = "always"`)
	}
	if err := j.reader.Ready(j.Agent()); err != nil {
		return fmt.Errorf("review: %w", err)
	}
	return nil
}

// Judge takes the reviewer's last line for its verdict.
func (j *Judge) Judge(ctx context.Context, a work.Action) (v work.Verdict, err error) {
	c := a.Task.Candidate
	if c.Files, err = j.withoutSecrets(*c); err != nil {
		return v, err
	}
	if a.Prompt, err = j.prompt(a); err != nil {
		return v, err
	}
	a.Def.Kind, a.Def.Agent, a.Def.Model = work.ReviewKind, "", ""
	a.Task.ReadOnly, a.Task.Turn = true, &work.Turn{} // the author's conversation and workspace stay the author's
	a.Task.Workspace = &work.Workspace{Base: c.Onto, Tree: c.Files}
	outcome, err := j.reader.Read(ctx, a)
	return outcome.AsReview(), err
}

// withoutSecrets returns the candidate's files, less those that must not reach the reviewer's provider.
func (j *Judge) withoutSecrets(c work.Candidate) (tree string, err error) {
	if len(c.Secrets) == 0 {
		return c.Files, nil
	}
	commit, err := j.env.Repo.Filter(c.Onto, c.Files, func(path string) bool { return !slices.Contains(c.Secrets, path) })
	if err != nil {
		return "", err
	}
	return j.env.Repo.TreeOf(commit)
}

// criteria is what the work is held against: what its agent was asked.
func criteria(a work.Action) (_ string, err error) {
	var c prompt.Context
	a.Def.Brief(&c, a.Needs)
	c.Add("What the user has said since", text.Tail(strings.Join(a.Task.Remarks, "\n\n"), 2*work.EvidenceSize))
	instructions := ""
	if a.Def.Round { // they are the only task that it has
		instructions, err = a.Def.Instructions()
	}
	return c.Then(instructions), err
}

func (j *Judge) prompt(a work.Action) (string, error) {
	candidate, diff := a.Task.Candidate, &text.HeadWriter{Limit: 2 * diffSize}
	asked, askedErr := criteria(a)
	instructions, err := j.env.Instructions("review.md")()
	if err := errors.Join(askedErr, err, j.env.Repo.Diff(diff, candidate.Onto, candidate.Files)); err != nil {
		return "", err
	}
	var c prompt.Context
	c.Add("What the author was asked", prompt.Fence(asked))
	c.Add("The checks, which have passed", prompt.Fence(strings.Join(j.checks(a.Def, candidate.Onto), "\n")))
	if turn := a.Task.Turn; turn != nil {
		c.Add("What the author says of the work", prompt.Fence(text.Tail(text.Clean(turn.Text), work.EvidenceSize)))
	}
	if len(candidate.Secrets) > 0 {
		c.Add("New files that are kept from you", "These look like secrets, so a person judges them. Do not look for them:",
			prompt.Fence(text.List(candidate.Secrets)))
	}
	c.Add("The diff", prompt.Fence(text.Head(text.Clean(string(diff.Kept)), diffSize)))
	return c.Then(instructions), nil
}
