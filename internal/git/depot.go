package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"syscall"
	"time"
)

// transferLimit bounds one exchange with a remote.
const transferLimit = 10 * time.Minute

// ErrNoRef means that a remote answered, and lacks a ref.
var ErrNoRef = errors.New("has no")

// Depot is a remote through which parcels travel. Using it runs no hook, and
// moves no branch or tag on either side.
type Depot struct {
	Remote string
	// Project is the repository's name there, which all its clones agree on.
	Project string

	repo *Repo
}

// Depot returns one of the repository's remotes.
func (r *Repo) Depot(remote string) (*Depot, error) {
	url, err := r.shell.line("remote", "get-url", "--", remote)
	if err != nil {
		return nil, fmt.Errorf("a fleet's code travels through a git remote, and there is none named %s.\nAdd it with `git remote add %[1]s URL`, or set remote under [fleet]", remote)
	}
	name := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(url, "/"), ".git"), "/")
	return &Depot{Remote: remote, Project: path.Base(strings.ReplaceAll(name, ":", "/")), repo: r}, nil
}

// Put moves a ref forward to a commit, or makes it.
func (d *Depot) Put(ctx context.Context, ref, commit string) error {
	return d.push(ctx, commit+":"+ref)
}

// Delete removes refs.
func (d *Depot) Delete(ctx context.Context, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	specs := make([]string, len(refs))
	for i, ref := range refs {
		specs[i] = ":" + ref
	}
	return d.push(ctx, specs...)
}

func (d *Depot) push(ctx context.Context, specs ...string) error {
	_, err := d.transfer(ctx, append([]string{"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", d.Remote}, specs...)...)
	return err
}

// Fetch brings in what a ref holds, under no local name.
func (d *Depot) Fetch(ctx context.Context, ref string) error {
	_, err := d.transfer(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=", "--", d.Remote, ref)
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		return fmt.Errorf("%s %w %s; do all the clones have the same remote?", d.Remote, ErrNoRef, ref)
	}
	return err
}

// List returns the commits of the refs below a prefix, by their full names.
func (d *Depot) List(ctx context.Context, prefix string) (map[string]string, error) {
	out, err := d.transfer(ctx, "ls-remote", "--refs", "--", d.Remote, prefix+"*")
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); strings.HasPrefix(ref, prefix) {
			refs[ref] = commit
		}
	}
	return refs, err
}

// Remember keeps a fetched commit under a ref, so that later fetches bring only what is newer.
func (d *Depot) Remember(ref, commit string) {
	_ = d.repo.shell.run("update-ref", ref, commit) // failing that, they bring more
}

// Tidy packs and prunes what parcels have left in this clone, if git thinks it time.
func (d *Depot) Tidy(ctx context.Context) error {
	_, err := d.transfer(ctx, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
	return err
}

func (d *Depot) transfer(ctx context.Context, args ...string) (out string, err error) {
	err = patiently(func() error {
		out, err = d.transferOnce(ctx, args)
		return err
	})
	return out, err
}

func (d *Depot) transferOnce(ctx context.Context, args []string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, transferLimit, fmt.Errorf("git %s: %s took over %s", args[0], d.Remote, transferLimit))
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := d.repo.shell.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return "", err
	}
	// The whole group, for the sake of ssh and the like.
	defer context.AfterFunc(ctx, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) })()
	err := cmd.Wait()
	if err != nil && ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	return stdout.String(), explain(err, args[0], &stderr)
}
