package engine

import (
	"context"
	"slices"

	"ralph/internal/core"
	"ralph/internal/fleet"
	"ralph/internal/text"
)

// checksOnFleet reports whether workers check a candidate. They must have exactly
// that tree, so one that may not be pushed is checked here.
func (r *Run) checksOnFleet(ctx context.Context, j job) (bool, error) {
	if !r.rules.Fleet || j.def.judge != nil {
		return false, nil
	}
	if err := r.connectFleet(ctx); err != nil {
		return false, err
	}
	secrets, err := r.link.screen.unpublishedSecrets(j.it.Candidate.Commit)
	if len(secrets) > 0 {
		r.observer.Notice(j.Task + " is checked on this machine, since " + text.Line(secrets[0].Path, 200) + " looks like a secret and may not be pushed")
	}
	if err != nil || len(secrets) > 0 {
		return false, err
	}
	private, err := r.link.screen.uncommitted(j.it.Candidate.Onto, j.it.Candidate.Commit)
	return len(private) == 0, err
}

// checkOnFleet is checkCommit, on a worker.
func (r *Run) checkOnFleet(ctx context.Context, j job, commit string, checks []check) (*failedCheck, error) {
	order := r.orderFor(j, j.it.Candidate.Onto)
	for _, c := range checks {
		order.Checks = append(order.Checks, fleet.Check{Command: c.command, Script: c.script})
	}
	files, err := r.Repo.TreeOf(commit)
	var d delivery
	for id := j.ID; err == nil && !d.Done; id += "-again" { // Temporal may have lost the job
		job := r.fleetJob(id, "")
		if err = r.post(ctx, &job, order, commit, files); err == nil {
			d, err = r.await(ctx, j, job, fleet.Drop, func(fleet.Progress) {})
		}
		if err == nil {
			err = d.failure
		}
	}
	if err != nil {
		return nil, err
	}
	r.replaceLog(r.logPath(r.scope, j.ID, commandLog), d.Log)

	tree, err := r.verdictTree(j, commit)
	for _, c := range checks {
		if slices.Contains(d.Flaky, c.command) {
			r.commands.noteVerdict(tree, c.command, false)
		}
		if d.Failed != nil && d.Failed.Command == "" {
			break
		}
		passed := d.Failed == nil || d.Failed.Command != c.command
		if r.commands.noteVerdict(tree, c.command, passed); !passed {
			return &failedCheck{check: c, Failure: d.Failed.Failure, unstartable: d.Failed.Unstartable, missing: d.Failed.Missing}, err
		}
	}
	if d.Failed != nil {
		return &failedCheck{Failure: core.Failure{Summary: d.Failed.Summary, Output: d.Failed.Output}}, err
	}
	return nil, err
}
