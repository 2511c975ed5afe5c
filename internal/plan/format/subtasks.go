package format

import (
	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
)

// subtasks is a milestone's subtasks.json: a queue, taken in order.
// A tick sets done.
type subtasks struct{ root, list *value.Value }

func (s *subtasks) read(doc *graph.Document) {
	records := s.list.Records()
	words := wordsIn(records)
	for _, subtask := range records {
		doc.Entries = append(doc.Entries, flagEntry(subtask, "done", words, "commitHash", "sessionId"))
	}
	doc.Waves = graph.InTurn(doc.Entries)
	doc.Context = describeAround(s.root, records, "subtasks", "tasks", "$schema")
}

func (s *subtasks) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	return s.list.AppendRecord("id", s.list.IDLike(d.ID), "title", d.Title, "description", d.Body,
		"done", false, "acceptanceCriteria", []string{}, "filesToRead", []string{}), inOrderOnly(doc, d)
}
