// Package lists joins what two sides have added at one place in a changelog or a
// like list. There the order means little, so keeping both is no guess. In code it would be.
package lists

import (
	"path"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/text"
)

var (
	changelog = text.Regexp(`(?i)^(change[-_]?log|changes|history|news|release[-_]?notes|releases|whats[-_]?new|` +
		`authors|contributors|credits|thanks)(\.(md|markdown|rst|txt|adoc))?$`)
	document     = text.Regexp(`(?i)\.(md|markdown|rst|adoc)$`)
	ignoreFile   = text.Regexp(`^\.\w+ignore$`)
	requirements = text.Regexp(`^requirements[\w.-]*\.txt$`)

	item        = text.Regexp(`^\s*([-*+] |\|.*\|\s*$)`)
	heading     = text.Regexp(`^(#{1,6} |={1,6} |[-=~^]{3,}\s*$)`)
	fence       = text.Regexp("^\\s*(```|~~~)")
	requirement = text.Regexp(`^[A-Za-z0-9][\w.-]*`)
)

// MayHold reports whether a file's name allows it to be, or to hold, a list.
func MayHold(file string) bool {
	name := path.Base(file)
	return changelog().MatchString(name) || document().MatchString(name) ||
		ignoreFile().MatchString(name) || requirements().MatchString(name)
}

// Join resolves a file's conflicts. It reports false unless each is two additions to a list.
func Join(file string, c *git.Conflicted) (string, bool) {
	name, joined := path.Base(file), slices.Clone(c.Start)
	if !MayHold(file) || len(joined) > 0 && strings.HasPrefix(joined[0], "#!") {
		return "", false
	}
	for _, h := range c.Hunks {
		ours, theirs := h.Ours, h.Theirs
		if len(h.Base) > 0 || inCode(joined) || !areEntries(name, ours, theirs) {
			return "", false
		}
		atTop := len(joined) == 0 || isBlank(joined[len(joined)-1]) || isHeading(joined[len(joined)-1])
		if atTop && len(h.After) > 0 && !isBlank(h.After[0]) { // as if they had come one after the other
			ours, theirs = theirs, ours
		}
		both, ok := combine(ours, theirs, changelog().MatchString(name))
		if !ok {
			return "", false
		}
		joined = append(append(joined, both...), h.After...)
	}
	return strings.Join(joined, ""), true
}

func isBlank(line string) bool   { return strings.TrimSpace(line) == "" }
func isHeading(line string) bool { return heading().MatchString(line) }

// inCode reports whether the lines end inside a fenced block.
func inCode(lines []string) (inside bool) {
	for _, line := range lines {
		inside = inside != fence().MatchString(line)
	}
	return inside
}

func areEntries(name string, ours, theirs []string) bool {
	added := slices.DeleteFunc(slices.Concat(ours, theirs), isBlank)
	switch {
	case changelog().MatchString(name):
		return true
	case ignoreFile().MatchString(name): // an exception depends on the order
		return !slices.ContainsFunc(added, func(line string) bool { return line[0] == '!' })
	case requirements().MatchString(name):
		wanted := map[string]string{}
		for _, line := range added {
			pkg := strings.ToLower(requirement().FindString(line))
			if pkg == "" || wanted[pkg] != "" && wanted[pkg] != line || strings.Contains(line, `\`) {
				return false
			}
			wanted[pkg] = line
		}
		return true
	}
	isProse := func(line string) bool { return !item().MatchString(line) && !strings.HasPrefix(line, "  ") }
	startsItem := func(side []string) bool {
		return item().MatchString(strings.TrimLeft(strings.Join(side[:min(1, len(side))], ""), "\r\n"))
	}
	return startsItem(ours) && startsItem(theirs) && !slices.ContainsFunc(added, isProse)
}

// combine has once what both additions start with, such as a new heading.
// It reports false if either order would put an entry under the other's heading.
func combine(first, second []string, hasSections bool) ([]string, bool) {
	same := 0
	for same < min(len(first), len(second)) && first[same] == second[same] {
		same++
	}
	start, first, second := first[:same], first[same:], second[same:]
	follows := func(first, second []string) bool {
		rest := slices.DeleteFunc(slices.Clone(second), isBlank)
		opensSection := len(rest) == 0 || isHeading(rest[0]) || len(rest) > 1 && isUnderline(rest[1])
		return !hasSections || opensSection || !slices.ContainsFunc(first, isHeading)
	}
	if !follows(first, second) {
		first, second = second, first
	}
	isTight := len(first) > 1 && len(second) > 1 && item().MatchString(first[0]) && item().MatchString(second[0])
	if isTight && isBlank(first[len(first)-1]) && isBlank(second[len(second)-1]) { // one blank line ends the list
		first = first[:len(first)-1]
	}
	return slices.Concat(start, first, second), follows(first, second) && !inCode(start)
}

func isUnderline(line string) bool {
	return isHeading(line) && !strings.Contains(strings.TrimSpace(line), " ")
}
