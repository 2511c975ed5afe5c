package format

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// DefaultTag is the list of a task-master file that is read unless another is asked for.
const DefaultTag = "master"

// Taskmaster is the name of the only format that has tags.
const Taskmaster = "taskmaster"

// taskmaster is task-master's tasks.json: one list of tasks, or one for each tag.
// A subtask, or a task with none, is one task. They go by dependencies, then priority. The tag is the
// current one, or else master, and each has its own state. The parts of a split task have ralphPart.
type taskmaster struct{ root, list *value.Value }

var taskmasterStatuses = vocabulary{
	graph.Open:    {"pending", "in-progress", "todo"},
	held:          {"review", "blocked"},
	graph.Done:    {"done", "completed"},
	graph.Skipped: {"cancelled", "canceled", "deferred"},
}

// tagsOf returns the fields that have tasks. Where master is a bare list, any tag may be.
func tagsOf(root *value.Value) []*value.Value {
	isBareMaster := func(v *value.Value) bool {
		return v.Kind == value.Array && strings.EqualFold(v.Key.Text, DefaultTag)
	}
	areBare := slices.ContainsFunc(root.Fields(), isBareMaster)
	return slices.DeleteFunc(slices.Clone(root.Fields()), func(field *value.Value) bool {
		return !field.Has("tasks") && !isBareMaster(field) && (!areBare || !isTaskList(field))
	})
}

func tasksOf(tag *value.Value) *value.Value {
	if tag != nil && tag.Kind == value.Array {
		return tag
	}
	return tag.Get("tasks")
}

func (t *taskmaster) read(doc *graph.Document) {
	tag := t.root
	if t.list == nil || cmp.Or(doc.Opts.Tag, DefaultTag) != DefaultTag {
		tag = t.pickTag(doc)
		t.list = tasksOf(tag)
	}
	for _, task := range t.list.Records() {
		t.readTask(doc, task, nil)
	}
	doc.GroupNoun = "entry"
	if metadata := tag.Get("metadata"); metadata != nil {
		doc.Context = textfile.Paragraphs(metadata.Get("projectName").Str(), metadata.Get("description").Str())
	}
	doc.Companions = []string{"../docs/prd.md", "../docs/prd.txt"}
}

func (t *taskmaster) pickTag(doc *graph.Document) (picked *value.Value) {
	wanted, tags := cmp.Or(doc.Opts.Tag, DefaultTag), tagsOf(t.root)
	if t.root.Has("tasks") && !t.root.Get("tasks").Has("tasks") && wanted == DefaultTag {
		picked = t.root // from before there were tags
	}
	var names []string
	for _, tag := range tags {
		name := tag.Key.Text
		if name == wanted && picked != nil && picked.Key != nil && picked.Key.Text == name {
			doc.Fail(tag.Key.Line, "the tag %s is given twice: keep one", textfile.Shown(name))
		}
		if name == wanted || picked == nil && strings.EqualFold(name, wanted) {
			picked = tag
		}
		names = append(names, textfile.Shown(name))
	}
	if picked == nil && len(tags) == 1 && doc.Opts.Tag == "" && tasksOf(tags[0]).First() != nil {
		picked = tags[0]
	}
	if picked == nil {
		doc.Fail(t.root.Line, "there is no tag %s: use --tag %s",
			textfile.Shown(wanted), cmp.Or(text.Or(names...), DefaultTag))
	}
	isOpen := func(task *value.Value) bool { return knownMark(statusOf(task)) != graph.Done }
	for _, tag := range tags {
		if tasks := tasksOf(tag).Items; tag != picked && slices.ContainsFunc(tasks, isOpen) {
			doc.Warn(tag.Key.Line, "the tag %s, with %s, is not taken: build it with --tag %[1]s",
				textfile.Shown(tag.Key.Text), text.Count(len(tasks), "task"))
		}
	}
	return picked
}

func (t *taskmaster) readTask(doc *graph.Document, task *value.Value, parent *graph.Entry) *graph.Entry {
	e := statusEntry(task, taskmasterStatuses, "dependencies", "subtasks", "priority", "parentId", "parentTaskId",
		"complexity", "recommendedSubtasks", "expansionPrompt", PartKey)
	e.Needs, e.Binds = cmp.Or(task.Get("dependencies"), task.Get("dependsOn")).IDs(), true
	if e.Priority = priorityOf(task); parent != nil && task.Get("priority").Empty() {
		e.Priority = parent.Priority
	}
	if parent != nil {
		if !isSplit(parent.Record) {
			parent.Adopt(e)
		}
		if e.ID != "" && parent.ID != "" && !strings.HasPrefix(e.ID, parent.ID+".") {
			e.ID = parent.ID + "." + e.ID
		}
	}
	if !isSplit(task) {
		doc.Entries = append(doc.Entries, e)
	}

	var subtasks []*graph.Entry
	siblings := map[string]*graph.Entry{}
	for _, subtask := range task.Get("subtasks").Records() {
		sub := t.readTask(doc, subtask, e)
		subtasks, siblings[sub.ID] = append(subtasks, sub), cmp.Or(siblings[sub.ID], sub)
	}
	if isSplit(task) {
		doc.Entries = append(doc.Entries, e)
	}
	// A bare number is a sibling if there is one, and else a task.
	for _, sub := range subtasks {
		sub.Needs = slices.DeleteFunc(sub.Needs, func(id string) bool {
			sibling := cmp.Or(siblings[id], siblings[e.ID+"."+id])
			if sibling != nil {
				sub.After = append(sub.After, sibling)
			}
			return sibling != nil
		})
	}
	return e
}

func (t *taskmaster) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	if len(doc.Entries) == 0 && d.ID == doc.NextID() {
		return nil, errors.New("the first task needs its number: give --id 1")
	}
	if _, err := strconv.Atoi(d.ID); err != nil {
		return nil, cannotHold(doc, "an id that is no whole number")
	}
	return t.list.AppendRecord("id", t.list.IDLike(d.ID), "title", d.Title, "description", cmp.Or(d.Body, d.Title),
		"details", "", "testStrategy", "", "priority", "medium",
		"dependencies", needsOf(doc, d, t.list), "status", "pending", "subtasks", []string{}), nil
}
