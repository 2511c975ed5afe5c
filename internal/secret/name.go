package secret

import (
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/mask"
)

// InName returns the Kind of a secret in a new file's path or in a link's target, or "".
// One that a base has, in a name or in a file, is in the repository already.
func InName(repo *git.Repo, c git.Change, bases ...string) (kind string, err error) {
	var name string
	if c.Old.Absent() {
		name = c.Path
	}
	if c.New.IsLink() {
		target, err := repo.ReadBlob(c.New.ID)
		if err != nil {
			return "", err
		}
		name += "\n" + string(target)
	}
	found := addedByName(nil, name)
	var had []string
	for _, base := range bases {
		if len(found) == 0 || base == "" {
			continue
		}
		names, err := repo.Cmd.Fields("ls-tree", "-r", "-z", "--name-only", "--full-tree", base)
		if err != nil {
			return "", err
		}
		had = append(had, names...)
		found = addedByName(had, name)
	}
	for _, f := range found {
		hasIt := func(base string) bool { return base != "" && repo.HasFileWith(base, f.Parts) }
		if !slices.ContainsFunc(bases, hasIt) {
			return f.Kind, nil
		}
	}
	return "", nil
}

// addedByName is Added for a path. Many rules see no token before a slash or a dot, so it is tried up to each too.
// No path is given to the rules, since they excuse some kinds of file for what those usually contain.
func addedByName(old []string, name string) []Found {
	lines := []string{name}
	for i, r := range name {
		if r == '/' || r == '.' {
			lines = append(lines, name[:i])
		}
	}
	return Added("", strings.Join(old, "\n"), strings.Join(lines, "\n"))
}

// Hide returns a path, or a sentence with one, as it may be shown and sent: with no secret in it.
func Hide(name string) string {
	name = mask.Text(name)
	for _, f := range addedByName(nil, name) {
		for _, part := range f.Parts {
			name = strings.ReplaceAll(name, part, "["+f.Kind+"]")
		}
	}
	return name
}

// Names lists the changes' files as Hide has them, each once.
func Names(changes []git.Change) (names []string) {
	for _, c := range changes {
		names = append(names, Hide(c.Path))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// inNames returns the changes in which InName finds a secret.
func inNames(repo *git.Repo, changes []git.Change, bases ...string) (secrets []git.Change, err error) {
	for _, c := range changes {
		kind, err := InName(repo, c, bases...)
		if err != nil {
			return nil, err
		}
		if kind != "" {
			secrets = append(secrets, c)
		}
	}
	return secrets, nil
}
