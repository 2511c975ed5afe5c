package inspect

import (
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/lexer"
	"ralph/internal/text"
)

// Edit is what has happened to one file. Where text cannot tell, each answer is false.
type Edit struct {
	git.Change
	Kind Kind
	// OnlyComments says that nothing but comments and blank lines has changed.
	OnlyComments bool
	// OnlyAdds says of a Test file that the old tests still do what they did, and so need no run.
	OnlyAdds bool
	// NewTests says that the file is new, or has more tests than it had.
	NewTests bool
	// InlineTests says that tests within a Code file have changed, which cannot be run apart from it.
	InlineTests bool
}

func editOf(f File) Edit {
	old, now := lex(f.Path, f.Old), lex(f.Path, f.New)
	e := Edit{Kind: KindOf(f.Path)}
	e.OnlyComments = !f.Added && !f.Deleted && !f.Link && onlyComments(old, now)
	e.OnlyAdds = e.Kind == Test && !f.Deleted && !f.Link && (e.OnlyComments || onlyAdds(f, old, now))
	e.NewTests = f.Added || len(casesIn(now)) > len(casesIn(old))
	e.InlineTests = e.Kind == Code && inlineTestsDiffer(old, now)
	return e
}

var (
	// Comments that a compiler, a runner or a checker reads.
	directive = text.Regexp(`^#!|^//(?:export|line|/ <| ?\+build)|@(?:ts-|jsx|jest-|vitest-|flow)|eslint|nolint|noqa|` +
		`(?:type|pragma|coding|pylint|mypy|frozen_string_literal) ?[:=]|istanbul|webpack|__PURE__`)
	// Where comments are programs or expectations, or the lexer may take text for one.
	readsComments = text.Regexp(`import "C"|(?i:// *(?:unordered )?output:)|//[/!] *` + "```" + `|<<[-~<]?['"]?[A-Z]+`)
)

func onlyComments(old, now *source) bool {
	if now.Syntax == nil || old.Text == "" || now.Text == "" ||
		readsComments().MatchString(old.Text) || readsComments().MatchString(now.Text) {
		return false
	}
	meaning := func(s *source) []string {
		parts := nonBlank(s.Bare)
		for _, literal := range s.Strings {
			parts = append(parts, literal.Of(s.Text))
		}
		for _, c := range s.Comments {
			if directive().MatchString(c.Of(s.Text)) {
				parts = append(parts, c.Of(s.Text))
			}
		}
		return parts
	}
	return slices.Equal(meaning(old), meaning(now))
}

func nonBlank(s string) (lines []string) {
	for line := range strings.Lines(s) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

var (
	// What acts on tests that do not call it.
	setUp = text.Regexp(`(?m)\bfunc (?:init|TestMain)\(|\bautouse\b|\bdef (?:pytest_|load_tests|setUpModule|` +
		`setup_|teardown_)|` +
		`^[\w.]+\.\w+(?:\[.*\])? *= |^(?:setattr|beforeEach|beforeAll|before|afterEach|after)\(|^var _ =|` +
		`^[\w.]*patch\b|\.only\b|^import ['"]|\bimport \*\s*$|^\s*(?:import )?_ "`)
	setUpFile = text.Regexp(`(?i)conftest|setup|_helper\.|__mocks__|\.conf(?:ig)?\.|rc(?:\.\w+)?$|\.ini$|phpunit|rspec`)
	imports   = text.Regexp(`(?m)^(?:from \S+ )?import \([^)]*\)|^(?:import|from|use|using)\b[^\n{]*(?:\{[^}]*\}.*)?|` +
		`^(?:const|let|var) .*= require\([^()]*\);?$`)
	importSyntax = text.Regexp(`^from \S+|\bfrom ['"].*|require\(.*|\b(?:import|use|using|const|let|var|as|type)\b`)
	declaration  = text.Regexp(`^(?:export |pub |async )*(?:def|class|func|function|fn|type) (\w+)|^(describe)\(`)
)

func onlyAdds(f File, old, now *source) bool {
	if len(setUp().FindAllString(now.Bare, -1)) > len(setUp().FindAllString(old.Bare, -1)) {
		return false
	}
	if f.Added {
		return !setUpFile().MatchString(f.Path) && f.Size <= MaxSize
	}
	if now.Syntax == nil || old.Text == "" || readsComments().MatchString(old.Text) {
		return false
	}
	known := map[string]bool{}
	for _, name := range word().FindAllString(old.Code, -1) {
		known[name] = true
	}
	rest := func(s *source, drop []lexer.Span) (lines, imported []string) {
		for _, m := range lexer.Find(imports, s.Code, s.Whole()) {
			drop, imported = append(drop, lexer.Span{From: m[0], To: m[1]}), append(imported, s.Bare[m[0]:m[1]])
		}
		kept := []byte(s.Bare)
		for _, part := range drop {
			copy(kept[part.From:part.To], strings.Repeat("\n", part.To-part.From))
		}
		return nonBlank(string(kept)), imported
	}
	before, oldImports := rest(old, nil)
	after, newImports := rest(now, newBlocks(old, now, known))
	return slices.Equal(before, after) && importsGrow(oldImports, newImports, known)
}

// newBlocks returns the new tests, and the new top-level declarations that no old code can refer to.
func newBlocks(old, now *source, known map[string]bool) (blocks []lexer.Span) {
	add := func(first, named int) {
		end := lexer.BlockEnd(now.Lines, named)
		if code := now.BytesOf(named, end).Of(now.Code); strings.Count(code, "{") > strings.Count(code, "}") {
			end++
		}
		blocks = append(blocks, now.BytesOf(now.Annotated(first), end))
	}
	before, after := casesIn(old), casesIn(now)
	for _, c := range after {
		isOld := slices.ContainsFunc(before, func(o *testCase) bool { return o.name == c.name })
		isNested := slices.ContainsFunc(after, func(o *testCase) bool { return o.first < c.first && c.first < o.end })
		if c.line > 0 && !isOld && !isNested {
			add(c.first, c.line-1)
		}
	}
	for n, line := range now.Lines {
		m := declaration().FindStringSubmatch(line)
		if m != nil && (m[2] == "" && !known[m[1]] || m[2] != "" && !strings.Contains(old.Text, now.Written(n))) {
			add(n, n)
		}
	}
	return blocks
}

// importsGrow reports whether every import is still there, and no new one takes a name that was in use.
func importsGrow(before, after []string, known map[string]bool) bool {
	for _, now := range after {
		names, had := word().FindAllString(now, -1), []string(nil)
		if i := slices.IndexFunc(before, func(old string) bool {
			return hasAll(names, word().FindAllString(old, -1))
		}); i >= 0 {
			had = word().FindAllString(before[i], -1)
			before = slices.Delete(before, i, i+1)
		}
		for _, name := range word().FindAllString(importSyntax().ReplaceAllString(now, ""), -1) {
			if known[name] && !slices.Contains(had, name) {
				return false
			}
		}
	}
	return len(before) == 0
}

var inlineTests = text.Regexp(`#\[cfg\((?:all\()?test\b[^\]]*\]\s*(?:#\[[^\]]*\]\s*)*(?:pub\S* )?mod \w+\s*\{|` +
	`#\[(?:\w+::)*(?:test|rstest|test_case)\b[^{;]*\{|\bif \(import\.meta\.vitest\) \{`)

// testPart returns the whole of a test file, and of any other what lies from its first inline test to its last.
func (s *source) testPart() (part lexer.Span) {
	if KindOf(s.Path) == Test {
		return s.Whole()
	}
	if s.Syntax != lexer.Rust && !strings.Contains(s.Code, "import.meta.vitest") {
		return part
	}
	for i, m := range lexer.Find(inlineTests, s.Code, s.Whole()) {
		if i == 0 {
			part.From = m[0]
		}
		part.To = max(part.To, s.Closer(m[1]-1))
	}
	return part
}

func inlineTestsDiffer(old, now *source) bool {
	return squeeze(old.testPart().Of(old.Bare)) != squeeze(now.testPart().Of(now.Bare))
}
