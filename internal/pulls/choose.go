package pulls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"ralph/internal/forge"
	"ralph/internal/project"
)

// Choose settles the branch, and returns it with the commit that work would start from. It saves nothing.
func (r *Request) Choose(ctx context.Context, stem string) (branch, start string, err error) {
	err = r.site.retry(ctx, func() error {
		if err := r.choose(ctx, stem); err != nil {
			return err
		}
		if err := r.fetch(ctx); err != nil || r.tip == "" {
			return err
		}
		return r.outgoing(r.tip).RefuseUsersCommits(ctx)
	})
	return r.pull.Branch, cmp.Or(r.tip, r.theirs, r.base), err
}

// Begin makes the branch that Choose has chosen, or brings it up to date. The scope must be this process's.
func (r *Request) Begin(ctx context.Context, hasWork bool) error {
	if hasWork {
		if err := r.site.retry(ctx, func() error { return r.tryBranch(ctx) }); err != nil {
			return err
		}
	}
	if err := r.align(ctx); err != nil {
		return err
	}
	return r.save()
}

// choose takes the first branch of the series STEM, STEM-2 and so on whose pull request is open, or yet to be opened.
func (r *Request) choose(ctx context.Context, stem string) error {
	base, err := r.usualBase(ctx)
	if err != nil {
		return err
	}
	nth := 1
	if r.pull.Stem == stem {
		nth = r.pull.Nth
	}
	for branch := stem; ; nth++ {
		if nth > 1 {
			branch = fmt.Sprint(stem, "-", nth)
		}
		pr, err := r.find(ctx, branch, base)
		if err != nil && !errors.Is(err, forge.ErrNotFound) {
			return err
		}
		// An issue gets one pull request for each time that it is labelled.
		over := pr.Number != 0 && !pr.Open
		if over && (r.pull.Issue.Number == 0 || pr.Key != r.key()) {
			continue
		}
		if branch == base {
			return final(fmt.Errorf("--pr needs a branch other than %s, which is its base; leave out --branch", base))
		}
		protected, err := r.site.own.Protected(ctx, branch)
		if err != nil {
			return err
		}
		if protected && !over {
			return final(fmt.Errorf("the branch %s is protected, so ralph could not push to it. "+
				"Let the token's user push there, or with --pr, name another: --branch NAME", branch))
		}
		if branch != r.pull.Branch {
			r.switchTo(project.Pull{Stem: stem, Nth: nth, Branch: branch, Base: base})
		}
		r.update(pr)
		return nil
	}
}

// find returns a branch's pull request.
func (r *Request) find(ctx context.Context, branch, base string) (forge.PullRequest, error) {
	if branch == r.pull.Branch {
		if r.pull.Number != 0 {
			return r.site.forge.PullRequest(ctx, r.pull.Number)
		}
		base = r.pull.Base
	}
	return r.site.forge.FindPullRequest(ctx, r.head(branch), base)
}

// usualBase is the branch that the user is on, if the remote has it. Only a merge into the default one closes an issue.
func (r *Request) usualBase(ctx context.Context) (string, error) {
	s, home := r.site, r.site.env.Flags.Home
	if home == "" || home == s.repo.DefaultBranch || r.pull.Issue.Number != 0 {
		return s.repo.DefaultBranch, nil
	}
	if tip, err := s.base.Tip(ctx, home); err != nil || tip == "" {
		return s.repo.DefaultBranch, err
	}
	return home, nil
}

// switchTo leaves a branch for another. An issue is then to do again, unless only its follow-ups are.
func (r *Request) switchTo(next project.Pull) {
	last := r.pull
	r.pull = next
	r.pull.Issue = last.Issue
	if last.Branch == "" {
		r.pull.Tasks = last.Tasks
		return
	}
	r.site.forget(last.Branch)
	if last.Issue.AfterMerge != 0 {
		r.pull.Tasks = slices.DeleteFunc(last.Tasks, func(t project.PullTask) bool { return !t.Cause.IsAsked() })
	} else if last.Issue.Number != 0 {
		r.addIssueTask()
	}
}
