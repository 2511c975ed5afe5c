package plan

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/text"
)

// DefaultTag is the list of a task-master file that is read unless another is asked for.
const DefaultTag = "master"

const taskmasterName = "taskmaster"

// taskmaster is task-master's tasks.json: one list of tasks, or one for each tag.
type taskmaster struct{ root, list *value }

var taskmasterStatuses = vocabulary{
	Open:    {"pending", "in-progress", "review", "blocked", "todo"},
	Done:    {"done", "completed"},
	Skipped: {"cancelled", "canceled", "deferred"},
}

func (*taskmaster) name() string { return taskmasterName }

func tagsOf(root *value) []*value {
	return slices.DeleteFunc(slices.Clone(root.fields()), func(field *value) bool { return !field.has("tasks") })
}

func (t *taskmaster) read(doc *document) {
	tag := t.pickTag(doc)
	t.list = tag.get("tasks")
	for _, task := range t.list.records() {
		t.readTask(doc, task, nil)
	}
	doc.omitParents("entry")
	if metadata := tag.get("metadata"); metadata != nil {
		doc.context = paragraphs(metadata.get("projectName").str(), metadata.get("description").str())
	}
	doc.companions = []string{"../docs/prd.md", "../docs/prd.txt"}
}

func (t *taskmaster) pickTag(doc *document) (picked *value) {
	wanted, tags := cmp.Or(doc.opts.Tag, DefaultTag), tagsOf(t.root)
	if t.root.has("tasks") && !t.root.get("tasks").has("tasks") && wanted == DefaultTag {
		picked = t.root // from before there were tags
	}
	var names []string
	for _, tag := range tags {
		name := tag.key.text
		if name == wanted && picked != nil && picked.key != nil && picked.key.text == name {
			doc.fail(tag.key.line, "the tag %s is given twice: keep one", shown(name))
		}
		if name == wanted || picked == nil && strings.EqualFold(name, wanted) {
			picked = tag
		}
		names = append(names, shown(name))
	}
	if picked == nil {
		doc.fail(t.root.line, "there is no tag %s: use --tag %s", shown(wanted), cmp.Or(text.Or(names...), DefaultTag))
	}
	for _, tag := range tags {
		if n := len(tag.get("tasks").items); tag != picked && n > 0 {
			doc.warn(tag.key.line, "the tag %s, with %s, is not taken: build it with --tag %[1]s",
				shown(tag.key.text), text.Count(n, "task"))
		}
	}
	return picked
}

func (t *taskmaster) readTask(doc *document, task *value, parent *entry) *entry {
	e := task.entry("status", "dependencies", "subtasks", "priority", "parentId", "parentTaskId", "complexity",
		"recommendedSubtasks", "expansionPrompt")
	task.markByStatus(e, taskmasterStatuses)
	e.Needs, e.binds = task.get("dependencies").ids(), true
	if parent != nil {
		parent.adopt(e)
		if e.ID != "" && parent.ID != "" && !strings.HasPrefix(e.ID, parent.ID+".") {
			e.ID = parent.ID + "." + e.ID
		}
	}
	doc.entries = append(doc.entries, e)

	var subtasks []*entry
	siblings := map[string]*entry{}
	for _, subtask := range task.get("subtasks").records() {
		sub := t.readTask(doc, subtask, e)
		subtasks, siblings[sub.ID] = append(subtasks, sub), cmp.Or(siblings[sub.ID], sub)
	}
	// A bare number is a sibling if there is one, and else a task.
	for _, sub := range subtasks {
		sub.Needs = slices.DeleteFunc(sub.Needs, func(id string) bool {
			sibling := cmp.Or(siblings[id], siblings[e.ID+"."+id])
			if sibling != nil {
				sub.after = append(sub.after, sibling)
			}
			return sibling != nil
		})
	}
	return e
}

func (t *taskmaster) add(doc *document, d Draft) ([]splice, error) {
	if len(doc.entries) == 0 && d.ID == doc.nextID() {
		return nil, errors.New("the first task needs its number: give --id 1")
	}
	if _, err := strconv.Atoi(d.ID); err != nil {
		return nil, doc.cannotHold("an id that is no whole number")
	}
	return t.list.appendRecord(
		pair{"id", t.list.idLike(d.ID)}, pair{"title", d.Title}, pair{"description", cmp.Or(d.Body, d.Title)},
		pair{"details", ""}, pair{"testStrategy", ""}, pair{"priority", "medium"},
		pair{"dependencies", doc.needsOf(d, t.list)}, pair{"status", "pending"}, pair{"subtasks", []string{}}), nil
}
