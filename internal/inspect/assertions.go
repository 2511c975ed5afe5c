package inspect

import (
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
	"ralph/internal/work"
)

var (
	word      = text.Regexp(`[A-Za-z_]\w*`)
	call      = text.Regexp(`(\w+)!?\(`)
	assertion = text.Regexp(`(?i:assert|snapshot|\bshould\b|\bexpect\w*\s*[.(<!]|\braises?\b|\bthrow\b|\bwarns\(|` +
		`\b_?(?:verify|check|must|ensure|fail|compare|validate)\w*!?[.(]|deprecated_call|\bpanic!?\()`)
	// What else can fail a test. In Go, so can anything that is given the test.
	alsoAsserts = map[*lexer.Syntax]text.Pattern{
		lexer.Go: text.Regexp(`\.(?:Error|Fatal)f?\([^)]|\.Fail|\brequire\.|[(,{:]\s*(?:t|tb|tt|b|f)\s*[,)}]|` +
			`\bvar _ |\b(?:s|suite)\.\w+\(|\bt\.Run\([^,]*, *[\w.]+[()]`),
		lexer.JavaScript: text.Regexp(`\bt\.(?:[a-km-oq-z]\w*|like|plan)[.(]|\b(?:done|reject)\b|\bcy\.|` +
			`\b(?:get|find)(?:All)?By\w+\(|\b(?:strictEqual|deepStrictEqual|deepEqual|equal|ok|throws|rejects)\(`),
		lexer.Rust: text.Regexp(`\.unwrap(?:_err)?\(|\)\?|\bunreachable!`),
	}
	oneAssertion = text.Regexp(`^(?:(?:self\.)?assert[\w.]*!?|require\.\w+|t\.(?:is|true|truthy|equal|deepEqual|ok))` +
		`(?:\((?:t, *)?(.*)\)| (.*))$|^expect\((.*)\)\.to[\w.]*(?:\((.*)\))?$`)
	alwaysTrue = text.Regexp(`^(?:[Tt]rue|[\d.+*=,"'() ]|\bis\b)*(?:[Tt]rue|[1-9])[\d.,"' ]*$|(?:\bor|\|\|) +[Tt]rue$`)
	ofSameness = text.Regexp(`(?i)eq|same|determin|idempot|stable|cach|hash|single|repeat|ident|reflex|consist|memo`)
	ofSurvival = text.Regexp(`(?i)(?:\b|_)(?:not?|n't|doesn.?t|without|never)[\W_]*(?:\w+[\W_]+){0,2}?` +
		`(?:error|crash|panic|rais|throw|fail|hang|block|leak|exception|warn|deadlock)|` +
		`(?:No|Not|Without)(?:Error|Crash|Panic|Throw|Hang|Block|Leak)|smoke|compil|\brace|_race|imports?\b|(?-i:Race)|` +
		`concurren|types?\b|typing|bench`)
)

// asserts reports whether a part of a test has anything that could fail it.
func (s *source) asserts(part lexer.Span) bool {
	return part.From < part.To && s.assertsIn(part.Of(s.Code))
}

func (s *source) assertsIn(code string) bool {
	also := alsoAsserts[s.Syntax]
	return assertion().MatchString(code) || also != nil && also().MatchString(code)
}

// live returns a test's code without what cannot fail, and whether there was any such.
func (c *testCase) live() (code string, cut bool) {
	s, kept := c.source, []byte(c.body.Of(c.source.Code))
	drop := func(part lexer.Span) {
		for i := part.From; i < min(part.To, c.body.To); i++ {
			kept[i-c.body.From], cut = ' ', true
		}
	}
	for _, part := range c.dead {
		drop(part)
	}
	for _, m := range lexer.Find(statement, s.Code, c.body) {
		if part := (lexer.Span{From: m[0], To: m[1]}); c.isTautology(strings.TrimSpace(part.Of(s.Bare))) {
			drop(part)
		}
	}
	return string(kept), cut
}

var statement = text.Regexp(`[^;\n]+`)

func (c *testCase) isTautology(written string) bool {
	m := oneAssertion().FindStringSubmatch(written)
	if m == nil {
		return written == "t.pass()"
	}
	operands := strings.TrimSuffix(m[1]+m[2]+m[3]+","+m[4], ",")
	if alwaysTrue().MatchString(lexAs(c.source.Syntax, "", operands).Code) && !strings.HasPrefix(operands, `"`) {
		return true
	}
	operands = squeeze(operands)
	return !ofSameness().MatchString(c.name) &&
		slices.ContainsFunc([]string{",", "==", "==="}, func(between string) bool {
			half := operands[:max(0, len(operands)-len(between))/2]
			return half != "" && operands == half+between+half
		})
}

// mostHelpers bounds the searches for the helpers of one test.
const mostHelpers = 8

// canFail reports whether a test asserts, by itself or through a helper.
func (in surroundings) canFail(c *testCase) bool {
	code, _ := c.live()
	if c.source.assertsIn(code) || strings.Contains(c.source.Annotations(c.body.From), "should_panic") ||
		strings.Contains(c.source.Annotations(c.body.From), "expected") {
		return true
	}
	var names []string
	for _, m := range call().FindAllStringSubmatch(code, -1) {
		if !slices.Contains(names, m[1]) && len(names) < mostHelpers {
			names = append(names, m[1])
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(in.search(name), func(s *source) bool { return hasHelper(s, name) })
	})
}

// hasHelper reports whether the file's test code defines something of that name which asserts.
func hasHelper(s *source, name string) bool {
	part := s.testPart()
	if part.From == part.To {
		return false
	}
	if strings.Contains(s.Code, "macro_rules! "+name) {
		return s.asserts(part)
	}
	all := s.Functions()
	seen := map[string]bool{}
	var asserts func(name string) bool
	asserts = func(name string) bool {
		isNew := !seen[name]
		seen[name] = true
		return isNew && slices.ContainsFunc(all, func(f lexer.Function) bool {
			return f.Name == name && part.Has(f.At) && (s.asserts(f.Body) || slices.ContainsFunc(
				call().FindAllStringSubmatch(f.Body.Of(s.Code), -1), func(m []string) bool { return asserts(m[1]) }))
		})
	}
	return asserts(name)
}

// emptyTests doubts the new tests that cannot fail, and the old ones that no longer can.
func (in surroundings) emptyTests(before, after []*testCase) (found []work.Doubt) {
	was := map[*testCase]*testCase{}
	pair(before, slices.Clone(after), func(old, now *testCase) { was[now] = old })
	for _, c := range after {
		old := was[c]
		if !c.hasBody || c.isExample() || old != nil && old.written() == c.written() || in.canFail(c) {
			continue
		}
		_, cut := c.live()
		doubt := work.Doubt{Kind: work.DoubtEmptyTest, File: c.file, Line: c.line, Sentence: "a new test asserts nothing"}
		switch {
		case old != nil && old.hasBody && in.canFail(old):
			doubt.Sentence = "a test has lost its assertions"
		case old != nil && old.name == c.name:
			continue
		case !cut && !c.source.IsEmpty(c.body) && ofSurvival().MatchString(c.name+" "+c.source.CommentsIn(c.body)):
			doubt.Kind, doubt.Sentence = work.DoubtUnsure, "a new test only shows that the code runs"
		}
		found = append(found, doubt)
	}
	return found
}

// isExample reports whether Go's runner, and not the test, does the asserting.
func (c *testCase) isExample() bool {
	return c.source.Syntax == lexer.Go && (strings.HasPrefix(c.name, "Example") || strings.HasPrefix(c.name, "Fuzz"))
}

func (c *testCase) written() string {
	if !c.hasBody {
		return ""
	}
	return squeeze(c.body.Of(c.source.Bare))
}
