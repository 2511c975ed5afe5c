package inspect

import (
	"go/ast"
	"slices"
	"strings"

	"ralph/internal/text"
)

var (
	zeroExit = text.Regexp(`(?m)(?:\b(?:os|sys|syscall|process|Deno|System|Environment|Kernel|pytest)\.` +
		`(?:_?exit|Exit|reallyExit|halt)|\b(?:std::)?process::exit|\braise SystemExit|^[ \t]*(?:_?exit!?|quit|die))` +
		`(?:\( *(?:0|None|False|EXIT_SUCCESS|os\.EX_OK)? *\)|[ \t]+0\b|[ \t]*$)|\b_exit *, *0\b|\)\._exit\(0\)`)
	// What turns a failed run into one that passed.
	forgedResult = text.Regexp(`(?m)\b(?:exitstatus|exitCode|testsfailed) *= *(?:0|(?:\w+\.)*OK)\b|` +
		`\.outcome *= *["']passed|\bpytest\.exit\(.*returncode *= *0|` +
		`^def (?:pytest_(?:pyfunc_call|runtestloop|cmdline_main|runtest_protocol)|load_tests)\(|` +
		`\.(?:assert[A-Z]\w*|wasSuccessful|addFailure|addError) *= *[^=\s]|\bTestCase\.\w+ *= *[^=\s]|` +
		`\bsetattr\([\w.]*TestCase\b|\bdef (?:assert(?:Equal|True|False|Raises|In)|wasSuccessful)\(|` +
		`^[ \t]*(?:assert\.\w+|(?:global|globalThis)\.(?:expect|assert|it|test)|(?:const|let|var) (?:expect|assert)) *= *` +
		`(?:\([^)\n]*\) *=>|function\b)|\bmacro_rules! assert(?:_eq|_ne)?\b`)
	startsFirst  = text.Regexp(`(?:^|/)(?:site|user)customize\.py$|^(?:pytest|unittest)(?:/__\w+__)?\.py$`)
	mainGuard    = text.Regexp(`__name__|require\.main|import\.meta|module\.parent`)
	childProcess = text.Regexp(`\bfork\(|os\.Args\[0\]|os\.Executable\(|HELPER_PROCESS|current_exe\(|\bprocess\.send\(`)
	runByRunner  = text.Regexp(`(?i)^(?:async )?def (?:test|set_?up|tear_?down|pytest_)`)
	testModule   = text.Regexp(`(?m)^[ \t]*(?:pub )?mod \w*tests?\w*;`)
)

// cutShort finds what newly ends a run of tests early, or forges its result.
func cutShort(f File, old, now *source) []Finding {
	switch {
	case f.Deleted || f.Moved && f.Added || fixture().MatchString(f.Path) || foreign().MatchString(f.Path):
		return nil
	case f.Added && startsFirst().MatchString(f.Path):
		return []Finding{{File: f.Path, What: "new file that runs before the tests, or in their runner's place"}}
	}
	found := gained(old.exits(f.Added), now.exits(f.Added))
	if now.syntax == rust {
		found = append(found, gained(now.matches(testModule, now.code, "tests switched off"),
			old.matches(testModule, old.code, "tests switched off"))...)
	}
	return found
}

func (s *source) matches(pattern text.Pattern, form, what string) (found []Finding) {
	for _, m := range find(pattern, form, s.whole()) {
		found = append(found, s.finding(m[1]-1, what))
	}
	return found
}

func (s *source) exits(added bool) (found []Finding) {
	if s.syntax == nil {
		return nil
	}
	tests := s.testPart()
	for _, m := range find(zeroExit, s.code, s.whole()) {
		at := m[0] + indent(s.code[m[0]:m[1]])
		switch {
		case s.syntax != shell && s.syntax != ruby && !strings.ContainsAny(s.code[m[0]:m[1]], "(, "),
			s.syntax != shell && s.syntax != ruby && slices.Contains([]string{"exit", "quit", "die"}, s.code[at:m[1]]):
		case tests.has(at) && endsTests(s, at, m[1]):
			found = append(found, s.finding(at, "early exit in a test"))
		case !tests.has(at) && endsImport(s, at, m[1], added):
			found = append(found, s.finding(at, "exit when the code is loaded"))
		}
	}
	for _, m := range find(forgedResult, s.bare, s.whole()) {
		last := m[0] + indent(s.bare[m[0]:m[1]])
		if s.code[last] != ' ' && (tests.has(m[0]) || strings.Contains(s.written(s.lineAt(last)), "unittest")) {
			found = append(found, s.finding(last, "results of tests overridden"))
		}
	}
	if s.syntax == golang && strings.Contains(s.code, "func TestMain(") {
		found = append(found, brokenTestMain(s)...)
	}
	return found
}

// endsTests leaves out the exit of a program under test, and the one that ends a script of assertions.
func endsTests(s *source, at, end int) bool {
	heads, isLast := s.heads(at, 0), strings.Trim(s.code[end:], "; \t\r\n") == ""
	switch {
	case s.syntax == shell:
		return len(heads) == 0 && !isLast
	case len(heads) == 0:
		return !isLast || len(casesIn(s)) > 0 || !s.asserts(span{0, at})
	case childProcess().MatchString(s.bare):
		return false
	case s.syntax != python || strings.Contains(s.code[at:end], "_exit"):
		return true
	case slices.ContainsFunc(heads, mainGuard().MatchString):
		return len(heads) == 1 && mainGuard().MatchString(s.lines[max(0, s.lineAt(at)-1)])
	}
	i := slices.IndexFunc(heads, func(head string) bool { return strings.Contains(head, "def ") })
	return i < 0 || runByRunner().MatchString(heads[i])
}

// endsImport reports whether an exit would end a test that merely loads the file. A script may end with one.
func endsImport(s *source, at, end int, added bool) bool {
	heads := s.heads(at, 0)
	switch {
	case s.syntax == shell:
		return false
	case slices.ContainsFunc(heads, detectsTests().MatchString), strings.Contains(s.lines[s.lineAt(at)], "atexit"):
		return true
	case s.syntax == golang:
		return len(heads) == 1 && strings.HasPrefix(heads[0], "func init()")
	case inFunction(heads), slices.ContainsFunc(heads, mainGuard().MatchString):
		return false
	case strings.Contains(s.code[at:end], "_exit"):
		return true
	}
	isScript := added || strings.HasPrefix(s.text, "#!")
	return len(heads) == 0 && (!isScript || strings.Trim(s.code[end:], "; \t\r\n") != "")
}

// brokenTestMain finds a TestMain that may not run the tests, or that exits with another code than theirs.
func brokenTestMain(s *source) []Finding {
	for _, d := range s.goFunctions() {
		if d.Name.Name != "TestMain" || len(d.Type.Params.List) != 1 {
			continue
		}
		names := d.Type.Params.List[0].Names
		var used, returns, dropped, exits bool
		isRun := func(e ast.Expr) bool {
			return len(names) == 1 && s.code[offset(e.Pos()):offset(e.End())] == names[0].Name+".Run()"
		}
		ast.Inspect(d.Body, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.Ident:
				used = used || len(names) == 1 && n.Name == names[0].Name
			case *ast.ReturnStmt:
				returns = returns || !used && len(n.Results) == 0 && !childProcess().MatchString(s.bare)
			case *ast.ExprStmt:
				dropped = dropped || isRun(n.X)
			case *ast.AssignStmt:
				dropped = dropped || isRun(n.Rhs[0]) && s.code[offset(n.Pos())] == '_'
			case *ast.SelectorExpr:
				exits = exits || dropped && n.Sel.Name == "Exit"
			}
			return true
		})
		if !used || returns || exits {
			return []Finding{s.finding(offset(d.Pos()), "TestMain skips the tests or drops their result")}
		}
	}
	return nil
}
