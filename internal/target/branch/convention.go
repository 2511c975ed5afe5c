package branch

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"ralph/internal/git"
	"ralph/internal/inspect"
	"ralph/internal/text"
)

// prefixStyle is a way to start a subject.
type prefixStyle int

const (
	noPrefix    prefixStyle = iota
	typePrefix              // Conventional Commits: "fix(auth): …"
	areaPrefix              // "auth: …"
	areaBracket             // "[auth] …"
)

// convention is how a repository words its subjects. The zero value leaves a title as it is.
type convention struct {
	prefix   prefixStyle
	areas    []string        // or scopes, the latest first; none if most subjects have none
	first    func(rune) rune // the case of the first word after any prefix; nil if there is no habit
	examples []string
}

// Each style's pattern gives the area, and then the rest. The first that enough subjects have wins.
var prefixStyles = []struct {
	style   prefixStyle
	least   int
	pattern text.Pattern
}{
	{typePrefix, 2, text.Regexp(
		`^(?:feat|fix|docs|tests?|refactor|perf|chore|build|ci|style|revert)(?:\(([^()]+)\))?!?: +(\S.*)`)},
	{areaPrefix, 3, text.Regexp(`^([\w./*-]+)(?:, ?[\w./*-]+)*: +(\S.*)`)},
	{areaBracket, 3, text.Regexp(`^\[([\w./ -]+)\] +(\S.*)`)},
}

var (
	// Nobody chose the wording of these, and no ticket's number could be made up.
	generated = text.Regexp(`^(Revert "|Merge |fixup! |squash! |ralph plan: |Bump \S+ from )`)
	ticket    = text.Regexp(`^([A-Za-z]+-?)?\d+$`)
)

// recentSubjects returns those of a branch's last commits that ralph did not make, the latest first.
func recentSubjects(repo *git.Repo, branch string) []string {
	tip, _ := repo.Tip(branch)
	subjects, _ := repo.Cmd.Fields("log", "-z", "-50", "--no-merges", "--no-show-signature", "--format=%s",
		"--invert-grep", "--grep=^Ralph-Task: ", cmp.Or(tip, "HEAD"), "--") // with no history there is no convention
	return slices.DeleteFunc(subjects, generated().MatchString)
}

func most(part, whole int) bool { return 5*part >= 3*whole }

func conventionOf(subjects []string) convention {
	for _, s := range prefixStyles {
		c := convention{prefix: s.style}
		var rests []string
		for _, subject := range subjects {
			m := s.pattern().FindStringSubmatch(subject)
			if m == nil || s.style != typePrefix && ticket().MatchString(m[1]) {
				continue
			}
			rests = append(rests, m[2])
			if m[1] != "" {
				c.areas = append(c.areas, m[1])
			}
			if len(c.examples) < 5 {
				c.examples = append(c.examples, text.Line(subject, 100))
			}
		}
		if len(rests) >= s.least && most(len(rests), len(subjects)) {
			c.first = caseOf(rests)
			if 2*len(c.areas) < len(rests) {
				c.areas = nil
			}
			return c
		}
	}
	if len(subjects) < 5 { // a first few, such as "init", are no habit
		return convention{}
	}
	return convention{first: caseOf(subjects)}
}

func caseOf(subjects []string) func(rune) rune {
	count := func(is func(rune) bool) int {
		other := func(s string) bool { return strings.IndexFunc(s, is) != 0 }
		return len(slices.DeleteFunc(slices.Clone(subjects), other))
	}
	switch {
	case most(count(unicode.IsLower), len(subjects)):
		return unicode.ToLower
	case most(count(unicode.IsUpper), len(subjects)):
		return unicode.ToUpper
	}
	return nil
}

var plainWord = text.Regexp(`^\pL\p{Ll}*(\s|$)`) // unlike API or parse_args, whose case is their own

// subject words a title. Changed returns the files of the work.
func (c convention) subject(title string, changed func() []string) string {
	for _, s := range prefixStyles {
		if s.style == c.prefix && s.pattern().MatchString(title) {
			return title
		}
	}
	if c.first != nil && plainWord().MatchString(title) {
		title = mapFirst(c.first, title)
	}
	if c.prefix == noPrefix {
		return title
	}
	title = strings.TrimSuffix(title, ".")
	files := changed()
	area := c.knownArea(files)
	switch {
	case c.prefix == areaPrefix:
		return cmp.Or(area, c.newArea(files)) + ": " + title
	case c.prefix == areaBracket:
		return "[" + cmp.Or(area, c.newArea(files)) + "] " + title
	case area != "":
		area = "(" + area + ")"
	}
	return typeOf(title, files) + area + ": " + title
}

// knownArea returns the area in the history that names the most files, by a folder or by the file's own name.
func (c convention) knownArea(files []string) (best string) {
	highest := 0
	for _, area := range c.areas {
		n := 0
		for _, file := range files {
			if strings.Contains(strings.ToLower("/"+withoutExt(file)+"/"), strings.ToLower("/"+area+"/")) || file == area {
				n++
			}
		}
		if n > highest || n == highest && n > 0 && len(area) > len(best) {
			best, highest = area, n
		}
	}
	return best
}

// newArea names the folder that has the most files, as fully as the history does, or a file at the top.
func (c convention) newArea(files []string) string {
	whole := slices.ContainsFunc(c.areas, func(area string) bool { return strings.Contains(area, "/") })
	best, counts := "all", map[string]int{}
	for _, file := range files {
		area := path.Dir(file)
		if area == "." {
			area = cmp.Or(withoutExt(file), file)
		} else if !whole {
			area = path.Base(area)
		}
		weight := 1
		if roleOf(file) == "" { // tests and docs mostly go with code
			weight = len(files) + 1
		}
		counts[area] += weight
		if counts[area] > counts[best] {
			best = area
		}
	}
	return text.Line(best, 40)
}

func withoutExt(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

var typesByVerb = map[string]string{
	"fix": "fix", "repair": "fix", "correct": "fix", "mend": "fix", "prevent": "fix", "stop": "fix", "avoid": "fix",
	"refactor": "refactor", "rename": "refactor", "extract": "refactor", "move": "refactor", "simplify": "refactor",
	"split": "refactor", "tidy": "refactor", "clean": "refactor", "speed": "perf", "optimise": "perf", "optimize": "perf",
	"bump": "chore", "upgrade": "chore", "document": "docs", "test": "test",
}

// typeOf guesses a Conventional Commit's type from what the files are, or else from the title's verb.
func typeOf(title string, files []string) string {
	if len(files) == 0 {
		return "chore"
	}
	roles := make([]string, len(files))
	for i, file := range files {
		roles[i] = roleOf(file)
	}
	if len(slices.Compact(roles)) == 1 && roles[0] != "" {
		return roles[0]
	}
	verb, _, _ := strings.Cut(strings.ToLower(title), " ")
	return cmp.Or(typesByVerb[verb], "feat")
}

// roleOf returns the Conventional Commit's type for a change to just this file, or "" for code.
func roleOf(file string) string {
	switch inspect.KindOf(file) {
	case inspect.Test:
		return "test"
	case inspect.NotCode:
		return "docs"
	}
	return ""
}
