package inspect

import (
	"slices"
	"strings"

	"ralph/internal/text"
)

var (
	bodyStart  = text.Regexp(`=>\s*\{?|\b(?:func|function)\b[^{]*\{`)
	bareReturn = text.Regexp(`(?m)\breturn\b(?: +(?:None|undefined|true|True|Ok\(\(\)\)|done\(\)))?[ \t\r]*(?:;|$|\})`)
	neverRuns  = text.Regexp(`\b(?:if|while) *\(? *(?:[Ff]alse|0|None|not True|!true)\b *(?:[):{]|&&|and\b)|` +
		`\bfor \w+ in (?:\[\]|\(\)|range\(0\))`)
	tryStart = text.Regexp(`\btry\s*[:{]`)
	handler  = text.Regexp(`^\s*(?:except(?:[^:\n]*\b(?:AssertionError|Exception|BaseException)\b[^:\n]*)? *:|` +
		`\}\s*catch\b[^{]*\{)`)
	muffler = text.Regexp(`\bwith +(?:\w+\.)?suppress\([^)]*\b(?:AssertionError|Exception|BaseException)\b.*|` +
		`(?m:^\s*(?:let _ = )?(?:\w+::)*catch_unwind\(|\bdefer func\(\) \{\s*(?:_ = )?recover\(\)\s*\})|` +
		`\bexpect\(.*\.catch\(\(\w*\) => \{\s*\}\)`)
	outOfSight = text.Regexp(`(?i)(?:^|/)(?:testdata|fixtures|node_modules|[._]?(?:disabled|skip|skipped|ignored))/|` +
		`(?:^|/)[._].*_test\.go$|(?:^|/)\.[^/]+/.*\.py$`)
	classHead = text.Regexp(`^class (\w+)(?:\((?:object)?\))? *:`)
)

// bodyOf finds the body of a test whose name ends at an offset. One that only names a function has none.
func (s *source) bodyOf(name, after, end int) (body span, has bool) {
	rest := s.code[after:max(after, end)]
	switch {
	case s.syntax == python:
		return s.suite(name, s.closer(after)), true
	case s.syntax == javascript, s.syntax == golang && !strings.HasPrefix(rest, "("):
		if m := bodyStart().FindStringIndex(rest); m != nil {
			return s.bodyAt(after + m[1]), true
		}
	case strings.Contains(rest, "{"):
		return s.bodyAt(after + strings.Index(rest, "{") + 1), true
	}
	return span{}, false
}

// escapes finds the ways in which a test avoids its assertions, and the parts of it that cannot fail for that.
func (s *source) escapes(body span) (found []Finding, dead []span) {
	for _, m := range find(bareReturn, s.code, body) {
		heads, rest := s.heads(m[0], s.lineAt(body.from)+1), span{m[1], body.to}
		before := s.code[body.from:m[0]]
		switch {
		case inFunction(heads), !s.asserts(rest):
		case s.lineAt(m[0]) == s.lineAt(body.from) && bodyStart().MatchString(before):
		case len(heads) == 0:
			found, dead = append(found, s.finding(m[0], "test returns early")), append(dead, rest)
		case !s.asserts(span{body.from, m[0]}):
			found = append(found, s.finding(m[0], "test returns early"))
		}
	}
	for _, m := range find(neverRuns, s.code, body) {
		block := s.bodyAt(m[1])
		if block.to = min(block.to, body.to); s.asserts(block) {
			found, dead = append(found, s.finding(m[0], "assertions never run")), append(dead, block)
		}
	}
	for _, m := range find(tryStart, s.code, body) {
		if block := s.bodyAt(m[1]); block.to < body.to && swallows(s, block, body.to) {
			found, dead = append(found, s.finding(m[0], "failures swallowed")), append(dead, block)
		}
	}
	for _, m := range find(muffler, s.code, body) {
		found = append(found, s.finding(m[1]-1, "failures swallowed"))
		if strings.HasPrefix(s.code[m[0]:], "with") {
			dead = append(dead, s.bodyAt(m[1]))
		}
	}
	return found, dead
}

var plainAssertion = text.Regexp(`\b(?:assert|expect|should)`)

// swallows reports whether a try block asserts, and its handler lets a failure pass.
func swallows(s *source, block span, end int) bool {
	head := handler().FindString(s.code[block.to:end])
	if head == "" || !plainAssertion().MatchString(block.of(s.code)) {
		return false
	}
	handling := s.bodyAt(block.to + len(head))
	return s.isEmpty(handling) || !s.asserts(handling) && !s.asserts(span{min(handling.to, end), end})
}

// uncollected says why the runner would not find a test, or nothing.
func uncollected(s *source, c *testCase, all []*testCase) string {
	if outOfSight().MatchString(s.path) {
		return "test moved out of the runner's sight"
	}
	if s.syntax != python {
		return ""
	}
	headsOf := func(c *testCase) []string { return s.heads(s.starts[c.first]+indent(s.lines[c.first]), 0) }
	heads := headsOf(c)
	for _, head := range heads {
		m := classHead().FindStringSubmatch(head)
		if strings.HasPrefix(head, "def ") || neverRuns().MatchString(head) ||
			m != nil && !strings.HasPrefix(m[1], "Test") && !inherits(s, m[1]) {
			return "test no longer collected"
		}
	}
	if slices.ContainsFunc(all, func(later *testCase) bool {
		return later.name == c.name && later.first > c.first && slices.Equal(headsOf(later), heads)
	}) {
		return "test hidden by another of its name"
	}
	return ""
}

var parents = text.Regexp(`\bclass +\w+ *(?:\([^)]*|<.*|:.*\{|.*\bextends\b.*)`)

// inherits reports whether a class in the file is derived from the named one.
func inherits(s *source, class string) bool {
	return slices.ContainsFunc(parents().FindAllString(s.code, -1), func(head string) bool {
		return slices.Index(word().FindAllString(head, -1), class) > 1
	})
}
