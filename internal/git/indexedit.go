package git

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"
)

// editDraft gives a file in a plain draft of the index another id, with the very bytes
// that `git update-index` would write. If it cannot, the draft stays as it was.
func (c *checkout) editDraft(path, id string) (done bool) {
	info, err := os.Stat(c.draft())
	index := readPlainIndex(c.draft(), id)
	if err != nil || index == nil {
		return false
	}
	// The draft may be a link to the index itself. Its time tells git which entries it can trust.
	edited, next := index.with(path, id), c.draft()+".next"
	return edited != nil && errors.Join(os.WriteFile(next, edited, 0o600), os.Chmod(next, info.Mode()), os.Chtimes(next, info.ModTime(), info.ModTime())) == nil &&
		os.Rename(next, c.draft()) == nil
}

// with returns the index's bytes with another id for one of its files, or nil if it has
// an extension that would need to know of that, other than the cache of trees.
func (x *plainIndex) with(path, id string) []byte {
	at, found := x.search(path)
	cached, hasTrees := strings.CutPrefix(x.extensions, "TREE")
	onlyTrees := hasTrees && len(cached) == 4+int(binary.BigEndian.Uint32([]byte(cached[:4])))
	if !found || x.extensions != "" && !onlyTrees {
		return nil
	}
	data, start := []byte(x.body), headerSize
	for _, entry := range x.entries[:at] {
		start += padded(statBeforeMode + len(entry))
	}
	// With no size or times, git reads the file to see whether it differs.
	entry := data[start+statBeforeMode:]
	clear(data[start:][:statBeforeMode])
	clear(entry[modeSize:modeToID])
	copy(entry[modeToID:], rawID(id))
	if hasTrees {
		nodes, _, ok := x.forget(cached[4:], "", path)
		if !ok {
			return nil
		}
		data = append(binary.BigEndian.AppendUint32(append(data, "TREE"...), uint32(len(nodes))), nodes...)
	}
	sum := newHash(x.idWidth)
	sum.Write(data)
	return sum.Sum(data)
}

// forget copies a node of the cache of trees and those below it, less the id of each
// folder that holds path. A node is "NAME\0FILES FOLDERS\n", and an id unless FILES is -1.
func (x *plainIndex) forget(nodes, parent, path string) (kept []byte, rest string, ok bool) {
	name, rest, _ := strings.Cut(nodes, "\x00")
	counts, rest, _ := strings.Cut(rest, "\n")
	var files, folders int
	if _, err := fmt.Sscan(counts, &files, &folders); err != nil || files >= 0 && len(rest) < x.idWidth {
		return nil, "", false
	}
	if files >= 0 {
		rest = rest[x.idWidth:]
	}
	folder := strings.TrimPrefix(parent+name+"/", "/")
	if kept = []byte(nodes[:len(nodes)-len(rest)]); strings.HasPrefix(path, folder) {
		kept = fmt.Appendf(nil, "%s\x00-1 %d\n", name, folders)
	}
	for range folders {
		var below []byte
		if below, rest, ok = x.forget(rest, folder, path); !ok {
			return nil, "", false
		}
		kept = append(kept, below...)
	}
	return kept, rest, true
}
