package text

import (
	"regexp"
	"sync"
)

// A Pattern is compiled on first use, since every command and every keeper
// pays for package initialisation.
type Pattern func() *regexp.Regexp

// Regexp returns the pattern for an expression that is known to be sound.
func Regexp(expr string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
