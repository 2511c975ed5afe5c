package secret

import (
	"errors"
	"slices"
	"sync"

	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/remote"
)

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
	lacks, err := f.remote.Unpublished(commit, clean)
	for _, lack := range lacks {
		found, readErr := among(f.env.Repo, lack.Changes, lack.Versions, lack.Bases...)
		secrets, err = append(secrets, found...), errors.Join(err, readErr)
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
func (f *Filter) Strip(base, files string) (Stripped, error) {
	files, withheld, err := Withhold(f.env, base, files)
	if err != nil {
		return Stripped{}, err
	}
	s := Stripped{Base: base, Files: files, Withheld: withheld}
	inHistory, err := f.Unpublished(base)
	if err != nil || len(inHistory) == 0 {
		return s, err
	}
	return f.dropHistory(s, inHistory)
}

// dropHistory puts work on a base that has no parents, and none of the secrets that those had.
func (f *Filter) dropHistory(s Stripped, secrets []git.Change) (_ Stripped, err error) {
	s.InHistory = Hide(secrets[0].Path)
	tree, err := f.env.Repo.TreeOf(s.Base)
	if err != nil {
		return s, err
	}
	if tree, err = f.without(tree, secrets); err != nil {
		return s, err
	}
	if s.Base, err = f.env.Repo.Orphan(tree); err != nil {
		return s, err
	}
	if s.Files, err = f.without(s.Files, secrets); err != nil {
		return s, err
	}
	var moved []string // the work may have moved one of them
	s.Files, moved, err = Withhold(f.env, tree, s.Files)
	s.Withheld = append(s.Withheld, moved...)
	return s, err
}

// without returns a tree less those of the files that still hold a secret in it.
func (f *Filter) without(tree string, files []git.Change) (string, error) {
	named, err := InNames(f.env.Repo, files)
	if err != nil {
		return "", err
	}
	var removals []git.Change
	for _, c := range files {
		if data, err := f.env.Repo.ReadFile(tree, c.Path); err != nil || named[c] != "" || Is(c.Path, string(data)) {
			removals = append(removals, c.Removal())
		}
	}
	return f.env.Repo.Amend(tree, removals)
}
