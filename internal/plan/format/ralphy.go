package format

import (
	"errors"
	"fmt"
	"slices"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
)

// ralphy is a YAML list of tasks in parallel groups. JSON of that shape is read too.
// The tasks of a parallel_group run together, and all else in the file's order. A tick sets completed.
type ralphy struct {
	root  *value.Value
	lists []*value.Value // one, unless each phase has its own
}

func isRalphy(tasks *value.Value) bool {
	has := func(key string) bool {
		return slices.ContainsFunc(tasks.Items, func(v *value.Value) bool { return v.Has(key) })
	}
	return (has("completed") || has("parallel_group")) && !has("status")
}

func (r *ralphy) read(doc *graph.Document) {
	if r.root == nil {
		r.findInYAML(doc)
	}
	var records []*value.Value
	for _, list := range r.lists {
		records = append(records, list.Records()...)
	}
	words := wordsIn(records)
	groups, waveOf := map[*graph.Entry]float64{}, map[float64]int{}
	for _, task := range records {
		e := flagEntry(task, "completed", words, "parallel_group")
		if id, title := graph.CutID(e.Title); e.ID == "" {
			e.ID, e.Title = id, title
		}
		// As in ralphy, a group runs where its first task stands, and a task in none runs alone.
		n := task.Get("parallel_group").Number(0)
		if _, seen := waveOf[n]; !seen || n <= 0 {
			waveOf[n], doc.Waves = len(doc.Waves), append(doc.Waves, nil)
		}
		groups[e], doc.Waves[waveOf[n]] = n, append(doc.Waves[waveOf[n]], e)
		doc.Entries = append(doc.Entries, e)
	}
	for _, wave := range doc.Waves {
		if n := groups[wave[0]]; n > 0 && doc.Opts.BySection {
			section := &graph.Entry{Task: graph.Task{Title: fmt.Sprint("Group ", n), Line: wave[0].Line}}
			for _, e := range wave {
				section.Adopt(e)
			}
			doc.Entries = append(doc.Entries, section)
		}
	}
	doc.Context, doc.Companions = describeAround(r.root, records, "tasks"), []string{"PRD.md"}
}

// findInYAML finds the YAML document with the tasks, which front matter may precede.
func (r *ralphy) findInYAML(doc *graph.Document) {
	r.lists = []*value.Value{nil}
	for _, root := range value.ParseYAML(doc.File) {
		var lists []*value.Value
		tasks := root.Get("tasks")
		if root != nil && (tasks == nil || tasks.Kind == value.Object) {
			lists = findLists(root)
		}
		if lists == nil && tasks != nil {
			lists = []*value.Value{tasks}
		}
		switch {
		case lists == nil:
		case r.root != nil:
			doc.Fail(root.Line, "this is a second YAML document with tasks: join it to the one on line %d", r.root.Line)
		default:
			r.root, r.lists = root, lists
		}
	}
}

// add gives the task no group, so it runs after all others.
func (r *ralphy) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	pairs := []any{"title", d.ID + ": " + d.Title, "completed", false}
	if d.Body != "" {
		pairs = append(pairs, "description", d.Body)
	}
	if ways := r.lists[len(r.lists)-1].AppendRecord(pairs...); ways != nil {
		return ways, inOrderOnly(doc, d)
	}
	return nil, errors.New(`its tasks are not a list of lines like "- title: Add login": write the task by hand`)
}
