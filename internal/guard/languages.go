package guard

// A language says how its tests look. The last four patterns see code whose
// comments and strings are blanked.
type language struct {
	file     pattern
	literals pattern // comments and strings
	test     pattern // its last group to match is the test's name
	skip     pattern // acts on the test that holds it, or on the block that it heads
	skipAll  pattern // acts on the whole file
	table    pattern // ends the line above the rows of a table of cases
}

const (
	slashComments = `//.*|/\*(?s:.*?)\*/`
	doubleQuoted  = `"(?:\\.|[^"\\\n])*"`
	singleQuoted  = `'(?:\\.|[^'\\\n])*'`
	character     = `'(?:\\.|[^'\\\n])'`
	backQuoted    = "`[^`]*`"
	jsQuotes      = "\"'`"
)

var languages = []language{
	{
		file: lazy(`_test\.go$`),
		// A build constraint is no mere comment.
		literals: lazy(`(?m)//(?:$|[^g\n].*|g[^o\n].*|go[^:\n].*)|/\*(?s:.*?)\*/|` + doubleQuoted + `|` + character + `|` + backQuoted),
		test:     lazy(`(?m)^func (?:\([^)]*\) )?((?:Test|Fuzz|Example)(?:[^a-z(]\w*)?)\((?:\)|\w+ \*testing\.[TF])|\bt\.Run\("([^"]*)"`),
		skip:     lazy(`\b(?:t|tb|f|T\(\))\.Skip(?:f|Now)?\(`),
		skipAll:  lazy(`(?m)^//go:build `),
		table:    lazy(`(?m)(?:^\t*|\]struct ?\{.*)\}\{ *$`),
	},
	{
		file:     lazy(`(?:[._-](?:test|spec)|(?:^|/)(?:test|(?:__tests__|tests?|spec)/.*))\.[cm]?[jt]sx?$`),
		literals: lazy(slashComments + `|` + doubleQuoted + `|` + singleQuoted + `|` + backQuoted),
		test: lazy(`(?m)(?:^|[^.\w\n]|\b(?:Deno|t)\.)[xf]?(?:it|test)(?:\.(?:skip|only|todo|fixme|failing|concurrent|serial))*` +
			`(?:\.(?:each|skipIf|runIf)\b(?s:.*?)[)` + "`" + `])?\(\s*[` + jsQuotes + `]([^` + jsQuotes + `]*)`),
		skip:    lazy(`\b(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)*\.(?:skip|skipIf|runIf|todo|fixme|failing)\b|\bx(?:it|test|describe)\(|['"],\s*\{[^{}]*\b(?:skip|todo):\s*[^f\s]`),
		skipAll: lazy(`(?m)\b(?:it|test|describe|suite|context)\.only\b|^[ \t]*f(?:it|describe)\(`),
		table:   lazy(`(?m)\.each(?:<.*>)?\(\[ *$`),
	},
	{
		file:     lazy(`(?:(?:^|/)(?:test_[^/]*|tests?)|_test)\.py$`),
		literals: lazy(`#.*|"""(?s:.*?)"""|'''(?s:.*?)'''|` + doubleQuoted + `|` + singleQuoted),
		test:     lazy(`\bdef (test\w*)\(`),
		skip:     lazy(`@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure)\b|\bpytest\.(?:mark\.)?(?:skip|skipif|xfail|importorskip)\b|\.skipTest\(|\bSkipTest\b`),
		skipAll:  lazy(`(?m)^pytestmark\b[^\]\n]*(?:\[[^\]]*)?\b(?:skip|xfail)|^(?:\w+ = )?pytest\.(?:skip|importorskip)\(|allow_module_level|^__test__ = False`),
		table:    lazy(`(?m)\.parametrize\(\s*['"][^'"]*['"],\s*\[ *$`),
	},
	{
		file:     lazy(`\.rs$`),
		literals: lazy(slashComments + `|r#"(?s:.*?)"#|"(?s:\\.|[^"\\])*"|` + character),
		test:     lazy(`#\[(?:\w+::)*(?:test|rstest|test_case)\b[^{;]*?\bfn\s+(\w+)`),
		skip:     lazy(`#\[(?:ignore\b|cfg_attr\(.*\bignore\b|cfg\((?:any\(\)|false)\))`),
		skipAll:  lazy(`#!\[cfg\((?:any\(\)|false)\)`),
	},
	{
		file:     lazy(`\.java$`),
		literals: lazy(slashComments + `|"""(?s:.*?)"""|` + doubleQuoted + `|` + character),
		test:     lazy(`@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b[^;]*?(?:\bvoid|>)\s+(\w+)\s*\(`),
		skip:     lazy(`@(?:\w+\.)*(?:Disabled\w*|Enabled\w+|Ignore)\b|\bassume(?:True|False|That)\(|@Test\(.*enabled\s*=\s*false`),
		table:    lazy(`(?m)@(?:Csv|Value)Source\(.*\{ *$`),
	},
}

// otherTest is a test file in any other language, which counts as one test.
var otherTest = lazy(`(?:(?:^|/)test_[^/]*|[._](?:test|spec)|(?:^|/)tests?/[^/]*)\.(?:sh|bats|rb|php|c|cc|cpp|cs|kt|swift|exs|lua|dart)$`)
