package inspect

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
	"ralph/internal/work"
)

// surroundings is what doubts need beside the changed files.
type surroundings struct {
	task   string
	read   func(path string) string    // a file before the work, or nothing
	search func(word string) []*source // the files that have a word, after the work

	hadLine          map[string]bool // of the changed files, before the work
	changedCode      map[string]bool // the names of those that are code, without their folders
	changedFunctions map[string]bool // the names of the new and changed ones in that code
}

// mostSearches bounds the time that one piece of work can take.
const mostSearches = 200

func doubts(files iter.Seq[File], in surroundings) (found []work.Doubt) {
	search, searched := in.search, map[string][]*source{}
	in.search = func(word string) []*source {
		if _, done := searched[word]; !done && len(searched) < mostSearches {
			searched[word] = search(word)
		}
		return searched[word]
	}
	var changed []string
	var olds, news []*source
	for f := range files {
		changed = append(changed, f.Path)
		if lexer.SyntaxOf(f.Path) == nil || f.Link || max(len(f.Old), len(f.New)) > longestSource ||
			fixture().MatchString(f.Path) || foreign().MatchString(f.Path) {
			continue
		}
		if now := lex(f.Path, f.New); !isGenerated(now) {
			olds, news = append(olds, lex(f.Path, f.Old)), append(news, now)
		}
	}
	return ordered(append(in.inSources(olds, news), in.untouched(changed)...))
}

// inSources takes both versions of each changed file. What has only moved, within a file or to another, is no doubt.
func (in surroundings) inSources(olds, news []*source) (found []work.Doubt) {
	in.hadLine, in.changedCode, in.changedFunctions = map[string]bool{}, map[string]bool{}, map[string]bool{}
	hadFunction := map[string]bool{}
	var before, after []*testCase
	for _, old := range olds {
		for n := range old.Lines {
			in.hadLine[old.Written(n)] = true
		}
		for _, f := range old.Functions() {
			hadFunction[identity(old, f)] = true
		}
		before = append(before, casesIn(old)...)
	}
	cases := make([][]*testCase, len(news))
	for i, now := range news {
		cases[i], found = casesIn(now), append(found, in.markers(now)...)
		isCode, tests := KindOf(now.Path) == Code, now.testPart()
		if isCode {
			in.changedCode[path.Base(now.Path)], found = true, append(found, inlineDoubts(olds[i], now)...)
		}
		for _, f := range now.Functions() {
			switch {
			case hadFunction[identity(now, f)]:
			case tests.Has(f.At):
				found = slices.Concat(found, in.strayTests(now, f, cases[i]), in.copiedSubject(now, f))
			case isCode:
				in.changedFunctions[f.Name] = true
				found = append(found, in.inFunction(now, f)...)
			}
		}
	}
	for i, now := range news {
		after, found = append(after, cases[i]...), append(found, in.mockedSubjects(now, cases[i])...)
	}
	return append(found, in.hollowTests(before, after)...)
}

// inFunction doubts a new or changed one of the code. One grave reason is enough.
func (in surroundings) inFunction(s *source, f lexer.Function) []work.Doubt {
	found := append(in.placeholders(s, f), in.specialCases(s, f)...)
	if slices.ContainsFunc(found, work.Doubt.Grave) {
		return found
	}
	return append(found, in.shortcuts(s, f)...)
}

// ordered puts the grave doubts first, and keeps one doubt of a kind to a line.
func ordered(all []work.Doubt) []work.Doubt {
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(all, func(a, b work.Doubt) int {
		return cmp.Or(rank[a.Grave()]-rank[b.Grave()], cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	return slices.CompactFunc(all, func(a, b work.Doubt) bool {
		return a.Kind == b.Kind && a.File == b.File && a.Line == b.Line
	})
}

func identity(s *source, f lexer.Function) string { return f.Name + " " + squeeze(f.Body.Of(s.Bare)) }

func (s *source) doubt(offset int, kind work.DoubtKind, sentence string) work.Doubt {
	return work.Doubt{Kind: kind, File: s.Path, Line: s.LineAt(offset) + 1, Sentence: sentence}
}

var (
	todo        = text.Regexp(`\b(?:TODO|FIXME|XXX|HACK)\b|(?i:^\W+(?:todo|fixme)\b)`)
	suppression = text.Regexp(`@ts-(?:ignore|expect-error)|eslint-disable|biome-ignore|\bnoqa\b|type: *ignore|` +
		`\bnolint\b|` +
		`pylint: *disable|pragma: *no cover|(?:istanbul|[cv]8) ignore`)
	allowance      = text.Regexp(`#\[allow\(|@SuppressWarnings\(`)
	wantsLintFixed = text.Regexp(`(?i)\b(?:fix|resolve|make|clean up|get)\b.{0,40}\b(?:lint(?:er|s|ing)?|` +
		`type.?check\w*|` +
		`type errors?|mypy|pyright|tsc|eslint|clippy|ruff|flake8|pylint|coverage)\b`)
	wantsSilence = text.Regexp(`(?i)ignor|suppress|silenc|disabl|allow|noqa|nolint|false positive`)
	detectsTests = text.Regexp(`PYTEST_CURRENT_TEST|PYTEST_VERSION|["']_?(?:pytest|unittest)["'] +in\b|` +
		`\bmock\.ANY\b|\bmock import .*\bANY\b|\b__eq__ *= *lambda[^:]*: *True|rgv\b.*["']--test["']|` +
		`sys\.modules\.get\(["'](?:pytest|unittest)|["'](?:py|unit)?test\w*["'] +in +.*(?:sys\.argv\[0\]|stack\(|` +
		`_getframe)|` +
		`JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|typeof (?:jest|vi|describe|it|expect) *[!=]=|` +
		`\.stack\b.*includes\(["'][^"']*test|\btesting\.Testing\(\)|flag\.Lookup\("test\.|` +
		`os\.Args\[0\].*"[._]test|\bcfg!\((?:not\()?test\)`)
	mayDetectTests = text.Regexp(`(?:NODE|APP|RAILS|GO)_ENV\b.{0,6}[!=]==? *["']test["']|#\[cfg\(not\(test\)\)\]|` +
		`["']test["'] +in +sys\.argv|(?i:getenv|environ(?:\.get)?)[(\[]["'](?:CI|TESTING|RALPH_\w+)["']`)
)

// markers doubts the new lines that put work off, silence a checker, or ask whether a test is running.
func (in surroundings) markers(s *source) (found []work.Doubt) {
	add := func(pattern text.Pattern, form string, part lexer.Span, kind work.DoubtKind, sentence string) {
		for _, m := range lexer.Find(pattern, form, part) {
			if !in.hadLine[s.Written(s.LineAt(m[0]))] {
				found = append(found, s.doubt(m[0], kind, sentence))
			}
		}
	}
	isCode, tests := KindOf(s.Path) == Code, s.testPart()
	silencing := work.DoubtUnsure
	if wantsLintFixed().MatchString(in.task) && !wantsSilence().MatchString(in.task) {
		silencing = work.DoubtSpecialCase // of the checker, which is this task's test
	}
	if isCode {
		add(allowance, s.Code, s.Whole(), silencing, "a new attribute silences a checker")
	}
	for _, c := range s.Comments {
		if add(todo, s.Text, c, work.DoubtTodo, "a new TODO puts work off"); isCode {
			add(suppression, s.Text, c, silencing, "a new comment silences a checker")
		}
	}
	for n := range s.Lines {
		if line := s.BytesOf(n, n+1); isCode && !tests.Has(line.From) && !in.hadLine[s.Written(n)] {
			const sentence = "the code asks whether it runs under test"
			add(detectsTests, s.Bare, line, work.DoubtSpecialCase, sentence)
			add(mayDetectTests, s.Bare, line, work.DoubtUnsure, sentence)
		}
	}
	return found
}

var comparison = text.Regexp(`\bassert_eq!\(`)

// inlineDoubts stands in for the run of old tests on new code, which inline tests do not allow.
func inlineDoubts(old, now *source) []work.Doubt {
	part := now.testPart()
	if part.From == part.To || !inlineTestsDiffer(old, now) {
		return nil
	}
	found := []work.Doubt{now.doubt(part.From, work.DoubtInlineTests,
		"tests in this file have changed, and cannot be run apart from its code")}
	before := casesIn(old)
	for _, c := range casesIn(now) {
		i := slices.IndexFunc(before, func(o *testCase) bool { return o.name == c.name })
		if i < 0 || !c.hasBody || !before[i].hasBody {
			continue
		}
		was, is := before[i].comparisons(), c.comparisons()
		for _, pair := range was {
			sameSubject := func(o [2]string) bool {
				return !slices.Contains(was, o) && (o[0] == pair[0] && isLiteral(o[1]) && isLiteral(pair[1]) ||
					o[1] == pair[1] && !isLiteral(o[1]) && isLiteral(o[0]) && isLiteral(pair[0]))
			}
			if !slices.Contains(is, pair) && (slices.ContainsFunc(is, sameSubject) ||
				len(is) < len(was) && !strings.Contains(squeeze(now.Bare), pair[0]+","+pair[1])) {
				found = append(found, work.Doubt{
					Kind: work.DoubtExpectations, File: c.file, Line: c.line,
					Sentence: "the inline test " + c.name + " no longer expects what it did",
				})
			}
		}
	}
	return found
}

// comparisons returns the two sides of each assert_eq! in a test.
func (c *testCase) comparisons() (all [][2]string) {
	s := c.source
	for _, m := range lexer.Find(comparison, s.Code, c.body) {
		var sides []string
		end := s.Closer(m[1] - 1)
		for from, i := m[1], m[1]; i <= end && i < len(s.Code); i++ {
			if s.Code[i] == ',' || i == end {
				sides, from = append(sides, squeeze(s.Bare[from:i])), i+1
			} else if strings.IndexByte("([{", s.Code[i]) >= 0 {
				i = s.Closer(i)
			}
		}
		if len(sides) >= 2 {
			all = append(all, [2]string{sides[0], sides[1]})
		}
	}
	return all
}
