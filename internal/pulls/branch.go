package pulls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/checkout"
	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/work"
)

func (r *Request) fetch(ctx context.Context) error {
	s, p := r.site, r.pull
	heads, err := s.push.List(ctx, git.Heads)
	bases := heads
	if err == nil && s.base != s.push {
		bases, err = s.base.List(ctx, git.Heads+p.Base)
	}
	if err == nil {
		r.tip, err = s.env.Repo.Tip(p.Branch)
	}
	if err != nil {
		return err
	}
	base, theirs := bases[git.Heads+p.Base], heads[git.Heads+p.Branch]
	if base == "" {
		return final(fmt.Errorf("%s has no branch %s to start from; push it there first", s.repo.Name, p.Base))
	}
	if err := s.fetch(ctx, s.base, "base", p.Base, base, r.tip); err != nil {
		return err
	}
	if err := s.fetch(ctx, s.push, "head", p.Branch, theirs, r.tip); err != nil {
		return err
	}
	r.base, r.theirs = base, theirs
	return nil
}

// tryBranch finds out before any turn whether the branch can be made, as the forge does not tell of every rule.
// Only where some rule covers it does that take a push, which leaves the branch there.
func (r *Request) tryBranch(ctx context.Context) error {
	if r.theirs != "" || r.pull.Pushed != "" || r.tried == r.pull.Branch {
		return nil
	}
	err := r.site.push.TryBranch(ctx, r.pull.Branch)
	if err != nil && !remote.IsOutage(err) {
		err = r.pushTo(ctx, cmp.Or(r.tip, r.base))
	}
	if err == nil {
		r.tried = r.pull.Branch
	}
	return err
}

func (l *look) tryIssuesBranch(ctx context.Context) error {
	if l.pull.Issue.Number == 0 {
		return nil
	}
	return l.tryBranch(ctx)
}

func (r *Request) outgoing(commit string) remote.Outgoing {
	return remote.Outgoing{
		Repo: r.site.env.Repo, Remote: r.site.push.Name, Commit: commit, Branch: r.pull.Branch,
		Known: []string{r.base, cmp.Or(r.theirs, r.base)},
	}
}

func (r *Request) pushTo(ctx context.Context, commit string) error {
	err := publish.PushCommit(ctx, r.outgoing(commit))
	if err == nil {
		r.pull.Pushed, r.theirs = commit, commit
	}
	return err
}

// align moves the branch to where the remote has it, or to the base, wherever that drops no commit of a task's
// that was never pushed. So a person may add to the branch there, or rewrite it.
func (r *Request) align(ctx context.Context) error {
	s, p, to := r.site, &r.pull, r.theirs
	if to == "" || p.Number == 0 && s.contains(r.base, to) {
		to = r.base
	}
	switch repo := s.env.Repo; {
	case r.tip == to:
	case r.tip == "":
		s.env.Checkout.UnlockRefs(git.Heads + p.Branch + ".lock") // a kill may have left it
		if err := repo.CreateBranch(p.Branch, to); err != nil {
			return err
		}
		r.tip = to
	case r.tip == p.Pushed && to == r.theirs, s.contains(to, r.tip), s.contains(r.base, r.tip):
		err := s.env.Checkout.Land(ctx, checkout.Landing{Branch: p.Branch, From: r.tip, To: to, Files: to})
		if errors.Is(err, checkout.ErrMoved) { // a task has landed, so there will be another look
			return nil
		} else if err != nil {
			return fmt.Errorf("%s cannot be brought up to date: %w", p.Branch, err)
		}
		r.tip = to
	}
	if r.tip == r.theirs {
		p.Pushed = r.tip
	}
	return nil
}

// push never forces. Where both sides have new commits, it adds the task that merges them.
func (l *look) push(ctx context.Context) error {
	s, p := l.site, &l.pull
	switch {
	case l.tip == p.Pushed, s.contains(l.base, l.tip):
		return nil
	case l.theirs != "" && !s.contains(l.tip, l.theirs):
		if l.merge(s.push.Name+"/"+p.Branch, l.theirs); l.last || s.env.Flags.Only != "" {
			return final(fmt.Errorf("%s is not pushed, as it has yet to be merged with the new commits on %s",
				p.Branch, s.push.Name))
		}
		return nil
	}
	if err := l.pushTo(ctx, l.tip); err != nil {
		return err
	}
	return l.save()
}

// merge adds a task that merges a commit, unless one for the same branch is open.
func (l *look) merge(branch, commit string) {
	title := "Merge " + branch + " into " + l.pull.Branch
	if !slices.ContainsFunc(l.pull.Tasks, func(t project.PullTask) bool { return t.Title == title && l.isOpen(t) }) {
		l.add(project.PullTask{Cause: project.FromMerge, Title: title, Commit: commit}, commit[:7])
	}
}

// seekWork adds one task at most, and only when all else has come to rest: the base
// first, then a review, and then CI, whose result either would make stale.
func (l *look) seekWork(ctx context.Context) error {
	flags := l.site.env.Flags
	l.dropNeedless()
	if l.last || flags.Only != "" || l.tip != l.theirs {
		return nil
	}
	follows := flags.Follow && l.pull.Number != 0 && l.settled(l.state)
	if !l.looked || follows {
		if err := l.mergeBase(ctx); err != nil {
			return err
		}
	}
	for _, seek := range []func(context.Context) error{l.gather, ciLook{l}.readCI} {
		if follows && l.settled(l.state) {
			if err := seek(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropNeedless closes the tasks that wait for a person who has since done them by hand.
func (l *look) dropNeedless() {
	for i, t := range l.pull.Tasks {
		if !l.isOpen(t) || !rests(l.state, l.state.Tasks[t.ID]) {
			continue
		}
		merged := t.Cause == project.FromMerge && l.site.contains(l.tip, t.Commit)
		if merged || t.Cause == project.FromCI && t.Commit != l.tip {
			l.pull.Tasks[i].Mark = work.Skipped
		}
	}
}

// mergeBase passes over a base that has all the branch's changes, or that would break its CI.
func (l *look) mergeBase(ctx context.Context) error {
	if l.site.contains(l.tip, l.base) {
		return nil
	}
	// A forge moves the base a moment before it says that the pull request is merged.
	repo := l.site.env.Repo
	merged, err := repo.Join(l.tip, l.base)
	if tree, _ := repo.TreeOf(l.base); err != nil || merged.Tree == tree && merged.Conflicts == nil {
		return err
	}
	if broken, err := (ciLook{l}).baseWouldBreak(ctx); err != nil || broken {
		l.soon = true
		return err
	}
	l.merge(l.pull.Base, l.base)
	return nil
}

// ownCommit is one that the pull request offers.
type ownCommit struct {
	git.Logged
	task string // empty for a person's
}

func (r *Request) commits() ([]ownCommit, error) {
	span := r.base + ".." + r.tip
	if span == r.span {
		return r.logged, nil
	}
	logged, err := r.site.env.Repo.Log(span)
	if err != nil {
		return nil, err
	}
	r.span, r.logged = span, nil
	for _, c := range logged {
		_, task, _ := strings.Cut("\n"+c.Body, "\nRalph-Task: ")
		task, _, _ = strings.Cut(task, "\n")
		r.logged = append(r.logged, ownCommit{c, task})
	}
	return r.logged, nil
}
