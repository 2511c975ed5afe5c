// Package publish pushes a run's branch. Nothing here happens unless the user asks.
package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ralph/internal/git"
	"ralph/internal/remote"
	"ralph/internal/retry"
	"ralph/internal/secret"
	"ralph/internal/text"
)

// ErrRefused is a remote's answer that asking again would not change.
var ErrRefused = errors.New("refuses pushes to")

// Push pushes a branch once, unless that would publish commits of the user's.
func Push(ctx context.Context, repo *git.Repo, name, branch string) error {
	out, err := remote.OfBranch(repo, name, branch)
	if err != nil {
		return err
	}
	return PushCommit(ctx, out)
}

// PushCommit is Push for a branch as it was at a commit.
func PushCommit(ctx context.Context, out remote.Outgoing) error {
	if err := out.RefuseUsersCommits(ctx); err != nil {
		return err
	}
	return send(ctx, out)
}

// ErrSecret is PushFolder's refusal.
var ErrSecret = errors.New("there seems to be a secret")

// PushFolder pushes a branch once, if all that the remote lacks came after a commit,
// keeps to one folder, and adds no secret.
func PushFolder(ctx context.Context, repo *git.Repo, name, branch, after, folder string) error {
	out, err := remote.OfBranch(repo, name, branch)
	if err != nil {
		return err
	}
	var later []string
	if after != "" {
		later = []string{"^" + after}
	}
	recent, err := repo.Cmd.Line(slices.Concat([]string{"rev-list", out.Commit}, later, []string{"--"})...)
	if err != nil {
		return err
	}
	var secrets []string
	outside := func(c git.Change) bool { return !strings.HasPrefix(c.Path, folder+"/") }
	if err := out.Refuse(ctx, func(c remote.Commit) bool {
		if !strings.Contains(recent, c.ID) {
			return true
		}
		changes, err := repo.Cmd.Changes("diff-tree", "--no-commit-id", "--root", "-m", "-r", "-z", "--no-renames", c.ID)
		found, unread := secret.Among(repo, changes)
		for _, change := range found {
			secrets = append(secrets, change.Path)
		}
		return err != nil || unread != nil || slices.ContainsFunc(changes, outside)
	}); err != nil {
		return err
	}
	if secrets != nil {
		return fmt.Errorf("%w in %s. Take it out of the commit, then push", ErrSecret, text.Files(secrets))
	}
	return send(ctx, out)
}

func send(ctx context.Context, out remote.Outgoing) error {
	switch err := remote.PushBranch(ctx, out.Repo, out.Remote, out.Branch, out.Commit); {
	case err == nil:
		return nil
	case remote.IsRefusal(err):
		return fmt.Errorf("%s %w %s: %w", out.Remote, ErrRefused, out.Branch, err)
	default:
		return fmt.Errorf("pushing %s to %s failed: %w", out.Branch, out.Remote, err)
	}
}

// Pusher pushes beside a run, so that a slow remote holds up no landing.
type Pusher struct {
	// Asked says that there has been a request.
	Asked bool

	requests chan struct{}
	outcome  chan error
}

// StartPusher returns one that calls failed whenever it gives up on a push.
func StartPusher(ctx context.Context, push func(context.Context) error, failed func()) *Pusher {
	p := &Pusher{requests: make(chan struct{}, 1), outcome: make(chan error, 1)}
	policy := retry.Policy{
		First: 250 * time.Millisecond, Longest: time.Second, Tries: 4,
		Worth: func(err error) bool {
			return !errors.Is(err, ErrRefused) && !errors.Is(err, remote.ErrHook) && !errors.Is(err, remote.ErrUnpushed)
		},
	}
	go func() {
		var err error
		for range p.requests {
			if errors.Is(err, ErrRefused) {
				continue
			}
			if err = policy.Do(ctx, func() error { return push(ctx) }); err != nil && ctx.Err() == nil {
				failed()
			}
		}
		p.outcome <- err
	}()
	return p
}

// Request asks for a push, and returns at once.
func (p *Pusher) Request() {
	p.Asked = true
	select {
	case p.requests <- struct{}{}:
	default: // the push that is waiting will take this commit too
	}
}

// Finish waits for the last push, and returns how it went.
func (p *Pusher) Finish() error {
	close(p.requests)
	return <-p.outcome
}
