package lists

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
)

// markup tells the headings and the code in one file.
type markup struct {
	file, ext   string
	hasSections bool     // it is a changelog
	underlines  []string // the kinds met so far, whose order gives their levels
}

func newMarkup(file string) *markup {
	return &markup{file: file, ext: strings.ToLower(path.Ext(file)), hasSections: IsChangelog(file)}
}

var (
	marked    = text.Regexp(`^(#{1,6}|={1,6}) `)
	underline = text.Regexp(`^(-{3,}|={3,}|~{3,}|\^{3,}|\*{3,}|\+{3,}|"{3,})\s*$`)
	fence     = text.Regexp("^\\s*(`{3,}|~{3,})")
	listing   = text.Regexp(`^(-{4,}|\.{4,})\s*$`)
	literal   = text.Regexp(`^\s*\.\. (code|sourcecode)|^\s*([^.\s].*)?::\s*$`)
	starred   = text.Regexp(`^\*+ `)
	orgEdge   = text.Regexp(`(?i)^\s*#\+(begin|end)_`)
)

func (m *markup) isMarkdown() bool { return m.ext == ".md" || m.ext == ".markdown" || m.ext == ".mdx" }

// mark returns the signs that make a line a heading, with the space after them.
func (m *markup) mark(line string) string {
	if m.ext == ".org" {
		return starred().FindString(line)
	}
	return marked().FindString(line)
}

// hasJSX reports whether an addition to MDX may be code, as is any text but headings and items.
func (m *markup) hasJSX(added []string) bool {
	inItem := false
	for _, line := range withoutBlanks(added) {
		inItem = item().MatchString(line) || inItem && indentOf(line) > 0
		if !inItem && m.mark(line) == "" {
			return true
		}
	}
	return false
}

// fenceAfter returns the mark of the fenced block that is open after a line, given the one before.
func (m *markup) fenceAfter(open string, lines []string, at int) string {
	mark := strings.TrimSpace(fence().FindString(lines[at]))
	switch {
	case m.ext == ".rst":
		return ""
	case m.ext == ".org":
		if mark = ""; orgEdge().MatchString(lines[at]) {
			mark = "#+"
		}
	case m.isMarkdown() && strings.TrimSpace(lines[at]) == "---" && (at == 0 || open == "---"): // front matter
		mark = "---"
	case m.ext == ".adoc" && mark == "":
		mark = strings.TrimSpace(listing().FindString(lines[at]))
	case open == "" && !m.isMarkdown() && at > 0 && !isBlank(lines[at-1]) && underline().MatchString(lines[at]):
		return ""
	}
	switch {
	case open == "":
		return mark
	case strings.HasPrefix(mark, open):
		return ""
	}
	return open
}

func (m *markup) inFence(lines []string) bool {
	open := ""
	for at := range lines {
		open = m.fenceAfter(open, lines, at)
	}
	return open != ""
}

func indentOf(line string) int {
	return len(strings.ReplaceAll(line[:len(line)-len(strings.TrimLeft(line, " \t"))], "\t", "    "))
}

// inCode reports whether what is added after some lines is in a block of code, fenced or indented.
func (m *markup) inCode(before, added []string) bool {
	indent := indentOf(firstText(added))
	isCode := indent >= 4 && m.isMarkdown() && !m.hasSections
	for _, line := range slices.Backward(before) {
		if isBlank(line) || indentOf(line) >= indent {
			continue
		}
		if m.ext == ".rst" && literal().MatchString(line) {
			return true
		}
		indent = indentOf(line)
		isCode = isCode && (indent >= 4 || !item().MatchString(line))
	}
	return isCode || m.inFence(before)
}

// heading returns how many lines the one at the start has, if there is one, and its level.
func (m *markup) heading(lines []string) (size, level int) {
	var kind string
	switch mark := m.mark(lines[0]); {
	case mark != "":
		return 1, len(mark) - 1
	case m.ext == ".adoc" || m.ext == ".org" || isBlank(lines[0]) || item().MatchString(lines[0]):
		return 0, 0
	case len(lines) > 2 && underline().MatchString(lines[0]) && lines[2] == lines[0] && !isBlank(lines[1]):
		size, kind = 3, lines[0][:2]
	case len(lines) > 1 && underline().MatchString(lines[1]):
		size, kind = 2, lines[1][:1]
	default:
		return 0, 0
	}
	if m.isMarkdown() { // which has only these two
		if level = slices.Index([]string{"=", "-"}, kind) + 1; level == 0 {
			return 0, 0
		}
		return size, level
	}
	if !slices.Contains(m.underlines, kind) {
		m.underlines = append(m.underlines, kind)
	}
	return size, slices.Index(m.underlines, kind) + 1
}

func (m *markup) endsWithHeading(lines []string) bool {
	last := lines[len(lines)-1]
	return m.mark(last) != "" || underline().MatchString(last)
}
