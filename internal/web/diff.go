package web

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"ralph/internal/core"
	"ralph/internal/render"
)

func (t task) diff(r *http.Request) (any, error) {
	change, err := t.view.Change(t.id)
	if err != nil {
		return nil, err
	}
	query := r.URL.Query()
	if shown := query.Get("work"); shown != "" && shown != change.Version {
		return nil, fmt.Errorf("%s %w", t.id, core.ErrStale)
	}
	earlier, readBefore := t.readBefore(change)
	if query.Has("since") {
		if !readBefore {
			return nil, notFound(errors.New("no earlier version of this work has been read"))
		}
		if change, err = change.Since(earlier); err != nil {
			return nil, err
		}
	}
	stats, err := change.Files()
	if err != nil {
		return nil, err
	}
	patch := firstLines{lines: diffLines, bytes: diffBytes}
	var paths []string
	if query.Has("file") {
		at, err := strconv.Atoi(query.Get("file"))
		if err != nil || at < 0 || at >= len(stats) {
			return nil, notFound(fmt.Errorf("the diff has no file %q; they are numbered from 0", query.Get("file")))
		}
		patch = firstLines{lines: fileLines, bytes: fileBytes}
		paths = stats[at].Paths()
		stats = stats[at : at+1]
	}
	err = change.Patch(&patch, paths...)
	files := render.Files(stats, patch.kept.String(), patch.cut)
	return map[string]any{
		"plan": t.view.Scope.Name(), "work": change.Work(), "files": files, "cut": patch.cut,
		"read_before": readBefore,
	}, err
}

// The most of a diff that a page is given to draw: at first, and of one file that it asks for.
const (
	diffLines, diffBytes = 5000, 1 << 20
	fileLines, fileBytes = 200_000, 16 << 20
)

// firstLines keeps the start of what is written.
type firstLines struct {
	kept         strings.Builder
	lines, bytes int // the room that is left
	cut          bool
}

func (f *firstLines) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		if f.cut || f.lines == 0 || len(line) > f.bytes {
			f.cut = true
			break
		}
		f.kept.Write(line)
		f.lines -= bytes.Count(line, []byte("\n")) // a write may end in mid-line
		f.bytes -= len(line)
	}
	return len(data), nil
}
