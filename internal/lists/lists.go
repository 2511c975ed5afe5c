// Package lists joins what two sides have added at one place in a changelog or a
// like list. There the order means little, so keeping both is no guess. In code it would be.
package lists

import (
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/manifest"
	"ralph/internal/text"
)

var (
	// A changelog's name may have a version or a language in it.
	changelog = text.Regexp(`(?i)(^|/)(change[-_]?log|changes|history|news|release[-_]?notes|releases|whats[-_]?new|` +
		`authors|contributors|credits|thanks)` +
		`(([-_.](v?\d[\dx.]*|unreleased)|\.[a-z]{2}([-_][a-z]{2,4})?)?\.(md|markdown|mdx|rst|txt|adoc|org))?$`)
	// In lower case and with no markup, most of those names may as well be a script's or data's.
	ambiguous = text.Regexp(`(^|/)[a-z]([^/.]*|[^/]*\.txt)$`)
	customary = text.Regexp(`(^|/)(debian/changelog|changelog\.txt)$`)
	noList    = text.Regexp(`(?i)(^|/)((testdata|_*(fixtures?|snapshots)_*)/|(bin|scripts)/[^/.]+$)`)

	document     = text.Regexp(`(?i)\.(md|markdown|mdx|rst|adoc)$`)
	ignoreFile   = text.Regexp(`(^|/)\.\w+ignore$`)
	requirements = text.Regexp(`(^|/)(\w+[-_])?requirements(/[\w.-]+|[\w.-]*)\.(txt|in)$`)

	item        = text.Regexp(`^\s*([-*+] |\|.*\|\s*$)`)
	requirement = text.Regexp(`^[A-Za-z0-9][\w.-]*`)
)

// MayHold reports whether a file's name allows it to be, or to hold, a list.
func MayHold(file string) bool {
	return !noList().MatchString(file) && (changelog().MatchString(file) || document().MatchString(file) ||
		ignoreFile().MatchString(file) || requirements().MatchString(file))
}

// IsChangelog reports whether a file's name leaves no doubt that all of it is a list, under headings.
func IsChangelog(file string) bool {
	return changelog().MatchString(file) && MayHold(file) &&
		(!ambiguous().MatchString(file) || customary().MatchString(file))
}

// finish returns a file's text, and reports whether that may be a list.
func finish(file string, c *git.Conflicted, lines []string) (string, bool) {
	whole := c.Text(lines)
	return whole, MayHold(file) && !isScript(whole)
}

func isScript(whole string) bool { return strings.HasPrefix(strings.TrimPrefix(whole, git.BOM), "#!") }

// Join resolves a file's conflicts. It reports false unless each is two additions to a list.
func Join(file string, c *git.Conflicted) (string, bool) {
	m, joined := newMarkup(file), slices.Clone(c.Start)
	for _, h := range c.Hunks {
		ours, theirs := h.Ours, h.Theirs
		if len(h.Base) > 0 || !m.areEntries(joined, ours, theirs) {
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
	return finish(file, c, joined)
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

func (m *markup) startsItem(lines []string) bool {
	first := firstText(lines)
	return item().MatchString(first) && m.mark(first) == ""
}

// areEntries reports whether two additions after some lines are to a list.
func (m *markup) areEntries(before, ours, theirs []string) bool {
	file, added := m.file, withoutBlanks(slices.Concat(ours, theirs))
	switch {
	case m.inCode(before, ours) || m.inCode(before, theirs):
		return false
	case m.ext == ".mdx" && (m.hasJSX(ours) || m.hasJSX(theirs)):
		return false
	case m.hasSections:
		return true
	case ignoreFile().MatchString(file): // an exception depends on the order
		return !slices.ContainsFunc(added, func(line string) bool { return line[0] == '!' })
	case requirements().MatchString(file):
		wanted := map[string]string{}
		for _, line := range added {
			pkg := manifest.PlainName(requirement().FindString(line))
			if pkg == "" || wanted[pkg] != "" && wanted[pkg] != line || strings.Contains(line, `\`) {
				return false
			}
			wanted[pkg] = line
		}
		return true
	}
	isProse := func(line string) bool { return !item().MatchString(line) && !strings.HasPrefix(line, "  ") }
	return m.startsItem(ours) && m.startsItem(theirs) && !slices.ContainsFunc(added, isProse)
}
