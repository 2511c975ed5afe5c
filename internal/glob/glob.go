// Package glob matches paths as .gitignore does.
package glob

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether a pattern covers a path. A folder stands for all that it
// holds, and a name with no slash before its end matches at any depth.
func Match(pattern, file string) bool {
	if pattern = strings.TrimSuffix(pattern, "/"); !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = braces.Replace(strings.TrimPrefix(path.Clean(pattern), "/"))
	if strings.HasSuffix(pattern, "/**") { // what is inside, and no file of that name
		pattern += "/*"
	}
	file = strings.TrimSuffix(file, "/")
	return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
}

// braces escapes what doublestar, unlike git, takes for alternatives. It steps over what is escaped already.
var braces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`)

// Any reports whether any of the patterns covers a path.
func Any(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, file) })
}

var escapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, ` `, `\ `, "\n", "?")

// Literal returns the patterns that match just these paths.
func Literal(paths []string) []string {
	patterns := make([]string, len(paths))
	for i, path := range paths {
		patterns[i] = "/" + escapes.Replace(path)
	}
	return patterns
}
