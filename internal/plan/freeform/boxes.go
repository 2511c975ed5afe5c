package freeform

import (
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/words"
	"ralph/internal/text"
)

// Why a box is no work.
const (
	everyBox    = "; to take every box, pass --by box"
	isCriterion = "it is in a list of criteria or checks" + everyBox
	isQuestion  = "it is for a person to decide" + everyBox
	isLeftover  = "it is left from a template" + everyBox
	isUnproven  = "nothing says that its list is work, as a heading such as Tasks would" + everyBox
	isUnplanned = "it is in an overview of sections, and its own has no boxes yet" + everyBox
	isRepeat    = "it stands for a section that has boxes of its own" + everyBox
)

// A list is the boxes under one heading or label that are not known to be criteria.
type list struct {
	items []outline.Item
	names []string // its label and the headings above it, nearest first, without the file's title
}

var (
	// namesWork matches a heading or label that says that what is under it is work.
	namesWork = text.Regexp(`(?i)to.?do|task|progress|step|\bplan(s|ned)?\b|milestone|implement|\bwork\b|roadmap|` +
		`backlog|next|\baction|feature|phase|priorit|sprint|\bweek|complete|done|remaining|pending|\bbugs?\b|\bfix|` +
		`issues|improvement|enhancement|deliverable|future|\bmvp\b|\b[vpm]\d|^checklist$|` +
		`任[务務]|待[办辦]|[阶階]段|步[骤驟]|[计計][划劃畫画]|[实實実][现現施装]|功能|路[线線]|里程碑|完成|[优優]先|タスク|手順|作業|` +
		`[执執]行|작업|단계|구현|계획|задач|этап|шаг|план|tarea|tarefa|tâche|aufgabe|pendi?ente`)
	titlesWork = text.Regexp(`(?i)to.?do|\btasks\b|roadmap|backlog`)
	// describes matches a list that says what the result must be like, whatever it is under.
	describes = text.Regexp(`(?i)\b(requirements|metrics|kpis|constraints|assumptions|risks|considerations)$`)
	// judges matches one that may be work in a checklist, but is not in a long document.
	judges = text.Regexp(`(?i)\b(checklists?|checks|goals|objectives|targets|outcomes|decisions|guidelines|practices|` +
		`standards|principles|dependencies|strategy|scenarios|cases)$`)
	numberedBox = text.Regexp(`^[*\[]*(T\d|\d+\.)`)
	sectionName = text.Regexp(`(?i)^[^\pL]*(?:(?:complete|finish|(begin|start|continue)) )?` +
		`((?:phase|stage|milestone|priority|sprint|step|task) \d+)\b`)
)

// isWork looks for a sign that a list is work. In a checklist its boxes are enough. In a long document, which has boxes
// for many reasons, it takes ids, a heading that says so, or titles that are orders.
func (l list) isWork(inDocument bool) bool {
	if slices.ContainsFunc(l.items, func(it outline.Item) bool { id, _ := graph.CutID(it.Title); return id != "" }) {
		return true
	}
	for _, name := range l.names {
		switch s := bare(name); {
		case kindOfHeading(name) > numbered:
			return true
		case describes().MatchString(s):
			return Most(l.items, numberedBox().MatchString) || !inDocument && Most(l.items, words.StartsWithVerb)
		case namesWork().MatchString(s):
			return true
		case inDocument && judges().MatchString(s):
			return Most(l.items, numberedBox().MatchString)
		}
	}
	return !inDocument || Most(l.items, numberedBox().MatchString) || Most(l.items, words.StartsWithVerb)
}

// isDocument reports whether a file is mostly sections with no box.
func (f sorter) isDocument() bool {
	const many = 8
	without := 0
	for i := range f.Headings {
		if len(outline.StartingIn(f.Boxes, f.Below(i))) == 0 {
			without++
		}
	}
	return without >= many && 2*without > len(f.Headings) && f.purpose < aRoadmap &&
		!titlesWork().MatchString(f.Headings[0].Title)
}

// setAsideUnproven keeps the lists that show that they are work, unless they are all that a short file has.
func (f sorter) setAsideUnproven(lists []list) {
	inDocument := f.isDocument()
	unproven := slices.DeleteFunc(slices.Clone(lists), func(l list) bool { return l.isWork(inDocument) })
	if len(unproven) == len(lists) && !inDocument {
		return
	}
	for _, l := range unproven {
		for _, it := range l.items {
			f.PutAside(it, isUnproven)
		}
	}
}

// setAsideRepeats finds boxes such as "Begin phase 2" in an overview, which would have the work done twice.
func (f sorter) setAsideRepeats(lists []list) {
	nameOf := func(s string) string {
		if m := sectionName().FindStringSubmatch(s); m != nil {
			return strings.ToLower(m[2])
		}
		return ""
	}
	hasWork, isBegun, hasHeading := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, h := range f.Headings {
		hasHeading[nameOf(h.Title)] = true
	}
	for _, l := range lists {
		for _, name := range l.names {
			if name = nameOf(name); name != "" && !f.IsAside(l.items[0]) {
				hasWork[name] = true
				isBegun[name] = isBegun[name] ||
					slices.ContainsFunc(l.items, func(it outline.Item) bool { return it.Mark() != graph.Open })
			}
		}
	}
	for _, l := range lists {
		if len(hasWork) == 0 || slices.ContainsFunc(l.names, sectionName().MatchString) {
			continue
		}
		isOverview, last := Most(l.items, func(title string) bool { return hasWork[nameOf(title)] }), 0
		for i, it := range l.items {
			if hasWork[nameOf(it.Title)] {
				last = i
			}
		}
		for i, it := range l.items {
			name := nameOf(it.Title)
			if !hasWork[name] {
				if isOverview && name != "" { // as a task it would run before the sections that come before it
					f.PutAside(it, isUnplanned)
					if i > last && !hasHeading[name] {
						f.Unplanned = append(f.Unplanned, it)
					}
				}
				continue
			}
			f.PutAside(it, isRepeat)
			if it.Mark() == graph.Done && !isBegun[name] && sectionName().FindStringSubmatch(it.Title)[1] == "" {
				f.disputed = append(f.disputed, it)
			}
		}
	}
}
