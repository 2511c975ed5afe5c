package inspect

import (
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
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
	all := c.statements()
	for i, part := range all {
		written := strings.TrimSpace(part.Of(s.Bare))
		isLast := i+1 == len(all) || !strings.HasPrefix(strings.TrimSpace(all[i+1].Of(s.Code)), ".")
		if c.isTautology(written) || isLast && c.isTautology(c.expanded(all, i)) ||
			isLast && strings.HasPrefix(written, "expect(") && s.hasNoMatcher(part) {
			drop(part)
		}
		if s.Syntax != lexer.Go || !goFailure().MatchString(written) {
			continue
		}
		if m := goFailure().FindStringSubmatch(c.expanded(all, i)); m != nil &&
			c.isTautology("assert "+m[1]+" == "+m[2]) {
			drop(s.BodyAt(part.From + strings.LastIndexByte(part.Of(s.Code), '{') + 1))
		}
	}
	return string(kept), cut
}

var (
	statement  = text.Regexp(`[^;\n]+`)
	assignment = text.Regexp(`^\s*(?:(?:const|let|var|if) )?(\w+) *:?= *([^=].*)`)
	goFailure  = text.Regexp(`^(?:if )?(.+) != (.+) \{$`)
	neverFails = text.Regexp(`^(?:t\.pass\(\)|console\.assert\(.*|assert \([^()]*(?:\(.*\)[^()]*)?, *f?["'].*["']\)|` +
		`expect\(.*\)\.to[A-Z]\w*)$`)
)

func (c *testCase) statements() (all []lexer.Span) {
	for _, m := range lexer.Find(statement, c.source.Code, c.body) {
		if part := (lexer.Span{From: m[0], To: m[1]}); strings.TrimSpace(part.Of(c.source.Code)) != "" {
			all = append(all, part)
		}
	}
	return all
}

// mostExpanded bounds the variables that are followed, each of which may double the text.
const mostExpanded = 4

// expanded returns a statement with values in the place of variables, if nothing but their assignments precedes it.
func (c *testCase) expanded(all []lexer.Span, n int) string {
	written := strings.TrimSpace(all[n].Of(c.source.Bare))
	for _, earlier := range slices.Backward(all[:n]) {
		m := assignment().FindStringSubmatch(earlier.Of(c.source.Bare))
		if m == nil || n > mostExpanded || len(written) > 1000 ||
			!slices.Contains(word().FindAllString(written, -1), m[1]) {
			return ""
		}
		written = word().ReplaceAllStringFunc(written, func(name string) string {
			if name == m[1] {
				return strings.TrimSpace(m[2])
			}
			return name
		})
	}
	return written
}

func (s *source) hasNoMatcher(part lexer.Span) bool {
	code := strings.TrimRight(part.Of(s.Code), " \t\r")
	return s.Syntax == lexer.JavaScript && s.Closer(part.From+strings.IndexByte(code, '(')) == part.From+len(code)-1
}

func (c *testCase) isTautology(written string) bool {
	m := oneAssertion().FindStringSubmatch(written)
	if never := neverFails().MatchString(written); never || m == nil {
		return never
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
	return in.hasAssertingHelper(code)
}

func (in surroundings) hasAssertingHelper(code string) bool {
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
