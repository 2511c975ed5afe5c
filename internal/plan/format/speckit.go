package format

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// specKit is spec-kit's tasks.md: boxes such as "T012 [P] [US1] Add the model", in phases.
// They go in the file's order, but adjacent [P] tasks run together, and "(depends on T012)" is a need.
// An id may be T001, T001.1 or T001a.
type specKit struct{ *outline.Outline }

var (
	specKitTitle = text.Regexp(`(?i)^[*\[]*(T\d{2,}(?:[.-]?[a-z\d]+)*)[*\]:.]*\s+(.*)`)
	specKitTags  = text.Regexp(`^(\**\[[^\]]*\]\**\s*)+`)
	parallelTag  = text.Regexp(`(?i)\**\[P\]\**\s*`)
	dependsOn    = text.Regexp(`(?i)(?:\(|^[\s*_-]*)depends on\b[^)\n]*`)
	specKitRange = text.Regexp(`(?i)\b(T\d+(?:\.\d+)*[a-z]?)\b(?:\s*(?:-|–|\.\.|to|through)\s*T(\d+)\b)?`)
)

func (s *specKit) read(doc *graph.Document) {
	s.Take(specKitTitle().MatchString)
	parallel := make([]bool, len(s.Items))
	for i, it := range s.Items {
		e := s.BoxEntry(it)
		m := specKitTitle().FindStringSubmatch(text.Line(it.Title, 0))
		if m == nil { // nothing but control characters after the id
			m = make([]string, 3)
		}
		tags := specKitTags().FindString(m[2])
		parallel[i] = parallelTag().MatchString(tags)
		e.ID, e.Title = m[1], strings.TrimSpace(parallelTag().ReplaceAllString(tags, "")+m[2][len(tags):])
		e.Body = boxBody(doc, s.Outline, it)
		e.Needs = statedNeeds(e.Title + "\n" + e.Body)
		doc.Entries = append(doc.Entries, e)
	}
	headings := s.HeadingsAbove(doc.Entries, 6)
	for i, e := range doc.Entries {
		if i == 0 || !parallel[i] || !parallel[i-1] || headings[i] != headings[i-1] {
			doc.Waves = append(doc.Waves, nil)
		}
		doc.Waves[len(doc.Waves)-1] = append(doc.Waves[len(doc.Waves)-1], e)
	}
	s.GroupByHeading(doc)
	doc.Waves = append(doc.Waves, graph.InTurn(readUnplanned(doc, s.Outline))...)
	s.ReadRest(doc, `a spec-kit task starts with its id, as in "- [ ] T001 Add login"`)
	doc.Companions = []string{"spec.md", "plan.md"}
}

// statedNeeds reads "(depends on T012, T014-T016)".
func statedNeeds(s string) (ids []string) {
	const longestRange = 100
	for line := range strings.Lines(s) {
		if !strings.Contains(strings.ToLower(line), "depends on") {
			continue
		}
		stated := strings.Join(dependsOn().FindAllString(line, -1), ";")
		for _, m := range specKitRange().FindAllStringSubmatch(stated, -1) {
			ids = append(ids, m[1])
			low, _ := strconv.Atoi(m[1][1:])
			high, _ := strconv.Atoi(cmp.Or(m[2], "0"))
			for n := max(low, high-longestRange); n < high; n++ {
				ids = append(ids, fmt.Sprintf("T%0*d", len(m[2]), n+1))
			}
		}
	}
	return ids
}

func (s *specKit) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	if d.Needs != nil && len(d.Needs) == 0 {
		return nil, cannotHold(doc, "a last task that needs nothing")
	}
	title := d.ID + " " + d.Title
	if len(d.Needs) > 0 {
		title += " (depends on " + strings.Join(d.Needs, ", ") + ")"
	}
	return addBox(s.Outline, title, d.Body), nil
}
