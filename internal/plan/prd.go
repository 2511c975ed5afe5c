package plan

import (
	"cmp"
	"math"
	"slices"
)

// prd is a prd.json: user stories that pass or do not.
type prd struct{ root, stories *value }

func (*prd) name() string { return "prd" }

func (p *prd) statesNeeds() bool {
	return slices.ContainsFunc(p.stories.list(), func(story *value) bool { return !story.get("dependsOn").empty() })
}

func (p *prd) read(doc *document) {
	priorities, statesNeeds := map[*entry]float64{}, p.statesNeeds()
	for _, story := range p.stories.records() {
		e := story.entry("passes", "priority", "dependsOn")
		story.markByFlag(e, "passes")
		e.Needs = story.get("dependsOn").ids()
		if !statesNeeds {
			priorities[e] = story.get("priority").number(math.Inf(1))
		}
		doc.entries = append(doc.entries, e)
	}
	if !statesNeeds {
		doc.waves = inTurn(slices.SortedStableFunc(slices.Values(doc.entries), func(a, b *entry) int {
			return cmp.Compare(priorities[a], priorities[b])
		}))
	}
	doc.context = p.root.describe("userStories", "branchName")
}

func (p *prd) add(doc *document, d Draft) ([]splice, error) {
	pairs := []pair{
		{"id", p.stories.idLike(d.ID)}, {"title", d.Title}, {"description", d.Body}, {"acceptanceCriteria", []string{}},
	}
	lowest := 0.0
	for _, story := range p.stories.records() {
		lowest = max(lowest, story.get("priority").number(math.Inf(1)))
	}
	if !math.IsInf(lowest, 1) { // a story with no priority comes after all that have one
		pairs = append(pairs, pair{"priority", lowest + 1})
	}
	pairs = append(pairs, pair{"passes", false})
	if !p.statesNeeds() {
		return p.stories.appendRecord(pairs...), doc.inOrderOnly(d)
	}
	return p.stories.appendRecord(append(pairs, pair{"dependsOn", doc.needsOf(d, p.stories)})...), nil
}

// needsOf returns what a draft needs, as a list spells ids. That is the last task unless it says.
func (doc *document) needsOf(d Draft, list *value) []any {
	if n := len(doc.tasks); d.Needs == nil && n > 0 {
		d.Needs = []string{doc.tasks[n-1].section().ID}
	}
	ids := []any{}
	for _, id := range d.Needs {
		ids = append(ids, list.idLike(id))
	}
	return ids
}
