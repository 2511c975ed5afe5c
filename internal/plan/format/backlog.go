package format

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// backlog is Backlog.md's folder of tasks, or one file of it.
// They go by dependencies, subtasks first, then priority. The statuses come from config.yml.
type backlog struct {
	parts []textfile.Part // nil for one file
	words vocabulary
}

var (
	backlogID     = text.Regexp(`(?i)[\r\n]id:[ \t]*["']?[a-z]+-\d+(\.\d+)*["']?[ \t]*[\r\n]`)
	backlogStatus = text.Regexp(`(?i)[\r\n]status:`)
	backlogOwnKey = text.Regexp(`(?i)[\r\n](dependencies|assignee|created_date):`)
	backlogPrefix = text.Regexp(`^\pL+-`)
	// These are written while the task is under way, so they do not say what it is.
	backlogNotes = text.Regexp(`(?is)(^|\n)## (implementation (plan|notes)|notes|final summary|comments)\b.*`)
)

func isBacklogTask(front string) bool {
	return backlogID().MatchString(front) && backlogStatus().MatchString(front) && backlogOwnKey().MatchString(front)
}

// backlogStatuses takes the project's first column for open, and its last for done unless another is called that.
func backlogStatuses(configured string) vocabulary {
	words := vocabulary{
		graph.Open:    {"To Do", "In Progress", "todo", "open", "ready"},
		graph.Done:    {"Done", "completed", "complete", "closed"},
		graph.Skipped: {"Won't Do", "cancelled", "canceled", "wontfix"},
		held:          {"blocked", "draft", "review", "in review", "on hold", "deferred"},
	}
	if columns := strings.Split(configured, "\n"); len(columns) > 1 {
		done := slices.IndexFunc(columns, func(s string) bool { return words.ownMark(s) == graph.Done })
		if done < 0 {
			done = len(columns) - 1
		}
		open := max(0, slices.IndexFunc(columns, func(s string) bool { return words.ownMark(s) == graph.Open }))
		words[graph.Done] = slices.Insert(words[graph.Done], 0, columns[done])
		words[graph.Open] = slices.Insert(words[graph.Open], 0, columns[open])
		words[held] = append(words[held], columns...)
	}
	return words
}

// A card is a task with the id of its parent.
type card struct {
	*graph.Entry
	parent string
}

func (b *backlog) read(doc *graph.Document) {
	b.words = backlogStatuses(doc.Opts.Statuses)
	var cards []card
	if b.parts == nil && !strings.HasPrefix(doc.Text, "\x00") {
		cards = b.readFile(doc.File)
	}
	for _, part := range b.parts {
		file, ok := textfile.Decode(path.Join(doc.Path, part.Name), part.Data)
		if ok {
			for _, c := range b.readFile(file) {
				if write := c.Write; write != nil {
					c.Write = func(m graph.Mark) []textfile.Splice {
						return []textfile.Splice{part.Replace(file.Apply(write(m)...))}
					}
				}
				c.File, cards = file.Path, append(cards, c)
			}
		}
		doc.Include(file)
	}
	slices.SortStableFunc(cards, func(a, b card) int { return strings.Compare(numberOf(a.ID), numberOf(b.ID)) })
	byNumber := map[string]*graph.Entry{}
	for _, c := range cards {
		byNumber[numberOf(c.ID)], doc.Entries = c.Entry, append(doc.Entries, c.Entry)
	}
	for _, c := range cards {
		for i, id := range c.Needs { // a project may have changed its prefix since
			if need := byNumber[numberOf(id)]; need != nil {
				c.Needs[i] = need.ID
			}
		}
		// A parent has criteria of its own, so it is a task, which comes after its subtasks.
		parent := byNumber[numberOf(c.parent)]
		if parent != nil && c.parent != "" && !slices.Contains(c.Needs, parent.ID) {
			parent.After = append(parent.After, c.Entry)
		}
		if c.Written != graph.Open { // what it needed may have been archived
			c.Needs = slices.DeleteFunc(c.Needs, func(id string) bool { return byNumber[numberOf(id)] == nil })
		}
	}
}

// numberOf makes task-7.2 and BACK-007.02 the same, in a form that sorts.
func numberOf(id string) (key string) {
	for n := range strings.SplitSeq(backlogPrefix().ReplaceAllString(id, ""), ".") {
		key += fmt.Sprintf("%012s.", n)
	}
	return key
}

// readFile returns the task in a file, if it has one.
func (b *backlog) readFile(file *textfile.File) []card {
	o := outline.Parse(file, textfile.SplitLines(file.Text))
	if o == nil {
		return nil
	}
	root := value.ParseFrontMatter(file, o.FrontMatter(file))
	if root.Get("id").Empty() {
		if !strings.EqualFold(path.Base(file.Path), "readme.md") {
			file.Omit(1, "file", "it has no front matter with an id")
		}
		return nil
	}
	e := statusEntry(root, b.words, "assignee", "reporter", "created_date", "updated_date", "dependencies",
		"parent_task_id", "priority", "ordinal", "onStatusChange")
	description := o.TextOf(outline.Span{End: len(o.Lines)})
	e.Body, e.Asks = textfile.Paragraphs(description, e.Body), new(backlogNotes().ReplaceAllString(description, ""))
	e.Needs, e.Priority, e.NoSkip = root.Get("dependencies").IDs(), priorityOf(root), true
	if setStatus, criteria := e.Write, o.BoxesEntry(o.Boxes); setStatus != nil {
		e.Write = func(m graph.Mark) []textfile.Splice { return append(setStatus(m), criteria.Write(m)...) }
	}
	return []card{{e, cmp.Or(root.Get("parent_task_id"), root.Get("parent")).Str()}}
}

func (b *backlog) add(*graph.Document, Draft) ([]textfile.Splice, error) {
	return nil, errors.New("ids in Backlog.md are unique across branches, so run: backlog task create TITLE")
}
