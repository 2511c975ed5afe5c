package evidence

import (
	"strings"

	"ralph/internal/text"
)

var (
	rustModule = text.Regexp(`(?m)^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub(?:\(\w+\))? )?mod \w+ \{`)
	rustTest   = text.Regexp(`#\[(?:cfg\((?:all\()?test|(?:\w+::)*(?:test|rstest))\b`)
)

// splitRust parts a file into its code and the module of tests that ends it, if
// one does. Tests that stand anywhere else, and doc tests, stay with the code.
func splitRust(source string) (code, tests string) {
	at := rustModule().FindStringIndex(source)
	if at == nil {
		return source, ""
	}
	if _, after, closed := strings.Cut(source[at[1]:], "\n}"); !closed || strings.TrimSpace(after) != "" {
		return source, ""
	}
	return source[:at[0]], source[at[0]:]
}
