package app

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/project"
	"ralph/internal/pulls"
	"ralph/internal/source/followup"
	"ralph/internal/status"
	"ralph/internal/target/branches"
	"ralph/internal/work"
)

// forgeRun is a run's dealings with a forge. A run by hand has none, and goes by what was kept of them.
type forgeRun struct {
	site     *pulls.Site
	request  *pulls.Request // nil for a build of issues
	issues   *pulls.Issues  // nil for any other
	follower pulls.Follower
}

// forForge returns the flags of any run with a pull request, which stays out of the user's checkout.
// They are stored with the run, so a later approval lands on its branch too, and pushes that.
func forForge(flags project.Flags, branch string) project.Flags {
	flags.PullRequest = true
	return flags.With("branch", branch).With("push", true).With("workspace", "worktree")
}

// forPullRequest names the first of a plan's branches. The forge decides whether it is time for the next.
func forPullRequest(p *project.Project, path string, flags project.Flags) (project.Flags, error) {
	branch, named := flags.Config["branch"].(string)
	if !named {
		name := project.SafeName(strings.TrimSuffix(path, filepath.Ext(path)) + "-" + flags.Tag)
		branch = "ralph/" + cmp.Or(name, p.ScopeOf(project.PlanKind, path).Slug())
	}
	if named && branch == p.CheckedOut() && flags.ByHand == nil {
		return flags, fmt.Errorf("--pr needs a branch other than %s, which is checked out; leave out --branch", branch)
	}
	return forForge(flags, branch), nil
}

// addTasks gives the run's source those that come from the forge.
func (f *forgeRun) addTasks(r *Run) error {
	kept, err := r.env.Pulls.Load(r.env.Scope)
	r.parts.Source = &followup.Source{Source: r.parts.Source, Project: r.env.Project, Pull: func() project.Pull {
		if f.request != nil {
			return f.request.Pull()
		}
		return kept
	}}
	return err
}

// connect finds what the forge would refuse, and settles a plan's branch.
func (f *forgeRun) connect(ctx context.Context, r *Run) (err error) {
	env, tell := r.env, r.Tell
	if !env.Flags.PullRequest || env.Passive() {
		return nil
	}
	if tell == nil {
		tell = func(string) {}
	}
	if f.site, err = pulls.Connect(ctx, env, tell); err != nil {
		return err
	}
	f.site.Account, r.PullRequest, r.Warnings = r.Account, f.site.Describe(), append(r.Warnings, f.site.Warnings...)
	if env.Flags.Label != "" {
		if f.issues, err = f.site.Issues(); err == nil {
			f.follower, r.parts.Target.(*branches.Target).Maker = f.issues, f.issues
		}
		return err
	}
	if f.request, err = f.site.Open(env.Scope); err != nil {
		return err
	}
	f.follower = f.request.Follower(env.Flags.Follow)
	branch, start, err := f.request.Choose(ctx, r.Branch)
	if err != nil {
		return err
	} else if branch == env.CheckedOut() {
		return fmt.Errorf("--pr would build on %s, which is checked out; switch to its base first", branch)
	}
	r.Branch, env.Branch, r.plan.Branch = branch, branch, branch
	tasks, _, err := r.plan.Tasks(work.History{Tip: start}) // another branch has other ticks
	if r.tasks = slices.Clone(tasks); err != nil || !env.Flags.Follow {
		return cmp.Or(err, r.refuseUnchecked())
	}
	return r.checks.List.RefuseUnchecked(r.tasks, []work.Definition{{}}) // a fix has no checks of its own
}

// begin makes a plan's branch. That of an issue is made when its turn comes.
func (f *forgeRun) begin(ctx context.Context, hasWork bool) error {
	if f.request == nil {
		return nil
	}
	return f.request.Begin(ctx, hasWork)
}

func (f *forgeRun) start(ctx context.Context, h *host, e *engine.Engine) {
	if f.follower == nil {
		return
	}
	if f.site != nil {
		f.site.Tell = h.Notice
	}
	if f.issues != nil {
		f.issues.Rests = h.issueRests
	}
	e.Stay = func() bool { return f.follower.Stays(h.run.owned.State) }
	f.follower.Start(ctx, e.Wake)
}

func (f *forgeRun) finish(ctx context.Context, state *core.State) error {
	if f.follower == nil {
		return nil
	}
	return f.follower.Finish(ctx, state)
}

// link adds to a status what the run's own journal lacks.
func (f *forgeRun) link(s *status.Status) {
	if f.request != nil {
		s.Link(f.request.Pull())
	} else if f.issues != nil {
		s.Format, s.Branch = project.IssuesKind, ""
		s.Link(f.issues.Pulls()...)
	}
}
