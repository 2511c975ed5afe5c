package git

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// treeEntry is one name in a tree object, which is a run of "MODE NAME\0" and a raw id.
type treeEntry struct {
	mode, name string
	id         []byte // part of the object's data
}

func treeEntries(tree object) []treeEntry {
	entries := make([]treeEntry, 0, bytes.Count(tree.data, []byte{0})) // an id may hold a NUL too
	for rest, width := tree.data, len(tree.id)/2; ; rest = rest[width:] {
		var label []byte
		if label, rest, _ = bytes.Cut(rest, []byte{0}); len(label) == 0 || len(rest) < width {
			return entries
		}
		mode, name, _ := strings.Cut(string(label), " ")
		entries = append(entries, treeEntry{mode, name, rest[:width]})
	}
}

// ReplaceFile returns tree with new contents for a file that it already has.
func (o *Objects) ReplaceFile(tree, path string, contents []byte) (string, error) {
	name, below, nested := strings.Cut(path, "/")
	old, err := o.lookUp("contents", tree)
	if err != nil {
		return "", err
	}
	var child string
	entries := treeEntries(old)
	at := slices.IndexFunc(entries, func(e treeEntry) bool { return e.name == name })
	switch {
	case at < 0:
		err = fmt.Errorf("tree %s has no %s", tree, path)
	case nested:
		child, err = o.ReplaceFile(hex.EncodeToString(entries[at].id), below, contents)
	default:
		child, err = o.WriteBlob(contents)
	}
	if err != nil {
		return "", err
	}
	raw, _ := hex.DecodeString(child) // git printed it
	copy(entries[at].id, raw)
	return o.write(o.trees, old.data)
}

// List returns the entry of every file in a commit or tree.
func (c Cmd) List(tree string) (Index, error) {
	lines, err := c.Fields("ls-tree", "-r", "-z", "--full-tree", tree)
	files := make(Index, len(lines))
	for i, line := range lines {
		facts, path, _ := strings.Cut(line, "\t")
		mode, rest, _ := strings.Cut(facts, " ")
		_, id, _ := strings.Cut(rest, " ")
		files[i] = Staged{Entry: Entry{mode, id}, Path: path}
	}
	return files, err
}

// HasFileWith reports whether one of a tree's files has all of some texts, each within a line.
func (r *Repo) HasFileWith(tree string, texts []string) bool {
	patterns := []byte(strings.Join(texts, "\n")) // as arguments, other users could read them
	return r.Cmd.WithStdin(patterns).Run("grep", "--quiet", "--all-match", "-F", "-f", "-", tree, "--") == nil
}

// IsFolder reports whether a path is a folder in a commit or tree.
func (o *Objects) IsFolder(tree, path string) bool {
	found, err := o.lookUp("info", tree+":"+path)
	return err == nil && found.kind == "tree"
}
