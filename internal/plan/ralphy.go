package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ralphy is a YAML list of tasks in parallel groups. JSON of that shape is read too.
type ralphy struct {
	root      *value
	lastGroup float64
}

func (*ralphy) name() string { return "ralphy" }

func isRalphy(tasks *value) bool {
	has := func(key string) bool {
		return slices.ContainsFunc(tasks.items, func(v *value) bool { return v.has(key) })
	}
	return (has("completed") || has("parallel_group")) && !has("status")
}

func (r *ralphy) read(doc *document) {
	if r.root == nil {
		r.root = r.findRoot(doc)
	}
	groups := map[*entry]float64{}
	for _, task := range r.root.get("tasks").records() {
		e := task.entry("completed", "parallel_group")
		if id, title := cutID(e.Title); e.ID == "" {
			e.ID, e.Title = id, title
		}
		task.markByFlag(e, "completed")
		if status := task.get("completed"); task.shared || status != nil && status.shared && !status.borrowed ||
			len(task.items) > 0 && task.items[0].borrowed {
			doc.fail(task.line, "an alias shares this task's status, so it cannot be ticked alone: "+
				"write the task out in full")
			e.write = nil
		}
		groups[e] = task.get("parallel_group").number(0)
		r.lastGroup = max(r.lastGroup, groups[e])
		doc.entries = append(doc.entries, e)
	}
	doc.waves = wavesBy(doc.entries, func(a, b *entry) int { return cmp.Compare(groups[a], groups[b]) })
	for _, wave := range doc.waves {
		if n := groups[wave[0]]; n != 0 && doc.opts.BySection {
			section := &entry{Task: Task{Title: fmt.Sprint("Group ", n), Line: wave[0].Line}}
			for _, e := range wave {
				section.adopt(e)
			}
			doc.entries = append(doc.entries, section)
		}
	}
	doc.context, doc.companions = r.root.describe("tasks"), []string{"PRD.md"}
}

// findRoot returns the YAML document with the tasks, which front matter may precede.
func (*ralphy) findRoot(doc *document) (found *value) {
	for _, root := range doc.parseYAML() {
		switch {
		case !root.has("tasks"):
		case found != nil:
			doc.fail(root.line, "this is a second YAML document with tasks: join it to the one on line %d", found.line)
		default:
			found = root
		}
	}
	return found
}

// add gives the task a group of its own, after all others.
func (r *ralphy) add(doc *document, d Draft) ([]splice, error) {
	pairs := []pair{{"title", d.ID + ": " + d.Title}, {"completed", false}, {"parallel_group", r.lastGroup + 1}}
	if d.Body != "" {
		pairs = append(pairs, pair{"description", d.Body})
	}
	list := r.root.get("tasks")
	switch first := list.first(); {
	case list != nil && list.kind == array && list.to != 0:
		return list.appendRecord(pairs...), doc.inOrderOnly(d)
	case first == nil || !list.block:
		return nil, errors.New(`its tasks are not a list of lines like "- title: Add login": write the task by hand`)
	}
	start, _ := doc.lineAround(list.from)
	indent := doc.text[start:list.from]
	var lines []string
	for _, p := range pairs {
		lines = append(lines, p.key+": "+literal(p.value))
	}
	end := r.endOfList(doc, list, len(indent))
	item := doc.eol() + indent + "- " + strings.Join(lines, doc.eol()+indent+"  ")
	return []splice{{end, end, item}}, doc.inOrderOnly(d)
}

// endOfList returns the end of the last line that belongs to a block list.
func (*ralphy) endOfList(doc *document, list *value, indent int) (end int) {
	for _, l := range splitLines(doc.text) {
		s := strings.TrimSpace(l.text)
		switch width := indentOf(l.text); {
		case l.end() <= list.from, s == "", s[0] == '#' && width <= indent:
		case width > indent, width == indent && (s == "-" || strings.HasPrefix(s, "- ")):
			end = l.start + len(l.text)
		default:
			return end
		}
	}
	return end
}
