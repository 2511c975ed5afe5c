package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// most reports whether over half of the boxes have such a title.
func most(boxes []outline.Item, matches func(title string) bool) bool {
	n := 0
	for _, it := range boxes {
		if matches(it.Title) {
			n++
		}
	}
	return 2*n > len(boxes)
}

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
	case most(work, hasID) && storyTasks(o) < 0 && (hasID(work[0].Title) || !repeatsHeadings(o.TaskSections(), work)):
		return graph.Native, &markdown{o}
	case o.IsTemplate() && unit == "":
		doc.Doubt = doc.Errorf(o.Number(o.Headings[0].Line), "this looks like a template, since its title is %q: "+
			"fill it in, or build it as it is with --by box or --by heading", textfile.Shown(o.Headings[0].Title))
	}
	if storyTasks(o) >= 0 {
		return "bmad", &bmadStory{o}
	}
	if most(work, specKitTitle().MatchString) {
		return "spec-kit", &specKit{o}
	}
	if unit != graph.ByBox {
		if isRalphex(o) {
			return "ralphex", &ralphex{o}
		}
		if found := o.TaskSections(); headingsAreTasks(doc, o, found, work) {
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

// vagueWord matches what a specification or a schedule calls its sections, as well as a plan.
var vagueWord = text.Regexp(`(?i)^(story|feature|item|wave|batch|sprint|week|day|part)$`)

// tracksProgress matches the heading of boxes that stand for the work which other sections describe.
var tracksProgress = text.Regexp(`(?i)\b(to-?dos?|tasks?|progress|status|` +
	`(implementation|execution) (checklist|order))\b`)

// headingsAreTasks chooses between the sections found and the boxes of work. Where the other reading is possible too,
// it says so, and where neither is likelier, it leaves the document in doubt.
func headingsAreTasks(doc *graph.Document, o *outline.Outline, found []*outline.Section, work []outline.Item) bool {
	var inside, withWork, withBoxes, signed, sure, vague int
	for _, s := range found {
		n := len(outline.StartingIn(work, s.Span))
		inside, withWork = inside+n, withWork+min(n, 1)
		withBoxes += min(len(outline.StartingIn(o.Boxes, s.Span)), 1)
		if n == 0 && (s.End == s.First+1 || signedDone(o.Lines[s.First].Text)) {
			signed++
		}
		if s.Kind >= outline.Story {
			sure++
		}
		if vagueWord().MatchString(s.Word) {
			vague++
		}
	}
	outside := len(work) - inside
	switch {
	case len(found) == 0 && len(work) == 0 && len(o.Outermost) > 0:
		doc.Doubt = cmp.Or(doc.Doubt, doc.Errorf(o.Number(o.Outermost[0].First), "every box here is a criterion, "+
			"a check or left from a template, and no heading names a task: "+
			"pass --by box to take each box as a task, or --by heading for each heading"))
		return false
	case len(found) == 0:
		doubtLoneList(doc, o, work)
		return false
	case len(work) == 0 && (withBoxes > 0 || vague < len(found)):
		return true
	case inside >= outside && withBoxes > 0 && (2*sure > len(found) || 2*withWork < withBoxes):
		return true
	case inside > 0 && 3*withWork >= len(found)-signed && !repeatsHeadings(found, work):
		for _, s := range found {
			if len(outline.StartingIn(work, s.Span)) == 0 && !outline.DoneSign().MatchString(o.Lines[s.First].Text) &&
				s.End > s.First+1 {
				doc.Omit(o.Number(s.First), "section", "it has no box of work; to take the headings, pass --by heading")
			}
		}
		return false
	}
	both := fmt.Sprintf("this can be read in two ways: as %s, from %q, with --by heading; or as %s with --by box",
		text.Count(len(found), "heading"), textfile.Shown(found[0].Title),
		countBoxes(cmp.Or(len(work), len(o.Outermost))))
	if len(work) > 0 && withBoxes == 0 && listsProgress(o, work) {
		doc.Warn(o.Number(found[0].First), "%s. The boxes are taken", both)
	} else if doc.Doubt == nil && len(work) > 0 {
		doc.Doubt = doc.Errorf(o.Number(found[0].First), "%s", both)
	}
	return false
}

// repeatsHeadings reports whether boxes above the sections stand for them, so that the work is listed twice.
func repeatsHeadings(found []*outline.Section, work []outline.Item) bool {
	if len(found) == 0 {
		return false
	}
	first := found[0]
	name := strings.ToLower(first.Word + " " + first.ID + ":")
	return slices.ContainsFunc(outline.StartingIn(work, outline.Span{End: first.First}), func(it outline.Item) bool {
		return strings.HasPrefix(strings.ToLower(strings.TrimLeft(it.Title, "*")), name)
	})
}

var namesWork = text.Regexp(`(?i)to.?do|task|progress|step|plan|milestone|implement|work|roadmap|backlog|next|action|` +
	`feature|phase|^\W*checklist|[^\x00-\x{24f}\pS\pP\pM]`)

// doubtLoneList doubts a long document whose only boxes are under one heading, which does not say that they are work.
func doubtLoneList(doc *graph.Document, o *outline.Outline, work []outline.Item) {
	const manyHeadings = 12
	if len(o.Headings) < manyHeadings || len(work) == 0 || doc.Doubt != nil {
		return
	}
	if h := headingAbove(o, work[0]); h != nil && h == headingAbove(o, work[len(work)-1]) &&
		!namesWork().MatchString(h.Title) {
		doc.Doubt = doc.Errorf(o.Number(h.Line), "the only boxes are under %q, which may be a checklist and not the "+
			"work: pass --by box to take them as tasks, or --by heading for the headings", textfile.Shown(h.Title))
	}
}

func headingAbove(o *outline.Outline, it outline.Item) *outline.Heading {
	for i := range slices.Backward(o.Headings) {
		if o.Headings[i].Line < it.First {
			return &o.Headings[i]
		}
	}
	return nil
}

func countBoxes(n int) string {
	if n == 1 {
		return "1 box"
	}
	return fmt.Sprint(n, " boxes")
}

var namesStep = text.Regexp(`(?i)^\W*((task|step|phase|stage|milestone) ?\w|T?\d)`)

func listsProgress(o *outline.Outline, work []outline.Item) bool {
	h := headingAbove(o, work[0])
	return most(work, namesStep().MatchString) || h != nil && tracksProgress().MatchString(h.Title)
}
