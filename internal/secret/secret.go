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

// MaxSize is that of the largest file that is read.
const MaxSize = 10 << 20

var (
	secretName = text.Regexp(`(^|/)(\.env(\.[\w.-]+)?|\.netrc|\.pgpass|id_(rsa|dsa|ecdsa|ed25519)|[^/]+\.(p12|pfx|jks))$`)
	sampleName = text.Regexp(`\.(example|sample|template|dist|defaults)$`)
	// Code that only names the header has no key after it.
	privateKey = text.Regexp(`-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+([A-Za-z0-9+/]{16}|Proc-Type)`)
)

// Is reports whether a file looks like a secret, by its name or its contents.
func Is(path, contents string) bool {
	return secretName().MatchString(path) && !sampleName().MatchString(path) || privateKey().MatchString(contents)
}

// Finding says that a file was withheld, and where it stays.
func Finding(path, place string) string {
	return text.Line(path, 200) + ": looks like a secret or holds uncommitted text, " +
		"so it is not in the work; it stays " + place
}

// among returns the changes that make a file look like a secret. One that did so
// before, or was only moved, is in the repository already.
func among(repo *git.Repo, changes []git.Change) (secrets []git.Change, err error) {
	sizes, err := repo.Sizes(changes)
	isSecret := func(path string, e git.Entry) bool {
		var contents []byte
		if size := sizes[e.ID]; size > 0 && size <= MaxSize {
			var readErr error
			contents, readErr = repo.ReadBlob(e.ID)
			err = cmp.Or(err, readErr)
		}
		return !e.Absent() && Is(path, string(contents))
	}
	for _, c := range changes {
		isSource := func(other git.Change) bool { return other.New.Absent() && other.Old.ID == c.New.ID }
		if isSecret(c.Path, c.New) && !isSecret(c.Path, c.Old) && !slices.ContainsFunc(changes, isSource) {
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
	secrets, err := among(env.Repo, changes)
	private, privateErr := env.Pool.Uncommitted(env.Copied(), changes)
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
		secrets, err = among(f.env.Repo, changes)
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
	return s, err
}
