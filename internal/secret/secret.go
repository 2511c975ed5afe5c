package secret

import (
	"cmp"
	"errors"
	"slices"

	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/text"
)

// MaxSize is that of the largest file that is read whole.
const MaxSize = 10 << 20

// Finding says that a file was withheld, and where it stays.
func Finding(path, place string) string {
	return text.Line(path, 200) + ": looks like a secret or holds uncommitted text, " +
		"so it is not in the work; it stays " + place
}

// Among returns those of the changes to a tree that add a secret.
func Among(repo *git.Repo, from string, changes []git.Change) ([]git.Change, error) {
	return among(repo, changes, changes, from)
}

// among searches the names of some changes, and the contents of those that are versions.
func among(repo *git.Repo, changes, versions []git.Change, bases ...string) ([]git.Change, error) {
	named, nameErr := InNames(repo, changes, bases...)
	found, err := inContents(repo, versions)
	isFit := func(c git.Change) bool { return named[c] == "" && !slices.Contains(found, c) }
	return slices.DeleteFunc(slices.Clone(changes), isFit), errors.Join(nameErr, err)
}

// inContents passes over a secret that the file had before, or that comes from a deleted file.
func inContents(repo *git.Repo, changes []git.Change) (secrets []git.Change, err error) {
	sizes, err := repo.Sizes(changes)
	read := func(e git.Entry) string {
		if size := sizes[e.ID]; size == 0 || size > MaxSize {
			return ""
		}
		contents, readErr := repo.ReadBlob(e.ID)
		err = cmp.Or(err, readErr)
		return string(contents)
	}
	deleted := map[string]git.Entry{} // by id
	for _, c := range changes {
		if c.New.Absent() {
			deleted[c.Old.ID] = c.Old
		}
	}
	isNew := func(f Found) bool {
		for _, gone := range deleted {
			if f.In(read(gone)) {
				return false
			}
		}
		return true
	}
	for _, c := range changes {
		if _, moved := deleted[c.New.ID]; moved || c.New.Absent() {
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
// Names. An edited copy of one of the user's uncommitted files counts as one.
func Withhold(env *project.Env, from, tree string) (_ string, paths []string, err error) {
	changes, err := env.Repo.Changes(from, tree)
	if err != nil {
		return "", nil, err
	}
	secrets, err := Among(env.Repo, from, changes)
	private, privateErr := env.Pool.Uncommitted(env.Private(), changes)
	if err := errors.Join(err, privateErr); err != nil {
		return "", nil, err
	}
	secrets = append(secrets, private...)
	tree, err = env.Repo.Amend(tree, git.Undone(secrets))
	return tree, Names(secrets), err
}
