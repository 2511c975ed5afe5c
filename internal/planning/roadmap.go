package planning

import (
	"regexp"
	"slices"
	"strings"

	"ralph/internal/text"
)

var (
	// The places where a roadmap may list its milestones, likeliest first.
	milestoneLines = []*regexp.Regexp{
		regexp.MustCompile(`(?m)^##[ \t]+(.+)`),
		regexp.MustCompile(`(?m)^###[ \t]+(.+)`),
		regexp.MustCompile(`(?m)^(?:\d+[.)]|[-*+])[ \t]+(?:\[.\] )?(.+)`),
	}
	ordinal      = regexp.MustCompile(`(?i)^(?:(?:milestone|phase)\b[ :]*)?(?:\d+(?:[.):]| [-–—]) +)?`)
	afterName    = regexp.MustCompile(`:| [-–—] | \(`)
	stockHeading = regexp.MustCompile(`(?i)^(?:milestones|roadmap|overview|summary|introduction|goals|later|future.*|not .*|out of scope|risks|assumptions|notes|(?:open )?questions)$`)
	safeName     = regexp.MustCompile(`^[\pL\pN](?:[\pL\pN._-]{0,78}[\pL\pN])?$`)
	notInSlug    = regexp.MustCompile(`[^\pL\pN]+`)
)

// milestonesIn finds a roadmap's milestones. The prompts ask for headings like
// "## NAME: Title", but people and agents also write others, and lists.
func milestonesIn(roadmap string) []*Milestone {
	for _, pattern := range milestoneLines {
		var exact, loose []*Milestone
		for _, match := range pattern.FindAllStringSubmatch(roadmap, -1) {
			line := ordinal.ReplaceAllString(strings.TrimSpace(strings.NewReplacer("*", "", "`", "").Replace(match[1])), "")
			parts := append(afterName.Split(line, 2), "")
			name := strings.TrimSpace(parts[0])
			m := &Milestone{Name: fileName(name), Title: text.Line(strings.TrimRight(parts[1], ")"), 120)}
			twin := slices.ContainsFunc(loose, func(other *Milestone) bool { return strings.EqualFold(other.Name, m.Name) })
			if m.Name == "" || twin || stockHeading.MatchString(name) {
				continue
			}
			if loose = append(loose, m); m.Name == name && m.Title != "" {
				exact = append(exact, m)
			}
		}
		if 2*len(exact) > len(loose) { // then the others head mere prose
			return exact
		}
		if loose != nil {
			return loose
		}
	}
	return nil
}

// fileName makes a name fit for a file or folder, from which no path leads out.
func fileName(name string) string {
	if safeName.MatchString(name) {
		return name
	}
	slug := []rune(notInSlug.ReplaceAllString(strings.ToLower(name), "-"))
	return strings.Trim(string(slug[:min(len(slug), 60)]), "-")
}

// spelling returns a name as s spells it, or "" unless it is a whole word there.
func spelling(s, name string) string {
	word, err := regexp.Compile(`(?i)(?:^|[^\pL\pN-])(` + regexp.QuoteMeta(name) + `)(?:$|[^\pL\pN-])`)
	if err != nil {
		return ""
	}
	if match := word.FindStringSubmatch(s); match != nil {
		return match[1]
	}
	return ""
}
