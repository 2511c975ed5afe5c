package git

import (
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// plainIndex is an index with nothing unusual in it: no conflict, no flag that
// hides a file, no split and no sparse folder. Most are, and knowing that saves
// asking git. The layout is in gitformat-index(5).
type plainIndex struct {
	entries []string // each from its mode to the end of its name, sorted by name
	idWidth int

	body, extensions string // the file up to the end of its entries, and from there to its checksum
}

const (
	headerSize     = 12 // bytes
	statBeforeMode = 24
	modeSize       = 4
	modeToID       = 16
	unusualFlags   = 0xf0 // assume-valid, extended, and the stage
)

// readPlainIndex returns nil for any other index. Any id tells it how long ids are.
func readPlainIndex(file, anyID string) *plainIndex {
	raw, _ := os.ReadFile(file)
	data, index := string(raw), &plainIndex{idWidth: len(anyID) / 2}
	if len(data) < headerSize+index.idWidth || data[:8] != "DIRC\x00\x00\x00\x02" {
		return nil
	}
	rest, nameAt := data[headerSize:len(data)-index.idWidth], statBeforeMode+index.nameAt()
	for range binary.BigEndian.Uint32(raw[8:]) {
		if len(rest) <= nameAt || rest[nameAt-2]&unusualFlags != 0 {
			return nil
		}
		end := nameAt + strings.IndexByte(rest[nameAt:], 0)
		if end < nameAt || padded(end) > len(rest) {
			return nil
		}
		index.entries, rest = append(index.entries, rest[statBeforeMode:end]), rest[padded(end):]
	}
	index.body, index.extensions = data[:len(data)-index.idWidth-len(rest)], rest
	for len(rest) >= 8 && 'A' <= rest[0] && rest[0] <= 'Z' { // an extension that a reader may pass over
		rest = rest[min(len(rest), 8+int(binary.BigEndian.Uint32([]byte(rest[4:8])))):]
	}
	if rest != "" {
		return nil
	}
	return index
}

// padded is the size of an entry with the NULs that end it.
func padded(size int) int { return (size + 8) &^ 7 }

func (x *plainIndex) nameAt() int { return modeToID + x.idWidth + 2 }

func (x *plainIndex) search(path string) (at int, found bool) {
	return slices.BinarySearchFunc(x.entries, path, func(entry, path string) int { return strings.Compare(entry[x.nameAt():], path) })
}

func (x *plainIndex) entry(path string) Entry {
	at, found := x.search(path)
	if !found {
		return Entry{"000000", strings.Repeat("00", x.idWidth)}
	}
	raw := []byte(x.entries[at])
	return Entry{strconv.FormatUint(uint64(binary.BigEndian.Uint32(raw)), 8), hex.EncodeToString(raw[modeToID : modeToID+x.idWidth])}
}

func (x *plainIndex) hasFolder(path string) bool {
	at, _ := x.search(path + "/")
	return at < len(x.entries) && within(x.entries[at][x.nameAt():], path+"/")
}

// listsAll reports whether a folder of a worktree, "" or with a slash at its end,
// holds nothing that the index lacks.
func (x *plainIndex) listsAll(worktree, folder string) bool {
	children, err := os.ReadDir(filepath.Join(worktree, folder))
	return err == nil && !slices.ContainsFunc(children, func(child fs.DirEntry) bool {
		path := folder + child.Name()
		if child.IsDir() {
			return !x.hasFolder(path) || !x.listsAll(worktree, path+"/")
		}
		_, listed := x.search(path)
		return !listed && path != ".git"
	})
}

// clashes reports whether a new file would be where the index has a folder, or below one of its files.
func (x *plainIndex) clashes(path string) bool {
	if x.hasFolder(path) {
		return true
	}
	for i := range path {
		if path[i] == '/' && !x.entry(path[:i]).Absent() {
			return true
		}
	}
	return false
}
