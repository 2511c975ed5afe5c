package lexer

import (
	"slices"
	"strings"

	"ralph/internal/text"
)

// Closer returns the offset of the bracket that closes the one at open, or else the end.
func (s *Source) Closer(open int) int {
	if s.closers == nil {
		s.closers = map[int]int{}
		var opened []int
		for i := range len(s.Code) {
			switch s.Code[i] {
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
	return len(s.Code)
}

// Heads returns the lines that open the blocks around an offset, the innermost
// first, down to the line top. What comes before the offset on its line is one.
func (s *Source) Heads(offset, top int) (heads []string) {
	line := s.LineAt(offset)
	if before := strings.TrimSpace(s.Code[s.Starts[line]:offset]); before != "" && !strings.HasSuffix(before, ";") &&
		line >= top {
		heads = append(heads, strings.TrimSpace(s.Bare[s.Starts[line]:offset]))
	}
	for n, depth := line-1, Indent(s.Lines[line]); n >= top && depth > 0; n-- {
		if code := strings.TrimSpace(s.Lines[n]); code != "" && code[0] != ')' && Indent(s.Lines[n]) < depth {
			heads, depth = append(heads, strings.TrimSpace(s.BytesOf(n, n+1).Of(s.Bare))), Indent(s.Lines[n])
		}
	}
	return heads
}

var controlFlow = text.Regexp(`^(?:\}\s*)?(?:if|elif|else|try|except|catch|finally|for|while|with|unless)\b`)

// InFunction reports whether any of some heads is more than control flow.
func InFunction(heads []string) bool {
	return slices.ContainsFunc(heads, func(head string) bool { return !controlFlow().MatchString(head) })
}

// BlockEnd goes by indentation to the line after the block that starts at first.
// An annotation's block is that of the declaration under it.
func BlockEnd(lines []string, first int) int {
	depth, annotating := Indent(lines[first]), isAnnotation(lines[first])
	for i := first + 1; i < len(lines); i++ {
		switch line := strings.TrimSpace(lines[i]); {
		case line == "", Indent(lines[i]) > depth, strings.ContainsAny(line[:1], ")]{"):
		case annotating:
			annotating = isAnnotation(line)
		default:
			return i
		}
	}
	return len(lines)
}

// Indent counts the spaces and tabs that start a line.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isAnnotation(line string) bool {
	line = strings.TrimSpace(line)
	return (strings.HasPrefix(line, "@") || strings.HasPrefix(line, "#[")) &&
		!strings.HasSuffix(line, "{") && !strings.HasSuffix(line, "}")
}
