package format

import (
	"cmp"
	"math"
	"slices"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/textfile"
	"ralph/internal/plan/value"
)

// prd is a prd.json: user stories that pass or do not.
// Its userStories go by dependsOn if any has that, and else in a chain by priority, low first. A tick
// sets passes. branchName is not used.
type prd struct{ root, stories *value.Value }

func (p *prd) statesNeeds() bool {
	return slices.ContainsFunc(p.stories.List(), func(v *value.Value) bool { return !v.Get("dependsOn").Empty() })
}

func (p *prd) read(doc *graph.Document) {
	priorities, statesNeeds := map[*graph.Entry]float64{}, p.statesNeeds()
	stories := p.stories.Records()
	words := wordsIn(stories)
	for _, story := range stories {
		e := flagEntry(story, "passes", words, "priority", "dependsOn")
		e.Needs = story.Get("dependsOn").IDs()
		if !statesNeeds {
			priorities[e] = story.Get("priority").Number(math.Inf(1))
		}
		doc.Entries = append(doc.Entries, e)
	}
	if !statesNeeds {
		doc.Waves = graph.InTurn(slices.SortedStableFunc(slices.Values(doc.Entries), func(a, b *graph.Entry) int {
			return cmp.Compare(priorities[a], priorities[b])
		}))
	}
	doc.Context = describeAround(p.root, stories, "userStories", "branchName")
}

func (p *prd) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	pairs := []any{"id", p.stories.IDLike(d.ID), "title", d.Title, "description", d.Body,
		"acceptanceCriteria", []string{}}
	lowest := 0.0
	for _, story := range p.stories.Records() {
		lowest = max(lowest, story.Get("priority").Number(math.Inf(1)))
	}
	if !math.IsInf(lowest, 1) { // a story with no priority comes after all that have one
		pairs = append(pairs, "priority", lowest+1)
	}
	pairs = append(pairs, "passes", false)
	if !p.statesNeeds() {
		return p.stories.AppendRecord(pairs...), inOrderOnly(doc, d)
	}
	return p.stories.AppendRecord(append(pairs, "dependsOn", needsOf(doc, d, p.stories))...), nil
}
