// Package remote pushes to and fetches from a repository's remotes.
package remote

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"ralph/internal/git"
	"ralph/internal/retry"
)

// transferLimit bounds one exchange with a remote.
const transferLimit = 10 * time.Minute

// ErrNoRef means that a remote answered, and lacks a ref.
var ErrNoRef = errors.New("has no")

// Remote is one of a repository's remotes. Its methods move no
// branch or tag on either side.
type Remote struct {
	Name string
	// Project is the repository's name there, which all its clones agree on.
	Project string

	repo *git.Repo
}

// Named returns a remote, and reports whether the repository has it.
func Named(repo *git.Repo, name string) (*Remote, bool) {
	url := URL(repo, name)
	folder := strings.TrimSuffix(strings.TrimRight(url, "/"), ".git")
	return &Remote{Name: name, Project: path.Base(strings.ReplaceAll(folder, ":", "/")), repo: repo}, url != ""
}

// URL returns the address of a remote, which may hold a password, or "" if there is no such remote.
func URL(repo *git.Repo, name string) string {
	url, _ := repo.Cmd.Line("remote", "get-url", "--", name)
	return url
}

// For returns where a branch is pushed, as git itself would choose.
func For(repo *git.Repo, branch string) (string, error) {
	config := repo.Config()
	section := "branch." + branch
	for _, key := range []string{section + ".pushremote", "remote.pushdefault", section + ".remote"} {
		if name := config.Get(key); name != "" && name != "." {
			return name, nil
		}
	}
	if config.Get("remote.origin.url") == "" {
		return "", errors.New("there is no remote to push to; add one with: git remote add origin URL")
	}
	return "origin", nil
}

// quietFetch starts a fetch that writes no ref but those that it names.
var quietFetch = []string{
	"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=",
}

// Fetch brings in what a ref holds, under no local name.
func (r *Remote) Fetch(ctx context.Context, ref string) error {
	_, err := transfer(ctx, r.repo.Cmd, slices.Concat(quietFetch, []string{"--no-prune", "--", r.Name, ref})...)
	if git.Says(err, noSuchRef) {
		return fmt.Errorf("%s %w %s; do all the clones have the same remote?", r.Name, ErrNoRef, ref)
	}
	return err
}

// List returns the commits of the refs below a prefix, by their full names.
func (r *Remote) List(ctx context.Context, prefix string) (map[string]string, error) {
	only := "--refs"
	if strings.HasPrefix(prefix, git.Heads) { // or the server sends every ref, and a forge has one for each pull request
		only = "--heads"
	}
	out, err := transfer(ctx, r.repo.Cmd, "ls-remote", only, "--", r.Name, prefix+"*")
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); strings.HasPrefix(ref, prefix) {
			refs[ref] = commit
		}
	}
	return refs, err
}

// Remember keeps a fetched commit under a ref, so that later fetches bring only what is newer.
func (r *Remote) Remember(ref, commit string) {
	_ = r.repo.SetRefs(git.Ref{Name: ref, ID: commit}) // failing that, they bring more
}

// Tidy packs and prunes what fetches have left in this clone, if git thinks it time.
func (r *Remote) Tidy(ctx context.Context) error {
	_, err := transfer(ctx, r.repo.Cmd, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
	return err
}

func transfer(ctx context.Context, cmd git.Cmd, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, transferLimit, fmt.Errorf("it took over %s", transferLimit))
	defer cancel()
	return cmd.Unlimited().WithContext(ctx).Line(args...)
}

// Persist repeats a transfer while a remote is out of reach, and tells of the first failure.
func Persist(ctx context.Context, tell func(string), transfer func() error) error {
	return retry.Policy{
		First: 250 * time.Millisecond, Longest: 15 * time.Second, Within: 5 * time.Minute,
		Worth: func(err error) bool {
			return !IsRefusal(err) && !errors.Is(err, ErrNoRef) && !errors.Is(err, ErrHook)
		},
		Failed: func(err error) { tell("trying the remote again: " + err.Error()) },
	}.Do(ctx, transfer)
}
