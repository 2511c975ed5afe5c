package workspace

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
)

// In format 1, workspaces were worktrees of the user's repository. One with a
// claim is saved by its run like any other, and goes when the claim does.

// removeWorktrees removes those that have no claim, and git's entries for any
// that are gone or belong to another copy of the repository.
func (p *Pool) removeWorktrees() (err error) {
	for path := range p.worktrees() {
		w, openErr := p.TryOpen(path)
		if errors.Is(openErr, ErrForeign) {
			err = errors.Join(err, p.forgetWorktree(path))
		}
		if openErr != nil {
			continue
		}
		if w.Claim == nil && w.Role == "" {
			err = errors.Join(err, w.Remove())
		}
		w.Close()
	}
	return err
}

// Worktrees lists those that are left.
func (p *Pool) Worktrees() []string { return slices.Collect(maps.Keys(p.worktrees())) }

// worktrees maps the folders of ralph's worktrees to git's entries for them.
func (p *Pool) worktrees() map[string]string {
	all := map[string]string{}
	entries, _ := filepath.Glob(filepath.Join(globEscapes.Replace(p.repo.Common), "worktrees", slotPrefix+"*"))
	for _, entry := range entries {
		link, _ := os.ReadFile(filepath.Join(entry, "gitdir"))
		path := filepath.Dir(strings.TrimSpace(string(link)))
		if !filepath.IsAbs(path) {
			path = filepath.Join(entry, path)
		}
		pool := filepath.Dir(path)
		if own, _ := filepath.EvalSymlinks(p.Dir); pool == own {
			all[filepath.Join(p.Dir, filepath.Base(path))] = entry
		} else if pool == p.Dir || filepath.Base(filepath.Dir(pool)) == "ralph" && git.Exists(path+lockSuffix) {
			all[path] = entry
		}
	}
	for _, path := range p.Paths() {
		if rec, _ := readRecord(path); rec.GitDir != "" && all[path] == "" {
			all[path] = ""
		}
	}
	return all
}

var globEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// forgetWorktree takes a folder off git's list, if it is on it.
func (p *Pool) forgetWorktree(path string) error {
	err := os.RemoveAll(p.worktrees()[path])
	_ = os.Remove(filepath.Join(p.repo.Common, "worktrees")) // as git does, if that was the last
	if !p.Foreign(path) {
		err = errors.Join(err, os.RemoveAll(path+".exclude"), os.RemoveAll(path+".nested"))
	}
	return err
}
