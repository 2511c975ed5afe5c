package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"strconv"
	"strings"
)

// fewTrees is how many are worth storing one by one. Git syncs any number at once.
const fewTrees = 4

// writeTree is a durable `git write-tree` of an index file that differs little
// from a commit. It leaves any other to sh.
func (r *Repo) writeTree(sh shell, file, base string) (string, error) {
	index := readPlainIndex(file, base)
	old, err := r.TreeOf(base)
	if index == nil || err != nil {
		return sh.line("write-tree")
	}
	all := forest{}
	root, _ := all.plant(index, index.entries, "")
	fresh, whole := r.freshTrees(all, root, old)
	if !whole || len(fresh) > fewTrees {
		return sh.line("write-tree")
	}
	for _, id := range fresh {
		if stored, err := r.writeObject(savedTreeStore, []byte(all[id].data)); err != nil || stored != id {
			return sh.line("write-tree")
		}
	}
	return root, nil
}

// forest holds trees by their ids, stored or not.
type forest map[string]object

// plant makes the tree of a folder, whose files come first in entries, and returns
// the entries after those. An index and a tree sort their names alike.
func (f forest) plant(x *plainIndex, entries []string, folder string) (id string, rest []string) {
	var data []byte
	for len(entries) > 0 {
		entry := entries[0]
		path, inside := strings.CutPrefix(entry[x.nameAt():], folder)
		if !inside {
			break
		}
		name, _, nested := strings.Cut(path, "/")
		raw := entry[modeToID : modeToID+x.idWidth]
		if nested {
			id, entries = f.plant(x, entries, folder+name+"/")
			data, raw = append(data, folderMode...), rawID(id)
		} else {
			data, entries = strconv.AppendUint(data, uint64(binary.BigEndian.Uint32([]byte(entry[:modeSize]))), 8), entries[1:]
		}
		data = append(append(append(append(data, ' '), name...), 0), raw...)
	}
	sum := newHash(x.idWidth)
	_, _ = fmt.Fprintf(sum, "tree %d\x00%s", len(data), data)
	id = hex.EncodeToString(sum.Sum(nil))
	f[id] = object{id, "tree", len(data), string(data)}
	return id, entries
}

func newHash(idWidth int) hash.Hash {
	if idWidth == sha1.Size {
		return sha1.New()
	}
	return sha256.New()
}

// freshTrees lists the trees, from id down, that are not where old has them, the
// innermost first. They are whole if each new file in them is seen to be stored.
func (r *Repo) freshTrees(all forest, id, old string) (fresh []string, whole bool) {
	if id == old {
		return nil, true
	}
	before := map[string]treeEntry{}
	if old != "" {
		tree, _ := r.read(old) // with none, everything counts as new
		for e := range treeEntries(tree) {
			before[e.name] = e
		}
	}
	for e := range treeEntries(all[id]) {
		was := before[e.name]
		if was.mode == submoduleMode || (was.mode == folderMode) != (e.mode == folderMode) {
			was = treeEntry{}
		}
		switch {
		case e.mode == submoduleMode, e.rawID == was.rawID:
		case e.mode == folderMode:
			below, whole := r.freshTrees(all, e.id(), was.id())
			if fresh = append(fresh, below...); !whole {
				return nil, false
			}
		case !r.isLoose(e.id()):
			return nil, false
		}
	}
	return append(fresh, id), true
}
