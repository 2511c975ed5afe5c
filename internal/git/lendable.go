package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Lendable refuses a checkout with uncommitted work, apart from the given files
// and new ones in .ralph. It returns the untracked paths that must be left alone.
func (r *Repo) Lendable(aside []string) (untouchable []string, err error) {
	status, err := r.shell.fields("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")
	var dirty []string
	leftovers := r.leftovers()
	for _, line := range status {
		letters, path := line[:2], line[3:]
		left := slices.IndexFunc(leftovers, func(leftover string) bool { return within(path, leftover) })
		switch {
		case slices.Contains(aside, path) && strings.ContainsAny(letters[:1], " ?"):
		case letters == "!!", letters == "??" && strings.HasPrefix(path, ".ralph/"):
			untouchable = append(untouchable, path)
		case letters == "??" && left >= 0:
			untouchable = append(untouchable, leftovers[left])
		default:
			dirty = append(dirty, path)
		}
	}
	hidden, hiddenErr := r.shell.hiddenFiles(false)
	if err := errors.Join(err, hiddenErr); err != nil {
		return nil, err
	}
	if dirty = slices.Concat(dirty, hidden["assume-unchanged"], hidden["skip-worktree"]); len(dirty) > 0 {
		return nil, fmt.Errorf("workspace = \"shared\" needs a clean checkout, and %w", (&checkout{r.shell, r.GitDir}).filesObstacle(dirty))
	}
	for _, state := range []string{"MERGE_HEAD", "rebase-merge", "rebase-apply"} {
		if exists(filepath.Join(r.GitDir, state)) {
			return nil, errors.New("workspace = \"shared\" needs a clean checkout, and you are in a merge or rebase; finish or abort it")
		}
	}
	return slices.Compact(untouchable), nil
}

// leftovers are the paths that were no part of the work when the checkout was
// last given back. The branch may not ignore them, or not yet: an agent adds a
// folder to .gitignore and fills it, say. They do not make the checkout dirty.
func (r *Repo) leftovers() []string {
	data, _ := os.ReadFile(r.loanMeta() + ".left") // there is none before the first loan
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 })
}

func (w *Worktree) noteLeftovers() error {
	sh, err := w.excluding(w.shell(), nil)
	if err != nil {
		return err
	}
	status, err := sh.fields("status", "--porcelain", "-z", "--ignored=matching", "--no-renames")
	left := slices.Concat(w.repo.leftovers(), w.Made)
	for _, line := range status {
		if path, ignored := strings.CutPrefix(line, "!! "); ignored {
			left = append(left, path)
		}
	}
	left = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(left))), func(path string) bool { return !exists(filepath.Join(w.Path, path)) })
	return errors.Join(err, os.WriteFile(w.meta+".left", []byte(strings.Join(left, "\x00")), 0o666))
}

// refuseOverwriting protects the user's ignored files from a tree that tracks them.
func (w *Worktree) refuseOverwriting(tree string) error {
	changes, err := w.repo.Changes(w.Loan.Commit, tree)
	for _, c := range changes {
		theirs := func(path string) bool { return within(c.Path, path) || within(path, c.Path+"/") }
		if c.Old.Absent() && slices.ContainsFunc(w.Made, theirs) && exists(filepath.Join(w.Path, c.Path)) {
			return fmt.Errorf("the work would replace your file %s, which git does not track; move it out of the checkout", c.Path)
		}
	}
	return err
}
