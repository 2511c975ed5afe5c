package plan

import (
	"slices"
	"strings"
)

const tabStop = 4

// A line is a piece of the decoded text, ended by LF, CRLF, CR or nothing.
type line struct {
	start int
	text  string
	eol   string
}

func splitLines(s string) []line {
	lines := make([]line, 0, strings.Count(s, "\n")+1)
	for start := 0; start < len(s); {
		l := line{start: start, text: s[start:]}
		if i := strings.IndexAny(l.text, "\r\n"); i >= 0 {
			l.eol = l.text[i : i+1]
			if strings.HasPrefix(l.text[i:], "\r\n") {
				l.eol = "\r\n"
			}
			l.text = l.text[:i]
		}
		lines = append(lines, l)
		start = l.end()
	}
	return lines
}

func (l line) end() int {
	return l.start + len(l.text) + len(l.eol)
}

func isBlank(s string) bool {
	return strings.TrimSpace(s) == ""
}

// isSpace counts the no-break space too, which text pasted from a page is indented with.
func isSpace(r rune) bool {
	return r == ' ' || r == '\t' || r == '\u00a0'
}

func nextColumn(column int, r rune) int {
	if r == '\t' {
		return column + tabStop - column%tabStop
	}
	return column + 1
}

// indentOf returns the width of the white space that s starts with.
func indentOf(s string) int {
	column := 0
	for _, r := range s {
		if !isSpace(r) {
			break
		}
		column = nextColumn(column, r)
	}
	return column
}

// dedent removes up to width columns of indentation.
func dedent(s string, width int) string {
	column := 0
	for i, r := range s {
		if column >= width || !isSpace(r) {
			return strings.Repeat(" ", max(column-width, 0)) + s[i:]
		}
		column = nextColumn(column, r)
	}
	return ""
}

// plainSpaces turns tabs and no-break spaces into spaces of the same width.
func plainSpaces(s string) string {
	if !strings.Contains(s, "\t") && !strings.Contains(s, "\u00a0") {
		return s
	}
	var b strings.Builder
	column := 0
	for _, r := range s {
		next := nextColumn(column, r)
		if isSpace(r) {
			b.WriteString(strings.Repeat(" ", next-column))
		} else {
			b.WriteRune(r)
		}
		column = next
	}
	return b.String()
}

// joinLines joins lines, leaving out the blank ones at both ends.
func joinLines(lines []string) string {
	for len(lines) > 0 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	return strings.TrimRight(strings.Join(lines, "\n"), " \t\n")
}

// paragraphs joins the parts that are not empty, with a blank line between.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, isBlank), "\n\n")
}
