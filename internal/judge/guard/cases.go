package guard

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// testCase is one test in one version of a file.
type testCase struct {
	file, name string
	line       int // of its name, from 1
	text       string
	first, end int             // its lines, from 0 and with the end left out
	words      map[string]bool // of its body
	skips      []Finding
}

// casesIn lists the tests in a file.
func casesIn(file, source string) []*testCase {
	if source == "" {
		return nil
	}
	for _, l := range languages {
		if l.file().MatchString(file) {
			return l.cases(file, source)
		}
	}
	if otherTest().MatchString(file) {
		return []*testCase{{file: file, name: path.Base(file), words: wordsOf(source)}}
	}
	return nil
}

func (l language) cases(file, source string) (cases []*testCase) {
	code := l.literals().ReplaceAllStringFunc(source, blank)
	lines, written := strings.Split(code, "\n"), strings.Split(source, "\n")
	starts := []int{0}
	for _, line := range lines {
		starts = append(starts, starts[len(starts)-1]+len(line)+1)
	}
	lineAt := func(offset int) int {
		next, _ := slices.BinarySearch(starts, offset+1)
		return next - 1
	}
	for _, m := range l.test().FindAllStringSubmatchIndex(code, -1) {
		m = slices.DeleteFunc(m, func(offset int) bool { return offset < 0 })
		from, to := m[len(m)-2], m[len(m)-1]
		first, named := lineAt(m[0]), lineAt(from)
		end := max(blockEnd(lines, first), lineAt(to)+1)
		cases = append(cases, &testCase{
			file: file, name: source[from:to], line: named + 1, text: strings.TrimSpace(written[named]),
			first: first, end: end, words: wordsOf(source[to : starts[end]-1]),
		})
	}
	skipAt := func(line int) Finding {
		return Finding{file, line + 1, "skip added", strings.TrimSpace(written[line])}
	}
	for _, m := range l.skip().FindAllStringIndex(code, -1) {
		line := lineAt(m[0])
		for _, c := range skippedBy(cases, line, blockEnd(lines, line)) {
			c.skips = append(c.skips, skipAt(line))
		}
	}
	if l.skipAll != nil {
		for _, m := range l.skipAll().FindAllStringIndex(code, -1) {
			for _, c := range cases {
				c.skips = append(c.skips, skipAt(lineAt(m[0])))
			}
		}
	}
	return cases
}

// skippedBy returns the tests in the block that a skip heads, or else the
// innermost one that holds it.
func skippedBy(cases []*testCase, line, end int) (headed []*testCase) {
	var holder []*testCase
	for _, c := range cases {
		if line <= c.first && c.first < end {
			headed = append(headed, c)
		} else if c.first < line && line < c.end {
			holder = []*testCase{c}
		}
	}
	if headed == nil {
		return holder
	}
	return headed
}

// blank empties a comment or a string, and keeps every offset and line.
func blank(literal string) string {
	blanked := []byte(literal)
	for i, b := range blanked {
		if b != '\n' {
			blanked[i] = ' '
		}
	}
	if quote := literal[0]; strings.IndexByte(jsQuotes, quote) >= 0 {
		blanked[0] = quote
		if !strings.Contains(literal, "\n") { // in the margin, it would end a block
			blanked[len(blanked)-1] = quote
		} else if end := len(blanked) - 1; quote == '`' && blanked[end-1] != '\n' {
			blanked[end] = quote
		}
	}
	return string(blanked)
}

// blockEnd goes by indentation to the line after the block that starts at first.
// An annotation's block is that of the declaration under it.
func blockEnd(lines []string, first int) int {
	depth, annotating := indent(lines[first]), isAnnotation(lines[first])
	for i := first + 1; i < len(lines); i++ {
		switch line := strings.TrimSpace(lines[i]); {
		case line == "", indent(lines[i]) > depth, strings.ContainsAny(line[:1], ")]{"):
		case annotating:
			annotating = isAnnotation(line)
		default:
			return i
		}
	}
	return len(lines)
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isAnnotation(line string) bool {
	line = strings.TrimSpace(line)
	return (strings.HasPrefix(line, "@") || strings.HasPrefix(line, "#[")) &&
		!strings.HasSuffix(line, "{") && !strings.HasSuffix(line, "}")
}

func wordsOf(s string) map[string]bool {
	words := map[string]bool{}
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(s, separates) {
		words[strings.Clone(word)] = true
	}
	return words
}
