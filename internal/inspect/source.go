package inspect

import (
	"slices"
	"strings"

	"ralph/internal/lexer"
)

// source is one version of a file. Its own methods know about tests.
type source struct{ *lexer.Source }

func lex(file, contents string) *source { return lexAs(lexer.SyntaxOf(file), file, contents) }

func lexAs(x *lexer.Syntax, file, contents string) *source {
	return &source{lexer.Read(x, file, contents)}
}

// longestSource bounds the files whose structure is read for doubts. No person writes a longer one.
const longestSource = 1 << 20

func (s *source) finding(offset int, what string) Finding {
	line := s.LineAt(offset)
	return Finding{s.Path, line + 1, what, s.Written(line)}
}

// squeeze drops all white space.
func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

// gained returns the findings in a new version that the old one did not have. One may be reworded.
func gained(before, after []Finding) []Finding {
	if len(after) <= len(before) {
		return nil
	}
	for _, had := range before {
		if i := slices.IndexFunc(after, func(f Finding) bool { return f.Text == had.Text }); i >= 0 {
			after = slices.Delete(after, i, i+1)
		}
	}
	return after
}
