package textfile

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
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

// JoinFolder returns a folder's Markdown files as one run of bytes, which can be read and ticked as any plan is.
func JoinFolder(files fs.FS, dir string) ([]byte, error) {
	entries, err := fs.ReadDir(files, dir)
	joined := []byte(folderMark)
	for _, entry := range entries {
		if err != nil || len(joined) > MaxBytes {
			break
		}
		if !entry.IsDir() && IsPartName(entry.Name()) {
			var data []byte
			data, err = fs.ReadFile(files, path.Join(dir, entry.Name()))
			joined = append(joined, frame(entry.Name(), data)...)
		}
	}
	return joined, err
}

func frame(name string, data []byte) string {
	return fmt.Sprintf("%s\x00%d\x00%s", name, len(data), data)
}

// SplitFolder is the reverse of JoinFolder, and reports whether the bytes came from that.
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
