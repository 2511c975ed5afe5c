package git

import (
	"encoding/hex"
	"fmt"
	"iter"
	"strings"
)

const folderMode, submoduleMode = "40000", "160000"

// treeEntry is one name in a tree object, which is a run of "MODE NAME\0" and a raw id.
type treeEntry struct {
	mode, name, rawID string
	end               int // its offset in the tree
}

func (e treeEntry) id() string { return hex.EncodeToString([]byte(e.rawID)) }

func treeEntries(tree object) iter.Seq[treeEntry] {
	return func(yield func(treeEntry) bool) {
		for rest, width := tree.data, len(tree.id)/2; ; rest = rest[width:] {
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
func (r *Repo) ReplaceFile(tree, path string, contents []byte) (string, error) {
	name, below, nested := strings.Cut(path, "/")
	o, err := r.read(tree)
	if err != nil {
		return "", err
	}
	var child string
	e := findEntry(o, name)
	switch {
	case e.name == "":
		err = fmt.Errorf("tree %s has no %s", tree, path)
	case nested:
		child, err = r.ReplaceFile(e.id(), below, contents)
	default:
		child, err = r.writeObject(blobStore, contents)
	}
	if err != nil {
		return "", err
	}
	return r.writeObject(treeStore, []byte(o.data[:e.end-len(e.rawID)]+rawID(child)+o.data[e.end:]))
}

func rawID(id string) string {
	raw, _ := hex.DecodeString(id) // git printed it
	return string(raw)
}
