package web

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strconv"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/runner"
	"ralph/internal/text"
	"ralph/internal/work"
)

// The size of a part of a log, and the most that one grows to for the sake of a long line.
const partSize, largestPart = 64 << 10, 2 << 20

// logPart is some whole lines of a step's log: a turn's as entries, and a command's as output.
type logPart struct {
	Entries []runner.Entry `json:"entries"`
	Output  string         `json:"output"`
	From    int64          `json:"from"` // in bytes
	To      int64          `json:"to"`
	Size    int64          `json:"size"`
	Earlier bool           `json:"earlier"` // there is more before From
}

// openLog opens the log of the request's step, or returns nil if there is none yet. The step's id goes no
// further unless the journal has it.
func (t task) openLog(r *http.Request) (log *os.File, ofAgent bool, err error) {
	step := r.PathValue("step")
	logs := t.view.Project.Logs(t.view.Scope)
	path := ""
	err = t.view.Journal.History(string(t.view.Scope), t.id, 0, func(record journal.Record) {
		switch e := record.Event.(type) {
		case core.Talked:
			if e.ID == step {
				path, ofAgent = logs.Turn(step), true
			}
		case core.Began:
			if e.ID == step && (e.Kind == work.StepTurn || e.Kind == work.StepRead) {
				path, ofAgent = logs.Turn(step), true
			} else if e.ID == step {
				path = logs.Command(step)
			}
		}
	})
	if err != nil {
		return nil, false, err
	}
	if path == "" {
		return nil, false, notFound(fmt.Errorf("%s has no step %q", t.id, step))
	}
	if log, err = os.Open(path); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return log, ofAgent, err
}

// promptOf reads the first line of a turn's log, and returns its length if it is a prompt.
func promptOf(log io.Reader) (prompt string, length int64) {
	line, _ := bufio.NewReader(io.LimitReader(log, 4*largestPart)).ReadBytes('\n') // a torn line is no entry
	var first runner.Entry
	if json.Unmarshal(line, &first) != nil || first.Prompt == "" {
		return "", 0
	}
	return first.Prompt, int64(len(line))
}

func (t task) prompt(r *http.Request) (any, error) {
	log, ofAgent, err := t.openLog(r)
	answer := map[string]string{"prompt": ""}
	if log == nil {
		return answer, err
	}
	defer log.Close()
	if ofAgent {
		answer["prompt"], _ = promptOf(log)
	}
	return answer, nil
}

// step returns the end of a step's log, or the part before an offset. It reads no more than that.
func (t task) step(r *http.Request) (any, error) {
	part := logPart{Entries: []runner.Entry{}}
	log, ofAgent, err := t.openLog(r)
	if log == nil {
		return part, err
	}
	defer log.Close()
	var start int64
	if ofAgent {
		_, start = promptOf(log)
	}
	if part.Size, err = log.Seek(0, io.SeekEnd); err != nil {
		return nil, err
	}
	part.To = part.Size
	if given := r.URL.Query().Get("before"); given != "" {
		if part.To, err = strconv.ParseInt(given, 10, 64); err != nil || part.To < start || part.To > part.Size {
			return nil, refusal{http.StatusBadRequest, fmt.Errorf(`%q is not in the log; give a part's "from"`, given)}
		}
	}
	lines, err := linesBefore(log, start, part.To)
	part.From = part.To - int64(len(lines))
	part.Earlier = part.From > start
	if !ofAgent {
		part.Output = text.Clean(string(lines))
		return part, err
	}
	for line := range bytes.Lines(lines) {
		var entry runner.Entry
		if json.Unmarshal(line, &entry) == nil && entry.Progress == nil {
			part.Entries = append(part.Entries, entry)
		}
	}
	return part, err
}

// linesBefore returns the last lines between two offsets.
func linesBefore(log io.ReaderAt, start, end int64) ([]byte, error) {
	for size := int64(partSize); ; size *= 2 {
		data := make([]byte, min(size, end-start))
		if _, err := log.ReadAt(data, end-int64(len(data))); err != nil || size >= end-start {
			return data, err
		}
		if _, whole, _ := bytes.Cut(data, []byte("\n")); len(whole) > 0 {
			return whole, nil
		}
		if size >= largestPart {
			return data[len(data)-partSize:], nil
		}
	}
}
