package format

import (
	"errors"
	"slices"
	"strings"

	"ralph/internal/plan/freeform"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
)

// sections is a plan whose tasks are headings, plain items of lists, or rows of tables.
// They go in the file's order. A tick changes a task's status, boxes or sign, or else adds ✅.
type sections struct {
	*freeform.File
	tasks []*freeform.Task
}

func (s *sections) read(doc *graph.Document) {
	s.Read(s.tasks, func(it outline.Item) string { return boxBody(doc, s.Outline, it) })
}

func (s *sections) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	first, indent, last := s.Next(s.tasks, d.ID, d.Title)
	if first == "" {
		return nil, errors.New("its tasks are phases, plain headings, rows or a numbered list: write the task by hand")
	}
	var gap []string
	if indent == "" { // a heading
		gap = []string{""}
	}
	lines := append(slices.Clone(gap), first)
	if d.Body != "" { // fenced, its boxes and headings stay text
		lines = append(lines, gap...)
		for line := range strings.SplitSeq(outline.Fenced(d.Body), "\n") {
			if line != "" {
				line = indent + line
			}
			lines = append(lines, line)
		}
	}
	s.Items = []outline.Item{{Span: last}}
	return []textfile.Splice{s.Insert(lines)}, inOrderOnly(doc, d)
}
