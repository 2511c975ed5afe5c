package planning

import (
	"regexp"
	"strings"

	"ralph/internal/text"
)

var (
	// The places where a roadmap may list its milestones, likeliest first.
	milestoneLines = []text.Pattern{
		text.Regexp(`(?m)^##[ \t]+(.+)`),
		text.Regexp(`(?m)^###[ \t]+(.+)`),
		text.Regexp(`(?m)^(?:\d+[.)]|[-*+])[ \t]+(?:\[.\] )?(.+)`),
	}
	fenced       = text.Regexp("(?ms)^```.*?^```")
	ordinal      = text.Regexp(`(?i)^(?:(?:milestone|phase)\b[ :]*)?(?:\d+(?:[.):]| [-–—]) +)?`)
	afterName    = text.Regexp(`:| [-–—] | \(`)
	stockHeading = text.Regexp(`(?i)^(?:milestones|roadmap|overview|summary|introduction|goals|later|future.*|` +
		`not .*|out of scope|risks|assumptions|notes|(?:open )?questions)$`)
	safeName  = text.Regexp(`^[\pL\pN](?:[\pL\pN._-]{0,78}[\pL\pN])?$`)
	notInSlug = text.Regexp(`[^\pL\pN]+`)
)

// milestonesIn finds a roadmap's milestones. The prompts ask for headings like
// "## NAME: Title", but people and agents also write others, and lists.
func milestonesIn(roadmap string) []*Milestone {
	roadmap = fenced().ReplaceAllString(roadmap, "")
	for _, pattern := range milestoneLines {
		var named, phrased []*Milestone
		titled := false
		seen := map[string]bool{"": true}
		for _, match := range pattern().FindAllStringSubmatch(roadmap, -1) {
			name, title := splitHeading(match[1])
			m := &Milestone{Name: fileName(name), Title: title}
			if seen[strings.ToLower(m.Name)] || stockHeading().MatchString(name) {
				continue
			}
			seen[strings.ToLower(m.Name)] = true
			phrased = append(phrased, m)
			if !strings.Contains(name, " ") {
				named = append(named, m)
				titled = titled || title != ""
			}
		}
		if titled { // the usual form is in use, so a phrase heads mere prose
			return named
		}
		if phrased != nil {
			return phrased
		}
	}
	return nil
}

func splitHeading(heading string) (name, title string) {
	heading = strings.TrimSpace(strings.NewReplacer("*", "", "`", "").Replace(heading))
	parts := append(afterName().Split(ordinal().ReplaceAllString(heading, ""), 2), "")
	title = parts[1]
	if !strings.Contains(title, "(") {
		title = strings.TrimSuffix(title, ")")
	}
	return strings.TrimSpace(parts[0]), text.Line(title, 120)
}

// fileName makes a name fit for a file or folder, from which no path leads out.
func fileName(name string) string {
	if safeName().MatchString(name) {
		return name
	}
	slug := []rune(notInSlug().ReplaceAllString(strings.ToLower(name), "-"))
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
