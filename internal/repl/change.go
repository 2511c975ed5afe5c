package repl

import (
	"fmt"

	"ralph/internal/git"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// change is the difference between two commits, ready to show.
type change struct {
	from, to string
	files    []git.FileStat
	patch    string
}

// patchSize bounds the diff that is held and shown at once.
const patchSize = 8 << 20

func changeOf(repo *git.Repo, from, to string) (c change, err error) {
	c = change{from: from, to: to}
	if c.files, err = repo.Stats(from, to); err == nil {
		c.patch, err = c.diff(repo)
	}
	return c, err
}

// diff returns the patch of all of a change, or of some paths.
func (c change) diff(repo *git.Repo, paths ...string) (string, error) {
	patch := text.HeadWriter{Limit: patchSize}
	err := repo.Diff(&patch, c.from, c.to, paths...)
	if patch.Cut {
		const rest = "%s\n\\ The rest is too long to show: git diff %s %s\n"
		return fmt.Sprintf(rest, patch.Kept, render.Short(c.from), render.Short(c.to)), err
	}
	return string(patch.Kept), err
}

// uncommitted is what the user's files hold that their last commit does not.
func uncommitted(p *status.Reader) (change, error) {
	last, now, err := lastAndNow(p)
	if err != nil {
		return change{}, err
	}
	return changeOf(p.Repo, last, now)
}

// lastAndNow returns the user's last commit, and a commit of their files as they are.
func lastAndNow(p *status.Reader) (last, now string, err error) {
	if now, err = p.Checkout.Uncommitted(); err == nil {
		last, err = p.Repo.Resolve(now + "^")
	}
	return last, now, err
}

func (c change) size() string { return text.Count(len(c.files), "file") }

func (c change) paths() (paths []string) {
	for _, file := range c.files {
		paths = append(paths, file.Paths()...)
	}
	return paths
}
