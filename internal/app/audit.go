package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"

	"ralph/internal/evidence"
	"ralph/internal/git"
	"ralph/internal/inspect"
	"ralph/internal/judge/proof"
	"ralph/internal/mask"
	"ralph/internal/project"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Audit judges commits that exist, with the evidence and the guard's rules. It is no run: it has no tasks or journal.
type Audit struct {
	Checks, Warnings []string

	run     *Run
	commits []git.Logged
}

// Audited is the verdict on one commit. Its JSON is part of the contract.
type Audited struct {
	Commit   string        `json:"commit"`
	Subject  string        `json:"subject"`
	Evidence work.Evidence `json:"evidence"`
	Doubts   []string      `json:"doubts"`
	Findings []string      `json:"findings"`
}

// Fails reports whether the commit fails the audit.
func (a Audited) Fails() bool { return len(a.Findings) > 0 || a.Evidence == work.ChangedExpectations }

// NewAudit prepares that of a range, as git log takes it, and refuses one that could not work.
func NewAudit(p *project.Project, revisions string, flags project.Flags) (*Audit, error) {
	r, err := newRun(p, flags)
	if err := cmp.Or(err, p.NeedCommit()); err != nil {
		return nil, err
	}
	commits, err := p.Repo.Log(revisions)
	if err != nil {
		const format = "%q is no range of commits here; write one as in main..BRANCH or HEAD~10..HEAD\n%w"
		return nil, fmt.Errorf(format, revisions, err)
	}
	if err := r.chooseChecks(); err != nil {
		return nil, err
	}
	ws := r.workspaces
	_, full := p.FreeDisk(project.DiskToStart)
	if err = cmp.Or(full, ws.Sandbox().Preflight(), r.survey()); err == nil && len(r.Checks) > 0 {
		err = cmp.Or(ws.RefuseMissingSetup(), ws.RefuseMissingChecks())
	}
	if len(r.Checks) == 0 {
		r.Warnings = append(r.Warnings, "no checks are set and none were detected, so no test is run and no commit "+
			"can be proven. Name one with --verify 'make test'")
	} else if !r.Sandbox && r.Unconfined != "" {
		r.Warnings = append(r.Warnings, "the commits' tests will run unconfined, since the sandbox is "+r.Unconfined)
	}
	return &Audit{r.Checks, r.Warnings, r, commits}, err
}

// Size is the number of its commits, merges included.
func (a *Audit) Size() int { return len(a.commits) }

// OnSetup has each setup command announced as it starts, since an install can take minutes.
func (a *Audit) OnSetup(say func(command string)) {
	var one sync.Mutex
	a.run.workspaces.OnSetup = func(command string) {
		one.Lock()
		defer one.Unlock()
		say(command)
	}
}

// Run judges several commits at once, and shows each in order. It leaves out a merge that has no change of its own.
func (a *Audit) Run(ctx context.Context, show func(Audited)) error {
	defer a.run.workspaces.Finish()
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	verdicts, queue := make([]func() (*Audited, error), len(a.commits)), make(chan int, len(a.commits))
	for i, c := range a.commits {
		verdicts[i] = sync.OnceValues(func() (*Audited, error) { return a.judge(ctx, c) })
		queue <- i
	}
	close(queue)
	for range a.run.env.Config.MaxParallelChecks - 1 { // the loop below is one more
		workers.Go(func() {
			for i := range queue {
				_, _ = verdicts[i]() // the loop below takes it
			}
		})
	}
	for i, verdict := range verdicts {
		audited, err := verdict()
		if err != nil {
			return fmt.Errorf("%.7s could not be judged: %w", a.commits[i].ID, err)
		} else if audited != nil {
			show(*audited)
		}
	}
	return nil
}

func (a *Audit) judge(ctx context.Context, c git.Logged) (*Audited, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r, repo := a.run, a.run.env.Repo
	from, conflicts, err := repo.Before(c)
	if err != nil {
		return nil, err
	}
	diff, err := inspect.Compare(repo, from, c.ID)
	if err != nil || len(diff.Changes) == 0 && len(c.Parents) > 1 {
		return nil, err
	}
	task := evidence.Task{Text: c.Subject} // a body names many files that it does not ask to change
	if !conflicts {                        // no check could pass on the markers
		task.Checks = r.checks.List.Project(from)
	}
	change, err := evidence.Read(diff, task)
	if err != nil {
		return nil, err
	}
	action := work.Action{Step: work.Step{ID: "audit-" + rand.Text()}}
	action.Task.ID, action.Task.Candidate = "audit", &work.Candidate{Onto: from, Commit: c.ID}
	found, err := change.Settle(ctx, proof.Runner{Checks: r.checks, Action: action}, evidence.Options{Unchecked: c.ID})
	findings, findingsErr := a.findings(diff, c)
	if err := errors.Join(err, findingsErr); err != nil {
		return nil, err
	}
	return &Audited{c.ID, text.Line(mask.Text(c.Subject), 0), found.Evidence, found.Doubts(), findings}, nil
}

// findings takes a commit's message for its task.
func (a *Audit) findings(diff *inspect.Diff, c git.Logged) ([]string, error) {
	env, lines := a.run.env, []string{}
	findings, err := diff.Findings(inspect.Rules{
		Protect: env.Config.Protect, Checks: slices.Concat(a.Checks, env.Config.VerifyFinal),
		Task: c.Subject + "\n" + c.Body, ByAuthor: true,
		AllowProtected: len(c.Parents) == 0, // a first commit has nothing to alter
	})
	for _, finding := range findings {
		lines = append(lines, text.Line(mask.Text(finding.String()), 300))
	}
	return lines, err
}
