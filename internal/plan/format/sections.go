package format

import (
	"cmp"
	"errors"
	"slices"
	"strings"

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

var (
	statusLine = text.Regexp(`(?i)^[\s>*_-]*(?:status|状态)[*_]*\s*[:：][*_]*[ \t]*(\S.*?)\s*$`)
	saysDone   = text.Regexp(`(?i)^[^\pL]*([✅✔✓]|(x\]|done|completed?|finished|implemented|shipped|merged)` +
		`($|[^\pL|/])|已?完成)`)
	saysPartly = text.Regexp(`(?i)\b(partial|partly|mostly|not (yet )?(done|complete)|in progress)|\|`)
	saysSkip   = text.Regexp(`(?i)^[^\pL]*(skipped|cancell?ed|deferred|dropped|won.?t (do|fix))`)
)

const doneSuffix = " ✅"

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
			e.ID, e.Title = strings.ToLower(section.Word)+"-"+e.ID, fullTitle(section)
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
	warnOfTable(doc, s.Outline, tasks)
	warnOfClaims(doc, s.Outline, tasks)
	s.ReadRest(doc, "here each task is a heading, and this is under none of them; to take the boxes, pass --by box")
}

func fullTitle(s *outline.Section) string {
	if name := s.Word + " " + s.ID; s.Word != "" && !strings.HasPrefix(s.Title, s.Word) {
		return name + ": " + s.Title
	}
	return s.Title
}

// signedDone reports whether a heading says that its section is done.
func signedDone(heading string) bool {
	return strings.HasSuffix(strings.TrimSpace(heading), doneSuffix) ||
		outline.DoneSign().MatchString(heading) && !saysPartly().MatchString(heading)
}

// group returns a phase of tasks. It has a mark of its own only if its heading says that all of them are done.
func (s *sections) group(section *outline.Section) *graph.Entry {
	e, heading := &graph.Entry{Binds: true}, s.Lines[section.First]
	e.Title, e.Line = fullTitle(section), heading.Number
	if signedDone(heading.Text) {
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
	status, at := findStatus(s.Outline, body)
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
	case signedDone(heading.Text), sign > 0 && heading.Text[sign] != ' ', meansDone(said):
		e.Written = graph.Done
	case saysSkip().MatchString(said):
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
			title = strings.TrimRight(title, " \t") + doneSuffix
		}
		return append(splices, heading.Replace(0, len(heading.Text), title))
	}
	return e
}

// findStatus returns a section's own line such as "**Status**: Not Started", and where its parts are.
func findStatus(o *outline.Outline, body outline.Span) (textfile.Line, []int) {
	for i := body.First; i < body.End && !strings.HasPrefix(o.Lines[i].Text, "#"); i++ {
		if place := o.Places[i]; place != outline.InProse && place != outline.InQuote {
			continue
		}
		if at := statusLine().FindStringSubmatchIndex(o.Lines[i].Text); at != nil {
			return o.Lines[i], at
		}
	}
	return textfile.Line{}, nil
}

func meansDone(status string) bool {
	return saysDone().MatchString(status) && !saysPartly().MatchString(status)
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
