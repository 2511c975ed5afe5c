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
)

// tryBranch finds out before any turn whether the branch can be made, as the forge does not tell of every rule.
// Only where some rule covers it does that take a push, which leaves the branch there.
func (r *Request) tryBranch(ctx context.Context) error {
	if r.theirs != "" || r.pull.Pushed != "" || r.accepted == r.pull.Branch {
		return nil
	}
	err := r.site.push.TryBranch(ctx, r.pull.Branch)
	if err != nil && !remote.IsOutage(err) {
		err = r.pushCommit(ctx, cmp.Or(r.tip, r.base))
	}
	if err == nil {
		r.accepted = r.pull.Branch
	}
	return err
}

// tryIssuesBranch does for an issue what Begin does for a plan.
func (r *Request) tryIssuesBranch(ctx context.Context) error {
	if r.pull.Issue.Number == 0 {
		return nil
	}
	return r.tryBranch(ctx)
}

func (r *Request) outgoing(commit string) remote.Outgoing {
	return remote.Outgoing{
		Repo: r.site.env.Repo, Remote: r.site.push.Name, Commit: commit, Branch: r.pull.Branch,
		Known: []string{r.base, cmp.Or(r.theirs, r.base)},
	}
}

func (r *Request) pushCommit(ctx context.Context, commit string) error {
	err := publish.PushCommit(ctx, r.outgoing(commit))
	if err == nil {
		r.pull.Pushed, r.theirs = commit, commit
	}
	return err
}

// align moves the branch to where the remote has it, or to the base, wherever that drops no commit of a task's
// that was never pushed. So a person may add to the branch there, or rewrite it.
func (r *Request) align(ctx context.Context) error {
	s, p := r.site, &r.pull
	to := r.theirs
	if to == "" || p.Number == 0 && s.contains(r.base, to) {
		to = r.base
	}
	allPushed := r.tip == p.Pushed && to == r.theirs
	switch {
	case r.tip == to:
	case r.tip == "":
		s.env.Checkout.UnlockRefs(git.Heads + p.Branch + ".lock") // a kill may have left it
		if err := s.env.Repo.CreateBranch(p.Branch, to); err != nil {
			return err
		}
		r.tip = to
	case allPushed || s.contains(to, r.tip) || s.contains(r.base, r.tip):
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
	if l.tip == p.Pushed || s.contains(l.base, l.tip) {
		return nil
	}
	if diverged := l.theirs != "" && !s.contains(l.tip, l.theirs); diverged {
		l.addMerge(s.push.Name+"/"+p.Branch, l.theirs)
		if l.last || s.env.Flags.Only != "" { // this run will not do that task
			return final(fmt.Errorf("%s is not pushed, as it has yet to be merged with the new commits on %s",
				p.Branch, s.push.Name))
		}
		return nil
	}
	if err := l.pushCommit(ctx, l.tip); err != nil {
		return err
	}
	return l.save()
}

func (l *look) mergeTitle(branch string) string { return "Merge " + branch + " into " + l.pull.Branch }

// addMerge adds a task that merges a commit, unless one for the same branch is open.
func (l *look) addMerge(branch, commit string) {
	title := l.mergeTitle(branch)
	same := func(t project.PullTask) bool { return t.Title == title && isOpen(l.state, t) }
	if !slices.ContainsFunc(l.pull.Tasks, same) {
		l.add(project.PullTask{Cause: project.FromMerge, Title: title, Commit: commit}, commit[:7])
	}
}

// mergeBase passes over a base that has all the branch's changes, or that would break its CI.
func (l *look) mergeBase(ctx context.Context) error {
	if l.site.contains(l.tip, l.base) {
		return nil
	}
	repo := l.site.env.Repo
	merged, err := repo.Join(l.tip, l.base)
	if err != nil {
		return err
	}
	// A forge moves the base a moment before it says that the pull request is merged.
	if tree, _ := repo.TreeOf(l.base); merged.Tree == tree && merged.Conflicts == nil {
		return nil
	}
	if broken, err := (ciLook{l}).baseWouldBreak(ctx); err != nil || broken {
		l.lookAgain = true
		return err
	}
	l.addMerge(l.pull.Base, l.base)
	return nil
}

// ownCommit is one that the pull request offers.
type ownCommit struct {
	git.Logged
	task string // empty for a person's
}

func hasCommitOf(commits []ownCommit, task string) bool {
	return slices.ContainsFunc(commits, func(c ownCommit) bool { return c.task == task })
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
