package secret

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/mask"
)

// InNames returns the Kind of the secret in each change that has one in a new file's path or in a link's target.
// One that a base has, in a name or in a file, is in the repository already.
func InNames(repo *git.Repo, changes []git.Change, bases ...string) (kinds map[git.Change]string, err error) {
	// Git is asked once, since a secret in a folder's name is in the path of each of its files.
	listings, had := map[string]string{}, map[string]bool{}
	isNew := func(f Found) bool {
		key := strings.Join(f.Parts, "\n")
		if _, asked := had[key]; !asked {
			had[key] = slices.ContainsFunc(bases, func(base string) bool {
				if _, listed := listings[base]; !listed && base != "" {
					listing, listErr := repo.Cmd.Line("ls-tree", "-r", "-z", "--name-only", "--full-tree", base)
					listings[base], err = listing, cmp.Or(err, listErr)
				}
				return base != "" && (f.In(listings[base]) || repo.HasFileWith(base, f.Parts))
			})
		}
		return !had[key]
	}
	kinds = map[git.Change]string{}
	for _, c := range changes {
		var name string
		if c.Old.Absent() {
			name = c.Path
		}
		if c.New.IsLink() {
			target, readErr := repo.ReadBlob(c.New.ID)
			name, err = name+"\n"+string(target), cmp.Or(err, readErr)
		}
		found := foundInName(name)
		if i := slices.IndexFunc(found, isNew); i >= 0 {
			kinds[c] = found[i].Kind
		}
	}
	return kinds, err
}

// longestName is that of one file or folder.
const longestName = 255

// foundInName is Added for a path. Many rules see no token before a slash or a dot, so it is tried up to each too.
// No path is given to the rules, since they excuse some kinds of file for what those usually contain.
func foundInName(name string) []Found {
	lines := []string{name}
	for i, r := range name {
		if r == '/' || r == '.' {
			lines = append(lines, name[max(0, i-longestName):i])
		}
	}
	return Added("", "", strings.Join(lines, "\n"))
}

// Hide returns a path, or a text with some, as it may be shown and sent: with no secret in it.
func Hide(name string) string {
	name = mask.Text(name)
	for _, f := range foundInName(name) {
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
