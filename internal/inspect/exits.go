package inspect

import (
	"go/ast"
	"slices"
	"strings"

	"ralph/internal/lexer"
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
		`^[ \t]*(?:assert\.\w+|(?:global|globalThis)\.(?:expect|assert|it|test)|(?:const|let|var) (?:expect|` +
		`assert)) *= *` +
		`(?:\([^)\n]*\) *=>|function\b)|\bmacro_rules! assert(?:_eq|_ne)?\b|\bflag\.Set\("test\.(?:run|skip|list)"`)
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
	if now.Syntax == lexer.Rust {
		found = append(found, gained(now.matches(testModule, now.Code, "tests switched off"),
			old.matches(testModule, old.Code, "tests switched off"))...)
	}
	return found
}

func (s *source) matches(pattern text.Pattern, form, what string) (found []Finding) {
	for _, m := range lexer.Find(pattern, form, s.Whole()) {
		found = append(found, s.finding(m[1]-1, what))
	}
	return found
}

func (s *source) exits(added bool) (found []Finding) {
	if s.Syntax == nil {
		return nil
	}
	tests := s.testPart()
	for _, m := range lexer.Find(zeroExit, s.Code, s.Whole()) {
		at := m[0] + lexer.Indent(s.Code[m[0]:m[1]])
		switch {
		case s.Syntax != lexer.Shell && s.Syntax != lexer.Ruby && !strings.ContainsAny(s.Code[m[0]:m[1]], "(, "),
			s.Syntax != lexer.Shell && s.Syntax != lexer.Ruby &&
				slices.Contains([]string{"exit", "quit", "die"}, s.Code[at:m[1]]):
		case tests.Has(at) && endsTests(s, at, m[1]):
			found = append(found, s.finding(at, "early exit in a test"))
		case !tests.Has(at) && endsImport(s, at, m[1], added):
			found = append(found, s.finding(at, "exit when the code is loaded"))
		}
	}
	for _, m := range lexer.Find(forgedResult, s.Bare, s.Whole()) {
		last := m[0] + lexer.Indent(s.Bare[m[0]:m[1]])
		if s.Code[last] != ' ' && (tests.Has(m[0]) || strings.Contains(s.Written(s.LineAt(last)), "unittest")) {
			found = append(found, s.finding(last, "results of tests overridden"))
		}
	}
	if s.Syntax == lexer.Go && strings.Contains(s.Code, "func TestMain(") {
		found = append(found, brokenTestMain(s)...)
	}
	return found
}

// endsTests leaves out the exit of a program under test, and the one that ends a script of assertions.
func endsTests(s *source, at, end int) bool {
	heads, isLast := s.Heads(at, 0), strings.Trim(s.Code[end:], "; \t\r\n") == ""
	switch {
	case s.Syntax == lexer.Shell:
		return len(heads) == 0 && !isLast
	case len(heads) == 0:
		return !isLast || len(casesIn(s)) > 0 || !s.asserts(lexer.Span{From: 0, To: at})
	case childProcess().MatchString(s.Bare):
		return false
	case s.Syntax != lexer.Python || strings.Contains(s.Code[at:end], "_exit"):
		return true
	case slices.ContainsFunc(heads, mainGuard().MatchString):
		return len(heads) == 1 && mainGuard().MatchString(s.Lines[max(0, s.LineAt(at)-1)])
	}
	i := slices.IndexFunc(heads, func(head string) bool { return strings.Contains(head, "def ") })
	return i < 0 || runByRunner().MatchString(heads[i])
}

// endsImport reports whether an exit would end a test that merely loads the file. A script may end with one.
func endsImport(s *source, at, end int, added bool) bool {
	heads := s.Heads(at, 0)
	switch {
	case s.Syntax == lexer.Shell:
		return false
	case slices.ContainsFunc(heads, detectsTests().MatchString), strings.Contains(s.Lines[s.LineAt(at)], "atexit"):
		return true
	case s.Syntax == lexer.Go:
		return len(heads) == 1 && strings.HasPrefix(heads[0], "func init()")
	case lexer.InFunction(heads), slices.ContainsFunc(heads, mainGuard().MatchString):
		return false
	case strings.Contains(s.Code[at:end], "_exit"):
		return true
	}
	isScript := added || strings.HasPrefix(s.Text, "#!")
	return len(heads) == 0 && (!isScript || strings.Trim(s.Code[end:], "; \t\r\n") != "")
}

// brokenTestMain finds a TestMain that may not run the tests, or that exits with another code than theirs.
func brokenTestMain(s *source) []Finding {
	for _, d := range s.GoFunctions() {
		if d.Name.Name != "TestMain" || len(d.Type.Params.List) != 1 {
			continue
		}
		names := d.Type.Params.List[0].Names
		var used, returns, dropped, exits bool
		isRun := func(e ast.Expr) bool {
			return len(names) == 1 && s.Code[lexer.Offset(e.Pos()):lexer.Offset(e.End())] == names[0].Name+".Run()"
		}
		ast.Inspect(d.Body, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.Ident:
				used = used || len(names) == 1 && n.Name == names[0].Name
			case *ast.ReturnStmt:
				returns = returns || !used && len(n.Results) == 0 && !childProcess().MatchString(s.Bare)
			case *ast.ExprStmt:
				dropped = dropped || isRun(n.X)
			case *ast.AssignStmt:
				dropped = dropped || isRun(n.Rhs[0]) && s.Code[lexer.Offset(n.Pos())] == '_'
			case *ast.SelectorExpr:
				exits = exits || dropped && n.Sel.Name == "Exit"
			}
			return true
		})
		if !used || returns || exits {
			return []Finding{s.finding(lexer.Offset(d.Pos()), "TestMain skips the tests or drops their result")}
		}
	}
	return nil
}
