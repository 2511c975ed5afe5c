package freeform

import (
	"fmt"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// A tally says how a file's boxes of work lie among the sections that could be its tasks.
type tally struct {
	inside, outside     int // boxes
	withWork, withBoxes int // sections
	sure                int // sections that are named as one task is
	settled             int // sections that have no box because they are empty or done
}

func (f finder) tally(found []*section) (t tally) {
	for _, s := range found {
		n := len(outline.StartingIn(f.Work, s.Span))
		t.inside, t.withWork = t.inside+n, t.withWork+min(n, 1)
		t.withBoxes += min(len(outline.StartingIn(f.Boxes, s.Span)), 1)
		if n == 0 && (s.lines() == 1 || s.signed().isDoneByAuthor()) {
			t.settled++
		}
		if s.kind >= story {
			t.sure++
		}
	}
	t.outside = len(f.Work) - t.inside
	return t
}

// weighBoxes returns the sections if they are the tasks rather than the boxes.
func (f finder) weighBoxes() []*Task {
	found := f.likelyHeadings()
	t := f.tally(found)
	areSure, repeats := 2*t.sure > len(found), f.repeats(found)
	switch {
	case found == nil, found[0].kind == task && found[0].id == "" && t.inside > 0 && t.outside > 0:
		return nil
	case t.inside >= t.outside && t.withBoxes > 0 && (areSure || 2*t.withWork < t.withBoxes),
		areSure && 2*t.withBoxes > len(found) && !repeats && t.outside < 3*len(f.Work)/4:
	case t.inside > 0 && 3*t.withWork >= len(found)-t.settled && !repeats:
		return nil
	case t.inside > 0 && t.outside == 0: // each box is a step of a section, and most sections have none
	case !f.breakTie(found, t):
		return nil
	}
	if !areSure {
		f.tick = otherDoneSign
	}
	return f.asTasks(found)
}

// breakTie reports whether sections win over boxes that stand apart from them. It says that both readings are possible,
// and leaves the document in doubt if neither is much likelier.
func (f finder) breakTie(found []*section, t tally) (headingsWin bool) {
	const enough = 5 // lines of sections for each box
	boxes := "1 box"
	if len(f.Work) > 1 {
		boxes = fmt.Sprint(len(f.Work), " boxes")
	}
	line := f.Number(found[0].First)
	both := fmt.Sprintf("this can be read in two ways: as %s, from %q, with --by heading; or as %s with --by box",
		text.Count(len(found), "heading"), textfile.Shown(found[0].title), boxes)
	under := func(matches func(s *section) bool) bool {
		return most(f.Work, func(it outline.Item) bool { return matches(f.sectionAt(it.First)) })
	}
	outweigh, areSure := weight(found) >= enough*len(f.Work), 2*t.sure > len(found)
	switch {
	case areSure && 2*t.withBoxes > len(found) && !f.repeats(found),
		outweigh && under(func(s *section) bool { return s.role == finished || s.role == wish }):
		headingsWin = true
	case t.withBoxes == 0 && f.listsProgress():
	case (outweigh || found[0].kind == task) && areSure && found[0].parent.own == steps:
		headingsWin = true
	case t.withBoxes == 0 && f.headingsWithWork() > len(found),
		len(f.Work) >= 2*len(found) && under(func(s *section) bool { return s.role >= steps }):
	default:
		if f.doc.Doubt == nil {
			f.doc.Doubt = f.doc.Errorf(line, "%s", both)
		}
		return false
	}
	f.doc.Inferred.Units = []string{graph.ByHeading, graph.ByBox}
	return headingsWin
}

// RepeatsHeadings reports whether boxes above the sections stand for them, so that the work is listed twice.
func (f *File) RepeatsHeadings() bool { return f.repeats(f.likelyHeadings()) }

func (f finder) repeats(found []*section) bool {
	if len(found) == 0 {
		return false
	}
	name := strings.ToLower(found[0].word + " " + found[0].id + ":")
	return slices.ContainsFunc(outline.StartingIn(f.Work, outline.Span{End: found[0].First}),
		func(it outline.Item) bool {
			return strings.HasPrefix(strings.ToLower(strings.TrimLeft(it.Title, "*")), name)
		})
}

// sectionAt returns the innermost section that holds a line.
func (f *layout) sectionAt(line int) *section {
	return f.sections[len(outline.StartingIn(f.sections[1:], outline.Span{End: line + 1}))]
}

// headingsWithWork counts the headings that have boxes of work directly under them.
func (f finder) headingsWithWork() int {
	seen := map[*section]bool{}
	for _, it := range f.Work {
		seen[f.sectionAt(it.First)] = true
	}
	return len(seen)
}

var (
	namesStep = text.Regexp(`(?i)^\W*((task|step|phase|stage|milestone) ?\w|T?\d)`)
	// tracksProgress matches the heading of boxes that stand for the work which other sections describe.
	tracksProgress = text.Regexp(`(?i)\b(to-?dos?|tasks?|progress|status|(implementation|execution) (checklist|` +
		`order))\b`)
)

func (f finder) listsProgress() bool {
	above := outline.StartingIn(f.Headings, outline.Span{End: f.Work[0].First})
	return Most(f.Work, namesStep().MatchString) ||
		len(above) > 0 && tracksProgress().MatchString(above[len(above)-1].Title)
}
