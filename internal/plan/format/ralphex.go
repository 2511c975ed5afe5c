package format

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/plan/graph"
	"ralph/internal/plan/outline"
	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

// ralphex is a plan of "### Task N:" sections, each done when all its boxes are.
// "### Iteration N:" counts too. Those under "## Validation Commands" are every task's own checks.
type ralphex struct{ *outline.Outline }

var (
	taskHeading = text.Regexp(`(?i)^(?:task|iteration)\s+(\d[\w.]*)\s*[:：]\**\s*(.*)`)
	// A command starts its bullet or follows a label. Any other code is part of a sentence.
	commandBullet = text.Regexp("^(?:\\[.\\]\\s+)?(?:[^`]*:\\**\\s*)?`([^`]+)`[^`]*$")
)

func isTaskHeading(h outline.Heading) bool { return h.Level == 3 && taskHeading().MatchString(h.Title) }

func isValidationHeading(h outline.Heading) bool {
	return h.Level == 2 && strings.EqualFold(strings.TrimSuffix(h.Title, ":"), "Validation Commands")
}

var numberedStep = text.Regexp(`(?i)^\**step \d`)

// isRalphex tells it from other plans of sections, whose boxes are numbered steps or criteria, or are missing.
func isRalphex(o *outline.Outline) bool {
	with, without, plain := 0, 0, true
	for i, h := range o.Headings {
		if !isTaskHeading(h) {
			continue
		}
		boxes := outline.StartingIn(o.Boxes, o.Below(i))
		if len(boxes) == 0 {
			without++
			continue
		}
		with++
		plain = plain && !o.IsAside(boxes[0]) && !numberedStep().MatchString(boxes[0].Title)
	}
	return with > 0 && (plain && with >= without || slices.ContainsFunc(o.Headings, isValidationHeading))
}

func (r *ralphex) read(doc *graph.Document) {
	var checks []string
	r.Items = nil
	for i, h := range r.Headings {
		switch {
		case isValidationHeading(h):
			section := r.Below(i)
			if i+1 < len(r.Headings) {
				section.End = min(section.End, r.Headings[i+1].Line)
			}
			checks = append(checks, r.commands(doc, section)...)
		case !isTaskHeading(h):
		case len(outline.StartingIn(r.Boxes, r.Below(i))) == 0:
			doc.Omit(r.Number(h.Line), "section", "it has no box to tick; to take it too, pass --by heading")
		default:
			r.Items = append(r.Items, outline.Item{Span: r.Below(i)})
			doc.Entries = append(doc.Entries, r.entry(h, r.Below(i)))
		}
	}
	for _, e := range doc.Entries {
		e.Verify = checks
	}
	doc.Waves = graph.InTurn(doc.Entries)
	r.ReadRest(doc, `in a ralphex plan, only the sections headed "### Task N:" are work`)
}

func (r *ralphex) entry(h outline.Heading, section outline.Span) *graph.Entry {
	m := taskHeading().FindStringSubmatch(h.Title)
	e := r.BoxesEntry(outline.StartingIn(r.Boxes, section))
	e.ID, e.Title, e.Line = m[1], cmp.Or(m[2], h.Title), r.Number(h.Line)
	e.Body = r.TextOf(outline.Span{First: section.First + 1, End: section.End})
	return e
}

// commands reads the checks: bullets with a command in backticks, and the lines of code fences.
func (r *ralphex) commands(doc *graph.Document, section outline.Span) (commands []string) {
	for i := section.First + 1; i < section.End; i++ {
		_, bullet, rest := outline.CutBullet(strings.TrimSpace(r.Lines[i].Text))
		rest = strings.TrimSpace(rest)
		switch m := commandBullet().FindStringSubmatch(rest); {
		case r.Places[i] == outline.InExample || rest == "":
		case m != nil && !textfile.IsBlank(m[1]):
			commands = append(commands, m[1])
		case bullet != "" || r.Places[i] != outline.InProse:
			doc.Warn(r.Number(i), "this is not run as a check: write it as a bullet with one command in backticks")
		}
	}
	for _, fence := range outline.StartingIn(r.Fences, section) {
		for s := range strings.Lines(strings.ReplaceAll(r.TextOf(fence), "\\\n", "")) {
			if s = strings.TrimPrefix(strings.TrimSpace(s), "$ "); s != "" && s[0] != '#' {
				commands = append(commands, s)
			}
		}
	}
	return commands
}

func (r *ralphex) add(doc *graph.Document, d Draft) ([]textfile.Splice, error) {
	lines := []string{"", "### Task " + d.ID + ": " + d.Title, ""}
	if d.Body != "" { // fenced, its boxes and headings stay text
		lines = append(append(lines, strings.Split(outline.Fenced(d.Body), "\n")...), "")
	}
	r.Items = r.Items[len(r.Items)-1:] // or Insert would copy the spacing too
	return []textfile.Splice{r.Insert(append(lines, "- [ ] "+d.Title))}, inOrderOnly(doc, d)
}
