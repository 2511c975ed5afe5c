package plan

// subtasks is a milestone's subtasks.json: a queue, taken in order.
type subtasks struct{ root, list *value }

func (*subtasks) name() string { return "subtasks" }

func (s *subtasks) read(doc *document) {
	for _, subtask := range s.list.records() {
		e := subtask.entry("done", "commitHash", "sessionId")
		subtask.markByFlag(e, "done")
		doc.entries = append(doc.entries, e)
	}
	doc.waves, doc.context = inTurn(doc.entries), s.root.describe("subtasks", "$schema")
}

func (s *subtasks) add(doc *document, d Draft) ([]splice, error) {
	return s.list.appendRecord(
		pair{"id", s.list.idLike(d.ID)}, pair{"title", d.Title}, pair{"description", d.Body},
		pair{"done", false}, pair{"acceptanceCriteria", []string{}}, pair{"filesToRead", []string{}},
	), doc.inOrderOnly(d)
}
