// Package freeform decides what the tasks are in Markdown that follows no tool's rules.
package freeform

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

// Most reports whether over half of the boxes have such a title.
func Most(boxes []outline.Item, matches func(title string) bool) bool {
	n := 0
	for _, it := range boxes {
		if matches(it.Title) {
			n++
		}
	}
	return 2*n > len(boxes)
}

// vagueWord matches what a specification or a schedule calls its sections, as well as a plan.
var vagueWord = text.Regexp(`(?i)^(story|feature|item|wave|batch|sprint|week|day|part)$`)

// isOfWork reports whether the file's title settles that a section with a vague word is work. A wave or a batch still
// holds many tasks.
func isOfWork(o *outline.Outline, s *outline.Section) bool {
	return outline.IsTitledPlan(o) && !slices.Contains([]string{"wave", "batch"}, strings.ToLower(s.Word))
}

// tracksProgress matches the heading of boxes that stand for the work which other sections describe.
var tracksProgress = text.Regexp(`(?i)\b(to-?dos?|tasks?|progress|status|` +
	`(implementation|execution) (checklist|order))\b`)

// HeadingsAreTasks chooses between the sections found and the boxes of work. Where the other reading is possible too,
// it says so, and where neither is likelier, it leaves the document in doubt.
func HeadingsAreTasks(doc *graph.Document, o *outline.Outline, found []*outline.Section, work []outline.Item) bool {
	var inside, withWork, withBoxes, signed, sure, vague int
	for _, s := range found {
		n := len(outline.StartingIn(work, s.Span))
		inside, withWork = inside+n, withWork+min(n, 1)
		withBoxes += min(len(outline.StartingIn(o.Boxes, s.Span)), 1)
		if n == 0 && (s.End == s.First+1 || SignedDone(o.Lines[s.First].Text)) {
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
		doc.Doubt = cmp.Or(doc.Doubt, doc.Errorf(o.Number(o.Outermost[0].First), "every box here may be a criterion, "+
			"a check or left from a template, and no heading names a task: "+
			"pass --by box to take each box as a task, or --by heading for each heading"))
		return false
	case len(found) == 0:
		return false
	case len(work) == 0 && (withBoxes > 0 || vague < len(found) || isOfWork(o, found[0])):
		return true
	case inside >= outside && withBoxes > 0 && (2*sure > len(found) || 2*withWork < withBoxes):
		return true
	case inside > 0 && 3*withWork >= len(found)-signed && !RepeatsHeadings(found, work):
		for _, s := range found {
			if len(outline.StartingIn(work, s.Span)) == 0 && !outline.DoneSign().MatchString(o.Lines[s.First].Text) &&
				s.End > s.First+1 {
				doc.Omit(o.Number(s.First), "section", "it has no box of work; to take the headings, pass --by heading")
			}
		}
		return false
	case inside > 0 && outside == 0: // each box is a step of a section, and most sections have none
		return true
	}
	both := fmt.Sprintf("this can be read in two ways: as %s, from %q, with --by heading; or as %s with --by box",
		text.Count(len(found), "heading"), textfile.Shown(found[0].Title),
		countBoxes(cmp.Or(len(work), len(o.Outermost))))
	switch {
	case len(work) > 0 && withBoxes == 0 && (listsProgress(o, work) || headingsWith(o, work) > len(found)):
		doc.Warn(o.Number(found[0].First), "%s. The boxes are taken", both)
	case doc.Doubt == nil && len(work) > 0:
		doc.Doubt = doc.Errorf(o.Number(found[0].First), "%s", both)
	case len(o.Boxes) == 0:
		doc.Warn(o.Number(found[0].First), "these %s may be tasks, or parts of a specification or a schedule",
			text.Count(len(found), "heading"))
	}
	return false
}

// RepeatsHeadings reports whether boxes above the sections stand for them, so that the work is listed twice.
func RepeatsHeadings(found []*outline.Section, work []outline.Item) bool {
	if len(found) == 0 {
		return false
	}
	first := found[0]
	name := strings.ToLower(first.Word + " " + first.ID + ":")
	return slices.ContainsFunc(outline.StartingIn(work, outline.Span{End: first.First}), func(it outline.Item) bool {
		return strings.HasPrefix(strings.ToLower(strings.TrimLeft(it.Title, "*")), name)
	})
}

// DoubtTwins doubts headings that name a task a second time, as a report of progress does.
func DoubtTwins(doc *graph.Document, o *outline.Outline, found []*outline.Section) {
	lines := map[[3]string]int{}
	for _, s := range found {
		key := [3]string{s.Parent.ID, s.ID, s.Title}
		if first := lines[key]; first > 0 && s.ID != "" && doc.Doubt == nil {
			doc.Doubt = doc.Errorf(o.Number(s.First), "this heading repeats the task on line %d, so the work may be "+
				"listed twice: remove or rename one, or pass --by heading to build both", first)
		}
		lines[key] = o.Number(s.First)
	}
}

// DoubtBuried doubts phases that all belong to one point of a numbered many, whose others would be left out.
func DoubtBuried(doc *graph.Document, o *outline.Outline, found []*outline.Section) {
	const deep = 3
	up := found[0].Parent
	if doc.Doubt == nil && up == found[len(found)-1].Parent && up.Kind == outline.Numbered && up.Level >= deep &&
		!outline.NamesWork().MatchString(up.Title) {
		doc.Doubt = doc.Errorf(o.Number(up.First), "the only headings that name tasks are under %q, which is one of "+
			"several points: pass --by heading to build just those, or head each point like \"Task 1: Add login\"",
			textfile.Shown(up.Title))
	}
}

// DoubtOutnumbered doubts phases beside a longer series of headings, which may be the work that they only schedule.
func DoubtOutnumbered(doc *graph.Document, o *outline.Outline, found []*outline.Section) {
	others := outline.UnknownSeries(o, found)
	if doc.Doubt == nil && found[0].Kind == outline.Phase && len(others) > len(found) {
		doc.Doubt = doc.Errorf(o.Number(others[0].Line), "this can be read in two ways: as %s, from %q, with --by "+
			"heading; or as the %d from %q, if you head each like \"Task 1: Add login\"",
			text.Count(len(found), "heading"), textfile.Shown(FullTitle(found[0])), len(others),
			textfile.Shown(others[0].Title))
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

// headingsWith counts the headings that have some of the boxes directly under them.
func headingsWith(o *outline.Outline, boxes []outline.Item) (n int) {
	end := len(o.Lines)
	for _, h := range slices.Backward(o.Headings) {
		n, end = n+min(len(outline.StartingIn(boxes, outline.Span{First: h.Line, End: end})), 1), h.Line
	}
	return n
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
	return Most(work, namesStep().MatchString) || h != nil && tracksProgress().MatchString(h.Title)
}
