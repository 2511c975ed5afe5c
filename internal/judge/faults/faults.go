// Package faults is the judge of tasks that say for themselves what is wrong
// with their files, as planning turns do.
package faults

import (
	"context"
	"os"
	"strings"

	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/secret"
	"ralph/internal/text"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Judge calls a task's Faults.
type Judge struct {
	Env        *project.Env
	Workspaces *provision.Workspaces
}

// Step is that of the checks, since it needs a workspace.
func (Judge) Step() work.StepKind { return work.StepTest }

// Judge sends back a candidate that has any fault, or adds a secret.
func (j Judge) Judge(ctx context.Context, a work.Action) (v work.Verdict, err error) {
	if a.Def.Faults == nil {
		return work.SendBackIf(nil), nil
	}
	c := a.Task.Candidate
	changes, err := j.Env.Repo.Changes(c.Onto, c.Commit)
	if err != nil {
		return v, err
	}
	lease, err := j.Workspaces.Acquire(ctx, a)
	if err != nil {
		return v, err
	}
	defer lease.End(&err)
	failure, err := lease.Prepare(ctx, workspace.Layout{Commit: c.Commit, Base: c.Onto})
	if err != nil || failure != nil {
		return work.SendBackIf(failure), err
	}
	root, err := os.OpenRoot(lease.Path) // a fault may quote a file, so no link may lead to what the sandbox hides
	if err != nil {
		return v, err
	}
	defer root.Close()
	files := root.FS()
	faults := a.Def.Faults(files, git.Paths(changes))
	if a.Def.Lacks != nil && j.mayAskForMore(a.Task) {
		faults = append(faults, a.Def.Lacks(files)...)
	}
	secrets, err := secret.Among(j.Env.Repo, c.Onto, changes) // these files go on to prompts, reports and commits
	for _, name := range secret.Names(secrets) {
		faults = append(faults, name+" has what looks like a secret; take it out, and name its variable instead")
	}
	if len(faults) > 0 {
		failure = &work.Failure{
			Summary: "the files have " + text.Count(len(faults), "fault"),
			Output:  text.Head(strings.Join(faults, "\n"), work.EvidenceSize),
		}
	}
	return work.SendBackIf(failure), err
}

// mayAskForMore reports whether files that would do can be sent back: that must cost neither the last attempt, nor the
// money that is left for what they plan.
func (j Judge) mayAskForMore(t work.Task) bool {
	cfg, cost := j.Env.Config, t.Usage.Cost
	affords := cfg.MaxCost == 0 || cost == nil || *cost < cfg.MaxCost/3
	return len(t.Tried) == 0 && t.Attempts-t.Forgiven < cfg.MaxAttempts && affords
}
