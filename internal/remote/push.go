package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/runner"
	"ralph/internal/text"
)

// ErrHook means that the user's pre-push hook said no.
var ErrHook = errors.New("the pre-push hook refused it")

// PushBranch moves a branch of a remote, which may be an address, to a commit. It takes a
// commit, since the local branch may have gained one of the user's since it was looked at.
func PushBranch(ctx context.Context, repo *git.Repo, name, branch, commit string) error {
	submodules := "no"
	if pushesSubmodules(repo.Config()) { // git would push the user's commits in them too
		submodules = "check"
	}
	return send(ctx, repo, name, commit, git.Heads+branch, "--recurse-submodules="+submodules)
}

func pushesSubmodules(config git.Config) bool {
	how := config.Get("push.recursesubmodules")
	if how == "" {
		return config.Bool("submodule.recurse", false)
	}
	return how != "no" && how != "false"
}

// ownRefFlags are for pushes to ralph's own refs.
var ownRefFlags = []string{"--quiet", "--no-signed", "--recurse-submodules=no"}

// Put moves a ref forward to a commit, or makes it.
func (r *Remote) Put(ctx context.Context, ref, commit string) error {
	return send(ctx, r.repo, r.Name, commit, ref, ownRefFlags...)
}

// Delete removes refs.
func (r *Remote) Delete(ctx context.Context, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	specs := make([]string, len(refs))
	for i, ref := range refs {
		specs[i] = ":" + ref
	}
	return push(ctx, r.repo, r.Name, ownRefFlags, specs...)
}

// send pushes a commit with its Git LFS files. Git leaves those to a hook that may not be
// installed. They must arrive first, so a dry run gives the user's hook its say before they go.
func send(ctx context.Context, repo *git.Repo, name, commit, ref string, flags ...string) error {
	spec := commit + ":" + ref
	if usesLFS(repo) {
		if err := push(ctx, repo, name, slices.Concat(flags, []string{"--dry-run"}), spec); err != nil {
			return err
		}
		if _, err := transfer(ctx, repo.Cmd, "lfs", "push", "--", name, commit); err != nil {
			return err
		}
	}
	return push(ctx, repo, name, flags, spec)
}

// usesLFS reports whether this clone has ever stored a file with Git LFS.
func usesLFS(repo *git.Repo) bool {
	config := repo.Config()
	stored, _ := filepath.Glob(filepath.Join(repo.LargeFiles(), "??"))
	return len(stored) > 0 && config.Get("filter.lfs.clean")+config.Get("filter.lfs.process") != ""
}

// push is ralph's only `git push`. It runs as the user's own would, hooks
// included, and under a keeper, since a hook can hang.
func push(ctx context.Context, repo *git.Repo, name string, flags []string, specs ...string) error {
	result, err := runner.RunCommand(ctx, runner.Command{
		ID: "push-" + rand.Text(), Dir: repo.Checkout, Timeout: transferLimit,
		Argv: slices.Concat([]string{"git", "push", "--porcelain", "--no-follow-tags"}, flags, []string{"--", name}, specs),
		Env:  []string{"GIT_TERMINAL_PROMPT=0", "LANGUAGE=en"}, // its words are read
	}, nil)
	said := strings.TrimSpace(strings.Replace(result.Tail+"\n", "\nDone\n", "\n", 1))
	switch {
	case err != nil || result.OK():
		return err
	case result.TimedOut:
		return fmt.Errorf("git push took over %s", transferLimit)
	case stoppedByHook(result.Exit, said):
		return fmt.Errorf("%w:\n%s", ErrHook, text.Tail(said, 1500))
	default:
		return &pushError{said}
	}
}
