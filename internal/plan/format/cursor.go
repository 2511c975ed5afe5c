package format

import (
	"cmp"
	"errors"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// cursor is a plan of Cursor's: todos in the front matter, and below them the text that they refer to.
type cursor struct {
	*outline.Outline
	last *value.Value // the last list of todos
}

var (
	cursorTodos    = text.Regexp(`(?i)[\r\n][ \t]*todos:[ \t]*(\[\s*\{|[\r\n]\s*(#.*\s*)*-)`)
	cursorStatuses = vocabulary{
		graph.Open:    {"pending", "in_progress", "todo"},
		graph.Done:    {"completed", "done", "complete"},
		graph.Skipped: {"cancelled", "canceled", "skipped", "deferred"},
	}
)

func (c *cursor) read(doc *graph.Document) {
	root := value.ParseFrontMatter(doc.File, c.FrontMatter(doc.File))
	for _, holder := range append([]*value.Value{root}, root.Get("phases").Records()...) {
		for _, todo := range holder.Get("todos").Records() {
			content := todo.Get("content").Str()
			e := statusEntry(todo, cursorStatuses, "content", "dependencies")
			if e.Title = cmp.Or(text.Line(content, 100), e.Title); e.Title == "" {
				doc.Omit(todo.Line, "entry", "it is empty")
				continue
			}
			if e.Title != content {
				e.Body = textfile.Paragraphs(text.Clean(content), e.Body)
			}
			e.Asks, e.Needs = &content, todo.Get("dependencies").IDs()
			doc.Entries, c.last = append(doc.Entries, e), holder.Get("todos")
		}
	}
	inFileOrder(doc)
	doc.Context = textfile.Paragraphs(root.Get("overview").Str(), c.TextOf(outline.Span{End: len(c.Lines)}))
}

func (c *cursor) add(_ *graph.Document, d Draft) ([]textfile.Splice, error) {
	pairs := []any{"id", d.ID, "content", d.Title, "status", "pending"}
	if d.Body != "" {
		pairs = append(pairs, "description", d.Body)
	}
	if len(d.Needs) > 0 {
		pairs = append(pairs, "dependencies", d.Needs)
	}
	if ways := c.last.AppendRecord(pairs...); ways != nil {
		return ways, nil
	}
	return nil, errors.New(`its todos are not a list of lines like "- id: login": write the task by hand`)
}
