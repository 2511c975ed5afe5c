package git

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"
)

// setInDraft gives a file that a draft of the index has another id. A plain draft
// gets the very bytes that `git update-index` would write; any other is left to that.
func (c *checkout) setInDraft(path string, e Entry) error {
	draft := c.draft()
	info, err := os.Stat(draft)
	var edited []byte
	if index := readPlainIndex(draft, e.ID); err == nil && index != nil {
		edited = index.with(path, e.ID)
	}
	if edited == nil {
		return c.setEntries([]string{e.at(path)})
	}
	// The draft may be a link to the index itself. Its time tells git which entries it can trust.
	if err := os.Remove(draft); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(draft, edited, 0o600), os.Chmod(draft, info.Mode()), os.Chtimes(draft, info.ModTime(), info.ModTime()))
}

// with returns the index's bytes with another id for one of its files, or nil if it has
// an extension that would need to know of that, other than the cache of trees.
func (x *plainIndex) with(path, id string) []byte {
	at, found := x.search(path)
	cached, hasTrees := strings.CutPrefix(x.extensions, "TREE")
	if !found || cached != "" && (!hasTrees || len(cached) != 4+int(binary.BigEndian.Uint32([]byte(cached[:4])))) {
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
