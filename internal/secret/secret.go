// Package secret knows what looks like a secret, and keeps that from being pushed.
package secret

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/remote"
	"ralph/internal/text"
)

// MaxSize is that of the largest file that is read whole.
const MaxSize = 10 << 20

// Finding says that a file was withheld, and where it stays.
func Finding(path, place string) string {
	return text.Line(path, 200) + ": looks like a secret or holds uncommitted text, " +
		"so it is not in the work; it stays " + place
}

// Among returns the changes that add a secret. One that the file had before, or
// that comes from a deleted file, is in the repository already.
func Among(repo *git.Repo, changes []git.Change) (secrets []git.Change, err error) {
	sizes, err := repo.Sizes(changes)
	read := func(e git.Entry) string {
		if size := sizes[e.ID]; size == 0 || size > MaxSize {
			return ""
		}
		contents, readErr := repo.ReadBlob(e.ID)
		err = cmp.Or(err, readErr)
		return string(contents)
	}
	deleted := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !c.New.Absent() })
	isNew := func(f Found) bool {
		return !slices.ContainsFunc(deleted, func(gone git.Change) bool { return f.In(read(gone.Old)) })
	}
	for _, c := range changes {
		if c.New.Absent() || slices.ContainsFunc(deleted, func(gone git.Change) bool { return gone.Old.ID == c.New.ID }) {
			continue
		}
		contents := read(c.New)
		found, largeErr := InLarge(repo, c, sizes[c.New.ID], contents)
		found = append(found, Added(c.Path, read(c.Old), contents)...)
		err = cmp.Or(err, largeErr)
		if c.Old.Absent() && Named(c.Path) || slices.ContainsFunc(found, isNew) {
			secrets = append(secrets, c)
		}
	}
	return secrets, err
}

// Withhold returns a tree less the secrets that it adds to another, and their
// paths. An edited copy of one of the user's uncommitted files counts as one.
func Withhold(env *project.Env, from, tree string) (_ string, paths []string, err error) {
	changes, err := env.Repo.Changes(from, tree)
	if err != nil {
		return "", nil, err
	}
	secrets, err := Among(env.Repo, changes)
	private, privateErr := env.Pool.Uncommitted(env.Private(), changes)
	if err := errors.Join(err, privateErr); err != nil {
		return "", nil, err
	}
	secrets = append(secrets, private...)
	tree, err = env.Repo.Amend(tree, git.Undone(secrets))
	return tree, slices.Compact(slices.Sorted(slices.Values(git.Paths(secrets)))), err
}

// Filter keeps secrets from being pushed to one remote.
type Filter struct {
	env    *project.Env
	remote *remote.Remote

	mu    sync.Mutex
	clean []string // the latest commits that were found fit to push
}

// NewFilter returns a remote's.
func NewFilter(env *project.Env, r *remote.Remote) *Filter { return &Filter{env: env, remote: r} }

// cleanKept is how many commits a filter remembers. The branch and the landing queue have only a few tips.
const cleanKept = 8

// Unpublished finds the secrets that would be pushed along with a commit.
func (f *Filter) Unpublished(commit string) (secrets []git.Change, err error) {
	f.mu.Lock()
	clean := slices.Clone(f.clean)
	f.mu.Unlock()
	if slices.Contains(clean, commit) {
		return nil, nil
	}
	changes, err := f.remote.Unpublished(commit, clean)
	if err == nil {
		secrets, err = Among(f.env.Repo, changes)
	}
	if err == nil && secrets == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.clean = append(f.clean[max(0, len(f.clean)-cleanKept+1):], commit)
	}
	return secrets, err
}

// Stripped is work as it may be pushed.
type Stripped struct {
	Base, Files string
	Withheld    []string // the secrets that the work added
	InHistory   string   // a secret for whose sake Base has lost its history
}

// Strip takes the secrets out of some work's base and files.
func (f *Filter) Strip(base, files string) (s Stripped, err error) {
	if s.Files, s.Withheld, err = Withhold(f.env, base, files); err != nil {
		return s, err
	}
	secrets, err := f.Unpublished(base)
	if s.Base = base; err != nil || secrets == nil {
		return s, err
	}
	s.InHistory = secrets[0].Path
	repo := f.env.Repo
	without := func(tree string) (string, error) {
		var removals []git.Change
		for _, c := range secrets {
			if data, err := repo.ReadFile(tree, c.Path); err != nil || Is(c.Path, string(data)) {
				removals = append(removals, c.Removal())
			}
		}
		return repo.Amend(tree, removals)
	}
	tree, err := repo.TreeOf(base)
	if err == nil {
		tree, err = without(tree)
	}
	if err == nil {
		s.Base, err = repo.Orphan(tree)
	}
	if err == nil {
		s.Files, err = without(s.Files)
	}
	if err == nil { // the work may have moved one of them
		var moved []string
		s.Files, moved, err = Withhold(f.env, tree, s.Files)
		s.Withheld = append(s.Withheld, moved...)
	}
	return s, err
}
