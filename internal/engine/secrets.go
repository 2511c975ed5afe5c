package engine

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"ralph/internal/git"
	"ralph/internal/guard"
	"ralph/internal/remote"
)

// secretsAmong returns the changes that make a file look like a secret. One that
// did so before, or was only moved, is in the repository already.
func (p *Project) secretsAmong(changes []git.Change) (secrets []git.Change, err error) {
	sizes, err := p.Repo.Sizes(changes)
	isSecret := func(path string, e git.Entry) bool {
		var contents []byte
		if size := sizes[e.ID]; size > 0 && size <= guard.MaxSize {
			var readErr error
			contents, readErr = p.Repo.ReadBlob(e.ID)
			err = cmp.Or(err, readErr)
		}
		return !e.Absent() && guard.IsSecret(path, string(contents))
	}
	for _, c := range changes {
		isSource := func(other git.Change) bool { return other.New.Absent() && other.Old.ID == c.New.ID }
		if isSecret(c.Path, c.New) && !isSecret(c.Path, c.Old) && !slices.ContainsFunc(changes, isSource) {
			secrets = append(secrets, c)
		}
	}
	return secrets, err
}

// withholdSecrets returns a tree less the secrets that it adds to another, and their
// paths. An edited copy of one of the user's uncommitted files counts as one.
func (p *Project) withholdSecrets(from, tree string, copied []string) (_ string, paths []string, err error) {
	changes, err := p.Repo.Changes(from, tree)
	if err != nil {
		return "", nil, err
	}
	secrets, err := p.secretsAmong(changes)
	private, privateErr := p.pool.Uncommitted(copied, changes)
	if err := errors.Join(err, privateErr); err != nil {
		return "", nil, err
	}
	secrets = append(secrets, private...)
	tree, err = p.Repo.Amend(tree, git.Undone(secrets))
	return tree, slices.Compact(slices.Sorted(slices.Values(git.Paths(secrets)))), err
}

// screen keeps secrets from being pushed to one remote.
type screen struct {
	*Project
	remote *remote.Remote
	copied []string

	mu    sync.Mutex
	clean []string // the latest commits that were found fit to push
}

// cleanKept is how many commits unpublishedSecrets remembers. The branch and the
// landing queue have only a few tips between them.
const cleanKept = 8

// unpublishedSecrets finds the secrets that would be pushed along with a commit.
func (s *screen) unpublishedSecrets(commit string) (secrets []git.Change, err error) {
	s.mu.Lock()
	clean := slices.Clone(s.clean)
	s.mu.Unlock()
	if slices.Contains(clean, commit) {
		return nil, nil
	}
	changes, err := s.remote.Unpublished(commit, clean)
	if err == nil {
		secrets, err = s.secretsAmong(changes)
	}
	if err == nil && secrets == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.clean = append(s.clean[max(0, len(s.clean)-cleanKept+1):], commit)
	}
	return secrets, err
}

func (s *screen) uncommitted(from, to string) ([]git.Change, error) {
	changes, err := s.Repo.Changes(from, to)
	if err != nil {
		return nil, err
	}
	return s.pool.Uncommitted(s.copied, changes)
}

// fitted is work as it may be pushed.
type fitted struct {
	base, files string
	withheld    []string // the secrets that the work added
	inHistory   string   // a secret for whose sake base has lost its history
}

// fit takes the secrets out of some work's base and files.
func (s *screen) fit(base, files string) (f fitted, err error) {
	if f.files, f.withheld, err = s.withholdSecrets(base, files, s.copied); err != nil {
		return f, err
	}
	secrets, err := s.unpublishedSecrets(base)
	if f.base = base; err != nil || secrets == nil {
		return f, err
	}
	f.inHistory = secrets[0].Path
	strip := func(tree string) (string, error) {
		var removals []git.Change
		for _, c := range secrets {
			if data, err := s.Repo.ReadFile(tree, c.Path); err != nil || guard.IsSecret(c.Path, string(data)) {
				removals = append(removals, c.Removal())
			}
		}
		return s.Repo.Amend(tree, removals)
	}
	tree, err := s.Repo.TreeOf(base)
	if err == nil {
		tree, err = strip(tree)
	}
	if err == nil {
		f.base, err = s.Repo.Orphan(tree)
	}
	if err == nil {
		f.files, err = strip(f.files)
	}
	return f, err
}
