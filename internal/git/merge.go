package git

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Merge is the result of putting work on another commit.
type Merge struct {
	Tree      string // with markers where there are conflicts
	Conflicts []string
	Messages  string // git's account of the conflicts
}

// Merge applies the change from base to work on top of onto. Work must be a
// commit whose parent is base.
func (r *Repo) Merge(base, work, onto string) (Merge, error) {
	if base == onto {
		tree, err := r.TreeOf(work)
		return Merge{Tree: tree}, err
	}
	// Before git 2.40, merge-tree picks the merge base itself. A stand-in for
	// onto, with base as its parent, makes that choice right even after the user
	// has amended or reset the branch.
	ours, err := r.shell.scratchCommit(onto+"^{tree}", "the branch", base)
	if err != nil {
		return Merge{}, err
	}
	fields, err := r.shell.fields("merge-tree", "--write-tree", "-z", "--name-only", ours, work)
	if err != nil && (exitCode(err) != 1 || len(fields) == 0) {
		return Merge{}, err
	}
	merge := Merge{Tree: fields[0]}
	if err == nil {
		return merge, nil
	}
	rest := fields[1:]
	if end := slices.Index(rest, ""); end >= 0 {
		merge.Conflicts, rest = rest[:end], rest[end:]
	}
	for _, field := range rest {
		if strings.HasPrefix(field, "CONFLICT") && strings.HasSuffix(field, "\n") {
			merge.Messages += field
		}
	}
	merge.Messages = strings.NewReplacer(ours, "the branch", work, "this task").Replace(merge.Messages)
	if len(merge.Conflicts) == 0 { // a split folder rename conflicts in no one file
		merge.Conflicts = []string{"a renamed folder"}
	}
	return merge, nil
}

// Marked returns those of paths that have more conflict markers in tree than in
// base, which may have some of its own: as test data, say. It adds any other
// file to which markers of Merge's making were moved.
func (r *Repo) Marked(base, tree string, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	changes, err := r.Changes(base, tree)
	if err != nil {
		return nil, err
	}
	var marked []string
	for _, change := range changes {
		if change.New.Absent() || change.New.isSubmodule() {
			continue
		}
		path, marker := change.Path, ownMarker
		if slices.Contains(paths, path) {
			marker = anyMarker
		}
		before, err := r.ReadFile(base, path)
		if err != nil {
			return nil, err
		}
		after, err := r.ReadFile(tree, path)
		if err != nil {
			return nil, err
		}
		if len(marker.FindAll(after, -1)) > len(marker.FindAll(before, -1)) {
			marked = append(marked, path)
		}
	}
	return marked, nil
}

var (
	anyMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}|\|{7} )`)
	ownMarker = regexp.MustCompile(`(?m)^(<{7,}|>{7,}) [0-9a-f]{40}`) // merge-tree labels each side with its commit
)

// Change is one file that differs between two trees.
type Change struct {
	Path     string
	Old, New Entry
}

// Entry is a file's mode and id. Both are all zeros for an absent file.
type Entry struct{ Mode, ID string }

// Absent reports whether there is no such file.
func (e Entry) Absent() bool { return e.Mode == "000000" }

func (e Entry) isSubmodule() bool { return e.Mode == "160000" }

// at is the entry as `git update-index --index-info` reads it.
func (e Entry) at(path string) string { return e.Mode + " " + e.ID + "\t" + path }

// Changes lists the files that differ between two trees or commits.
func (r *Repo) Changes(from, to string) ([]Change, error) {
	return r.shell.changes("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to)
}

func (s shell) changes(args ...string) ([]Change, error) {
	fields, err := s.fields(args...)
	var changes []Change
	for pair := range slices.Chunk(fields, 2) {
		if raw := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(raw) == 5 && len(pair) == 2 {
			changes = append(changes, Change{pair[1], Entry{raw[0], raw[2]}, Entry{raw[1], raw[3]}})
		}
	}
	return changes, err
}

func (s shell) setEntries(entries []string) error {
	if len(entries) == 0 {
		return nil
	}
	return s.withStdin(nulJoined(entries)).run("update-index", "-z", "--index-info")
}

// Diff writes the patch from one tree or commit to another, for all files or
// for the given ones.
func (r *Repo) Diff(w io.Writer, from, to string, paths ...string) error {
	var stderr bytes.Buffer
	cmd := r.shell.withConfig("core.quotePath=false").command(append([]string{"diff-tree", "-r", "-p", "-M", from, to, "--"}, paths...)...)
	cmd.Stdout, cmd.Stderr = w, &stderr
	return explain(cmd.Run(), "diff-tree", &stderr)
}
