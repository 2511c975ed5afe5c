package parts

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"ralph/internal/plan/textfile"
	"ralph/internal/text"
)

var (
	// lineStart matches what makes a line a heading, a box or an item.
	lineStart = text.Regexp(`^\s*(?:#+\s+|(?:[-*+]|\d+[.)])\s+)?(?:\[.?\](?:\\?\*)?\s+)?`)
	anyBox    = text.Regexp(`\[.?\](\\?\*)?`)
	idNumber  = text.Regexp(`\d[\w.]*$`)
)

// lineWays spell each part like the first line of its task, in the Markdown of other tools.
func (s split) lineWays() (ways []way) {
	lines := textfile.SplitLines(s.Text)
	at := slices.IndexFunc(lines, func(l textfile.Line) bool { return l.Number == s.whole.Line })
	if at < 0 {
		return nil
	}
	line := lines[at]
	add := func(spell func(id, title string) string) {
		var all string
		for i, id := range s.ids {
			all += strings.ReplaceAll(spell(id, s.titles[i])+"\n", "\n", s.EOL())
		}
		ways = append(ways, way{textfile.Insert(line.Start, all)})
	}
	start := lineStart().FindString(line.Text)
	if s.Format == "gsd" {
		add(func(id, title string) string {
			title = html.EscapeString(title)
			return start + `<task type="auto">` + "\n" + start + "  <name>Task " + id + ": " + title + "</name>\n" +
				start + "  <action>" + title + "</action>\n" + start + "</task>\n"
		})
		return ways
	}
	for _, name := range s.namings(line.Text[len(start):]) {
		first := func(id, title string) string { return anyBox().ReplaceAllString(start, "[ ]") + name(id) + title }
		if !strings.Contains(start, "#") {
			add(first)
			continue
		}
		add(func(id, title string) string { return first(id, title) + "\n" })
		add(func(id, title string) string { return first(id, title) + "\n\n- [ ] " + title + "\n" })
	}
	return ways
}

// namings return what may stand before a part's title. The best is like the task's own, as in "Task 2: " or "T012 ".
func (s split) namings(title string) (namings []func(id string) string) {
	if number := idNumber().FindString(s.whole.ID); number != "" {
		own := regexp.MustCompile(`^([^\d]{0,20}` + regexp.QuoteMeta(number) + `)\.?(:|\s+[-–—])?\s`)
		if m := own.FindStringSubmatch(strings.ReplaceAll(title, "*", "")); m != nil {
			namings = append(namings, func(id string) string { return m[1] + id[len(s.whole.ID):] + m[2] + " " })
		}
	}
	return append(namings,
		func(id string) string { return id + ": " },
		func(id string) string { return "Task " + id + ": " })
}
