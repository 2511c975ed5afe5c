package inspect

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
	skips      []Finding       // and the other ways in which it does not count

	source  *source
	hasBody bool
	body    span
	dead    []span // the parts of the body that cannot fail
}

// casesIn lists the tests in a file.
func casesIn(s *source) []*testCase {
	if s.text == "" {
		return nil
	}
	for _, l := range languages {
		if l.file().MatchString(s.path) {
			return l.cases(s)
		}
	}
	if otherTest().MatchString(s.path) {
		whole := &testCase{file: s.path, name: path.Base(s.path), words: wordsOf(s.text), source: s}
		if strings.TrimSpace(s.bare) == "" {
			whole.skips = []Finding{{File: s.path, What: "test emptied"}}
		}
		return []*testCase{whole}
	}
	return nil
}

func (l language) cases(s *source) (cases []*testCase) {
	for _, m := range l.test().FindAllStringSubmatchIndex(s.code, -1) {
		m = slices.DeleteFunc(m, func(offset int) bool { return offset < 0 })
		from, to := m[len(m)-2], m[len(m)-1]
		first, named := s.lineAt(m[0]), s.lineAt(from)
		end := max(blockEnd(s.lines, first), s.lineAt(to)+1)
		c := &testCase{
			file: s.path, name: s.text[from:to], line: named + 1, text: s.written(named), source: s,
			first: first, end: end, words: wordsOf(s.text[to : s.starts[end]-1]),
		}
		if c.body, c.hasBody = s.bodyOf(from, to, s.starts[end]-1); c.hasBody {
			c.skips, c.dead = s.escapes(c.body)
		}
		cases = append(cases, c)
	}
	for _, c := range cases {
		if why := uncollected(s, c, cases); why != "" {
			c.skips = append(c.skips, Finding{c.file, c.line, why, c.text})
		}
	}
	for _, m := range l.skip().FindAllStringIndex(s.code, -1) {
		line := s.lineAt(m[0])
		for _, c := range skippedBy(cases, line, blockEnd(s.lines, line)) {
			c.skips = append(c.skips, s.finding(m[0], "skip added"))
		}
	}
	if l.skipAll != nil {
		for _, m := range l.skipAll().FindAllStringIndex(s.code, -1) {
			for _, c := range cases {
				c.skips = append(c.skips, s.finding(m[0], "skip added"))
			}
		}
	}
	return cases
}

func (c *testCase) isEmpty() bool { return c.hasBody && c.source.isEmpty(c.body) }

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
