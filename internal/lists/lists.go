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
	changelog = text.Regexp(`(?i)(^|/)(change[-_]?log|changes|history|news|release[-_]?notes|releases|whats[-_]?new|` +
		`authors|contributors|credits|thanks)(\.(md|markdown|rst|txt|adoc))?$`)
	document     = text.Regexp(`(?i)\.(md|markdown|rst|adoc)$`)
	ignoreFile   = text.Regexp(`(^|/)\.\w+ignore$`)
	requirements = text.Regexp(`(^|/)(\w+[-_])?requirements(/[\w.-]+|[\w.-]*)\.(txt|in)$`)

	item        = text.Regexp(`^\s*([-*+] |\|.*\|\s*$)`)
	requirement = text.Regexp(`^[A-Za-z0-9][\w.-]*`)
	separators  = text.Regexp(`[-_.]+`)
)

// MayHold reports whether a file's name allows it to be, or to hold, a list.
func MayHold(file string) bool {
	return changelog().MatchString(file) || document().MatchString(file) ||
		ignoreFile().MatchString(file) || requirements().MatchString(file)
}

// Join resolves a file's conflicts. It reports false unless each is two additions to a list.
func Join(file string, c *git.Conflicted) (string, bool) {
	joined := slices.Clone(c.Start)
	if !MayHold(file) || len(joined) > 0 && strings.HasPrefix(joined[0], "#!") {
		return "", false
	}
	m := &markup{ext: strings.ToLower(path.Ext(file)), hasSections: changelog().MatchString(file)}
	for _, h := range c.Hunks {
		ours, theirs := h.Ours, h.Theirs
		if len(h.Base) > 0 || m.inCode(joined, ours) || m.inCode(joined, theirs) || !areEntries(file, ours, theirs) {
			return "", false
		}
		atTop := len(joined) == 0 || isBlank(joined[len(joined)-1]) || m.endsWithHeading(joined)
		if atTop && len(h.After) > 0 && !isBlank(h.After[0]) { // as if they had come one after the other
			ours, theirs = theirs, ours
		}
		both, ok := m.combine(joined, ours, theirs, h.After)
		if !ok {
			return "", false
		}
		joined = append(append(joined, both...), h.After...)
	}
	return strings.Join(joined, ""), true
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// firstText returns the first line that is not blank, if there is one.
func firstText(lines []string) string {
	for _, line := range lines {
		if !isBlank(line) {
			return line
		}
	}
	return ""
}

func startsItem(lines []string) bool { return item().MatchString(firstText(lines)) }

func areEntries(file string, ours, theirs []string) bool {
	added := slices.DeleteFunc(slices.Concat(ours, theirs), isBlank)
	switch {
	case changelog().MatchString(file):
		return true
	case ignoreFile().MatchString(file): // an exception depends on the order
		return !slices.ContainsFunc(added, func(line string) bool { return line[0] == '!' })
	case requirements().MatchString(file):
		wanted := map[string]string{}
		for _, line := range added {
			pkg := separators().ReplaceAllString(strings.ToLower(requirement().FindString(line)), "-")
			if pkg == "" || wanted[pkg] != "" && wanted[pkg] != line || strings.Contains(line, `\`) {
				return false
			}
			wanted[pkg] = line
		}
		return true
	}
	isProse := func(line string) bool { return !item().MatchString(line) && !strings.HasPrefix(line, "  ") }
	return startsItem(ours) && startsItem(theirs) && !slices.ContainsFunc(added, isProse)
}
