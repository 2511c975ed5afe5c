package format

import (
	"slices"
	"strings"

	"ralph/internal/plan/freeform"
	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// openSpec is the tasks.md of an OpenSpec change. That counts every box, however deep, and only [x] as done.
type openSpec struct{ *outline.Outline }

var (
	inOpenSpecChange = text.Regexp(`(?i)(^|/)openspec/changes/.+/tasks\.md$`)
	openSpecTitle    = text.Regexp(`^\**(\d+(?:\.\d+)+[a-z]?|\d+\.)[.:]?\**:?\s+(\S.*)`)
	openSpecNumber   = text.Regexp(`^\d+\.\d`)
	openSpecHeading  = text.Regexp(`^\d+\.\s`)
)

// isOpenSpec tells one outside its folder: boxes such as 2.1 under headings such as "2. Pages".
func isOpenSpec(doc *graph.Document, o *outline.Outline, work []outline.Item) bool {
	return !saysKiro(doc) &&
		slices.ContainsFunc(o.Headings, func(h outline.Heading) bool { return openSpecHeading().MatchString(h.Title) }) &&
		freeform.Most(work, func(title string) bool { return openSpecNumber().MatchString(title) })
}

func (s *openSpec) read(doc *graph.Document) {
	s.Items = s.Outermost
	for _, it := range s.Items {
		e := s.BoxesEntry(outline.StartingIn(s.Boxes, it.Span))
		e.Title, e.Body = text.Line(it.Title, 0), boxBody(doc, s.Outline, it)
		if m := openSpecTitle().FindStringSubmatch(e.Title); m != nil {
			if e.ID, e.Title = strings.TrimSuffix(m[1], "."), m[2]; strings.Count(m[2], "**") == 1 {
				e.Title = strings.Replace(m[2], "**", "", 1)
			}
		}
		doc.Entries = append(doc.Entries, e)
	}
	doc.Waves = graph.InTurn(doc.Entries)
	s.GroupByHeading(doc)
	for _, e := range doc.Entries {
		if e.IsGroup && openSpecHeading().MatchString(e.Title) {
			e.ID, e.Title, _ = strings.Cut(e.Title, ". ")
		}
	}
	s.ReadRest(doc, `an OpenSpec task is a line like "- [ ] 2.1 Add login"`)
	doc.Companions = []string{"proposal.md", "design.md", "specs/*/spec.md", "specs/*/*/spec.md"}
}

func (s *openSpec) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	return addBox(s.Outline, d.ID+". "+d.Title, d.Body), inOrderOnly(doc, d)
}
