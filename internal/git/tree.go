package git

import (
	"encoding/hex"
	"fmt"
	"iter"
	"strings"
)

// treeEntry is one name in a tree object, which is a run of "MODE NAME\0" and a raw id.
type treeEntry struct {
	mode, name, rawID string
	end               int // its offset in the tree
}

func (e treeEntry) id() string { return hex.EncodeToString([]byte(e.rawID)) }

func treeEntries(tree object) iter.Seq[treeEntry] {
	return func(yield func(treeEntry) bool) {
		for rest, width := string(tree.data), len(tree.id)/2; ; rest = rest[width:] {
			var label string
			if label, rest, _ = strings.Cut(rest, "\x00"); label == "" || len(rest) < width {
				return
			}
			mode, name, _ := strings.Cut(label, " ")
			if !yield(treeEntry{mode, name, rest[:width], len(tree.data) - len(rest) + width}) {
				return
			}
		}
	}
}

// findEntry returns an entry with no name if the tree has none by that one.
func findEntry(tree object, name string) treeEntry {
	for e := range treeEntries(tree) {
		if e.name == name {
			return e
		}
	}
	return treeEntry{}
}

// ReplaceFile returns tree with new contents for a file that it already has.
func (o *Objects) ReplaceFile(tree, path string, contents []byte) (string, error) {
	name, below, nested := strings.Cut(path, "/")
	old, err := o.lookUp("contents", tree)
	if err != nil {
		return "", err
	}
	var child string
	e := findEntry(old, name)
	switch {
	case e.name == "":
		err = fmt.Errorf("tree %s has no %s", tree, path)
	case nested:
		child, err = o.ReplaceFile(e.id(), below, contents)
	default:
		child, err = o.WriteBlob(contents)
	}
	if err != nil {
		return "", err
	}
	raw, _ := hex.DecodeString(child) // git printed it
	copy(old.data[e.end-len(raw):], raw)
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
