package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/text"
)

// Lendable refuses a checkout with uncommitted work, apart from the given files
// and new ones in .ralph.
func (s *Shared) Lendable(aside []string) error {
	return s.Landing(func() error {
		_, _, err := s.inspect(aside)
		return err
	})
}

var fullStatus = []string{"status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames"}

// inspect is Lendable, and returns the untracked paths that must be left alone.
func (s *Shared) inspect(aside []string) (untouchable []string, submodules []submodule, err error) {
	status, err := s.repo.Cmd.Fields(fullStatus...)
	index, indexErr := s.repo.Cmd.ReadIndex()
	if err := errors.Join(err, indexErr); err != nil {
		return nil, nil, err
	}
	dirty, leftovers := index.Only(git.Staged.Hidden).Paths(), s.leftovers()
	for _, line := range status {
		code, path := line[:2], line[3:]
		left := slices.IndexFunc(leftovers, func(leftover string) bool { return git.Within(path, leftover) })
		switch {
		case slices.Contains(aside, path) && strings.ContainsAny(code[:1], " ?"):
		case code == "!!", code == "??" && strings.HasPrefix(path, ".ralph/"):
			untouchable = append(untouchable, path)
		case code == "??" && left >= 0:
			untouchable = append(untouchable, leftovers[left])
		default:
			dirty = append(dirty, path)
		}
	}
	const needs = `workspace = "shared" needs a clean checkout, and you `
	if slices.Sort(dirty); len(dirty) > 0 {
		files := text.Files(slices.Compact(dirty))
		return nil, nil, fmt.Errorf(needs+"have uncommitted changes in %s; commit or move them", files)
	}
	merging, err := s.repo.Resolve("MERGE_HEAD")
	if err != nil || merging != "" || slices.ContainsFunc(s.unfinished(), git.Exists) {
		return nil, nil, cmp.Or(err, errors.New(needs+"are in a merge, rebase or cherry-pick; finish or abort it"))
	}
	for _, e := range index.Only(func(e git.Staged) bool { return e.IsSubmodule() }) {
		submodules = append(submodules, submodule{Path: e.Path, Commit: e.ID})
	}
	return slices.Compact(untouchable), submodules, nil
}

// unfinished lists the folders that git keeps during a rebase or a series of picks. Only its prose tells of those.
func (s *Shared) unfinished() []string {
	return []string{s.repo.RebaseMerge, s.repo.RebaseApply, s.repo.Sequencer}
}

// leftovers are the paths that were no part of the work when the checkout was
// last given back. The branch may not ignore them, or not yet: an agent adds a
// folder to .gitignore and fills it, say. They do not make the checkout dirty.
func (s *Shared) leftovers() []string {
	data, _ := os.ReadFile(s.meta() + ".left") // there is none before the first loan
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 })
}

func (s *Shared) noteLeftovers(w *Workspace) error {
	cmd, err := w.ignoring(s.cmd(), s.meta()+".exclude", nil)
	if err != nil {
		return err
	}
	// The index has all the work, so whatever else is there is no part of it.
	status, err := cmd.Fields(fullStatus...)
	left := slices.Concat(s.leftovers(), w.Made)
	for _, line := range status {
		if line[0] == '!' || line[0] == '?' && !slices.Contains(w.Loan.Aside, line[3:]) {
			left = append(left, line[3:])
		}
	}
	slices.Sort(left)
	left = slices.DeleteFunc(slices.Compact(left), func(path string) bool { return !w.dir.Has(path) })
	return errors.Join(err, os.WriteFile(s.meta()+".left", []byte(strings.Join(left, "\x00")), 0o600))
}

// refuseOverwriting protects the user's ignored files, and their submodules, from a tree that has files there.
func (s *Shared) refuseOverwriting(w *Workspace, tree string) error {
	changes, err := s.repo.Changes(w.Loan.Commit, tree)
	for _, c := range changes {
		theirs := func(path string) bool { return git.Within(c.Path, path) || git.Within(path, c.Path+"/") }
		replacesSubmodule := c.Old.IsSubmodule() && c.New.IsFile() && w.dir.Has(c.Path+"/.git")
		if replacesSubmodule || c.Old.Absent() && slices.ContainsFunc(w.Made, theirs) && w.dir.Has(c.Path) {
			return fmt.Errorf("the work would replace your file %s, which git does not track; "+
				"move it out of the checkout", c.Path)
		}
	}
	return err
}
