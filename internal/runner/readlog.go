package runner

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"ralph/internal/agent"
	"ralph/internal/wake"
	"ralph/internal/work"
)

const followInterval = 100 * time.Millisecond

// ReadLog calls each for the entries of a turn's log. With a nil follow it stops
// at the end of the file. Otherwise it waits for the file and for more entries,
// until the outcome or until follow returns false.
func ReadLog(ctx context.Context, path string, follow func() bool, each func(Entry)) error {
	r := &logReader{path: path}
	defer func() { _ = r.file.Close() }()
	for {
		// Asking first means that what the turn wrote last is still read.
		live := follow != nil && follow()
		ended, err := r.readOn(func(e Entry) {
			if e.Progress == nil {
				each(e)
			}
		})
		if ended || !live || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := wake.Sleep(ctx, followInterval); err != nil {
			return err
		}
	}
}

type logReader struct {
	path    string
	file    *os.File
	lines   *bufio.Reader
	partial []byte // a line that is still being written
}

// readOn reads what has been added, and reports whether an outcome came last.
func (r *logReader) readOn(each func(Entry)) (ended bool, err error) {
	if r.file == nil {
		if r.file, err = os.Open(r.path); err != nil {
			return false, err
		}
		r.lines = bufio.NewReader(r.file)
	}
	for {
		line, err := r.lines.ReadBytes('\n')
		r.partial = append(r.partial, line...)
		if errors.Is(err, io.EOF) {
			return ended, nil
		} else if err != nil {
			return false, err
		}
		// A full disk or a crash may have torn a line.
		if entry := (Entry{}); json.Unmarshal(r.partial, &entry) == nil {
			each(entry)
			ended = entry.Outcome != nil
		}
		r.partial = r.partial[:0]
	}
}

// LatestEvent returns the last thing that a turn's log has its agent say or start, or nil.
func LatestEvent(path string) *agent.Event {
	const lookBack = 32 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	end := make([]byte, min(info.Size(), lookBack))
	n, _ := file.ReadAt(end, info.Size()-int64(len(end))) // a line that is cut does not parse
	for _, line := range slices.Backward(bytes.Split(end[:n], []byte("\n"))) {
		if entry := (Entry{}); json.Unmarshal(line, &entry) == nil && entry.Kind != "" && entry.Kind != agent.ToolEnd {
			return &entry.Event
		}
	}
	return nil
}

// Recover returns the conversation and the usage of a step that died with ralph, as far as its log shows them.
func Recover(path string) (session string, used work.Usage) {
	var latest agent.Progress
	ended := false
	r := &logReader{path: path}
	defer func() { _ = r.file.Close() }()
	_, _ = r.readOn(func(e Entry) { // with no log, nothing is known
		ended = e.Outcome != nil
		if ended {
			session = e.Outcome.Session
			used = used.Plus(e.Outcome.Usage)
			latest = agent.Progress{}
		} else if e.Progress != nil {
			session = e.Progress.Session
			latest = *e.Progress
		}
	})
	used = used.Plus(latest.Used())
	used.Partial = used.Partial || !ended // a request may have been under way
	return session, used
}
