package pulls

import (
	"context"
	"errors"
	"fmt"

	"ralph/internal/core"
	"ralph/internal/project"
	"ralph/internal/work"
)

// look is one pass over all that the forge, the remote and the journal say of a request.
type look struct {
	*Request
	state   *core.State
	last    bool // the run is over, so no work is sought
	writers writers
}

// run posts what is owed, and adds the tasks that are due.
func (l *look) run(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, l.save()) }()
	l.lookAgain = false
	l.writers = l.site.writers()
	if err := l.readPullRequest(ctx); err != nil {
		return err
	}
	steps := []func(context.Context) error{
		l.fetch, l.tryIssuesBranch, l.align, l.push, l.propose, l.retryIfLabelled, l.ask, l.reply, l.seekWork,
	}
	for _, step := range steps {
		if l.pull.IsHalted() {
			break
		}
		if err := step(ctx); err != nil {
			return err
		}
	}
	l.looked = true
	return l.showProgress(ctx)
}

func (r *Request) readPullRequest(ctx context.Context) error {
	p := &r.pull
	if !p.IsOpen() {
		return nil
	}
	pr, err := r.site.forge.PullRequest(ctx, p.Number)
	if err != nil {
		return err
	}
	r.update(pr)
	if p.Ended != "" {
		r.site.forget(p.Branch)
		r.site.Tell("the pull request was " + p.Ended + ": " + p.URL)
	}
	return nil
}

// seekWork adds one task at most, and only when all else has come to rest: the base
// first, then a review, and then CI, whose result either would make stale.
func (l *look) seekWork(ctx context.Context) error {
	flags := l.site.env.Flags
	l.dropNeedless()
	if l.last || flags.Only != "" || l.tip != l.theirs {
		return nil
	}
	mayFollow := func() bool { return flags.Follow && l.pull.Number != 0 && settled(l.state, l.pull) }
	if !l.looked || mayFollow() {
		if err := l.mergeBase(ctx); err != nil {
			return err
		}
	}
	if mayFollow() {
		if err := l.gather(ctx); err != nil {
			return err
		}
	}
	if mayFollow() {
		return ciLook{l}.read(ctx)
	}
	return nil
}

// dropNeedless closes the tasks that wait for a person who has since done them by hand.
func (l *look) dropNeedless() {
	for i, t := range l.pull.Tasks {
		if !isOpen(l.state, t) || !rests(l.state, l.state.Tasks[t.ID]) {
			continue
		}
		merged := t.Cause == project.FromMerge && l.hasMerged(t)
		stale := t.Cause == project.FromCI && t.Commit != l.tip
		if merged || stale {
			l.pull.Tasks[i].Mark = work.Skipped
		}
	}
}

// hasMerged also goes by where the merged branch is now, since a person may have rewritten it.
func (l *look) hasMerged(t project.PullTask) bool {
	now := l.theirs
	if t.Title == l.mergeTitle(l.pull.Base) {
		now = l.base
	}
	return l.site.contains(l.tip, t.Commit) || l.site.contains(l.tip, now)
}

// add gives a task an id that no other of the scope has had.
func (l *look) add(t project.PullTask, name string) {
	stem := string(t.Cause) + "-" + name
	if issue := l.pull.Issue.Number; issue != 0 {
		stem = project.IssueID(issue) + "-" + stem
	}
	t.ID = stem
	for n := 2; l.state.Tasks[t.ID] != nil || causeOf(l.pull, t.ID) != ""; n++ {
		t.ID = fmt.Sprint(stem, "-", n)
	}
	t.Gate = l.site.env.Gate()
	l.pull.Tasks = append(l.pull.Tasks, t)
}

// send is that of Site, while there is a run to take the intent.
func (l *look) send(ctx context.Context, intent core.Intent) bool {
	return !l.last && l.site.send(ctx, intent)
}
