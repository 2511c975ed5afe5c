package app

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/pulls"
	"ralph/internal/source/fixed"
	"ralph/internal/status"
	"ralph/internal/work"
)

// Issues prepares a build of the issues with a label. It has no task of its own, but
// is checked, shown, stopped and timed as any run is, and starts a run for each issue.
func Issues(p *project.Project, label string, flags project.Flags) (*Run, error) {
	flags.Label = label
	r, err := newBuild(p, forForge(flags, "ralph/issue-N").With("push_work", false))
	if err != nil {
		return nil, err
	}
	r.setSource(project.IssuesName(label), fixed.New(project.IssuesKind))
	r.parts.Target = noBranch{r.landOnBranch()}
	return r, r.refuseUnchecked()
}

// noBranch is the target of a run on which nothing lands.
type noBranch struct{ work.Target }

func (noBranch) Tip() (string, error) { return "", nil }

// newIssue prepares the run of one issue's tasks. Request is nil for one by hand.
func newIssue(p *project.Project, id string, flags project.Flags, request *pulls.Request) (*Run, error) {
	r, err := newBuild(p, flags)
	if err != nil {
		return nil, err
	}
	if request != nil {
		r.forge = forgeRun{request: request, follower: request.Follower(false), ofIssue: true}
	}
	r.setSource(id, fixed.New(project.IssueKind))
	r.landOnBranch()
	return r, cmp.Or(r.forge.addTasks(r), r.refuseUnchecked())
}

// issueBuilder returns what runs an issue on the terms of its build, and in view of the same observer.
func issueBuilder(h *host) func(context.Context, <-chan struct{}, *pulls.Request, pulls.Share) (core.Run, error) {
	var landing sync.Mutex
	build := h.run
	return func(ctx context.Context, stop <-chan struct{}, request *pulls.Request, share pulls.Share) (core.Run, error) {
		pull := request.Pull()
		flags := build.env.Flags.With("branch", pull.Branch).With("max_parallel_turns", 1)
		if flags.Budget, flags.MaxIterations = (project.Budget{MaxTokens: share.Tokens}), share.Turns; share.Cost > 0 {
			flags = flags.With("max_cost_usd", share.Cost)
		}
		r, err := newIssue(build.env.Project, project.IssueID(pull.Issue.Number), flags, request)
		if err != nil {
			return core.Run{}, err
		}
		defer r.Close()
		r.env.Flags.Config = build.env.Flags.With("branch", pull.Branch).Config // a share is no limit for a later run
		r.UseStdio(build.stdio.Stdio)
		if err := r.Start(ctx); err != nil {
			return core.Run{}, err
		}
		report, err := r.Execute(ctx, stop, h.Observer)
		landing.Lock()
		defer landing.Unlock()
		h.landed = append(h.landed, report.Landed...)
		return report.Run, cmp.Or(err, report.Push)
	}
}

// sumUpIssues makes a build's report that of all its issues.
func sumUpIssues(report *Report, env *project.Env, spent core.Run) (err error) {
	report.Turns, report.Usage, report.Reviews = spent.Turns, spent.Usage, spent.Reviews
	report.Status, err = (&status.Reader{Project: env.Project}).Of(env.Scope).Status()
	isOpen := func(t status.TaskStatus) bool { return t.State != core.Done && t.State != core.Skipped }
	switch stop := cmp.Or(report.Stop, &core.Stopping{}); {
	case !slices.ContainsFunc(report.Status.Tasks, isOpen):
	case stop.Cause == core.AtLimit:
		report.Result = core.OverLimit
	case report.Status.Counts.Failed > 0, stop.Cause == core.Fault, stop.Cause == core.Aborted:
		report.Result = core.Unsuccessful
	default:
		report.Result = core.Waiting
	}
	return err
}
