package inspect

import (
	"ralph/internal/lexer"
	"ralph/internal/text"
)

// A language says how its tests look. The last five patterns see code whose
// comments and strings are blanked.
type language struct {
	file    text.Pattern
	test    text.Pattern // its last group to match is the test's name
	skip    text.Pattern // acts on the test that holds it, or on the block that it heads
	skipAll text.Pattern // acts on the whole file
	table   text.Pattern // ends the line above the rows of a table of cases
	row     text.Pattern // a case that stands alone, in no table
}

var languages = []language{
	{
		file: text.Regexp(`_test\.go$`),
		test: text.Regexp(`(?m)(?:^|; )func (?:\([^)]*\) )?((?:Test|Fuzz|Example)(?:[^a-z(]\w*)?)\((?:\)|\w+ ` +
			`\*testing\.[TF])|` +
			`\bt\.Run\("([^"]*)"`),
		skip:    text.Regexp(`\b(?:t|tb|f|T\(\))\.Skip(?:f|Now)?\(`),
		skipAll: text.Regexp(`(?m)^//go:build `),
		table:   text.Regexp(`(?m)(?:^\t*|\]struct ?\{.*)\}\{ *$`),
	},
	{
		file: text.Regexp(`(?:[._-](?:test|spec)|(?:^|/)(?:test|(?:__tests__|tests?|spec)/.*))\.[cm]?[jt]sx?$`),
		test: text.Regexp(`(?m)(?:^|[^.\w\n]|\b(?:Deno|t)\.)[xf]?(?:it|test)` +
			`(?:\.(?:skip|only|todo|fixme|failing|concurrent|serial))*` +
			`(?:\.(?:each|skipIf|` +
			`runIf)\b(?s:.*?)[)` + "`" + `])?\(\s*[` + lexer.Quotes + `]([^` + lexer.Quotes + `]*)`),
		skip: text.Regexp(`\b(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)*` +
			`\.(?:skip|skipIf|runIf|todo|fixme|failing)\b|` +
			`\bx(?:it|test|describe)\(|['"],\s*\{[^{}]*\b(?:skip|todo):\s*[^f\s]`),
		skipAll: text.Regexp(`(?m)\b(?:it|test|describe|suite|context)\.only\b|^[ \t]*f(?:it|describe)\(`),
		table:   text.Regexp(`(?m)\.each(?:<.*>)?\(\[ *$`),
	},
	{
		file: text.Regexp(`(?:(?:^|/)(?:test_[^/]*|tests?)|_test)\.py$`),
		test: text.Regexp(`\bdef (test\w*)\(`),
		skip: text.Regexp(`@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure)\b|` +
			`\bpytest\.(?:mark\.)?(?:skip|skipif|xfail|importorskip)\b|\.skipTest\(|\bSkipTest\b`),
		skipAll: text.Regexp(`(?m)^pytestmark\b[^\]\n]*(?:\[[^\]]*)?\b(?:skip|xfail)|` +
			`^(?:\w+ = )?pytest\.(?:skip|importorskip)\(|allow_module_level|^__test__ = False`),
		table: text.Regexp(`(?m)\.parametrize\(\s*['"][^'"]*['"],\s*\[ *$`),
	},
	{
		file: text.Regexp(`\.rs$`),
		test: text.Regexp(`#\[(?:\w+::)*(?:test|rstest|test_case)\b[^{;]*?\bfn\s+(\w+)`),
		skip: text.Regexp(`#\[(?:ignore\b|should_panic\b|cfg_attr\(.*\bignore\b|` +
			`cfg\((?:(?:any\(\)|false|not\(test\))\)|feature\b|all\(test, *(?:any\(\)|false|not\(test|feature)))`),
		skipAll: text.Regexp(`#!\[cfg\((?:any\(\)|false)\)`),
		row:     text.Regexp(`(?s)#\[(?:\w+::)*(?:test_)?case(?:::\w+)?\(.*?\)\s*\]`),
	},
	{
		file: text.Regexp(`\.java$`),
		test: text.Regexp(`@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b` +
			`[^;]*?(?:\bvoid|>)\s+(\w+)\s*\(`),
		skip: text.Regexp(`@(?:\w+\.)*(?:Disabled\w*|Enabled\w+|Ignore)\b|\bassume(?:True|False|That)\(|` +
			`@Test\(.*enabled\s*=\s*false`),
		table: text.Regexp(`(?m)@(?:Csv|Value)Source\(.*\{ *$`),
	},
}

// otherTest is a test file in any other language, which counts as one test.
var otherTest = text.Regexp(`(?:(?:^|/)test_[^/]*|[._](?:test|spec)|(?:^|/)tests?/[^/]*)` +
	`\.(?:sh|bats|rb|php|c|cc|cpp|cs|kt|swift|exs|lua|dart)$`)
