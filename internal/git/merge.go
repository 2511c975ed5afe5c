package git

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/text"
)

// Merge is the result of putting work on another commit.
type Merge struct {
	Tree      string // with markers where there are conflicts
	Conflicts []string
	Messages  string // git's account of the conflicts
	Sides     map[string]Sides
	Renames   []Rename

	ours, theirs string // the commits; the attributes of ours apply
}

const renamedFolder = "a renamed folder"

// Merge applies the change from base to work on top of onto. Work must be a
// commit whose parent is base.
func (o *Objects) Merge(base, work, onto string) (Merge, error) {
	if base == onto {
		tree, err := o.TreeOf(work)
		return Merge{Tree: tree, ours: onto}, err
	}
	// Before git 2.40, merge-tree picks the merge base itself. A stand-in for
	// onto, with base as its parent, makes that choice right even after the user
	// has amended or reset the branch.
	ours, err := o.ScratchCommit(onto, base, "the branch")
	if err != nil {
		return Merge{}, err
	}
	return o.Join(ours, work)
}

// Join merges two commits, as git merge would.
func (o *Objects) Join(ours, theirs string) (Merge, error) { return o.join(ours, theirs) }

// WithoutDrivers does a merge again with drivers that fail. So each file that one of them had settled is in
// conflict, with the sides that git gave it, renamed or not.
func (r *Repo) WithoutDrivers(m Merge) (Merge, error) {
	if m.theirs == "" { // there was nothing to merge
		return m, nil
	}
	failing := []string{"merge.union.driver=false"}
	for _, s := range r.Cmd.ReadConfig() {
		if section, _, name := s.Split(); section == "merge" && name == "driver" {
			failing = append(failing, s.Key+"=false")
		}
	}
	return r.join(m.ours, m.theirs, failing...)
}

func (o *Objects) join(ours, theirs string, config ...string) (Merge, error) {
	differing := func() ([]string, error) {
		changes, err := o.Changes(ours, theirs)
		return Paths(changes), err
	}
	var fields []string
	err := o.withMergeRules(ours, differing, func(c Cmd) (err error) {
		fields, err = c.writingTrees().WithConfig(config...).Fields("merge-tree", "--write-tree", "-z", ours, theirs)
		return err
	})
	if err != nil && (ExitCode(err) != 1 || len(fields) == 0) {
		return Merge{}, err
	}
	merge := Merge{Tree: fields[0], ours: ours, theirs: theirs}
	if err == nil {
		return merge, nil
	}
	rest := fields[1:]
	if end := slices.Index(rest, ""); end >= 0 {
		merge.readConflicts(rest[:end])
		merge.readMessages(rest[end+1:])
	}
	merge.Messages = strings.NewReplacer(ours, "the branch", theirs, "this task").Replace(merge.Messages)
	if len(merge.Conflicts) == 0 { // a split folder rename conflicts in no one file
		merge.Conflicts = []string{renamedFolder}
	}
	return merge, nil
}

// Marked returns those of paths that have more conflict markers in tree than in
// base, which may have some of its own: as test data, say. It adds any other
// file to which markers of Merge's making were moved.
func (o *Objects) Marked(base, tree string, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	changes, err := o.Changes(base, tree)
	if err != nil {
		return nil, err
	}
	var marked []string
	for _, change := range changes {
		if !change.New.IsFile() {
			continue
		}
		path, marker := change.Path, ownMarker
		if slices.Contains(paths, path) {
			marker = anyMarker
		}
		before, beforeErr := o.ReadFile(base, path)
		after, afterErr := o.ReadFile(tree, path)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return nil, err
		}
		if len(marker().FindAll(after, -1)) > len(marker().FindAll(before, -1)) {
			marked = append(marked, path)
		}
	}
	return marked, nil
}

// HasMarkers reports whether a file holds the markers of a conflict.
func HasMarkers(data []byte) bool { return anyMarker().Match(data) }

var (
	anyMarker = text.Regexp(`(?m)^\x{feff}?(<{7}|>{7}|\|{7} )`)
	ownMarker = text.Regexp(`(?m)^\x{feff}?(<{7,}|>{7,}) [0-9a-f]{40}`) // merge-tree labels each side with its commit
)
