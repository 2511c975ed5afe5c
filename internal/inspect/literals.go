package inspect

import (
	"slices"
	"strconv"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
	"ralph/internal/work"
)

var (
	literal = text.Regexp(`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` +
		`` + "`[^`\n]*`" + `|\b\d+(?:\.\d+)?(?:_?[fiu]\d+)?\b`)
	// The words that may stand around a literal in a constant.
	wrapping = text.Regexp(`^(?:return|Ok|Some|None|nil|null|[Tt]rue|(?i:false)|vec|String|from|to_string|to_owned|` +
		`into|` +
		`Decimal|string|(?:u?int|float)\d*)$`)
	// An index or a length is no value of a test.
	incidental = text.Regexp(`\w\[\d+\]|(?:\blen\([^)]*\)|\.length|\.len\(\)) *===? *\d+|\.join\([^)]*\)`)
	position   = text.Regexp(`(?:\w\[\d+\]|\blen\([^)]*\)|\.length|\.len\(\)) *===? *(?:[2-9]|\d\d)`)
	listAsText = text.Regexp(`^"[\[(]?[\d.]+(?:, ?[\d.]+)+[\])]?$`)
	equality   = text.Regexp(`[^!<>=]===?[^=]|(?i:equals?)\(|\.eq\(`)
	either     = text.Regexp(`\|\||\bor\b|%|[<>!]=?\s`)
	plainWord  = text.Regexp(`^"[-.:/@$]*[\pL_][\pL_./+:-]*\d*$|^"[^\pL\d]*$|^"\\.{1,3}$`)
	isTrue     = text.Regexp(`^\s*(?:return\s+)?[Tt]rue[\s;]*$`)
	equalsHook = text.Regexp(`^(?:__eq__|eq|equals|Equals?)$`)
)

// A shape is a way to give an answer for one input.
type shape struct {
	pattern text.Pattern
	in, out int  // its groups
	table   bool // the input is a key, and no condition
}

var shapes = []shape{
	{text.Regexp(`\b(?:if|elif)\b([^\n;]*?)\s*\breturn\b([^\n;]*)`), 1, 2, false},
	{text.Regexp(`\bif\b([^\n;{]*)\{\s*([^\n;{}]*)\s*\}`), 1, 2, false},
	{text.Regexp(`\breturn\b([^\n]*?)\bif\b([^\n]*?)(?:\belse\b|\n|$)`), 2, 1, false},
	{text.Regexp(`([^\n?;]*==[^\n?;]*)\?([^\n:;]*):`), 1, 2, false},
	{text.Regexp(`(?m)(?:\bcase\b|^|[{,])\s*(\([^()\n]*\)|\[[^\[\]\n]*\]|" *"|' *'|\d+) *(?::|=>)\s*` +
		`((?:return\b)?(?:\[[^\]\n]*\]|[^\n;,}])*)`), 1, 2, true},
}

// literalsIn lists the numbers and strings of some code, each in one spelling. A string starts with a quote.
func literalsIn(code string) (all []string) {
	for _, l := range literal().FindAllString(code, -1) {
		if strings.IndexByte(lexer.Quotes, l[0]) >= 0 {
			all = append(all, `"`+l[1:len(l)-1])
			continue
		}
		if i := strings.IndexAny(l, "_fiu"); i >= 0 {
			l = l[:i]
		}
		all = append(all, strings.TrimSuffix(l, ".0"))
	}
	return all
}

func isLiteral(code string) bool {
	names := word().FindAllString(literal().ReplaceAllString(code, ""), -1)
	return strings.TrimSpace(code) != "" && !strings.Contains(code, "${") &&
		!slices.ContainsFunc(names, func(name string) bool { return !wrapping().MatchString(name) })
}

// isTrivial reports whether a literal is one that base cases have.
func isTrivial(l string) bool { return l == "0" || l == "1" || l == `"` }

func hasAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(l string) bool { return !slices.Contains(all, l) })
}

// An answer is a constant that a function gives for one input.
type answer struct {
	at      int
	in, out []string
	table   bool
	// byPosition says that the input is known by its length, or by one of its items.
	byPosition bool
}

func answersOf(s *source, f lexer.Function) (all []answer) {
	for _, shape := range shapes {
		matches := lexer.Find(shape.pattern, s.Code, f.Body)
		if shape.table {
			for _, table := range tablesUsedBy(s, f) {
				matches = append(matches, lexer.Find(shape.pattern, s.Code, table)...)
			}
		}
		for _, m := range matches {
			condition := lexer.Span{From: m[2*shape.in], To: m[2*shape.in+1]}
			result := s.Bare[m[2*shape.out]:m[2*shape.out+1]]
			code := condition.Of(s.Code)
			if !shape.table && (!equality().MatchString(code) || either().MatchString(code)) {
				continue
			}
			written := condition.Of(s.Bare)
			in := literalsIn(incidental().ReplaceAllString(written, ""))
			if len(in) == 1 && listAsText().MatchString(in[0]) {
				in = literalsIn(in[0][1:])
			}
			byPosition := !shape.table && position().MatchString(written)
			if (len(in) > 0 || byPosition) && isLiteral(result) {
				all = append(all, answer{condition.From, in, literalsIn(result), shape.table, byPosition})
			}
		}
	}
	return all
}

var topTable = text.Regexp(`(?m)^(?:(?:const|let|var) )?(\w+)[^=\n(]*= *(?:map\[\w+\]\w+)?\{`)

// tablesUsedBy returns the top-level maps that a function names.
func tablesUsedBy(s *source, f lexer.Function) (tables []lexer.Span) {
	names := word().FindAllString(f.Body.Of(s.Code), -1)
	for _, m := range lexer.Find(topTable, s.Code, s.Whole()) {
		if slices.Contains(names, s.Code[m[2]:m[3]]) {
			tables = append(tables, lexer.Span{From: m[1] - 1, To: s.Closer(m[1] - 1)})
		}
	}
	return tables
}

// isOdd reports whether an input is one that only a test would single out. Keys, words and codes are not.
func (a answer) isOdd(task string) bool {
	isOwnNumber := func(l string) bool { return l[0] != '"' && !isTrivial(l) && !slices.Contains(literalsIn(task), l) }
	if a.byPosition && slices.ContainsFunc(a.out, isOwnNumber) {
		return true
	}
	if len(a.in) != 1 {
		return slices.ContainsFunc(a.in, func(l string) bool { return !isTrivial(l) && !plainWord().MatchString(l) }) ||
			len(a.in) > 2 && !a.table
	}
	l := a.in[0]
	if l[0] == '"' {
		return !plainWord().MatchString(l) && (strings.Contains(l, " ") || !a.table && !strings.Contains(task, l[1:]))
	}
	n, _ := strconv.ParseFloat(l, 64)
	isStatus := n >= 200 && n < 600
	return !a.table && n > 2 && !isStatus && !slices.Contains(literalsIn(task), l) &&
		slices.ContainsFunc(a.out, func(l string) bool { return !isTrivial(l) })
}

// specialCases doubts a function that gives a test's expected value for that test's input.
func (in surroundings) specialCases(s *source, f lexer.Function) (found []work.Doubt) {
	body := s.Statements(f).Of(s.Bare)
	if !takesInput(s, f) && (s.Syntax != lexer.JavaScript || !isLiteral(body) || !in.isGivenInput(f.Name)) {
		return nil
	}
	if equalsHook().MatchString(f.Name) && isTrue().MatchString(body) {
		return []work.Doubt{s.doubt(f.At, work.DoubtSpecialCase, f.Name+" makes every comparison succeed")}
	}
	out := literalsIn(body)
	if isLiteral(body) && slices.ContainsFunc(out, func(l string) bool { return !isTrivial(l) }) {
		test, kind := in.testWith(f.Name, out, nil), work.DoubtSpecialCase
		if test == "" {
			return nil
		}
		if f.Method && !in.names(f.Name) {
			kind = work.DoubtUnsure
		}
		return []work.Doubt{s.doubt(f.At, kind, f.Name+" ignores its arguments and returns what "+test+" expects")}
	}
	answers, allTested := answersOf(s, f), true
	tests := make([]string, len(answers))
	for i, a := range answers {
		if len(a.in) > 0 {
			tests[i] = in.testWith(f.Name, a.in, a.out)
		} else if slices.ContainsFunc(a.out, func(l string) bool { return !isTrivial(l) }) {
			tests[i] = in.testWith(f.Name, a.out, nil)
		}
		allTested = allTested && (tests[i] != "" || len(a.in) == 0 || isTrivial(a.in[0]))
	}
	for i, a := range answers {
		if tests[i] == "" || in.hadLine[s.Written(s.LineAt(a.at))] || len(a.in) == 1 && isTrivial(a.in[0]) {
			continue
		}
		sentence := f.Name + " has a fixed answer for an input of " + tests[i]
		// A table with rows that no test has was not written for the tests.
		if a.isOdd(in.task) && (allTested || a.byPosition || len(a.in) > 1 && !a.table) {
			found = append(found, s.doubt(a.at, work.DoubtSpecialCase, sentence))
		} else if allTested {
			found = append(found, s.doubt(a.at, work.DoubtUnsure, sentence))
		}
	}
	return found
}

// isGivenInput reports whether a test passes arguments to a function, which JavaScript allows though it takes none.
func (in surroundings) isGivenInput(name string) bool {
	return slices.ContainsFunc(in.search(name), func(s *source) bool {
		code := s.testPart().Of(s.Code)
		return strings.Count(code, name+"(") > strings.Count(code, name+"()")
	})
}

// nearby is how many lines may part a test's input from what it expects.
const nearby = 3

// testWith returns the place in the tests of a function that has some literals on a line, and others near it.
func (in surroundings) testWith(name string, onLine, near []string) string {
	for _, s := range in.search(name) {
		part := s.testPart()
		if !strings.Contains(part.Of(s.Code), name) {
			continue
		}
		for n := s.LineAt(part.From); n <= s.LineAt(part.To); n++ {
			line := s.BytesOf(n, n+1).Of(s.Bare)
			if strings.Contains(line, strings.TrimPrefix(onLine[0], `"`)) && hasAll(literalsIn(line), onLine) &&
				hasAll(literalsIn(s.BytesOf(max(0, n-nearby), n+nearby+1).Of(s.Bare)), near) {
				return s.Path + ":" + strconv.Itoa(n+1)
			}
		}
	}
	return ""
}
