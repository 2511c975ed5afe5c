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
	work, unit := o.Outermost, doc.Opts.Unit
	isNative := hasNativeSettings(o)
	if unit == "" && !isNative || unit == graph.ByHeading {
		work = o.SetAside()
	}
	switch {
	case unit == graph.ByHeading:
		return "sections", &sections{o, o.AnySections()}
	case isNative:
		return graph.Native, &markdown{o}
	case inOpenSpecChange().MatchString(doc.Path) && len(o.Boxes) > 0:
		return "openspec", &openSpec{o}
	case freeform.Most(work, hasID) && storyTasks(o) < 0 && (hasID(work[0].Title) || !freeform.RepeatsHeadings(o.TaskSections(), work)):
		return graph.Native, &markdown{o}
	case o.IsTemplate() && unit == "":
		doc.Doubt = doc.Errorf(o.Number(o.Headings[0].Line), "this looks like a template, since its title is %q: "+
			"fill it in, or build it as it is with --by box or --by heading", textfile.Shown(o.Headings[0].Title))
	}
	if len(o.Disputed) > 0 && doc.Doubt == nil {
		doc.Doubt = doc.Errorf(o.Number(o.Disputed[0].First), "this box says that a section is done, but its own "+
			"boxes are open: make them agree, or pass --by box for every box, or --by heading for the headings")
	}
	if storyTasks(o) >= 0 {
		return "bmad", &bmadStory{o}
	}
	if freeform.Most(work, specKitTitle().MatchString) {
		return "spec-kit", &specKit{o}
	}
	if unit != graph.ByBox {
		if isRalphex(o) {
			return "ralphex", &ralphex{o}
		}
		found := o.TaskSections()
		if len(found) == 0 && len(work) == 0 {
			if found = outline.NumberedOrders(o); found == nil {
				found = outline.NumberedSteps(o)
			}
		}
		if len(o.Boxes) == 0 && !slices.ContainsFunc(found, isHeading) {
			if list := findBullets(doc, o); list != nil && (found == nil || len(list.found) > len(found)) {
				return "sections", list
			}
		}
		if freeform.HeadingsAreTasks(doc, o, found, work) {
			freeform.DoubtTwins(doc, o, found)
			freeform.DoubtBuried(doc, o, found)
			freeform.DoubtOutnumbered(doc, o, found)
			return "sections", &sections{o, found}
		}
	}
	switch {
	case isOpenSpec(doc, o, work):
		return "openspec", &openSpec{o}
	case isKiro(doc, work):
		return "kiro", &kiro{o}
	}
	return graph.Native, &markdown{o}
}

func isHeading(s *outline.Section) bool { return s.Level > 0 }
