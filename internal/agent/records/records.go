// Package records reads what a turn used from the files that an agent keeps for
// itself, where its output leaves out sub-agents or a turn that failed. A file
// that is missing or unreadable counts for nothing.
package records

import (
	"bufio"
	"io"
	"iter"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// longestLine is far above any line that has tokens.
const longestLine = 1 << 20

// lines yields the JSON lines of a file, and of a long one only its start.
func lines(path string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		f, err := open(path)
		if err != nil {
			return
		}
		defer f.Close()
		r := bufio.NewReaderSize(f, longestLine)
		for continued := false; ; {
			line, more, err := r.ReadLine()
			if err != nil || !continued && !yield(gjson.ParseBytes(line)) {
				return
			}
			continued = more
		}
	}
}

// open refuses a FIFO or a device, which an agent could have left in a record's place.
func open(path string) (io.ReadCloser, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// writtenSince lists the files below dir that match a pattern and have changed since then.
func writtenSince(since time.Time, dir, pattern string) (paths []string) {
	matches, _ := filepath.Glob(filepath.Join(dir, pattern))
	for _, path := range matches {
		if info, err := os.Stat(path); err == nil && !info.ModTime().Before(since) {
			paths = append(paths, path)
		}
	}
	return paths
}
