package plan

import (
	"cmp"
	"slices"
	"strings"

	"ralph/internal/text"
)

// ralphex is a plan of "### Task N:" sections, each done when all its boxes are.
type ralphex struct{ *outline }

var (
	taskHeading = text.Regexp(`(?i)^(?:task|iteration)\s+(\d[\w.]*)\s*[:：]\**\s*(.*)`)
	// A command starts its bullet or follows a label. Any other code is part of a sentence.
	commandBullet = text.Regexp("^(?:\\[.\\]\\s+)?(?:[^`]*:\\**\\s*)?`([^`]+)`[^`]*$")
)

func (*ralphex) name() string { return "ralphex" }

// below returns the lines from heading i up to the next that is no lower.
func (o *outline) below(i int) span {
	end := len(o.lines)
	for _, next := range o.headings[i+1:] {
		if next.level <= o.headings[i].level {
			end = next.line
			break
		}
	}
	return span{o.headings[i].line, o.trimmed(end)}
}

func (o *outline) boxesIn(s span) []item {
	find := func(line int) int {
		i, _ := slices.BinarySearchFunc(o.boxes, line, func(it item, line int) int { return it.first - line })
		return i
	}
	return o.boxes[find(s.first):find(s.end)]
}

func (h heading) isTask() bool { return h.level == 3 && taskHeading().MatchString(h.title) }

func (o *outline) hasTaskSections() bool {
	for i, h := range o.headings {
		if h.isTask() && len(o.boxesIn(o.below(i))) > 0 {
			return true
		}
	}
	return false
}

func (r *ralphex) read(doc *document) {
	var checks []string
	r.items = nil
	for i, h := range r.headings {
		switch {
		case h.level == 2 && strings.EqualFold(strings.TrimSuffix(h.title, ":"), "Validation Commands"):
			section := r.below(i)
			if i+1 < len(r.headings) {
				section.end = min(section.end, r.headings[i+1].line)
			}
			checks = append(checks, r.commands(doc, section)...)
		case !h.isTask():
		case len(r.boxesIn(r.below(i))) == 0:
			doc.omit(h.line+1, "section", "it has no box to tick")
		default:
			r.items = append(r.items, item{span: r.below(i)})
			doc.entries = append(doc.entries, r.entry(h, r.below(i)))
		}
	}
	for _, e := range doc.entries {
		e.Verify = checks
	}
	doc.waves = inTurn(doc.entries)
	r.readRest(doc, `in a ralphex plan, only the sections headed "### Task N:" are work`)
}

func (r *ralphex) entry(h heading, section span) *entry {
	boxes := r.boxesIn(section)
	m := taskHeading().FindStringSubmatch(h.title)
	e := &entry{written: Done, noSkip: true}
	e.ID, e.Title, e.Line = m[1], cmp.Or(m[2], h.title), h.line+1
	e.Body = r.textOf(span{section.first + 1, section.end})
	if slices.ContainsFunc(boxes, func(it item) bool { return it.mark() != Done }) {
		e.written = Open
	}
	e.write = func(m Mark) (splices []splice) {
		for _, it := range boxes {
			if it.mark() != m {
				splices = append(splices, r.setSign(it, boxMarks[m]))
			}
		}
		return splices
	}
	return e
}

// commands reads the checks: bullets with a command in backticks, and the lines of code fences.
func (r *ralphex) commands(doc *document, section span) (commands []string) {
	for i := section.first + 1; i < section.end; i++ {
		bullet, rest := cutBullet(strings.TrimSpace(r.lines[i].text))
		rest = strings.TrimSpace(rest)
		switch m := commandBullet().FindStringSubmatch(rest); {
		case r.places[i] == inExample || rest == "":
		case m != nil && !isBlank(m[1]):
			commands = append(commands, m[1])
		case bullet != "" || r.places[i] != inProse:
			doc.warn(i+1, "this is not run as a check: write it as a bullet with one command in backticks")
		}
	}
	first, _ := slices.BinarySearchFunc(r.fences, section.first, func(fence span, line int) int {
		return fence.first - line
	})
	for _, fence := range r.fences[first:] {
		if fence.first >= section.end {
			break
		}
		for s := range strings.Lines(strings.ReplaceAll(r.textOf(fence), "\\\n", "")) {
			if s = strings.TrimPrefix(strings.TrimSpace(s), "$ "); s != "" && s[0] != '#' {
				commands = append(commands, s)
			}
		}
	}
	return commands
}

func (r *ralphex) add(doc *document, d Draft) ([]splice, error) {
	lines := []string{"", "### Task " + d.ID + ": " + d.Title, ""}
	if d.Body != "" { // fenced, its boxes and headings stay text
		lines = append(append(lines, strings.Split(fenced(d.Body), "\n")...), "")
	}
	r.items = r.items[len(r.items)-1:] // or insert would copy the spacing too
	return []splice{r.insert(append(lines, "- [ ] "+d.Title))}, doc.inOrderOnly(d)
}
