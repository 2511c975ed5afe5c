package git

import (
	"path/filepath"
	"strings"
)

// submodules maps the names in a worktree's .gitmodules to their paths.
func (w *Worktree) submodules() map[string]string {
	file := filepath.Join(w.Path, ".gitmodules")
	if w.Loan != nil || !exists(file) { // the checkout's are the user's to manage
		return nil
	}
	entries, _ := w.repo.shell.fields("config", "-z", "--file", file, "--get-regexp", `^submodule\..*\.path$`)
	paths := map[string]string{}
	for _, entry := range entries {
		key, path, _ := strings.Cut(entry, "\n")
		if name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path"); filepath.IsLocal(name) && filepath.IsLocal(path) {
			paths[name] = path
		}
	}
	return paths
}

// ResetSubmodules checks out every submodule at its recorded commit. It clones
// from the user's own copy where there is one, which needs no network and
// leaves the repository's config as it is.
func (w *Worktree) ResetSubmodules() error {
	submodules := w.submodules()
	inTree := w.repo.shell.withConfig("core.sparseCheckout=false")
	inTree.dir = w.Path
	for name, path := range submodules {
		if staged, _ := inTree.line("ls-files", "--stage", "--", path); !strings.HasPrefix(staged, submoduleMode) {
			continue // named, but no longer there
		}
		update := []string{"submodule", "update", "--force", "--checkout", "--quiet"}
		own := filepath.Join(w.repo.GitDir, "modules", name)
		local := inTree.withConfig("protocol.file.allow=always", "submodule."+name+".active=true", "submodule."+name+".url="+own)
		if !exists(own) || local.run(append(update, "--", path)...) != nil {
			if err := inTree.run(append(update, "--init", "--", path)...); err != nil {
				return err
			}
		}
		inside := inTree
		inside.dir = filepath.Join(w.Path, path)
		if !exists(filepath.Join(inside.dir, ".git")) {
			continue
		}
		if err := inside.run("clean", "-ffdq"); err != nil {
			return err
		}
		if exists(filepath.Join(inside.dir, ".gitmodules")) {
			if err := inside.run(append(update, "--init", "--recursive")...); err != nil {
				return err
			}
		}
	}
	return nil
}

// isUnpublished reports whether a change moves a submodule to a commit that was
// made in this worktree, which no other clone could check out.
func (w *Worktree) isUnpublished(c Change) bool {
	if w.Loan != nil || !c.Old.isSubmodule() || !c.New.isSubmodule() || !exists(filepath.Join(w.Path, c.Path, ".git")) {
		return false
	}
	inside := w.repo.shell
	inside.dir = filepath.Join(w.Path, c.Path)
	own, _ := inside.line("rev-list", "-1", c.New.ID, "--not", c.Old.ID, "--remotes", "--tags")
	return own != ""
}

// keepSubmoduleEdits saves the files of each submodule that the agent edited.
// They belong to another repository, so they cannot land.
func (w *Worktree) keepSubmoduleEdits() error {
	for _, path := range w.submodules() {
		inside := w.repo.shell
		inside.dir = filepath.Join(w.Path, path)
		if !exists(filepath.Join(inside.dir, ".git")) {
			continue
		}
		recorded, _ := w.shell().line("rev-parse", w.Claim.Base+":"+path)
		head, _ := inside.line("rev-parse", "HEAD")
		if status, _ := inside.line("status", "--porcelain"); status == "" && head == recorded {
			continue
		}
		err := inside.withEnv("GIT_DIR="+w.repo.Common, "GIT_WORK_TREE="+inside.dir).withScratchIndex(func(sh shell, _ string) error {
			if err := sh.run("add", "--all"); err != nil {
				return err
			}
			tree, err := sh.line("write-tree")
			if err == nil {
				_, _, err = w.repo.keepWork(*w.Claim, tree, "-submodule")
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
