// Package parts writes the parts of a task that is too big into its plan. They go right above it, under ids such as
// T4.1. It keeps its id and its text, so all that needed it still does, and its checks and criteria come last.
//
// The package proposes ways to write them, and keeps the first that the format's own reader takes as it was meant.
package parts

import (
	"errors"
	"fmt"
	"slices"

	"ralph/internal/plan/format"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// A split is a task of a document, and the parts that it is to get.
type split struct {
	*graph.Document
	at          int // in Tasks
	whole       *graph.Entry
	ids, titles []string
}

// A way is the changes that write all the parts in one spelling.
type way = []textfile.Splice

// Write returns data with the parts ahead of a task, and their ids.
func Write(path string, data []byte, opts graph.Options, id string, titles []string) ([]byte, []string, error) {
	s := split{Document: format.Read(path, data, opts)}
	if s.Fault != nil {
		return nil, nil, s.Fault
	}
	if s.at = slices.IndexFunc(s.Tasks, func(e *graph.Entry) bool { return e.ID == id }); s.at < 0 {
		return nil, nil, errors.New("it is not in the plan")
	}
	s.whole = s.Tasks[s.at]
	for n := 1; len(s.ids) < len(titles); n++ {
		if partID := fmt.Sprint(id, ".", n); !s.HasID(partID) {
			s.ids, s.titles = append(s.ids, partID), append(s.titles, text.Line(titles[len(s.ids)], 0))
		}
	}
	for _, changes := range s.ways() {
		if out := s.Apply(changes...); s.isIn(format.Read(path, out, opts)) {
			return out, s.ids, nil
		}
	}
	return nil, nil, errors.New("the plan would not read back with those parts in it")
}

func (s split) ways() []way {
	switch {
	case s.Native():
		return s.nativeWays()
	case s.whole.Record != nil:
		return s.recordWays()
	}
	return s.lineWays()
}

// isIn reports whether another document is this one with the parts in a chain ahead of their task, and every other
// task as it was.
func (s split) isIn(after *graph.Document) bool {
	n := len(s.ids)
	if after.Fault != nil || after.Doubt != nil || after.Format != s.Format || len(after.Tasks) != len(s.Tasks)+n ||
		after.Link() != nil {
		return false
	}
	tasks := after.List()
	for i, id := range s.ids {
		if part := tasks[s.at+i]; part.ID != id || part.Mark != graph.Open || !slices.Contains(tasks[s.at+i+1].Needs, id) {
			return false
		}
	}
	return slices.EqualFunc(slices.Concat(tasks[:s.at], tasks[s.at+n:]), s.List(), func(a, b graph.Task) bool {
		return a.ID == b.ID && a.Digest == b.Digest && a.Mark == b.Mark && a.Gate == b.Gate &&
			slices.Equal(a.Verify, b.Verify)
	})
}
