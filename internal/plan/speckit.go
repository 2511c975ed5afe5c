package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"ralph/internal/text"
)

// specKit is spec-kit's tasks.md: boxes such as "T012 [P] [US1] Add the model", in phases.
type specKit struct{ *outline }

var (
	specKitTitle = text.Regexp(`(?i)^[*\[]*(T\d{2,}(?:[.-]?[a-z\d]+)*)[*\]:.]*\s+(.*)`)
	specKitTags  = text.Regexp(`^(\**\[[^\]]*\]\**\s*)+`)
	parallelTag  = text.Regexp(`(?i)\**\[P\]\**\s*`)
	dependsOn    = text.Regexp(`(?i)(?:\(|^[\s*_-]*)depends on\b[^)\n]*`)
	specKitRange = text.Regexp(`(?i)\b(T\d+(?:\.\d+)*[a-z]?)\b(?:\s*(?:-|–|\.\.|to|through)\s*T(\d+)\b)?`)
)

func (*specKit) name() string { return "spec-kit" }

func (s *specKit) read(doc *document) {
	s.take(specKitTitle().MatchString)
	parallel := make([]bool, len(s.items))
	for i, it := range s.items {
		e := s.boxEntry(it)
		m := specKitTitle().FindStringSubmatch(text.Line(it.title, 0))
		if m == nil { // nothing but control characters after the id
			m = make([]string, 3)
		}
		tags := specKitTags().FindString(m[2])
		parallel[i] = parallelTag().MatchString(tags)
		e.ID, e.Title = m[1], strings.TrimSpace(parallelTag().ReplaceAllString(tags, "")+m[2][len(tags):])
		e.Body = s.description(doc, it)
		e.Needs = statedNeeds(e.Title + "\n" + e.Body)
		doc.entries = append(doc.entries, e)
	}
	headings := s.headingsAbove(doc.entries, 6)
	for i, e := range doc.entries {
		if i == 0 || !parallel[i] || !parallel[i-1] || headings[i] != headings[i-1] {
			doc.waves = append(doc.waves, nil)
		}
		doc.waves[len(doc.waves)-1] = append(doc.waves[len(doc.waves)-1], e)
	}
	s.groupByHeading(doc)
	s.readRest(doc, `a spec-kit task starts with its id, as in "- [ ] T001 Add login"`)
	doc.companions = []string{"spec.md", "plan.md"}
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

func (s *specKit) add(doc *document, d Draft) ([]splice, error) {
	if d.Needs != nil && len(d.Needs) == 0 {
		return nil, doc.cannotHold("a last task that needs nothing")
	}
	title := d.ID + " " + d.Title
	if len(d.Needs) > 0 {
		title += " (depends on " + strings.Join(d.Needs, ", ") + ")"
	}
	return s.addBox(title, d), nil
}
