package toolchain

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"ralph/internal/text"
)

// tree is a repository's files, each of which is read at most once.
type tree struct {
	files   fs.FS
	entries map[string][]fs.DirEntry
	texts   map[string]string
}

func newTree(files fs.FS) *tree {
	return &tree{files, map[string][]fs.DirEntry{}, map[string]string{}}
}

func (t *tree) list(dir string) []fs.DirEntry {
	if _, known := t.entries[dir]; !known {
		t.entries[dir], _ = fs.ReadDir(t.files, dir) // what cannot be read holds no project
	}
	return t.entries[dir]
}

func (t *tree) read(file string) string {
	if _, known := t.texts[file]; !known {
		data, _ := fs.ReadFile(t.files, file)
		source, _ := text.Decode(data)
		t.texts[file] = strings.ReplaceAll(source, "\r\n", "\n")
	}
	return t.texts[file]
}

// find returns the paths below dir that match any of some patterns, in the patterns' order.
func (t *tree) find(dir, patterns string) (found []string) {
	for pattern := range strings.FieldsSeq(patterns) {
		first, rest, nested := strings.Cut(pattern, "/")
		for entry := range matching(t.list(dir), first) {
			switch name := entry.Name(); {
			case !nested:
				found = append(found, path.Join(dir, name))
			case entry.IsDir() && (first == name || name[0] != '.' && name != "node_modules"):
				found = append(found, t.find(path.Join(dir, name), rest)...)
			}
		}
	}
	return found
}

// matching yields those of a folder's sorted entries that match a pattern. Each folder is asked for hundreds
// of patterns, so their fixed start and end rule out most names first.
func matching(entries []fs.DirEntry, pattern string) iter.Seq[fs.DirEntry] {
	start, end := pattern, ""
	if at := strings.IndexAny(pattern, `*?[\`); at >= 0 {
		start, end = pattern[:at], pattern[strings.LastIndexAny(pattern, `*?]\`)+1:]
	}
	return func(yield func(fs.DirEntry) bool) {
		byName := func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) }
		from, _ := slices.BinarySearchFunc(entries, start, byName)
		for _, entry := range entries[from:] {
			if name := entry.Name(); !strings.HasPrefix(name, start) {
				return
			} else if !strings.HasSuffix(name, end) {
				continue
			} else if matches, _ := path.Match(pattern, name); matches && !yield(entry) {
				return
			}
		}
	}
}

var (
	// notProjects hold code that is borrowed, built or only shown, or that needs a device or a running service.
	notProjects = text.Regexp(`(?i)^([._-].*|node_modules|vendor|third[-_]?party|extern(al)?|deps|venv|` +
		`build(Src|-logic)?|dist|out|target|te?mp|(example|sample|demo|template|fixture|doc|script|tool|test|spec)s?|` +
		`playground|testdata|documentation|website|bench(es|marks?)?|fuzz|e2e|.*[-_]e2e|contrib|hack|archived?|` +
		`support|android|ios|deploy(ments?)?|infra(structure)?|terraform|charts?|helm|docker)$`)
	// groups hold one project in each of their folders.
	groups = strings.Fields("apps packages services libs modules projects crates components src")
)

// subfolders returns those that may hold a project.
func (t *tree) subfolders() (dirs []string) {
	inside := func(parent string) (dirs []string) {
		for _, entry := range t.list(parent) {
			if entry.IsDir() && !notProjects().MatchString(entry.Name()) {
				dirs = append(dirs, path.Join(parent, entry.Name()))
			}
		}
		return dirs
	}
	for _, dir := range inside(".") {
		dirs = append(dirs, dir)
		namesIt := func(file string) bool { return strings.Contains(t.read(file), dir+"/*") }
		if slices.Contains(groups, dir) || slices.ContainsFunc(t.find(".", "package.json pnpm-workspace.yaml"), namesIt) {
			dirs = append(dirs, inside(dir)...)
		}
	}
	return dirs
}

// A clue says whether something is true of a folder, and which file shows it, if one does.
type clue func(t *tree, dir string) (file string, found bool)

// firstFile is the clue of the first file to match some patterns and pass a test.
func firstFile(patterns string, passes func(t *tree, file string) bool) clue {
	return func(t *tree, dir string) (string, bool) {
		for _, file := range t.find(dir, patterns) {
			if passes(t, file) {
				return file, true
			}
		}
		return "", false
	}
}

func file(patterns string) clue { return firstFile(patterns, func(*tree, string) bool { return true }) }

func holds(patterns, expression string) clue {
	words := text.Regexp(expression)
	return firstFile(patterns, func(t *tree, file string) bool { return words().MatchString(t.read(file)) })
}

func executable(name string) clue {
	return firstFile(name, func(t *tree, file string) bool {
		return slices.ContainsFunc(t.list(path.Dir(file)), func(entry fs.DirEntry) bool {
			if entry.Name() != name {
				return false
			}
			info, err := entry.Info()
			return err == nil && info.Mode()&0o100 != 0
		})
	})
}

func several(patterns string) clue {
	return func(t *tree, dir string) (string, bool) { return "", len(t.find(dir, patterns)) > 1 }
}

func atTop(_ *tree, dir string) (string, bool) { return "", dir == "." }

// above looks from a subfolder at the top.
func above(c clue) clue {
	return func(t *tree, dir string) (string, bool) {
		if dir == "." {
			return "", false
		}
		return c(t, ".")
	}
}

func near(c clue) clue { return anyOf(c, above(c)) }

func not(c clue) clue {
	return func(t *tree, dir string) (string, bool) {
		_, found := c(t, dir)
		return "", !found
	}
}

// given is a clue whose file is not the one to tell the user of.
func given(c clue) clue { return not(not(c)) }

func anyOf(clues ...clue) clue {
	return func(t *tree, dir string) (string, bool) {
		for _, c := range clues {
			if file, found := c(t, dir); found {
				return file, true
			}
		}
		return "", false
	}
}

// all gives the file of the first clue.
func all(first clue, others ...clue) clue {
	return func(t *tree, dir string) (string, bool) {
		file, found := first(t, dir)
		fails := func(c clue) bool { return !c.fits(t, dir) }
		return file, found && !slices.ContainsFunc(others, fails)
	}
}

func (c clue) fits(t *tree, dir string) bool {
	_, found := c(t, dir)
	return found
}
