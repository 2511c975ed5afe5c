package git

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Parcel is what one machine sends another. It travels as a commit,
// which brings its parent's history along.
type Parcel struct {
	Parent string
	Files  string // a tree
	Note   []byte
	Log    []byte
}

// Wrap stores a parcel, and returns its commit.
func (r *Repo) Wrap(p Parcel) (string, error) {
	listing := "040000 tree " + p.Files + "\tfiles\n"
	for name, data := range map[string][]byte{"note.json": p.Note, "log": p.Log} {
		if len(data) == 0 {
			continue
		}
		id, err := r.writeObject(blobStore, data)
		if err != nil {
			return "", err
		}
		listing += "100644 blob " + id + "\t" + name + "\n"
	}
	tree, err := r.shell.withStdin([]byte(listing)).line("mktree")
	if err != nil {
		return "", err
	}
	return r.scratchCommit(tree, "A parcel made by ralph", p.Parent)
}

// Unwrap reads a parcel that has been fetched.
func (r *Repo) Unwrap(commit string) (p Parcel, err error) {
	var errs [4]error
	p.Parent, errs[0] = r.Resolve(commit + "^")
	p.Files, errs[1] = r.Resolve(commit + ":files")
	p.Note, errs[2] = r.ReadFile(commit, "note.json")
	p.Log, errs[3] = r.ReadFile(commit, "log")
	if err = errors.Join(errs[:]...); err == nil && (p.Files == "" || p.Note == nil) {
		err = fmt.Errorf("%q is not a parcel in this repository", commit)
	}
	return p, err
}

// ReadBlob returns a file's contents by their id.
func (r *Repo) ReadBlob(id string) ([]byte, error) {
	_, data, err := r.contents(id)
	return data, err
}

// Amend returns a tree with the new side of each change.
func (r *Repo) Amend(tree string, changes []Change) (string, error) {
	if len(changes) == 0 {
		return tree, nil
	}
	entries := make([]string, len(changes))
	for i, change := range changes {
		entries[i] = change.New.at(change.Path)
	}
	err := r.shell.withScratchIndex(func(sh shell, _ string) (err error) {
		if err = sh.run("read-tree", tree); err == nil {
			tree, err = sh.rewrite(tree, entries)
		}
		return err
	})
	return tree, err
}

// Undone is the change that takes this one back.
func (c Change) Undone() Change { return Change{c.Path, c.New, c.Old} }

// Removal is the change that deletes this one's file.
func (c Change) Removal() Change {
	return Change{c.Path, c.New, Entry{"000000", strings.Repeat("0", len(c.New.ID))}}
}

// Unpublished lists every version of a file that pushing a commit would give a
// remote, going by its tracking branches. The known commits count as there too.
func (r *Repo) Unpublished(commit, remote string, known []string) ([]Change, error) {
	out, err := r.shell.line(slices.Concat([]string{"rev-list", "--objects", commit, "--not", "--remotes=" + remote}, known, []string{"--"})...)
	var commits []byte
	lacking := map[string]bool{}
	for line := range strings.Lines(out) {
		id, _, named := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if lacking[id] = true; !named {
			commits = append(commits, id+"\n"...)
		}
	}
	if err != nil || commits == nil {
		return nil, err
	}
	raw, err := r.shell.withStdin(append(commits, endOfChanges...)).output("diff-tree", "--stdin", "--no-commit-id", "--root", "-m", "-r", "-z", "--no-renames")
	if err != nil {
		return nil, err
	}
	changes, err := readChanges(bufio.NewReader(bytes.NewReader(raw)))
	return slices.DeleteFunc(changes, func(c Change) bool { return !lacking[c.New.ID] }), err
}

// Orphan makes a commit of a tree, with no history. One tree always gives the
// same commit, so it need travel only once.
func (r *Repo) Orphan(tree string) (string, error) {
	const by = "ralph <ralph@localhost> 0 +0000"
	return r.writeObject(savedCommitStore, fmt.Appendf(nil, "tree %s\nauthor %s\ncommitter %[2]s\n\nThe branch, without its history\n", tree, by))
}

// Lay makes a claimed worktree's files those of a tree. Snapshot it first.
func (w *Worktree) Lay(tree string) error {
	return w.shell().run("read-tree", "--reset", "-u", tree)
}
