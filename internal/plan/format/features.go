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

// features is a feature_list.json: what the product must do, each with steps to try, and whether that passes. People
// keep the entries in a list, by number, or under categories.
// They go in the file's order and by dependencies, or with none, by priority.
type features struct {
	root    *value.Value
	records []*value.Value
	holders []*value.Value // the lists and objects that they are in
}

// findFeatures returns nil if a file has no entries. An entry has "passes". Under a key such as "features", or in a
// file that is named for them, a status will do, and in such a file, a title under such a key.
func findFeatures(root *value.Value, file string) *features {
	f := &features{root: root}
	isNamed := strings.Contains(file, "feature") || strings.Contains(file, "prd")
	var visit func(v *value.Value, isKnown bool)
	visit = func(v *value.Value, isKnown bool) {
		isListed := v.Key != nil && (isAmong(v.Key.Text, []string{"features", "stories"}) ||
			isNamed && isAmong(v.Key.Text, []string{"tasks", "userStories", "items"})) || v == root && isNamed &&
			v.Kind == value.Array
		isKnown = isKnown || isListed
		isEntry := func(item *value.Value) bool {
			flag := item.Get(flagOf(item, "passes"))
			return (flag == nil || flag.Kind <= value.Scalar) && featureTitle(item) != "" &&
				(item.Has("passes") || isKnown && hasMark(item) || isListed && isNamed)
		}
		isList := v.Kind == value.Array && slices.ContainsFunc(v.Items, isEntry)
		for _, item := range v.Items {
			if item.Key != nil && isAmong(item.Key.Text, detailKeys) {
				continue
			}
			before := len(f.records)
			visit(item, isKnown)
			if inner := f.records[before:]; len(inner) == 0 && item.Kind == value.Object && (isList || isEntry(item)) ||
				len(inner) > 0 && isOneTask(item, inner, isListed) {
				f.records, f.holders = append(f.records[:before], item), append(f.holders[:before], v)
			}
		}
	}
	if visit(root, strings.Contains(file, "feature")); f.records == nil {
		return nil
	}
	f.dropReports()
	return f
}

// isOneTask reports whether what looks like entries inside an object are its details, such as the result of its last
// test. If not, it is a category of them. IsListed says that the object stands where tasks do.
func isOneTask(v *value.Value, inner []*value.Value, isListed bool) bool {
	lists := func(keys ...string) bool {
		return slices.ContainsFunc(v.Fields(), func(field *value.Value) bool {
			return isAmong(field.Key.Text, keys) && field.From <= inner[0].From && inner[0].To <= field.To
		})
	}
	switch hasStatus := statusOf(v) != nil; {
	case featureTitle(v) == "", lists("features", "stories", "userStories"):
		return false
	case hasFlag(v):
		return true
	case slices.Contains(v.Items, inner[0]): // a field, and no item of a list
		return v.Has("id") && len(inner) == 1 || hasStatus && (isListed || v.Key == nil || v.Has("id")) ||
			v.Key == nil && v.Has("description") && !hasFlag(inner[0])
	default:
		return hasStatus && isListed && !hasFlag(inner[0]) && !lists("tasks", "items", "children", "subfeatures")
	}
}

// dropReports leaves out an object such as "last_run" that stands beside the list and has only a status.
func (f *features) dropReports() {
	if !slices.ContainsFunc(f.holders, func(v *value.Value) bool { return v != f.root }) {
		return
	}
	records, holders := f.records, f.holders
	f.records, f.holders = nil, nil
	for i, v := range records {
		if holders[i] != f.root || v.Key == nil || hasFlag(v) || v.Has("id") {
			f.records, f.holders = append(f.records, v), append(f.holders, holders[i])
		}
	}
}

// detailKeys hold what describes an entry or the project, even where that has a status of its own.
var detailKeys = strings.Fields("steps acceptanceCriteria acceptance criteria verification evidence checks history " +
	"metadata meta project summary schema template")

// featureTitle returns the first text that says what an entry is.
func featureTitle(v *value.Value) string {
	for _, key := range strings.Fields("title name description feature task story behavior summary desc") {
		if field := v.Get(key); field != nil && field.Kind == value.Scalar && field.Str() != "" {
			return field.Str()
		}
	}
	return ""
}

func (f *features) read(doc *graph.Document) {
	ranks, words := map[*graph.Entry]int{}, wordsIn(f.records)
	for _, feature := range f.records {
		e := flagEntry(feature, "passes", words, "priority", "dependencies", "dependsOn")
		e.Title = cmp.Or(e.Title, text.Line(featureTitle(feature), 72))
		if feature.Key != nil && graph.IsID(feature.Key.Text) {
			e.ID = cmp.Or(e.ID, feature.Key.Text)
		}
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
	if !slices.ContainsFunc(f.records, hasMark) {
		doc.Warn(f.records[0].Line, `no entry has "passes" or "status", so all count as open`)
	}
	doc.Context, doc.Companions = describeAround(f.root, f.records), []string{"app_spec.txt"}
}

func (f *features) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	list := f.holders[len(f.holders)-1]
	if list.Kind != value.Array {
		return nil, errors.New("its entries are not in a list: write the task by hand")
	}
	return list.AppendRecord("id", list.IDLike(d.ID), "title", d.Title, "description", cmp.Or(d.Body, d.Title),
		"steps", []string{}, "passes", false), inOrderOnly(doc, d)
}
