package format

import (
	"cmp"
	"slices"
	"strconv"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
	"ralph/internal/text"
)

// features is a feature_list.json: what the product must do, each with steps to try, and whether that passes.
type features struct{ root, list *value.Value }

// featureList returns the list of features in an object, whatever it is called.
func featureList(root *value.Value) *value.Value {
	at := slices.IndexFunc(root.Fields(), func(list *value.Value) bool {
		first := list.First()
		return first.Has("passes") || value.SameKey(list.Key.Text, "features") && first.Has("status")
	})
	if at < 0 {
		return nil
	}
	return root.Items[at]
}

func (f *features) read(doc *graph.Document) {
	ranks := map[*graph.Entry]int{}
	for _, feature := range f.list.Records() {
		e := flagEntry(feature, "passes", "priority", "dependencies", "dependsOn")
		e.Title = cmp.Or(e.Title, text.Line(feature.Get("feature").Str(), 72))
		e.Needs = cmp.Or(feature.Get("dependsOn"), feature.Get("dependencies")).IDs()
		*e.Asks += prose(cmp.Or(feature.Get("steps"), &value.Value{}))
		if n, err := strconv.Atoi(feature.Get("priority").Str()); err == nil && len(e.Needs) == 0 {
			ranks[e] = n
		}
		doc.Entries = append(doc.Entries, e)
	}
	if inFileOrder(doc); len(ranks) == len(doc.Entries) {
		doc.Waves = graph.InTurn(slices.SortedStableFunc(slices.Values(doc.Entries),
			func(a, b *graph.Entry) int { return cmp.Compare(ranks[a], ranks[b]) }))
	}
	if f.root != nil {
		doc.Context = describe(f.root, f.list.Key.Text)
		for _, other := range f.root.Fields() {
			if other != f.list && other.First().Has("passes") {
				doc.Fail(other.Line, "this is a second list of features: join it to the one on line %d", f.list.Line)
			}
		}
	}
	doc.Companions = []string{"app_spec.txt"}
}

func (f *features) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	return f.list.AppendRecord("id", f.list.IDLike(d.ID), "title", d.Title, "description", cmp.Or(d.Body, d.Title),
		"steps", []string{}, "passes", false), inOrderOnly(doc, d)
}
