package freeform

import (
	"slices"
	"sort"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

var doneRow = text.Regexp(`(?i)^\|\W*((phase|task|step|stage|milestone) )?\d.*\|[\s*]*(✅|(done|completed?)[\s*]*\|)`)

// WarnOfTable points out progress that is kept where no task's mark is.
func WarnOfTable(doc *graph.Document, o *outline.Outline, tasks []*graph.Entry) {
	if slices.ContainsFunc(tasks, func(e *graph.Entry) bool { return e.Written == graph.Done }) {
		return
	}
	for i, l := range o.Lines {
		if strings.HasPrefix(l.Text, "|") && o.Places[i] == outline.InProse && doneRow().MatchString(l.Text) {
			doc.Warn(l.Number, "this table says that work is done, but ralph reads only the sections: "+
				"mark each that is with ralph task done")
			return
		}
	}
}

// WarnOfClaims points out the first heading or status line that says "done" above a task that is open.
func WarnOfClaims(doc *graph.Document, o *outline.Outline, tasks []*graph.Entry) {
	const near = 8 // lines from a heading to its status
	open := slices.DeleteFunc(slices.Clone(tasks), func(e *graph.Entry) bool {
		return e.Written != graph.Open || e.Group != nil && e.Group.Written == graph.Done
	})
	for i, h := range o.Headings {
		below := o.Below(i)
		at := sort.Search(len(open), func(n int) bool { return open[n].Line > o.Number(h.Line) })
		if at == len(open) || open[at].Line > o.Number(below.End-1) {
			continue
		}
		intro := outline.Span{First: h.Line + 1, End: min(below.End, h.Line+near)}
		if boxes := outline.StartingIn(o.Boxes, intro); len(boxes) > 0 {
			intro.End = boxes[0].First
		} else if len(o.Headings) == 1 && len(o.Boxes) == 0 { // a short note may end with its status
			intro.End = below.End
		}
		if status, parts := FindStatus(o, intro); SignedDone(h.Title) ||
			parts != nil && MeansDone(status.Text[parts[2]:parts[3]]) {
			doc.Warn(o.Number(h.Line), "this section says that it is done, but its task on line %d is open and will "+
				"be built: mark each that is done with ralph task done", open[at].Line)
			return
		}
	}
}

var namesOpenWork = text.Regexp(`(?i)^[^\pL]*(next|remaining|to.?dos?|upcoming|planned|pending|tasks|backlog)\b`)

// WarnOfUnboxed points out a list of work that has no boxes, in a plan whose tasks are boxes.
func WarnOfUnboxed(doc *graph.Document, o *outline.Outline) {
	isItem := func(l textfile.Line) bool { _, bullet, _ := outline.CutBullet(l.Text); return bullet != "" }
	for i, h := range o.Headings {
		if len(o.Items) == 0 || !namesOpenWork().MatchString(h.Title) {
			continue
		}
		s := o.Below(i)
		if len(outline.StartingIn(o.Boxes, s)) == 0 && slices.ContainsFunc(o.Lines[s.First:s.End], isItem) {
			doc.Omit(o.Number(h.Line), "section", `its list has no boxes; write each task as "- [ ] Add login"`)
		}
	}
}
