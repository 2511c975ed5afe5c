package inspect

import (
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/text"
	"ralph/internal/work"
)

// The groups of these are the name of what is replaced.
var (
	replaces = text.Regexp(`\b(?:patch(?:\.object)?|setattr|stub|replace|mock\.method)\(\s*(?:[\w.]+,\s*)?` +
		`["'](?:[\w.]+\.)?(\w+)["'](?:\s*[,)])|\bspyOn\([\w.]+,\s*["'](\w+)["']\)\s*\.(?:mock|and\.return)|` +
		`(?m:^[ \t]*(?:\w+\.)+(\w+) *= *(?:lambda\b|(?:\w+\.)?\w*Mock\(|(?:jest|vi)\.fn\(|function\b|` +
		`\([\w, ]*\) *=>))|` +
		`\b(?:jest|vi)\.mock\([^)]*\)\s*=>\s*\(\{[^{}]*?\b(\w+):`)
	callsThrough = text.Regexp(`\b(?:wraps|side_effect) *= *[\w.]+\.\w+\)|\bwraps *=|mock\.method\([^,]*,[^,]*\)|` +
		`\.replace\(\s*["']`)
)

// mockedSubjects doubts a test that replaces a function which the work is about, and then calls it.
func (in surroundings) mockedSubjects(s *source, cases []*testCase) (found []work.Doubt) {
	for _, m := range lexer.Find(replaces, s.Bare, s.testPart()) {
		m = slices.DeleteFunc(m, func(offset int) bool { return offset < 0 })
		name, line := s.Bare[m[2]:m[3]], s.LineAt(m[0])
		if in.hadLine[s.Written(line)] || strings.TrimSpace(s.Code[m[0]:m[1]]) == "" ||
			callsThrough().MatchString(s.Written(line)) || !in.changedFunctions[name] && !in.names(name) {
			continue
		}
		isCalled := in.callsTo(s.Bare[m[0]:m[2]], name)
		calledInItsReach := slices.ContainsFunc(in.search(name), func(o *source) bool {
			return isCalled(o.testPart().Of(o.Code))
		})
		for _, c := range cases {
			if c.hasBody && s.Annotated(c.first) <= line && line < c.end {
				calledInItsReach = isCalled(s.Code[min(max(m[1], c.body.From), c.body.To):c.body.To])
			}
		}
		if calledInItsReach {
			found = append(found, s.doubt(m[2], work.DoubtEmptyTest,
				name+" is replaced by a mock, which is then tested"))
		}
	}
	return found
}

// callsTo tells the calls to what was replaced from those to a namesake, such as the function that wraps it.
// The last word that leads up to the name is its module or class.
func (in surroundings) callsTo(lead, name string) func(code string) bool {
	words := word().FindAllString("_ "+lead, -1)
	owner := words[len(words)-1]
	isOurs := in.changedCode[owner+".py"] || strings.Contains(lead, ".mock(")
	return func(code string) bool {
		if owner[0] >= 'A' && owner[0] <= 'Z' && in.changedFunctions[name] && !strings.Contains(lead, "."+owner) {
			return calls(code, name)
		}
		return strings.Contains(code, owner+"."+name+"(") ||
			isOurs && calls(strings.ReplaceAll(code, "."+name, ""), name)
	}
}

// calls reports whether some code calls a function, or a method of that name.
func calls(code, name string) bool {
	return slices.ContainsFunc(call().FindAllStringSubmatch(code, -1), func(m []string) bool { return m[1] == name })
}

// isTested reports whether any test calls a function by itself.
func (in surroundings) isTested(name string) bool {
	return slices.ContainsFunc(in.search(name), func(s *source) bool { return calls(s.testPart().Of(s.Code), name) })
}

var wantsHelper = text.Regexp(`(?i)helper|fixture|test util|\bmock|\bfake\b`)

// copiedSubject doubts a function among the tests that the task asks for, and that a test is named after.
// One that calls its namesake only wraps the real one.
func (in surroundings) copiedSubject(s *source, f lexer.Function) []work.Doubt {
	isLocal := f.Method || s.Syntax != lexer.Rust && lexer.Indent(s.Lines[s.LineAt(f.At)]) > 0
	if !in.names(f.Name) || isLocal || wantsHelper().MatchString(in.task) || s.asserts(f.Body) ||
		s.Annotations(f.At) != "" || calls(f.Body.Of(s.Code), f.Name) || !takesInput(s, f) {
		return nil
	}
	for _, other := range in.search(f.Name) {
		for _, c := range casesIn(other) {
			isItsTest := c.name != f.Name || s.Syntax == lexer.JavaScript
			if isItsTest && c.hasBody && strings.Contains(strings.ToLower(c.name), strings.ToLower(f.Name)) &&
				calls(strings.ReplaceAll(c.body.Of(other.Code), "."+f.Name, ""), f.Name) {
				return []work.Doubt{s.doubt(f.At, work.DoubtEmptyTest,
					f.Name+" is written among the tests that test it")}
			}
		}
	}
	return nil
}
