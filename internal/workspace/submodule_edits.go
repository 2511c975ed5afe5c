package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/work"
	"ralph/internal/workspace/output"
)

// stagedSubmodules tells what the agent has done to the submodules of a stage.
type stagedSubmodules struct {
	w       *Workspace
	stage   *stage
	entries git.Index // as they are in the stage's tree
}

func (m *stagedSubmodules) isDeclared(path string) bool {
	return nameOfModule(m.w.repo.Cmd.ReadConfig("--blob", m.stage.tree+":.gitmodules"), path) != ""
}

// laidOut returns a submodule as the workspace was given it. A new one has just its path.
func (m *stagedSubmodules) laidOut(path string) submodule {
	if at := slices.IndexFunc(m.w.Submodules, func(sub submodule) bool { return sub.Path == path }); at >= 0 {
		return m.w.Submodules[at]
	}
	return submodule{Path: path}
}

// headOf returns the commit that a submodule is on, or "".
func (m *stagedSubmodules) headOf(path string) string {
	if !m.w.dir.IsFolder(path) || !m.w.dir.Has(path+"/.git") {
		return ""
	}
	head, _ := m.stage.theirs(path+"/").Line("rev-parse", "--quiet", "--verify", "HEAD")
	return head
}

// moved returns those that are now on another commit. One that has
// stayed is at whatever commit the index has.
func (m *stagedSubmodules) moved() (moved []git.Change) {
	for i, e := range m.entries {
		if head := m.headOf(e.Path); head != "" && head != e.ID && head != m.laidOut(e.Path).Commit {
			m.entries[i].ID = head
			moved = append(moved, git.Change{Path: e.Path, New: git.Submodule(head)})
		}
	}
	return moved
}

// edited lists those with edits, or on a commit that no other clone
// could fetch. It takes such a commit out of the work.
func (m *stagedSubmodules) edited() (edited []string, err error) {
	var undo []git.Change
	for _, c := range m.stage.changes {
		// With no repository, the checks must fetch it.
		if c.New.IsSubmodule() && m.headOf(c.Path) != "" && len(m.unpublished(c.Path, c.New.ID)) > 0 {
			edited, undo = append(edited, c.Path), append(undo, c)
		}
	}
	all := m.entries.Paths()
	for _, sub := range m.w.Submodules {
		if sub.Nested {
			all = append(all, sub.Path)
		}
	}
	for _, path := range all {
		if !slices.Contains(edited, path) &&
			(m.hasEdits(m.laidOut(path)) || len(m.ownCommits(path)) > 0 || m.isUndeclared(path)) {
			edited = append(edited, path)
		}
	}
	if undo != nil {
		err = m.stage.write(git.Undone(undo))
	}
	return edited, err
}

// unpublished lists the commits in a submodule that neither its remote nor its mirror is known to have.
func (m *stagedSubmodules) unpublished(path, from string) []string {
	known := ""
	if sub := m.laidOut(path); sub.Commit != "" {
		known = "^" + sub.Commit + "\n"
		gitDir := cmp.Or(sub.Mirror, m.w.dir.Join(path+"/.git"))
		tags, _ := m.w.repo.Cmd.WithEnv("GIT_DIR=" + gitDir).Refs("refs/tags/")
		for _, tag := range tags {
			known += "^" + tag.ID + "\n"
		}
	}
	theirs := m.stage.theirs(path + "/").WithStdin([]byte(known))
	out, _ := theirs.Line("rev-list", "--ignore-missing", "--stdin", from, "--not", "--remotes")
	return strings.Fields(out)
}

// ownCommits lists what the agent has committed or stashed in a submodule, wherever it is now.
func (m *stagedSubmodules) ownCommits(path string) []string {
	if m.w.Loan != nil || !m.w.dir.IsFolder(path) || !m.w.dir.Has(path+"/.git/logs") {
		return nil
	}
	return m.unpublished(path, "--all")
}

// keepOwnCommits saves the files of each of them. Their history is another repository's.
func (m *stagedSubmodules) keepOwnCommits(path string) error {
	for _, commit := range m.ownCommits(path) {
		theirs := m.stage.theirs(path + "/")
		tree, err := theirs.Line("rev-parse", commit+"^{tree}")
		if err == nil {
			err = m.stage.copyObjects(theirs, tree)
		}
		if err == nil {
			_, _, err = m.stage.keep(tree, "-"+string(work.OmittedSubmodule))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isUndeclared reports whether the agent has set about making plain files of a submodule.
func (m *stagedSubmodules) isUndeclared(path string) bool {
	sub := m.laidOut(path)
	return sub.Mirror != "" && !sub.Nested && m.w.dir.IsFolder(path) && m.headOf(path) == "" && !m.isDeclared(path)
}

// hasEdits compares a submodule's files with its commit. When in doubt it says yes.
func (m *stagedSubmodules) hasEdits(sub submodule) (edited bool) {
	w, folder := m.w, sub.Path+"/"
	if entries, _ := os.ReadDir(w.dir.Join(sub.Path)); !w.dir.IsFolder(sub.Path) || len(entries) == 0 {
		return false
	}
	head, objects := sub.Commit, filepath.Join(sub.Mirror, "objects")
	if own := m.headOf(sub.Path); own != "" {
		head = own
		objects, _ = m.stage.theirs(folder).Line("rev-parse", "--path-format=absolute", "--git-path", "objects")
	}
	cmd := w.filesCmd(m.stage.ctx, folder).WithEnv(git.Alternate(objects))
	err := cmd.WithScratchIndex(func(cmd git.Cmd, index string) (err error) {
		_ = git.CopyIndex(w.indexOf(folder), index) // it spares reading each file
		if err := cmd.Run("read-tree", "--reset", "--no-recurse-submodules", head); err != nil {
			return err
		}
		if cmd, err = w.ignoring(cmd, index+".exclude", below(folder, m.stage.never)); err != nil {
			return err
		}
		files, err := cmd.Fields("ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard")
		edited = slices.ContainsFunc(files, func(line string) bool {
			file, isNew := strings.CutPrefix(line, "? ")
			return !isNew || !m.stage.rules.IsBuilt(folder+file) && !output.HasOutputType(file)
		})
		return err
	})
	return edited || err != nil
}
