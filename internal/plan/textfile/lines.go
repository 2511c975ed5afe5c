package textfile

import (
	"slices"
	"strings"
	"unicode"
)

// TabStop is the width of a tab.
const TabStop = 4

// A Line is a piece of the decoded text, ended by LF, CRLF, CR or nothing.
type Line struct {
	Number int // from 1
	Start  int
	Text   string
	EOL    string
}

// End returns where the next line starts.
func (l Line) End() int { return l.Start + len(l.Text) + len(l.EOL) }

// Replace returns the change that puts s in place of Text[from:to].
func (l Line) Replace(from, to int, s string) Splice { return Splice{l.Start + from, l.Start + to, s} }

// SplitLines splits s at any kind of line end. It leaves out the rest of a long run of blank lines, which would cost
// memory and say nothing, and stops just past MaxLines.
func SplitLines(s string) []Line {
	const longestGap = 8
	each := func(take func(Line)) {
		for l, gap, kept := (Line{}), 0, 0; l.End() < len(s) && kept <= MaxLines; {
			number := l.Number + 1
			l = lineAt(s, l.End())
			if l.Number, gap = number, gap+1; !IsBlank(l.Text) {
				gap = 0
			}
			if gap <= longestGap {
				take(l)
				kept++
			}
		}
	}
	n := 0
	each(func(Line) { n++ })
	lines := make([]Line, 0, n)
	each(func(l Line) { lines = append(lines, l) })
	return lines
}

func lineAt(s string, start int) Line {
	s = s[start:]
	switch i := strings.IndexAny(s, "\r\n"); {
	case i < 0:
		return Line{0, start, s, ""}
	case strings.HasPrefix(s[i:], "\r\n"):
		return Line{0, start, s[:i], "\r\n"}
	default:
		return Line{0, start, s[:i], s[i : i+1]}
	}
}

// IsBlank reports whether s is only white space.
func IsBlank(s string) bool { return strings.TrimSpace(s) == "" }

// isSpace counts the no-break space too, which text pasted from a page is indented with.
func isSpace(r rune) bool {
	return r == ' ' || r == '\t' || r == '\u00a0'
}

// CutSpace splits off the indentation.
func CutSpace(s string) (space, rest string) {
	rest = strings.TrimLeftFunc(s, isSpace)
	return s[:len(s)-len(rest)], rest
}

func nextColumn(column int, r rune) int {
	if r == '\t' {
		return column + TabStop - column%TabStop
	}
	return column + 1
}

// IndentOf returns the width of the white space that s starts with.
func IndentOf(s string) int {
	space, _ := CutSpace(s)
	return len(PlainSpaces(space))
}

// Dedent removes up to width columns of indentation.
func Dedent(s string, width int) string {
	column := 0
	for i, r := range s {
		if column >= width || !isSpace(r) {
			return strings.Repeat(" ", max(column-width, 0)) + s[i:]
		}
		column = nextColumn(column, r)
	}
	return ""
}

// PlainSpaces turns tabs and no-break spaces into spaces of the same width.
func PlainSpaces(s string) string {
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

// JoinLines joins lines, leaving out the blank ones at both ends.
func JoinLines(lines []string) string {
	for len(lines) > 0 && IsBlank(lines[0]) {
		lines = lines[1:]
	}
	return strings.TrimRight(strings.Join(lines, "\n"), " \t\n")
}

// Paragraphs joins the parts that are not empty, with a blank line between.
func Paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, IsBlank), "\n\n")
}

// Words splits a list such as "`A`, B".
func Words(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == '`' || unicode.IsSpace(r) })
}
