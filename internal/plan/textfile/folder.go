package textfile

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// folderMark starts the bytes that stand for a folder. No text does.
const folderMark = "\x00folder\x00"

// A Part is one file of a plan that is a folder.
type Part struct {
	Name     string
	Data     []byte
	From, To int // in the folder's bytes
}

// IsPartName reports whether a file in a plan's folder is part of the plan.
func IsPartName(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") && !strings.HasPrefix(name, ".")
}

// A Folder remembers the files of one, so that only those which change are read again. The zero value is ready to use.
type Folder struct {
	mu    sync.Mutex
	known map[string]knownPart
	size  int
}

type knownPart struct {
	info   fs.FileInfo
	framed string
}

// Join returns a folder's Markdown files as one run of bytes, which can be read and ticked as any plan is.
func (f *Folder) Join(files fs.FS, dir string) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// Until then, a file can change again and keep its time.
	settled := time.Now().Add(-3 * time.Second)
	entries, err := fs.ReadDir(files, dir)
	joined, known := append(make([]byte, 0, f.size), folderMark...), make(map[string]knownPart, len(entries))
	for _, entry := range entries {
		if err != nil || len(joined) > MaxBytes {
			break
		}
		if entry.IsDir() || !IsPartName(entry.Name()) {
			continue
		}
		part := f.known[entry.Name()]
		if info, _ := entry.Info(); !isSameFile(part.info, info) {
			var data []byte
			data, err = fs.ReadFile(files, path.Join(dir, entry.Name()))
			part = knownPart{info, frame(entry.Name(), data)}
		}
		if err == nil && part.info != nil && part.info.Mode().IsRegular() && part.info.ModTime().Before(settled) {
			known[entry.Name()] = part
		}
		joined = append(joined, part.framed...)
	}
	f.known, f.size = known, len(joined)
	return joined, err
}

// isSameFile knows a file of git's by its id, and one on disk by its inode, size and time.
func isSameFile(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return false
	} else if id, inGit := a.Sys().(string); inGit {
		return b.Sys() == any(id)
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}

func frame(name string, data []byte) string {
	return fmt.Sprintf("%s\x00%d\x00%s", name, len(data), data)
}

// SplitFolder is the reverse of Join, and reports whether the bytes came from that.
func SplitFolder(data []byte) (parts []Part, ok bool) {
	rest, ok := bytes.CutPrefix(data, []byte(folderMark))
	for ok && len(rest) > 0 {
		fields := bytes.SplitN(rest, []byte{0}, 3)
		if len(fields) < 3 {
			return nil, false
		}
		size, err := strconv.Atoi(string(fields[1]))
		if err != nil || size < 0 || size > len(fields[2]) {
			return nil, false
		}
		from := len(data) - len(rest)
		rest = fields[2][size:]
		parts = append(parts, Part{string(fields[0]), fields[2][:size], from, len(data) - len(rest)})
	}
	return parts, ok
}

// Replace returns the change to the folder's bytes that gives the part other contents.
func (p Part) Replace(data []byte) Splice { return Splice{p.From, p.To, frame(p.Name, data)} }
