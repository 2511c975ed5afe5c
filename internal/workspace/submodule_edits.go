package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/work"
)

func (s *stage) declaresSubmodule(path string) bool {
	return nameOfModule(readModules(s.w.repo.Cmd, s.tree+":.gitmodules"), path) != ""
}

// laidOut returns a submodule as the workspace was given it. A new one has just its path.
func (w *Workspace) laidOut(path string) submodule {
	if at := slices.IndexFunc(w.Submodules, func(sub submodule) bool { return sub.Path == path }); at >= 0 {
		return w.Submodules[at]
	}
	return submodule{Path: path}
}

// headOf returns the commit that a submodule is on, or "".
func (s *stage) headOf(path string) string {
	if !s.w.isFolder(path) || !git.Exists(s.w.file(path+"/.git")) {
		return ""
	}
	head, _ := s.w.theirs(s.ctx, path+"/").Line("rev-parse", "--quiet", "--verify", "HEAD")
	return head
}

// movedSubmodules returns those that are now on another commit. One that has
// stayed is at whatever commit the index has.
func (s *stage) movedSubmodules() (moved []git.Change) {
	for i, e := range s.submodules {
		if head := s.headOf(e.Path); head != "" && head != e.ID && head != s.w.laidOut(e.Path).Commit {
			s.submodules[i].ID = head
			moved = append(moved, git.Change{Path: e.Path, New: git.Submodule(head)})
		}
	}
	return moved
}

// editedSubmodules lists those with edits, or on a commit that no other clone
// could fetch. It takes such a commit out of the work.
func (s *stage) editedSubmodules() (edited []string, err error) {
	var undo []git.Change
	for _, c := range s.changes {
		if c.New.IsSubmodule() && s.isUnpublished(c) {
			edited, undo = append(edited, c.Path), append(undo, c.Undone())
		}
	}
	all := s.submodules.Paths()
	for _, sub := range s.w.Submodules {
		if sub.Nested {
			all = append(all, sub.Path)
		}
	}
	for _, path := range all {
		if !slices.Contains(edited, path) && (s.hasEdits(s.w.laidOut(path)) || s.ownCommits(path) != nil || s.isUndeclared(path)) {
			edited = append(edited, path)
		}
	}
	if undo != nil {
		err = s.write(undo)
	}
	return edited, err
}

func (s *stage) isUnpublished(c git.Change) bool {
	return s.headOf(c.Path) != "" && s.unpublished(c.Path, c.New.ID) != nil // with no repository, the checks must fetch it
}

// unpublished lists the commits in a submodule that neither its remote nor its mirror is known to have.
func (s *stage) unpublished(path string, from ...string) []string {
	known := ""
	if sub := s.w.laidOut(path); sub.Commit != "" {
		known = "^" + sub.Commit + "\n"
		tags, _ := s.w.repo.Cmd.WithEnv("GIT_DIR=" + cmp.Or(sub.Mirror, filepath.Join(s.w.file(path), ".git"))).Refs("refs/tags/")
		for _, tag := range tags {
			known += "^" + tag.ID + "\n"
		}
	}
	args := slices.Concat([]string{"rev-list", "--ignore-missing", "--stdin"}, from, []string{"--not", "--remotes"})
	out, _ := s.w.theirs(s.ctx, path+"/").WithStdin([]byte(known)).Line(args...)
	if out == "" {
		return nil
	}
	return strings.Fields(out)
}

// ownCommits lists what the agent has committed or stashed in a submodule, wherever it is now.
func (s *stage) ownCommits(path string) []string {
	if s.w.Loan != nil || !s.w.isFolder(path) || !git.Exists(s.w.file(path+"/.git/logs")) {
		return nil
	}
	return s.unpublished(path, "--all")
}

// keepOwnCommits saves the files of each of them. Their history is another repository's.
func (s *stage) keepOwnCommits(path string) error {
	for _, commit := range s.ownCommits(path) {
		theirs := s.w.theirs(s.ctx, path+"/")
		tree, err := theirs.Line("rev-parse", commit+"^{tree}")
		if err == nil {
			err = s.copyObjects(theirs, tree+"\n")
		}
		if err == nil {
			_, _, err = s.keep(tree, "-"+string(work.OmittedSubmodule))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isUndeclared reports whether the agent has set about making plain files of a submodule.
func (s *stage) isUndeclared(path string) bool {
	sub := s.w.laidOut(path)
	return sub.Mirror != "" && !sub.Nested && s.w.isFolder(path) && s.headOf(path) == "" && !s.declaresSubmodule(path)
}

// hasEdits compares a submodule's files with its commit. When in doubt it says yes.
func (s *stage) hasEdits(sub submodule) (edited bool) {
	w, folder := s.w, sub.Path+"/"
	if entries, _ := os.ReadDir(w.file(sub.Path)); !w.isFolder(sub.Path) || len(entries) == 0 {
		return false
	}
	head, objects := sub.Commit, filepath.Join(sub.Mirror, "objects")
	if own := s.headOf(sub.Path); own != "" {
		head = own
		objects, _ = w.theirs(s.ctx, folder).Line("rev-parse", "--path-format=absolute", "--git-path", "objects")
	}
	cmd := w.filesCmd(s.ctx, folder).WithEnv("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quotePath(objects))
	err := cmd.WithScratchIndex(func(cmd git.Cmd, index string) (err error) {
		_ = git.CopyIndex(w.indexOf(folder), index) // it spares reading each file
		if err := cmd.Run("read-tree", "--reset", "--no-recurse-submodules", head); err != nil {
			return err
		}
		if cmd, err = w.ignoring(cmd, index+".exclude", below(folder, s.never)); err != nil {
			return err
		}
		files, err := cmd.Fields("ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard")
		edited = slices.ContainsFunc(files, func(line string) bool {
			file, isNew := strings.CutPrefix(line, "? ")
			return !isNew || !w.isBuilt(folder+file) && !slices.Contains(outputTypes, filepath.Ext(file))
		})
		return err
	})
	return edited || err != nil
}
