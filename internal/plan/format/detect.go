package format

import (
	"slices"

	"ralph/internal/plan/freeform"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
)

func hasID(title string) bool { id, _ := graph.CutID(title); return id != "" }

// detectMarkdown tries the formats that announce themselves, and then weighs the boxes against the headings.
func detectMarkdown(doc *graph.Document, o *outline.Outline) (name string, f format) {
	switch front := o.FrontMatter(doc.File); {
	case cursorTodos().MatchString(front):
		return "cursor", &cursor{Outline: o}
	case isBacklogTask(front):
		return "backlog", &backlog{}
	}
	if start := firstGSDTask(doc, o); start >= 0 {
		return "gsd", &gsd{from: start}
	}
	file, unit := freeform.New(doc, o), doc.Opts.Unit
	isNative, hasSettings := findSettings(o)
	// To set aside a box with a check, or to take its heading, would drop the check.
	takesBoxes := unit == graph.ByBox || unit == "" && hasSettings && !slices.ContainsFunc(o.Headings, isTaskHeading)
	isStory := storyTasks(o) >= 0 && (slices.ContainsFunc(o.Headings, isStoryTitle) ||
		!hasSettings && !freeform.Most(o.Outermost, hasID))
	if !takesBoxes && (unit != "" || !isNative && !isStory) {
		file.SetAside()
	}
	work := file.Work
	switch {
	case unit != "" && unit != graph.ByBox:
		return "sections", &sections{file, file.By(unit)}
	case isNative:
		return graph.Native, &markdown{file, true}
	case inOpenSpecChange().MatchString(doc.Path) && len(o.Boxes) > 0:
		return "openspec", &openSpec{o}
	case freeform.Most(work, hasID) && !isStory && (hasID(work[0].Title) || !file.RepeatsHeadings()):
		return graph.Native, &markdown{file, true}
	case file.IsTemplate() && !takesBoxes:
		doc.Doubt = doc.Errorf(o.Number(o.Headings[0].Line), "this looks like a template, since its title is %q: "+
			"fill it in, or build it as it is with --by box or --by heading", textfile.Shown(o.Headings[0].Title))
	}
	file.DoubtDisputes()
	if isStory {
		return "bmad", &bmadStory{o}
	}
	if freeform.Most(work, specKitTitle().MatchString) {
		return "spec-kit", &specKit{o}
	}
	if saysKiro(doc) && len(work) == 0 && isKiro(doc, o.Outermost) { // whatever their heading calls them
		return "kiro", &kiro{o}
	}
	if !takesBoxes {
		if isRalphex(o) {
			return "ralphex", &ralphex{o}
		}
		if tasks := file.Tasks(); tasks != nil {
			return "sections", &sections{file, tasks}
		}
	}
	switch {
	case isOpenSpec(doc, o, work):
		return "openspec", &openSpec{o}
	case isKiro(doc, work):
		return "kiro", &kiro{o}
	}
	file.OfferHolders()
	return graph.Native, &markdown{file, unit == graph.ByBox}
}
