package plan

import (
	"strings"

	"ralph/internal/text"
)

// maxPrefix bounds the indentation and markers that the parser sees on a line,
// and so the nesting, in which its time is quadratic.
const maxPrefix = 200

// forParser rewrites a line so that the parser finds the structure that was meant.
func forParser(s string) string {
	s = plainSpaces(s)
	// CommonMark would not let "2. [ ]" follow a paragraph, nor nest text indented
	// by two under it, and people write both. Under a wider number than these,
	// aligned text would turn into code.
	if b, ok := parseBox(s); ok && len(b.bullet) <= len("100.") {
		s = b.indent + "- [ ] " + b.title
	}
	// After an empty item and a blank line, goldmark closes the lists around it too.
	if prefixLength(s) == len(s) && emptyItem().MatchString(s) {
		s = strings.TrimRight(s, " ") + " filler"
	}
	if prefix, keep := prefixLength(s), len("-->"); prefix > maxPrefix+keep {
		s = s[:maxPrefix] + s[prefix-keep:]
	}
	return s
}

var emptyItem = text.Regexp(`(^|[ >])([-*+]|\d+[.)]) *$`)

func prefixLength(s string) int {
	return len(s) - len(strings.TrimLeft(s, " >-*+.)0123456789"))
}

var metadataLine = text.Regexp(`^["']?[\pL_][\pL\pN_.-]*["']?\s*[:=]`)

// frontMatter returns how many lines of YAML or TOML the file starts with. A
// rule with no key below it is only a rule.
func frontMatter(lines []line) int {
	trimmed := func(i int) string { return strings.TrimRight(lines[i].text, " \t") }
	if len(lines) == 0 || trimmed(0) != "---" && trimmed(0) != "+++" {
		return 0
	}
	hasKey := false
	for i := 1; i < len(lines); i++ {
		s := trimmed(i)
		switch {
		case hasKey && (s == trimmed(0) || s == "..."):
			return i + 1
		case metadataLine().MatchString(s):
			hasKey = true
		case !hasKey && s != "" && s[0] != '#':
			return 0
		}
	}
	return 0
}
