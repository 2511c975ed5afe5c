package format

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan/freeform"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// bmadSprint is the BMAD method's sprint-status.yaml: the status of each epic, and after it that of its stories.
// A story that lands goes straight to done, where BMAD would review it first.
type bmadSprint struct{}

var (
	sprintStatus  = text.Regexp(`(?i)^["']?development_status["']?\s*:`)
	sprintEpic    = text.Regexp(`^(epic[-_ ]?)(\d[a-z\d.]*|\b[\w.]+)([-_ ].*)?$`)
	storyInEpic   = text.Regexp(`^[-_ ](story|s?\d+[-_ ])`)
	sprintStory   = text.Regexp(`(?i)^(?:story-)?([a-z]*\d+[a-z]?(?:[-.]\d+[a-z]?)+)(?:-(.*))?$`)
	retrospective = text.Regexp(`(?i)retrospective$|^epic.*[-_]retro$`)
	// A story in review has been written, but is not done until someone says so.
	inReview     = []string{"review", "ready for review", "ready for done", "in-review"}
	bmadStatuses = vocabulary{
		graph.Open:    {"ready-for-dev", "in-progress", "drafted", "approved", "ready"},
		graph.Done:    {"done", "completed", "complete"},
		graph.Skipped: {"deferred", "cancelled", "canceled", "skipped", "superseded", "removed", "optional"},
		held:          append([]string{"backlog", "draft", "blocked"}, inReview...),
	}
	epicStatuses = vocabulary{
		graph.Open: append([]string{"in-progress", "contexted"}, inReview...), graph.Done: bmadStatuses[graph.Done],
		graph.Skipped: bmadStatuses[graph.Skipped],
	}
)

func (bmadSprint) read(doc *graph.Document) {
	var root *value.Value
	for _, v := range value.ParseYAMLWithPaths(doc.File) {
		if v.Has("development_status") {
			root = v
		}
	}
	var epic *graph.Entry
	var ready, epics []*graph.Entry
	statuses := root.Get("development_status")
	for i, field := range statuses.Fields() {
		key := field.Key.Text
		if retrospective().MatchString(key) {
			continue
		}
		e := &graph.Entry{Task: graph.Task{ID: key, Title: strings.ReplaceAll(key, "-", " "), Line: field.Line}}
		if isEpic(statuses.Fields()[i:], epic) {
			epic, epics, e.IsGroup = e, append(epics, e), true
			readStatus(e, statuses, field, epicStatuses)
			continue
		}
		if m := sprintStory().FindStringSubmatch(key); m != nil && m[2] != "" {
			e.ID, e.Title = m[1], label(strings.ReplaceAll(m[2], "-", " "))
		}
		readStatus(e, statuses, field, bmadStatuses)
		e.Documents = storyFiles(root, key)
		e.Body, e.Asks = "Implement the story "+text.Line(key, 0)+", and meet its acceptance criteria. "+
			"In its file, tick what you have done and set its status to review.", new("")
		if epic != nil {
			if n := len(doc.Entries); n == 0 || doc.Entries[n-1].Group != epic {
				doc.Entries = append(doc.Entries, epic)
			}
			epic.Adopt(e)
		}
		if n := len(ready); e.Gate == "" {
			ready = append(ready, e)
		} else if n > 0 && !doc.Opts.Independent {
			e.After = ready[n-1 : n : n]
		}
		doc.Entries = append(doc.Entries, e)
	}
	hasStories := map[*graph.Entry]bool{}
	for _, e := range doc.Entries {
		hasStories[e.Group] = true
	}
	for _, e := range epics {
		if !hasStories[e] && e.Written == graph.Open {
			doc.Omit(e.Line, "epic", "it has no stories under it: add some to have it built")
		}
	}
	doc.Waves = graph.InTurn(ready)
	doc.Companions = []string{"../planning-artifacts/epics.md", "../epics.md"}
}

// isEpic reports whether the first of some fields starts an epic. One with more than a number, such as epic-2-search,
// does if the next is named after it, or else unless it reads as a story or as a part of the current epic.
func isEpic(fields []*value.Value, current *graph.Entry) bool {
	m := sprintEpic().FindStringSubmatch(strings.ToLower(fields[0].Key.Text))
	switch {
	case m == nil:
		return false
	case m[3] == "", len(fields) > 1 && strings.HasPrefix(strings.ToLower(fields[1].Key.Text), m[2]+m[3]+"-"):
		return true
	}
	return !storyInEpic().MatchString(m[3]) && (current == nil || !strings.EqualFold(current.ID, m[1]+m[2])) &&
		len(fields) > 1 && !sprintEpic().MatchString(strings.ToLower(fields[1].Key.Text))
}

// storyFiles returns where a story's file may be.
func storyFiles(root *value.Value, key string) (files []string) {
	name := key + ".md"
	if strings.ContainsAny(key, `/\*?[`) {
		return nil
	}
	files = []string{name, "stories/" + name}
	if dir := strings.TrimPrefix(root.Get("story_location").Str(), "{project-root}/"); filepath.IsLocal(dir) {
		files = append(files, "/"+path.Join(dir, name))
	}
	return files
}

func (bmadSprint) add(*graph.Document, Draft) ([]textfile.Splice, error) {
	return nil, errors.New("a story needs a file of its own: write it with BMAD's create-story")
}

// bmadStory is one story's file. Its tasks are the task headings under "Tasks / Subtasks", and the outermost boxes
// there that are under none.
type bmadStory struct{ *outline.Outline }

var (
	storyHeading = text.Regexp(`(?i)^tasks\s*(/|&|and)\s*sub-?tasks:?$`)
	storyTask    = text.Regexp(`(?i)^task\s+(\w[\w.]*?)\s*[:.–—-]\s+`)
)

func isStoryTitle(h outline.Heading) bool { return strings.Contains(strings.ToLower(h.Title), "story") }

// storyTasks returns which heading has a story's tasks, or -1.
func storyTasks(o *outline.Outline) int {
	i := slices.IndexFunc(o.Headings, func(h outline.Heading) bool { return storyHeading().MatchString(h.Title) })
	if i < 0 || len(outline.StartingIn(o.Outermost, o.Below(i))) == 0 {
		return -1
	}
	return i
}

func (s *bmadStory) read(doc *graph.Document) {
	tasks := s.Below(storyTasks(s.Outline))
	story := s.story(tasks.First)
	s.Items = s.tasksIn(tasks)
	n := 1
	for _, it := range s.Items {
		e := s.BoxesEntry(outline.StartingIn(s.Boxes, it.Span))
		e.ID, e.Title = strconv.Itoa(n), text.Line(strings.ReplaceAll(it.Title, "**", ""), 0)
		if m := storyTask().FindStringSubmatch(e.Title); m != nil {
			e.ID, e.Title = m[1], e.Title[len(m[0]):]
		}
		if !strings.HasPrefix(e.ID, strconv.Itoa(n)+".") { // a part takes no number from its task
			n++
		}
		e.Line, e.Body = s.Number(it.First), boxBody(doc, s.Outline, it)
		doc.Entries = append(doc.Entries, e)
	}
	doc.Waves = graph.InTurn(doc.Entries)
	for _, e := range doc.Entries {
		if story.Adopt(e); story.Binds && e.Written == graph.Open {
			doc.Warn(e.Line, "this task has an open box, but counts as done, since its story is")
		}
	}
	doc.Entries = append(doc.Entries, story)
	s.ReadRest(doc, `in a story, only the boxes under "Tasks / Subtasks" are work`)
}

// tasksIn returns a task heading as an item too, if it has a box to tick.
func (s *bmadStory) tasksIn(tasks outline.Span) (items []outline.Item) {
	from := tasks.First
	for i, h := range s.Headings {
		if h.Line < from || h.Line >= tasks.End || !storyTask().MatchString(h.Title) {
			continue
		}
		if below := s.Below(i); len(outline.StartingIn(s.Boxes, below)) > 0 {
			items = append(items, outline.StartingIn(s.Outermost, outline.Span{First: from, End: h.Line})...)
			items, from = append(items, outline.Item{Box: outline.Box{Title: h.Title}, Span: below}), below.End
		}
	}
	return append(items, outline.StartingIn(s.Outermost, outline.Span{First: from, End: tasks.End})...)
}

// story returns the group of all the tasks. Its mark is the status above them, after a colon or under a heading.
func (s *bmadStory) story(end int) *graph.Entry {
	e := &graph.Entry{Task: graph.Task{Title: cmp.Or(s.Headings[0].Title, "Story"), Line: 1}}
	underHeading := false
	for _, l := range s.Lines[:end] {
		line := strings.TrimLeft(l.Text, "# ")
		from, to := len(l.Text)-len(line), len(strings.TrimRight(l.Text, " \t"))
		if at := freeform.StatusLine().FindStringSubmatchIndex(line); at != nil {
			from, to = from+at[2], from+at[3]
		} else if !underHeading || textfile.IsBlank(line) || l.Text[0] == '#' {
			underHeading = underHeading && textfile.IsBlank(line) || strings.EqualFold(strings.TrimSpace(line), "status")
			continue
		}
		said := strings.Trim(l.Text[from:to], "*_`✅ ")
		e.Binds = bmadStatuses.markOf(said) == graph.Done // a review may have added tasks
		if e.Written = graph.Open; e.Binds || isAmong(said, inReview) {
			e.Written = graph.Done
		}
		words := map[graph.Mark]string{graph.Open: "in-progress", graph.Done: "review"}
		if said != strings.ToLower(said) { // as the method's older versions spell them
			words = map[graph.Mark]string{graph.Open: "InProgress", graph.Done: "Ready for Review"}
		}
		e.Write = func(m graph.Mark) []textfile.Splice { return []textfile.Splice{l.Replace(from, to, words[m])} }
		break
	}
	return e
}

func (s *bmadStory) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	if s.Items[len(s.Items)-1].Mark() == "" {
		return nil, errors.New("its tasks are headings: write the task by hand")
	}
	return addBox(s.Outline, "Task "+d.ID+": "+d.Title, d.Body), inOrderOnly(doc, d)
}
