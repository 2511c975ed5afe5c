// Package publish pushes a run's branch. Nothing here happens unless the user asks.
package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/remote"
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
	revisions := out.Commit
	if after != "" {
		revisions = after + ".." + out.Commit
	}
	recent, err := repo.Cmd.Line("rev-list", revisions, "--")
	if err != nil {
		return err
	}
	var secrets []string
	outside := func(c git.Change) bool { return !strings.HasPrefix(c.Path, folder+"/") }
	isPrivate := func(c remote.Commit) bool {
		if !strings.Contains(recent, c.ID) {
			return true
		}
		changes, err := repo.Cmd.Changes("diff-tree", "--no-commit-id", "--root", "-m", "-r", "-z", "--no-renames", c.ID)
		found, unread := secret.Among(repo, after, changes)
		secrets = append(secrets, secret.Names(found)...)
		return err != nil || unread != nil || slices.ContainsFunc(changes, outside)
	}
	if err := out.Refuse(ctx, isPrivate); err != nil {
		return err
	}
	if len(secrets) > 0 {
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
