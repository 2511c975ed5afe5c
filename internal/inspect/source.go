package inspect

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
)

// A syntax says how a language writes comments and strings.
type syntax struct {
	hash      bool   // comments start with #, and not with // or /*
	quotes    string // that open a string
	multiline string // those of the quotes whose strings may span lines
	triple    bool   // it has """ strings
	char      bool   // ' opens one character, or nothing
}

var (
	golang     = &syntax{quotes: "\"`", multiline: "`", char: true}
	javascript = &syntax{quotes: jsQuotes, multiline: "`"}
	python     = &syntax{hash: true, quotes: `"'`, triple: true}
	rust       = &syntax{quotes: `"`, multiline: `"`, char: true}
	likeC      = &syntax{quotes: `"`, triple: true, char: true}
	php        = &syntax{quotes: `"'`, multiline: `"'`}
	ruby       = &syntax{hash: true, quotes: `"'`, triple: true}
	shell      = &syntax{hash: true, quotes: `"'`, multiline: `"'`}
)

func syntaxOf(file string) *syntax {
	switch strings.TrimPrefix(path.Ext(file), ".") {
	case "go":
		return golang
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts":
		return javascript
	case "py", "pyi":
		return python
	case "rs":
		return rust
	case "java", "kt", "scala", "cs", "swift", "c", "h", "cc", "cpp", "cxx", "hpp":
		return likeC
	case "php":
		return php
	case "rb", "ex", "exs":
		return ruby
	case "sh", "bash", "bats":
		return shell
	}
	return nil
}

// longestSource bounds the files whose structure is read for doubts. No person writes a longer one.
const longestSource = 1 << 20

// A span is the bytes or lines from one place up to another.
type span struct{ from, to int }

func (s span) of(text string) string { return text[s.from:s.to] }
func (s span) has(at int) bool       { return s.from <= at && at < s.to }

// source is one version of a file, in three forms that have the same offsets.
type source struct {
	path              string
	syntax            *syntax
	text              string
	bare              string // with comments blanked
	code              string // with strings blanked too
	lines             []string
	starts            []int // of the lines, and one past the end
	comments, strings []span
	closers           map[int]int
}

func lex(file, contents string) *source { return lexAs(syntaxOf(file), file, contents) }

func lexAs(x *syntax, file, contents string) *source {
	s := &source{path: file, syntax: x, text: contents, starts: []int{0}}
	bare, code := []byte(contents), []byte(contents)
	for i := 0; x != nil && i < len(contents); {
		if n := x.comment(contents, i); n > 0 {
			s.comments = append(s.comments, span{i, i + n})
			copy(bare[i:], blank(contents[i:i+n]))
			copy(code[i:], bare[i:i+n])
			i += n
		} else if n := x.literal(contents, i); n > 0 {
			s.strings = append(s.strings, span{i, i + n})
			copy(code[i:], blank(contents[i:i+n]))
			i += n
		} else {
			i++
		}
	}
	s.bare, s.code = string(bare), string(code)
	s.lines = strings.Split(s.code, "\n")
	for _, line := range s.lines {
		s.starts = append(s.starts, s.starts[len(s.starts)-1]+len(line)+1)
	}
	return s
}

// comment returns the length of the one that starts at i, if any. Go's directives are code.
func (x *syntax) comment(s string, i int) int {
	rest := s[i:]
	switch {
	case x.hash && rest[0] == '#' && (x == python || i == 0 || strings.IndexByte(" \t\n", s[i-1]) >= 0),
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
func (x *syntax) literal(s string, i int) int {
	rest, quote := s[i:], s[i]
	switch {
	case quote == '/' && x == javascript:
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
	case x == golang && quote == '`', x == shell && quote == '\'':
		return through(rest, 1, rest[:1])
	case x == rust && strings.HasSuffix(strings.TrimRight(s[:i], "#"), "r"):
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

// lineAt counts from 0.
func (s *source) lineAt(offset int) int {
	next, _ := slices.BinarySearch(s.starts, offset+1)
	return next - 1
}

// bytesOf returns where some lines are.
func (s *source) bytesOf(first, end int) span {
	return span{s.starts[first], s.starts[min(end, len(s.lines))] - 1}
}

func (s *source) written(line int) string {
	return strings.TrimSpace(s.bytesOf(line, line+1).of(s.text))
}

func (s *source) finding(offset int, what string) Finding {
	line := s.lineAt(offset)
	return Finding{s.path, line + 1, what, s.written(line)}
}

// closer returns the offset of the bracket that closes the one at open, or else the end.
func (s *source) closer(open int) int {
	if s.closers == nil {
		s.closers = map[int]int{}
		var opened []int
		for i := range len(s.code) {
			switch s.code[i] {
			case '(', '[', '{':
				opened = append(opened, i)
			case ')', ']', '}':
				if last := len(opened) - 1; last >= 0 {
					s.closers[opened[last]], opened = i, opened[:last]
				}
			}
		}
	}
	if at, closed := s.closers[open]; closed {
		return at
	}
	return len(s.code)
}

// heads returns the lines that open the blocks around an offset, the innermost
// first, down to the line top. What comes before the offset on its line is one.
func (s *source) heads(offset, top int) (heads []string) {
	line := s.lineAt(offset)
	if before := strings.TrimSpace(s.code[s.starts[line]:offset]); before != "" && !strings.HasSuffix(before, ";") &&
		line >= top {
		heads = append(heads, strings.TrimSpace(s.bare[s.starts[line]:offset]))
	}
	for n, depth := line-1, indent(s.lines[line]); n >= top && depth > 0; n-- {
		if code := strings.TrimSpace(s.lines[n]); code != "" && code[0] != ')' && indent(s.lines[n]) < depth {
			heads, depth = append(heads, strings.TrimSpace(s.bytesOf(n, n+1).of(s.bare))), indent(s.lines[n])
		}
	}
	return heads
}

var controlFlow = text.Regexp(`^(?:\}\s*)?(?:if|elif|else|try|except|catch|finally|for|while|with|unless)\b`)

// inFunction reports whether any of some heads is more than control flow.
func inFunction(heads []string) bool {
	return slices.ContainsFunc(heads, func(head string) bool { return !controlFlow().MatchString(head) })
}

// find returns the matches in a part of one of a source's forms, with offsets from the start of the file.
func find(pattern text.Pattern, form string, part span) [][]int {
	matches := pattern().FindAllStringSubmatchIndex(part.of(form), -1)
	for _, m := range matches {
		for i := range m {
			if m[i] >= 0 {
				m[i] += part.from
			}
		}
	}
	return matches
}

func (s *source) whole() span { return span{0, len(s.text)} }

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
