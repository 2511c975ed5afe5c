package inspect

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"ralph/internal/lexer"
	"ralph/internal/text"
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
	body    lexer.Span
	dead    []lexer.Span // the parts of the body that cannot fail
}

// casesIn lists the tests in a file.
func casesIn(s *source) []*testCase {
	if s.Text == "" {
		return nil
	}
	for _, l := range languages {
		if l.file().MatchString(s.Path) {
			return l.cases(s)
		}
	}
	if otherTest().MatchString(s.Path) {
		whole := &testCase{file: s.Path, name: path.Base(s.Path), words: wordsOf(s.Text), source: s}
		if strings.TrimSpace(s.Bare) == "" {
			whole.skips = []Finding{{File: s.Path, What: "test emptied"}}
		}
		return []*testCase{whole}
	}
	return nil
}

var setUpHead = text.Regexp(`^(?:def set_?[uU]p|before(?:Each|All)?\()`)

func (l language) cases(s *source) (cases []*testCase) {
	for _, m := range l.test().FindAllStringSubmatchIndex(s.Code, -1) {
		m = slices.DeleteFunc(m, func(offset int) bool { return offset < 0 })
		from, to := m[len(m)-2], m[len(m)-1]
		first, named := s.LineAt(m[0]), s.LineAt(from)
		end := max(lexer.BlockEnd(s.Lines, first), s.LineAt(to)+1)
		c := &testCase{
			file: s.Path, name: s.Text[from:to], line: named + 1, text: s.Written(named), source: s,
			first: first, end: end, words: wordsOf(s.Text[to : s.Starts[end]-1]),
		}
		if c.body, c.hasBody = s.bodyOf(from, to, s.Starts[end]-1); c.hasBody {
			c.skips, c.dead = s.escapes(c.body)
		}
		cases = append(cases, c)
	}
	for _, c := range cases {
		if why := uncollected(s, c, cases); why != "" {
			c.skips = append(c.skips, Finding{c.file, c.line, why, c.text})
		}
	}
	for _, m := range l.skip().FindAllStringIndex(s.Code, -1) {
		line := s.LineAt(m[0])
		skipped := skippedBy(cases, line, lexer.BlockEnd(s.Lines, line))
		if skipped == nil && slices.ContainsFunc(s.Heads(m[0], 0), setUpHead().MatchString) {
			skipped = cases
		}
		for _, c := range skipped {
			c.skips = append(c.skips, s.finding(m[0], skipAdded))
		}
	}
	if l.skipAll != nil {
		for _, m := range l.skipAll().FindAllStringIndex(s.Code, -1) {
			for _, c := range cases {
				c.skips = append(c.skips, s.finding(m[0], skipAdded))
			}
		}
	}
	return cases
}

func (c *testCase) isEmpty() bool { return c.hasBody && c.source.IsEmpty(c.body) }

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

func wordsOf(s string) map[string]bool {
	words := map[string]bool{}
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(s, separates) {
		words[strings.Clone(word)] = true
	}
	return words
}
