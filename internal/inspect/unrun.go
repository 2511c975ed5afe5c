package inspect

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/lexer"
	"ralph/internal/work"
)

// Unrun is a new file of tests that cannot pass on the old code. If the checks pass there, they do not run it.
type Unrun struct {
	Doubt work.Doubt
	// Peers are the old files of tests in its language: those in its folder, or else all.
	Peers []string
}

// Unrun returns the first file that calls a function whose name the old code did not have, or nil.
// It leaves out a file with skips, which have doubts of their own.
func (d *Diff) Unrun() (*Unrun, error) {
	var tests []*source
	functions := map[string]bool{}
	for f := range d.files {
		if lexer.SyntaxOf(f.Path) == nil || len(f.New) > longestSource || fixture().MatchString(f.Path) {
			continue
		}
		s, hasSkips := lex(f.Path, f.New), func(c *testCase) bool { return len(c.skips) > 0 }
		if KindOf(f.Path) == Code {
			for _, function := range s.Functions() {
				functions[function.Name] = true
			}
		} else if f.Added && KindOf(f.Path) == Test && s.asserts(s.Whole()) &&
			!slices.ContainsFunc(casesIn(s), hasSkips) {
			tests = append(tests, s)
		}
	}
	searches := 0
	for _, s := range tests {
		for _, m := range lexer.Find(call, s.Code, s.Whole()) {
			name := s.Code[m[2]:m[3]]
			if !functions[name] || searches == mostSearches {
				continue
			}
			if functions[name], searches = false, searches+1; len(d.searchIn(d.From, name)) == 0 {
				sentence := "the checks do not run this file: they pass without " + name + ", which it calls"
				return &Unrun{s.doubt(m[2], work.DoubtEmptyTest, sentence), d.peersOf(s.Path)}, d.err
			}
		}
	}
	return nil, d.err
}

func (d *Diff) peersOf(file string) []string {
	all, beside := []string(nil), []string(nil)
	for _, name := range d.oldPaths(".") {
		if KindOf(name) != Test || fixture().MatchString(name) || lexer.SyntaxOf(name) != lexer.SyntaxOf(file) ||
			strings.HasPrefix(path.Base(name), "__") {
			continue
		}
		if all = append(all, name); path.Dir(name) == path.Dir(file) {
			beside = append(beside, name)
		}
	}
	if len(beside) > 0 {
		return beside
	}
	return all
}
