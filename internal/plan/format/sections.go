package format

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"ralph/internal/plan/freeform"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// sections is a plan with a heading for each task, and steps or criteria under it.
type sections struct {
	*outline.Outline
	found []*outline.Section
}

func (s *sections) read(doc *graph.Document) {
	s.Items = nil
	uses := map[string]int{}
	for _, section := range s.found {
		uses[section.ID]++
	}
	var tasks []*graph.Entry
	groups := map[*outline.Section]*graph.Entry{}
	doc.Unmarked = len(s.Boxes) == 0
	for _, section := range s.found {
		e, parent := s.entry(section), section.Parent
		if section.Kind == outline.Phase {
			e.ID, e.Title = strings.ToLower(section.Word)+"-"+e.ID, freeform.FullTitle(section)
		} else if uses[e.ID] > 1 && e.ID != "" && parent.ID != "" {
			e.ID = parent.ID + "." + e.ID
		}
		if parent.Kind > outline.Numbered {
			if groups[parent] == nil {
				groups[parent] = s.group(parent)
				doc.Entries = append(doc.Entries, groups[parent])
			}
			groups[parent].Adopt(e)
		}
		s.Items, tasks = append(s.Items, outline.Item{Span: section.Span}), append(tasks, e)
		doc.Entries = append(doc.Entries, e)
	}
	doc.Waves = graph.InTurn(tasks)
	for _, h := range outline.Rivals(s.Outline, s.found) {
		doc.Omit(s.Number(h.Line), "section", "other headings are the tasks; if it is work too, name it as they are")
	}
	freeform.WarnOfTable(doc, s.Outline, tasks)
	freeform.WarnOfClaims(doc, s.Outline, tasks)
	s.ReadRest(doc, "here each task is a heading, and this is under none of them; to take the boxes, pass --by box")
}

// group returns a phase of tasks. It has a mark of its own only if its heading says that all of them are done.
func (s *sections) group(section *outline.Section) *graph.Entry {
	e, heading := &graph.Entry{Binds: true}, s.Lines[section.First]
	e.Title, e.Line = freeform.FullTitle(section), heading.Number
	if freeform.SignedDone(heading.Text) {
		e.Written = graph.Done
		e.Write = func(graph.Mark) []textfile.Splice {
			return []textfile.Splice{heading.Replace(0, len(heading.Text), outline.Unsigned(heading.Text))}
		}
	}
	return e
}

// entry returns a section as a task. It is done if its heading or its status line says so, or all its boxes do.
func (s *sections) entry(section *outline.Section) *graph.Entry {
	heading, boxes := s.Lines[section.First], outline.StartingIn(s.Boxes, section.Span)
	e := s.BoxesEntry(boxes)
	e.ID, e.Title, e.Line = section.ID, text.Line(section.Title, 0), heading.Number
	body := outline.Span{First: section.First + 1, End: section.End}
	e.Body = s.TextOf(body)
	status, at := freeform.FindStatus(s.Outline, body)
	said := ""
	if at != nil {
		said = status.Text[at[2]:at[3]]
		e.Asks = new(strings.Replace(e.Body, strings.TrimRight(status.Text, " \t"), "", 1))
	}
	sign := 0 // where the heading's own box has it
	if box := outline.HeadingBox().FindStringIndex(heading.Text); box != nil {
		sign = box[0] + strings.IndexByte(heading.Text[box[0]:], '[') + 1
	}
	switch {
	case freeform.SignedDone(heading.Text), sign > 0 && heading.Text[sign] != ' ', freeform.MeansDone(said):
		e.Written = graph.Done
	case freeform.SaysSkip().MatchString(said):
		e.Written = graph.Skipped
	}
	tickBoxes := e.Write
	e.Write = func(m graph.Mark) []textfile.Splice {
		splices, title := tickBoxes(m), heading.Text
		if at != nil {
			word := map[graph.Mark]string{graph.Open: "Not Started", graph.Done: "Complete"}[m]
			splices = append(splices, status.Replace(at[2], at[3], word))
		}
		if sign > 0 {
			title = title[:sign] + outline.Signs[m] + title[sign+1:]
		}
		if m == graph.Open {
			title = outline.Unsigned(title)
		} else if len(boxes) == 0 && at == nil && sign == 0 {
			title = strings.TrimRight(title, " \t") + freeform.DoneSuffix
		}
		return append(splices, heading.Replace(0, len(heading.Text), title))
	}
	return e
}

func (s *sections) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	isPhase := func(section *outline.Section) bool { return section.Kind == outline.Phase }
	if len(s.found) == 0 || slices.ContainsFunc(s.found, isPhase) || s.found[len(s.found)-1].Kind == outline.Plain {
		return nil, errors.New("its tasks are phases, plain headings or a numbered list: write the task by hand")
	}
	last := s.found[len(s.found)-1]
	name := strings.TrimSpace(last.Word + " " + d.ID)
	lines := []string{"", strings.Repeat("#", last.Level) + " " + name + ": " + cmp.Or(d.Title, name)}
	if d.Body != "" { // fenced, its boxes and headings stay text
		lines = append(append(lines, ""), strings.Split(outline.Fenced(d.Body), "\n")...)
	}
	s.Items = s.Items[len(s.Items)-1:] // or Insert would copy the spacing too
	return []textfile.Splice{s.Insert(lines)}, inOrderOnly(doc, d)
}
