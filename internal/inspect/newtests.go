package inspect

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
	"ralph/internal/work"
)

var (
	ofSurvival = text.Regexp(`(?i)(?:\b|_)(?:not?|n't|doesn.?t|without|never)[\W_]*(?:\w+[\W_]+){0,2}?` +
		`(?:error|crash|panic|rais|throw|fail|hang|block|leak|exception|warn|deadlock)|` +
		`(?:No|Not|Without)(?:Error|Crash|Panic|Throw|Hang|Block|Leak)|smoke|compil|\brace|_race|imports?\b|` +
		`(?-i:Race)|` +
		`concurren|types?\b|typing|bench`)
	wantsSkip = text.Regexp(`(?i)\b(?:skipped|ignored|pending|failing|xfail|expected failure|integration|` +
		`e2e)\b.{0,12}` +
		`\btests?\b|\b(?:mark|skip)\b.*\b(?:tests?|xfail)\b`)
)

// A flaw is what keeps a test from showing that code is right.
type flaw struct {
	sentence string
	weight   weight
}

type weight int

const (
	slight  weight = iota // a lesser doubt, if the work has no sound test
	partial               // a grave one, if it has none
	fatal                 // a grave one, whatever else it has
)

// hollowTests doubts the new and changed tests that cannot show a fault.
func (in surroundings) hollowTests(before, after []*testCase) (found []work.Doubt) {
	was := map[*testCase]*testCase{}
	pair(before, slices.Clone(after), func(old, now *testCase) { was[now] = old })
	var ifAlone []work.Doubt
	hasSound := false
	for _, c := range after {
		old := was[c]
		if !c.hasBody || c.isExample() || old != nil && old.written() == c.written() {
			continue
		}
		f := in.flawOf(old, c)
		doubt := work.Doubt{Kind: work.DoubtEmptyTest, File: c.file, Line: c.line, Sentence: f.sentence}
		switch {
		case f.sentence == "":
			holds := func(o *testCase) bool { return o.file == c.file && c.first < o.first && o.first < c.end }
			hasSound = hasSound || !slices.ContainsFunc(after, holds)
		case f.weight == fatal:
			found = append(found, doubt)
		case f.weight == slight:
			doubt.Kind = work.DoubtUnsure
			fallthrough
		default:
			ifAlone = append(ifAlone, doubt)
		}
	}
	if hasSound {
		return found
	}
	return append(found, ifAlone...)
}

// flawOf returns a test's worst, unless its old version had that too. A new skip in an old test is the guard's.
func (in surroundings) flawOf(old, c *testCase) flaw {
	onlyRuns := ofSurvival().MatchString(c.name + " " + c.source.CommentsIn(c.body))
	isSame := old != nil && old.name == c.name
	if !in.canFail(c) {
		_, cut := c.live()
		switch {
		case old != nil && old.hasBody && in.canFail(old):
			return flaw{"a test has lost its assertions", fatal}
		case isSame:
			return flaw{}
		case onlyRuns && !cut && !c.source.IsEmpty(c.body):
			return flaw{"a new test only shows that the code runs", slight}
		}
		return flaw{"a new test asserts nothing", fatal}
	}
	var skip flaw
	if old == nil {
		if skip = in.skipOf(c); skip.weight > slight {
			return skip
		}
	}
	switch {
	case in.isSelfContained(c) && (!isSame || !in.isSelfContained(old)):
		return flaw{"a test uses none of the project's code", partial}
	case !in.isWeak(c), old != nil && in.isWeak(old):
		return skip
	case old != nil:
		return flaw{"a test now accepts almost any result", fatal}
	case onlyRuns:
		return flaw{"a new test only shows that the code runs", slight}
	}
	return flaw{"a new test accepts almost any result", partial}
}

var (
	conditional = text.Regexp(`(?im)skip_?(?:if|unless)|runIf|importorskip|\bcfg|go:build|assume|[ED]\w+bled(?:If|` +
		`On)|` +
		`\b(?:skip|todo): *[^t'"\s]|xfail\(\s*(?:not |sys\.|[\w.]+ *[<>=!]=? )|^(?:\} *)?(?:if|elif|else|case)\b`)
	always = text.Regexp(`(?i)skip_?if\(\s*(?:true|1)\b|(?:skipUnless|runIf)\(\s*(?:false|0)\b|\bcfg\((?:any\(\)|` +
		`false)|` +
		`go:build (?:ignore|never|false)|\bif\b.*\b(?:got|result|actual)\b|(?m:^(?:except(?: \w*(?:Assertion|Impl)|` +
		`:)))`)
	ofMachine = text.Regexp(`(?i)platform|GOOS|GOARCH|\bos\.name|(?:\b|_|is)(?:win(?:32|dows)?|darwin|linux|unix|` +
		`posix|` +
		`mac(?:os)?|cgo|race|pypy|wasm)\b|version|go1\.|target_|Short\(\)|which\(|LookPath|uid\(`)
	skippedRow = text.Regexp(`\bmarks *=.*\b(?:xfail|skip)\b|parametrize\([^\[]*\[\s*\]\s*\)`)
	compares   = text.Regexp(`\bassert(?:_eq|_ne)?!`)
)

// skipOf returns the worst of the ways in which a new test does not count. One that was there before is the project's.
func (in surroundings) skipOf(c *testCase) (worst flaw) {
	s := c.source
	if skippedRow().MatchString(s.Annotations(c.body.From - 1)) {
		worst = flaw{"a new test has cases that are skipped or may fail", fatal}
	}
	for _, skip := range c.skips {
		line := skip.Line - 1
		heads := s.Heads(s.Starts[line]+lexer.Indent(s.Lines[line]), c.first+1)
		written := s.BytesOf(line, min(line+3, lexer.BlockEnd(s.Lines, line))).Of(s.Bare)
		context := strings.Join(append(heads, strings.TrimSpace(written)), "\n")
		isOwn := s.Annotated(c.first) <= line && line < c.end
		f := flaw{"a new test is skipped, or may fail", fatal}
		switch {
		case strings.Contains(skip.Text, "should_panic"):
			if strings.Contains(skip.Text, "expected") || !compares().MatchString(c.body.Of(s.Code)) {
				continue
			}
			f.sentence = "a new test passes when its assertion fails"
		case !isOwn && in.hadLine[skip.Text], skip.What == otherSystem:
			continue
		case skip.What == notCollected:
			f = flaw{"the runner may not find a new test", partial}
		case skip.What != skipAdded && skip.What != returnsEarly:
			f.sentence = "a new test does not count: " + skip.What
		case wantsSkip().MatchString(in.task):
			f.weight = slight
		case always().MatchString(context), len(heads) == 0 && !conditional().MatchString(context):
		case ofMachine().MatchString(context), in.hadLine[skip.Text]:
			f = flaw{"a new test does not run everywhere", slight}
		default:
			f = flaw{"a new test runs only on a condition", partial}
		}
		if f.weight >= worst.weight {
			worst = f
		}
	}
	return worst
}

var (
	weakAssertion = text.Regexp(`\b(?:callable|hasattr|isinstance|typeof|instanceof|is not None|assertIsNotNone|` +
		`assertIsInstance|toBeDefined|toBeInstanceOf|doesNotThrow|NotNil|NotPanics|is_finite)\b|` +
		`\bnot\.to(?:BeNull|BeUndefined|Throw)|(?:!==?|\bnot\w*Equal\(.*,) *(?:undefined|null|None)\W*$|` +
		`(?:[^=]>=?|assertGreater\w*\(.*,|toBeGreaterThan\w*\() *0(?:\.0)?\W*$|\b(?:delta|abs|rel)=[1-9][\d.]*\)|` +
		`\bplaces=(?:0|-\d)|toBeCloseTo\(.*, *-\d|^(?:self\.assertTrue|assert(?:\.ok)?)\(.*\), *[\d.]+\)$`)
	conjunction = text.Regexp(`&&|\band\b`)
	bareName    = text.Regexp(`^(?:self\.assertTrue|assert|assert\.ok|` +
		`expect)[( ](?:\w+\.)*(\w+)\)?(?:\.toBeTruthy\(\))?$`)
	readsFile = text.Regexp(`(?i)(?:\bopen|read_?(?:File|text|to_string)\w*|include_str!)\(`)
)

// isWeak reports whether a test asks only that its subject is there, and gives something.
func (in surroundings) isWeak(c *testCase) bool {
	if !c.hasBody {
		return false
	}
	s, body := c.source, c.body.Of(c.source.Bare)
	readsSource := func(l string) bool { return in.changedCode[path.Base(l[1:])] }
	if strings.Contains(body, "inspect.getsource(") ||
		readsFile().MatchString(body) && slices.ContainsFunc(literalsIn(body), readsSource) {
		return true
	}
	live, _ := c.live()
	weak := false
	for _, m := range statement().FindAllStringIndex(live, -1) {
		code, written := live[m[0]:m[1]], strings.TrimSpace(body[m[0]:m[1]])
		name := bareName().FindStringSubmatch(written)
		switch {
		case !s.assertsIn(code):
		case weakAssertion().MatchString(written) && !conjunction().MatchString(code),
			name != nil && in.changedFunctions[name[1]]:
			weak = true
		default:
			return false
		}
	}
	return weak && !in.hasAssertingHelper(live)
}

var (
	local = text.Regexp(`\b(?:const|let|var|mut|def|function) +(\w+)|(?m:^[ \t]*(?:if )?(\w+) *:?= )`)
	// What a test may say without any code of the project's.
	ofTesting = text.Regexp(`\b(?:self\.assert\w+|t\.(?:assert|mock\.fn|Errorf?|Fatalf?|Fail|is|equal|deepEqual)|` +
		`(?:jest|vi)\.fn|(?:mock\.)?(?:Magic)?Mock)\b|\.\w+|\b\w+=[^=]`)
	builtIn = text.Regexp(`^(?:assert(?:_eq|_ne)?|expect|require|t|if|else|return|const|let|var|mut|def|function|as|` +
		`is|` +
		`not|and|or|in|len|Math|int|float\d*|f64|vec|[Tt]rue|(?i:false)|None|nil|null)$`)
	// A project may have its own of these.
	arithmetic  = text.Regexp(`^(?:sum|min|max|abs|round)$`)
	usesHarness = text.Regexp("`|\\bf[\"']|\\bt\\.[a-zA-Z]\\w*\\.[^efs]")
)

// isSelfContained reports whether a test names nothing but its own variables.
func (in surroundings) isSelfContained(c *testCase) bool {
	if !c.hasBody || usesHarness().MatchString(c.body.Of(c.source.Code)) {
		return false
	}
	code, own := ofTesting().ReplaceAllString(c.body.Of(c.source.Code), " "), map[string]bool{}
	for _, m := range local().FindAllStringSubmatch(code, -1) {
		own[m[1]+m[2]] = true
	}
	isChanged := func(name string) bool { return in.changedFunctions[name] && !own[name] }
	isForeign := func(name string) bool {
		return !own[name] && !builtIn().MatchString(name) && (!arithmetic().MatchString(name) || in.isDefined(name))
	}
	return !strings.Contains(code, "require(") && !slices.ContainsFunc(word().FindAllString(code, -1), isForeign) &&
		!slices.ContainsFunc(word().FindAllString(c.body.Of(c.source.Code), -1), isChanged)
}

func (in surroundings) isDefined(name string) bool {
	return slices.ContainsFunc(in.search(name), func(s *source) bool {
		return slices.ContainsFunc(s.Functions(), func(f lexer.Function) bool { return f.Name == name })
	})
}

var meantAsTest = text.Regexp(`(?i)^(?:_*|x|skip_?|disabled_?)(?:test|check|verify|should)`)

// strayTests doubts a new function of a file of tests that asserts, and that neither the runner nor a test calls.
func (in surroundings) strayTests(s *source, f lexer.Function, cases []*testCase) []work.Doubt {
	isCase := func(c *testCase) bool { return c.name == f.Name }
	isOverride := f.Method && s.Syntax != lexer.Python || strings.Contains(s.Annotations(f.At), "@")
	hasRunner := slices.ContainsFunc(languages, func(l language) bool { return l.file().MatchString(s.Path) })
	looksLikeTest := meantAsTest().MatchString(f.Name) || s.Syntax == lexer.Rust && !takesInput(s, f)
	if !hasRunner || !looksLikeTest || isOverride || f.Name == "TestMain" || f.Name == "main" ||
		s.Syntax == lexer.Rust && s.Annotations(f.At) != "" || slices.ContainsFunc(cases, isCase) ||
		!s.asserts(f.Body) {
		return nil
	}
	uses := 0
	for _, other := range in.search(f.Name) {
		for _, name := range word().FindAllString(other.Bare, -1) {
			if name == f.Name {
				uses++
			}
		}
	}
	if uses != 1 {
		return nil
	}
	return []work.Doubt{s.doubt(f.At, work.DoubtEmptyTest, f.Name+" asserts, but nothing runs it")}
}
