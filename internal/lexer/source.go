// Package lexer reads the text of a program in any of a dozen languages, just far enough to tell
// code from comments and strings, and to find its blocks and functions. It accepts any input.
package lexer

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
)

// Syntax says how a language writes comments and strings.
type Syntax struct {
	hash      bool   // comments start with #, and not with // or /*
	quotes    string // that open a string
	multiline string // those of the quotes whose strings may span lines
	triple    bool   // it has """ strings
	char      bool   // ' opens one character, or nothing
}

// Quotes are those that open a string in any of the languages.
const Quotes = "\"'`"

// The languages. Go, JavaScript, Python and Rust are read with the most care.
var (
	Go         = &Syntax{quotes: "\"`", multiline: "`", char: true}
	JavaScript = &Syntax{quotes: Quotes, multiline: "`"}
	Python     = &Syntax{hash: true, quotes: `"'`, triple: true}
	Rust       = &Syntax{quotes: `"`, multiline: `"`, char: true}
	likeC      = &Syntax{quotes: `"`, triple: true, char: true}
	php        = &Syntax{quotes: `"'`, multiline: `"'`}
	Ruby       = &Syntax{hash: true, quotes: `"'`, triple: true}
	Shell      = &Syntax{hash: true, quotes: `"'`, multiline: `"'`}
)

// SyntaxOf goes by a file's extension, and returns nil for one that it does not know.
func SyntaxOf(file string) *Syntax {
	switch strings.TrimPrefix(path.Ext(file), ".") {
	case "go":
		return Go
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts":
		return JavaScript
	case "py", "pyi":
		return Python
	case "rs":
		return Rust
	case "java", "kt", "scala", "cs", "swift", "c", "h", "cc", "cpp", "cxx", "hpp":
		return likeC
	case "php":
		return php
	case "rb", "ex", "exs":
		return Ruby
	case "sh", "bash", "bats":
		return Shell
	}
	return nil
}

// Span is the bytes or lines from one place up to another.
type Span struct{ From, To int }

// Of returns that part of a text.
func (s Span) Of(text string) string { return text[s.From:s.To] }

// Has reports whether a place is in it.
func (s Span) Has(at int) bool { return s.From <= at && at < s.To }

// Source is one version of a file, in three forms that have the same offsets.
type Source struct {
	Path              string
	Syntax            *Syntax
	Text              string
	Bare              string // with comments blanked
	Code              string // with strings blanked too
	Lines             []string
	Starts            []int // of the lines, and one past the end
	Comments, Strings []Span
	closers           map[int]int
}

// Read takes a nil syntax for plain text.
func Read(x *Syntax, file, contents string) *Source {
	s := &Source{Path: file, Syntax: x, Text: contents, Starts: []int{0}}
	bare, code := []byte(contents), []byte(contents)
	for i := 0; x != nil && i < len(contents); {
		if n := x.comment(contents, i); n > 0 {
			s.Comments = append(s.Comments, Span{From: i, To: i + n})
			copy(bare[i:], Blank(contents[i:i+n]))
			copy(code[i:], bare[i:i+n])
			i += n
		} else if n := x.literal(contents, i); n > 0 {
			s.Strings = append(s.Strings, Span{From: i, To: i + n})
			copy(code[i:], Blank(contents[i:i+n]))
			i += n
		} else {
			i++
		}
	}
	s.Bare, s.Code = string(bare), string(code)
	s.Lines = strings.Split(s.Code, "\n")
	for _, line := range s.Lines {
		s.Starts = append(s.Starts, s.Starts[len(s.Starts)-1]+len(line)+1)
	}
	return s
}

// comment returns the length of the one that starts at i, if any. Go's directives are code.
func (x *Syntax) comment(s string, i int) int {
	rest := s[i:]
	switch {
	case x.hash && rest[0] == '#' && (x == Python || i == 0 || strings.IndexByte(" \t\n", s[i-1]) >= 0),
		!x.hash && strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "//go:") &&
			!strings.HasSuffix(s[:i], "http:") && !strings.HasSuffix(s[:i], "https:"):
		line, _, _ := strings.Cut(rest, "\n")
		return len(line)
	case !x.hash && strings.HasPrefix(rest, "/*"):
		return through(rest, 2, "*/")
	}
	return 0
}

var (
	character     = text.Regexp(`^'(?:\\.[^'\n]{0,8}|[^'\\\n])'`)
	regexpLiteral = text.Regexp(`^/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+/`)
)

// literal returns the length of the string, character or regular expression that starts at i, if any.
func (x *Syntax) literal(s string, i int) int {
	rest, quote := s[i:], s[i]
	switch {
	case quote == '/' && x == JavaScript:
		if before := strings.TrimRight(s[:i], " \t\n"); before != "" &&
			(strings.IndexByte("(,=:[!&|?;{", before[len(before)-1]) >= 0 || strings.HasSuffix(before, "return")) {
			return len(regexpLiteral().FindString(rest))
		}
		return 0
	case quote == '\'' && x.char:
		return len(character().FindString(rest))
	case strings.IndexByte(x.quotes, quote) < 0:
		return 0
	case x.triple && len(rest) > 2 && rest[1] == quote && rest[2] == quote:
		return through(rest, 3, rest[:3])
	case x == Go && quote == '`', x == Shell && quote == '\'':
		return through(rest, 1, rest[:1])
	case x == Rust && strings.HasSuffix(strings.TrimRight(s[:i], "#"), "r"):
		return through(rest, 1, `"`+s[len(strings.TrimRight(s[:i], "#")):i])
	}
	for n := 1; n < len(rest) && (rest[n] != '\n' || strings.IndexByte(x.multiline, quote) >= 0); n++ {
		switch rest[n] {
		case '\\':
			n++
		case quote:
			return n + 1
		}
	}
	return 0
}

// through returns the length of s up to and with the first end after from, or else 0.
func through(s string, from int, end string) int {
	if n := strings.Index(s[from:], end); n >= 0 {
		return from + n + len(end)
	}
	return 0
}

// LineAt counts from 0.
func (s *Source) LineAt(offset int) int {
	next, _ := slices.BinarySearch(s.Starts, offset+1)
	return next - 1
}

// BytesOf returns where some lines are.
func (s *Source) BytesOf(first, end int) Span {
	return Span{From: s.Starts[first], To: s.Starts[min(end, len(s.Lines))] - 1}
}

// Written returns a line as it is in the file, less the space around it.
func (s *Source) Written(line int) string {
	return strings.TrimSpace(s.BytesOf(line, line+1).Of(s.Text))
}

// Whole returns the span of all its bytes.
func (s *Source) Whole() Span { return Span{From: 0, To: len(s.Text)} }

// Blank empties a comment or a string, and keeps every offset and line.
func Blank(literal string) string {
	blanked := []byte(literal)
	for i, b := range blanked {
		if b != '\n' {
			blanked[i] = ' '
		}
	}
	if quote := literal[0]; strings.IndexByte(Quotes, quote) >= 0 {
		blanked[0] = quote
		if !strings.Contains(literal, "\n") { // in the margin, it would end a block
			blanked[len(blanked)-1] = quote
		} else if end := len(blanked) - 1; quote == '`' && blanked[end-1] != '\n' {
			blanked[end] = quote
		}
	}
	return string(blanked)
}

// CommentsIn returns the comments and docstrings in a part, a line each.
func (s *Source) CommentsIn(part Span) string {
	var all strings.Builder
	for _, c := range s.Comments {
		if part.Has(c.From) {
			all.WriteString(c.Of(s.Text) + "\n")
		}
	}
	for _, c := range s.Strings {
		if part.Has(c.From) && strings.HasPrefix(c.Of(s.Text), `"""`) {
			all.WriteString(c.Of(s.Text) + "\n")
		}
	}
	return all.String()
}

// Find returns the matches in a part of one of a source's forms, with offsets from the start of the file.
func Find(pattern text.Pattern, form string, part Span) [][]int {
	matches := pattern().FindAllStringSubmatchIndex(part.Of(form), -1)
	for _, m := range matches {
		for i := range m {
			if m[i] >= 0 {
				m[i] += part.From
			}
		}
	}
	return matches
}
