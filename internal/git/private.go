package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// private lists the paths that ralph or setup put in the worktree.
func (w *Worktree) private() []string {
	return slices.Concat(w.Copied, w.Made, w.untouchedAside(), []string{Outbox})
}

// isNoWork reports whether a change must not land, though it has been staged.
func (w *Worktree) isNoWork(c Change, private []string) bool {
	return c.Old.Absent() && w.isPrivate(c.Path, private) || slices.Contains(w.Overlaid, c.Path) || w.isUnpublished(c)
}

func (w *Worktree) isPrivate(path string, private []string) bool {
	return slices.ContainsFunc(private, func(p string) bool { return within(path, p) }) || w.isBuilt(path) ||
		slices.ContainsFunc(w.Folders, func(pattern string) bool {
			return strings.HasPrefix("/"+path, pattern) || !strings.HasPrefix(pattern, "/") && strings.Contains("/"+path, "/"+pattern)
		})
}

// isBuilt knows the output of Python, Cargo and Maven, wherever it is, for a
// project that has no .gitignore yet.
func (w *Worktree) isBuilt(path string) bool {
	project, _, inTarget := strings.Cut(path, "/target/")
	return strings.Contains("/"+path, "/__pycache__/") ||
		inTarget && (exists(filepath.Join(w.Path, project, "Cargo.toml")) || exists(filepath.Join(w.Path, project, "pom.xml")))
}

// IgnoredFiles lists the files in the checkout that git ignores, apart from
// those in ignored folders.
func (r *Repo) IgnoredFiles() []string {
	paths, _ := r.shell.fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") // only for advice
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "/") })
}

// within reports whether path is other, or is below it if other ends in a slash.
func within(path, other string) bool {
	return path == other || strings.HasSuffix(other, "/") && strings.HasPrefix(path, other)
}

// excluding makes git ignore the worktree's dependency folders and the given
// paths, as well as all that the user's own excludes file names.
func (w *Worktree) excluding(sh shell, paths []string) (shell, error) {
	return w.excludingVia(w.meta+".exclude", sh, paths)
}

func (w *Worktree) excludingVia(file string, sh shell, paths []string) (shell, error) {
	patterns := slices.Concat([]string{w.repo.userExcludes()}, w.Folders, literalPatterns(paths))
	sh, wanted := sh.withConfig("core.excludesFile="+file), strings.Join(patterns, "\n")+"\n"
	if there, _ := os.ReadFile(file); string(there) == wanted {
		return sh, nil
	}
	return sh, os.WriteFile(file, []byte(wanted), 0o666)
}

func (r *Repo) readUserExcludes() string {
	file, _ := r.shell.line("config", "--type=path", "core.excludesFile")
	switch config := os.Getenv("XDG_CONFIG_HOME"); {
	case file != "" && !filepath.IsAbs(file):
		file = filepath.Join(r.Checkout, file)
	case file == "" && config != "":
		file = filepath.Join(config, "git", "ignore")
	case file == "":
		file = filepath.Join(os.Getenv("HOME"), ".config", "git", "ignore")
	}
	patterns, _ := os.ReadFile(file) // like git, take a missing file as an empty one
	return string(patterns)
}

var patternEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, ` `, `\ `, "\n", "?")

// literalPatterns returns gitignore patterns that match just these paths.
func literalPatterns(paths []string) []string {
	patterns := make([]string, len(paths))
	for i, path := range paths {
		patterns[i] = "/" + patternEscapes.Replace(path)
	}
	return patterns
}
