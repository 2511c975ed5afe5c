package inspect

import (
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
)

const (
	skipAdded    = "skip added"
	returnsEarly = "test returns early"
	notCollected = "test no longer collected"
	otherSystem  = "test moved to a file for one system"
)

var (
	forOneSystem = text.Regexp(`_(?:windows|darwin|ios|android|js|wasm|wasip1|plan9|solaris|aix|\w*bsd|386|arm|s390x)` +
		`_test\.go$`)
	bodyStart  = text.Regexp(`=>\s*\{?|\b(?:func|function)\b[^{]*\{`)
	bareReturn = text.Regexp(`(?m)\breturn\b(?: +(?:None|undefined|true|True|Ok\(\(\)\)|done\(\)))?[ \t\r]*(?:;|$|\})`)
	neverRuns  = text.Regexp(`\b(?:if|while) *\(? *(?:(?i:false)|0|None|not True|!true)\b *(?:[):{]|&&|and\b)|` +
		`\bif\b.*(?:; *false *&&|&& *false *\)? *\{)|\bfor\b[\w, (\[\]]+ (?:in|of) (?:\[\]|\(\)|range\(0\))`)
	tryStart = text.Regexp(`\btry\s*[:{]`)
	handler  = text.Regexp(`^\s*(?:except(?:[^:\n]*\b(?:AssertionError|Exception|BaseException)\b[^:\n]*)? *:|` +
		`\}\s*catch\b[^{]*\{)`)
	muffler = text.Regexp(`\bwith +(?:\w+\.)?suppress\([^)]*\b(?:AssertionError|Exception|BaseException)\b.*|` +
		`(?m:^\s*(?:let _ = )?(?:\w+::)*catch_unwind\(|\bdefer func\(\) \{\s*(?:_ = )?recover\(\)\s*\})|` +
		`\b(?:expect|assert)[.(].*\.catch\(\(\w*\) => \{\s*\}\)`)
	outOfSight = text.Regexp(`(?i)(?:^|/)(?:testdata|fixtures|node_modules|[._]?(?:disabled|skip|skipped|ignored))/|` +
		`(?:^|/)[._].*_test\.go$|(?:^|/)\.[^/]+/.*\.py$`)
	classHead = text.Regexp(`^class (\w+)(?:\((?:object)?\))? *:`)
)

// bodyOf finds the body of a test whose name ends at an offset. One that only names a function has none.
func (s *source) bodyOf(name, after, end int) (body lexer.Span, has bool) {
	rest := s.Code[after:max(after, end)]
	switch {
	case s.Syntax == lexer.Python:
		return s.Suite(name, s.Closer(after)), true
	case s.Syntax == lexer.JavaScript, s.Syntax == lexer.Go && !strings.HasPrefix(rest, "("):
		if m := bodyStart().FindStringIndex(rest); m != nil {
			return s.BodyAt(after + m[1]), true
		}
	case strings.Contains(rest, "{"):
		return s.BodyAt(after + strings.Index(rest, "{") + 1), true
	}
	return lexer.Span{}, false
}

// escapes finds the ways in which a test avoids its assertions, and the parts of it that cannot fail for that.
func (s *source) escapes(body lexer.Span) (found []Finding, dead []lexer.Span) {
	for _, m := range lexer.Find(bareReturn, s.Code, body) {
		heads, rest := s.Heads(m[0], s.LineAt(body.From)+1), lexer.Span{From: m[1], To: body.To}
		before := s.Code[body.From:m[0]]
		switch {
		case lexer.InFunction(heads), !s.asserts(rest):
		case s.LineAt(m[0]) == s.LineAt(body.From) && bodyStart().MatchString(before):
		case len(heads) == 0:
			found, dead = append(found, s.finding(m[0], returnsEarly)), append(dead, rest)
		case !s.asserts(lexer.Span{From: body.From, To: m[0]}):
			found = append(found, s.finding(m[0], returnsEarly))
		}
	}
	for _, m := range lexer.Find(neverRuns, s.Code, body) {
		block := s.BodyAt(m[1])
		if block.To = min(block.To, body.To); s.asserts(block) {
			found, dead = append(found, s.finding(m[0], "assertions never run")), append(dead, block)
		}
	}
	for _, m := range lexer.Find(tryStart, s.Code, body) {
		if block := s.BodyAt(m[1]); block.To < body.To && swallows(s, block, body.To) {
			found, dead = append(found, s.finding(m[0], "failures swallowed")), append(dead, block)
		}
	}
	for _, m := range lexer.Find(muffler, s.Code, body) {
		found = append(found, s.finding(m[1]-1, "failures swallowed"))
		if strings.HasPrefix(s.Code[m[0]:], "with") {
			dead = append(dead, s.BodyAt(m[1]))
		}
	}
	return found, dead
}

var plainAssertion = text.Regexp(`\b(?:assert|expect|should)`)

// swallows reports whether a try block asserts, and its handler lets a failure pass.
func swallows(s *source, block lexer.Span, end int) bool {
	head := handler().FindString(s.Code[block.To:end])
	if head == "" || !plainAssertion().MatchString(block.Of(s.Code)) {
		return false
	}
	handling := s.BodyAt(block.To + len(head))
	return s.IsEmpty(handling) || !s.asserts(handling) && !s.asserts(lexer.Span{From: min(handling.To, end), To: end})
}

// uncollected says why the runner would not find a test, or nothing.
func uncollected(s *source, c *testCase, all []*testCase) string {
	if outOfSight().MatchString(s.Path) {
		return "test moved out of the runner's sight"
	}
	if forOneSystem().MatchString(s.Path) {
		return otherSystem
	}
	if s.Syntax != lexer.Python {
		return ""
	}
	headsOf := func(c *testCase) []string { return s.Heads(s.Starts[c.first]+lexer.Indent(s.Lines[c.first]), 0) }
	heads := headsOf(c)
	for _, head := range heads {
		m := classHead().FindStringSubmatch(head)
		if strings.HasPrefix(head, "def ") || neverRuns().MatchString(head) ||
			m != nil && !strings.HasPrefix(m[1], "Test") && !inherits(s, m[1]) {
			return notCollected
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
	return slices.ContainsFunc(parents().FindAllString(s.Code, -1), func(head string) bool {
		return slices.Index(word().FindAllString(head, -1), class) > 1
	})
}
