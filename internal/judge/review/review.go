package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/prompt"
	"ralph/internal/secret"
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

// New returns nil if review is off.
func New(env *project.Env, reader Reader, checks func(def work.Definition, onto string) []string) work.Judge {
	if env.Config.Review == config.ReviewOff {
		return nil
	}
	return &Judge{env, reader, checks}
}

// Step comes after the checks, so that no review is paid for in vain.
func (j *Judge) Step() work.StepKind { return work.StepRead }

// Preflight leaves alone a command that can lead to no review.
func (j *Judge) Preflight(context.Context, []work.Definition) error {
	reviewer := j.env.Config.Reviewer()
	if _, undoes := j.env.Flags.ByHand.(core.Undo); undoes || j.env.OnlyVisits() || reviewer == "" {
		return nil
	}
	if j.env.OwnAgents().IsOperator(reviewer) {
		return errors.New("review: the operator cannot review; name an agent program, " +
			`or read each diff yourself with approval = "always"`)
	}
	if err := j.reader.Ready(reviewer); err != nil {
		return fmt.Errorf("review: %w", err)
	}
	return nil
}

// Judge has the step's agent read the work, in a conversation of its own.
func (j *Judge) Judge(ctx context.Context, a work.Action) (v work.Verdict, err error) {
	c := a.Task.Candidate
	if c.Files, err = j.withoutSecrets(*c); err != nil {
		return v, err
	}
	if a.Prompt, err = j.prompt(a); err != nil {
		return v, err
	}
	a.Def.Kind = work.ReviewKind
	a.Task.ReadOnly = true
	a.Task.Turn = &work.Turn{} // the author's conversation and workspace stay the author's
	a.Task.Workspace = &work.Workspace{Base: c.Onto, Tree: c.Files}
	outcome, err := j.reader.Read(ctx, a)
	return verdictOf(outcome, len(criteriaOf(a.Def)), j.env.Config.Reviewer() != ""), err
}

// withoutSecrets returns the candidate's files, less those that must not reach the reviewer's provider.
func (j *Judge) withoutSecrets(c work.Candidate) (tree string, err error) {
	if len(c.Secrets) == 0 {
		return c.Files, nil
	}
	isFit := func(path string) bool { return !slices.Contains(c.Secrets, secret.Hide(path)) }
	commit, err := j.env.Repo.Filter(c.Onto, c.Files, isFit)
	if err != nil {
		return "", err
	}
	return j.env.Repo.TreeOf(commit)
}

// request is what the work is held against: what its agent was asked.
func request(a work.Action) (_ string, err error) {
	var c prompt.Context
	a.Def.Brief(&c, a.Needs)
	c.DropProtocol()
	c.Add("What the user has said since", strings.Join(a.Task.Remarks, "\n\n"))
	instructions := ""
	if a.Def.Round { // they are the only task that it has
		instructions, err = a.Def.Instructions()
	}
	return c.Then(instructions), err
}

func (j *Judge) prompt(a work.Action) (string, error) {
	candidate := a.Task.Candidate
	diff := &text.HeadWriter{Limit: 2 * diffSize}
	asked, askedErr := request(a)
	instructions, err := j.env.Instructions("review.md")()
	if err := errors.Join(askedErr, err, j.env.Repo.Diff(diff, candidate.From(), candidate.Files)); err != nil {
		return "", err
	}
	var c prompt.Context
	c.Add("What the author was asked", prompt.Fence(asked))
	c.Add("The criteria", prompt.Fence(numbered(criteriaOf(a.Def))))
	c.Add("The checks, which have passed", prompt.Fence(strings.Join(j.checks(a.Def, candidate.Onto), "\n")))
	if turn := a.Task.Turn; turn != nil {
		c.Add("What the author says of the work", prompt.Fence(text.Tail(text.Clean(turn.Text), work.EvidenceSize)))
	}
	if a.Task.ClaimsDone() {
		c.Add("There is no diff", "The author changed nothing, and says that the project does all of this already. "+
			"Pass that only if you find each criterion met in the files as they are.", prompt.Fence(a.Task.Turn.AlreadyDone))
	}
	c.Add("Doubts, which ralph found with no model", prompt.Fence(strings.Join(doubtsToShow(a.Task), "\n")))
	if len(candidate.Secrets) > 0 {
		c.Add("New files that are kept from you", "These look like secrets, so a person judges them. Do not look for them:",
			prompt.Fence(text.List(candidate.Secrets)))
	}
	if len(diff.Kept) > diffSize {
		c.Add("The diff is cut short", "Read the rest of the changed files in the folder.")
	}
	c.Add("The diff", prompt.Fence(text.Head(text.Clean(string(diff.Kept)), diffSize)))
	return c.Then(instructions), nil
}

// doubtsToShow leaves out those that may quote a file which is kept from the reviewer.
func doubtsToShow(t work.Task) []string {
	return slices.DeleteFunc(t.Candidate.Proof.Doubts(), func(doubt string) bool {
		names := func(file string) bool { return strings.Contains(secret.Hide(doubt), file) }
		return slices.ContainsFunc(t.Candidate.Secrets, names)
	})
}
