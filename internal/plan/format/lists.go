package format

import (
	"slices"
	"strings"

	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
)

// listKeys are those under which some tool keeps its tasks.
var listKeys = strings.Fields("tasks subtasks todos issues stories userStories features items tickets")

func keyOf(v *value.Value) string {
	if v.Key == nil {
		return ""
	}
	return v.Key.Text
}

func isKnownList(v *value.Value) bool { return v.Key == nil || isAmong(v.Key.Text, listKeys) }

// isTaskList reports whether a list has records with a title, and either a mark or a key that calls them tasks. Under a
// key that is not known, a name is not enough: packages and servers have one, and a status too.
func isTaskList(v *value.Value) bool {
	return v.Kind == value.Array && slices.ContainsFunc(v.Items, func(item *value.Value) bool {
		return (item.Has("title") || isKnownList(v) && (item.Has("name") || item.Has("description"))) &&
			(hasMark(item) || item.Has("title") && value.SameKey(keyOf(v), "tasks"))
	})
}

// listsIn returns the lists of tasks at any depth. A list whose records have tasks of their own is one of phases.
func listsIn(v *value.Value) (lists []*value.Value) {
	for _, item := range v.Items {
		if !isAmong(keyOf(item), detailKeys) || isAmong(keyOf(item), []string{"project", "steps"}) {
			lists = append(lists, listsIn(item)...)
		}
	}
	isOwn := func(list *value.Value) bool {
		return isAmong(keyOf(list), listKeys) && !value.SameKey(keyOf(list), "subtasks")
	}
	if isTaskList(v) && !slices.ContainsFunc(lists, isOwn) {
		return []*value.Value{v}
	}
	return lists
}

// findLists returns the tasks of a file that does not keep them where its tool does: one list, or several under the
// same key, as phases have. It says what it leaves out, and refuses to choose between lists that are as likely.
func findLists(root *value.Value) []*value.Value {
	all := listsIn(root)
	if all == nil {
		return nil
	}
	first := all[max(slices.IndexFunc(all, isKnownList), 0)]
	key := textfile.Shown(keyOf(first))
	if !isKnownList(first) {
		root.File.Warn(first.Line, "the list %q is taken as the tasks", key)
	}
	return slices.DeleteFunc(all, func(list *value.Value) bool {
		switch other := textfile.Shown(keyOf(list)); {
		case value.SameKey(other, key):
			return false
		case isKnownList(list) == isKnownList(first):
			root.File.Fail(list.Line, `both %q and %q could be the tasks: put them in one list called "tasks"`,
				key, other)
		default:
			root.File.Warn(list.Line, "the list %q is not taken as tasks: to build it, join it to %q", other, key)
		}
		return true
	})
}

// formatOf tells whose lists these are by the keys of their records.
func formatOf(root *value.Value, lists []*value.Value) (name string, f format) {
	switch list, first := lists[0], lists[0].First(); {
	case len(lists) > 1, isRalphy(list):
		return "ralphy", &ralphy{root, lists}
	case first.Has("issue_type"):
		return "beads", &beads{issues: list.Items, list: list}
	case first.Has("passes"):
		return "prd", &prd{root, list}
	case hasFlag(first):
		return "subtasks", &subtasks{root, list}
	default:
		return Taskmaster, &taskmaster{root, list}
	}
}
