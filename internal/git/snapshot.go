package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Outbox is the file, at the top of a workspace, through which an agent talks back.
const Outbox = ".ralph-outbox"

// Snapshot is a worktree's files, saved.
type Snapshot struct {
	Tree     string
	Commit   string // has the claim's base as its parent; "" if nothing new was saved
	Ref      string
	PlanEdit bool
	Unmerged []string // files left in conflict by the agent's own merge or rebase
}

// Snapshot saves the files of a claimed worktree under a new ref, whether the
// agent committed them, switched branch or left them loose. It saves nothing
// if they are the base's, or the known tree, which is saved already.
func (w *Worktree) Snapshot(known string) (Snapshot, error) {
	if w.Claim == nil || !exists(w.Path) { // deleted from under us: there is nothing left to save
		return Snapshot{Tree: known}, nil
	}
	if w.registered() {
		if w.Loan == nil { // in the checkout, the lock may be the user's editor's
			_ = os.Remove(filepath.Join(w.GitDir, "index.lock"))
		}
		if snap, err := w.snapshot(w.shell(), filepath.Join(w.GitDir, "index"), known); err == nil || w.Loan != nil {
			return snap, cmp.Or(err, w.keepLastCommit(snap.Tree), w.keepSubmoduleEdits())
		}
	}
	// The worktree's own index or git directory is broken, so do without them.
	index := w.meta + ".index"
	defer func() { _ = os.Remove(index) }()
	sh := w.shell().withEnv("GIT_DIR="+w.repo.Common, "GIT_INDEX_FILE="+index)
	if err := sh.run("read-tree", w.Claim.Base); err != nil {
		return Snapshot{}, err
	}
	return w.snapshot(sh, index, known)
}

func (w *Worktree) snapshot(sh shell, index, known string) (Snapshot, error) {
	private := w.private()
	sh, err := w.excluding(sh.withConfig(durably...).withConfig("core.fsyncMethod=batch"), private)
	var unmerged []string
	if err == nil && readPlainIndex(index, w.Claim.Base) == nil {
		err = sh.revealAll(exists(filepath.Join(w.GitDir, sparsePatterns)))
		if err == nil {
			unmerged, err = sh.fields("diff-files", "-z", "--name-only", "--diff-filter=U")
		}
	}
	if err != nil {
		return Snapshot{}, err
	}
	tree, changes, err := w.stage(sh, index, known)
	if err != nil {
		return Snapshot{}, err
	}
	snap := Snapshot{Tree: tree, Unmerged: unmerged}

	// The agent may have staged files that are not work.
	var unstage, planEdit []string
	for _, c := range changes {
		if c.Path == w.Claim.Plan {
			planEdit = []string{c.Old.at(c.Path)}
		} else if w.isNoWork(c, private) {
			unstage = append(unstage, c.Old.at(c.Path))
		}
	}
	if snap.Tree, err = sh.rewrite(snap.Tree, unstage); err != nil {
		return Snapshot{}, err
	}
	if snap.PlanEdit = planEdit != nil; snap.PlanEdit {
		// Left out of the work, but not lost.
		if _, _, err = w.repo.keepWork(*w.Claim, snap.Tree, "-with-plan-edits"); err == nil {
			snap.Tree, err = sh.rewrite(snap.Tree, planEdit)
		}
	}
	if err == nil && snap.Tree != known && len(changes) > len(unstage)+len(planEdit) {
		snap.Commit, snap.Ref, err = w.repo.keepWork(*w.Claim, snap.Tree, "")
	}
	return snap, err
}

// Peek returns the base and the tree of a claimed worktree as it is now. It
// takes no lock and leaves the index alone, so an agent may be at work there.
func (p *Pool) Peek(path string) (base, tree string, err error) {
	rec, err := readRecord(p.meta(path))
	if err != nil || rec.Claim == nil {
		return "", "", errors.Join(err, errors.New(path+" holds no work"))
	}
	scratch, err := os.MkdirTemp("", "ralph-peek-")
	if err != nil {
		return "", "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	w := &Worktree{Path: path, repo: p.repo, pool: p, record: rec}
	sh := w.shell().withEnv("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	sh, err = w.excludingVia(filepath.Join(scratch, "exclude"), sh, w.private())
	if err := errors.Join(err, sh.run("read-tree", rec.Claim.Base), sh.run("add", "--all")); err != nil {
		return "", "", err
	}
	tree, err = sh.line("write-tree")
	return rec.Claim.Base, tree, err
}

// nestedSuffix names the folder, beside a worktree, that keeps the git
// directories of repositories made inside it.
const nestedSuffix = ".nested"

// stage puts every file in the index, and returns the tree and how it differs
// from the base. A repository that the agent made inside the worktree would be
// saved as a bare commit id, so its files are staged as plain files instead.
func (w *Worktree) stage(sh shell, index, known string) (tree string, changes []Change, err error) {
	for {
		var nested []string
		if addErr := sh.run("add", "--all"); addErr != nil {
			others, _ := sh.fields("ls-files", "-z", "--others", "--exclude-standard")
			if nested = slices.DeleteFunc(others, func(path string) bool { return !strings.HasSuffix(path, "/") }); len(nested) == 0 {
				return "", nil, addErr
			}
		} else {
			if tree, err = w.repo.writeTree(sh, index, w.Claim.Base); err != nil || tree == known {
				return tree, nil, err
			}
			if changes, err = w.repo.Changes(w.Claim.Base, tree); err != nil {
				return "", nil, err
			}
			if nested = w.nestedRepositories(changes); len(nested) == 0 {
				return tree, changes, nil
			}
		}
		for _, path := range nested {
			aside := fmt.Sprintf("%s%s/%d.git", w.meta, nestedSuffix, time.Now().UnixNano())
			if err := errors.Join(os.MkdirAll(filepath.Dir(aside), 0o700), os.Rename(filepath.Join(w.Path, path, ".git"), aside),
				sh.run("update-index", "--force-remove", "--", strings.TrimSuffix(path, "/"))); err != nil {
				return "", nil, err
			}
		}
	}
}

func (w *Worktree) nestedRepositories(changes []Change) (paths []string) {
	for _, c := range changes {
		if c.New.isSubmodule() && !c.Old.isSubmodule() && exists(filepath.Join(w.Path, c.Path, ".git")) && !w.declaresSubmodule(c.Path) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

func (w *Worktree) declaresSubmodule(path string) bool {
	return w.repo.shell.run("config", "--file", filepath.Join(w.Path, ".gitmodules"), "--fixed-value", "--get-regexp", `\.path$`, path) == nil
}

// rewrite returns the index's tree, after setting some entries.
func (s shell) rewrite(tree string, entries []string) (string, error) {
	if len(entries) == 0 {
		return tree, nil
	}
	if err := s.setEntries(entries); err != nil {
		return "", err
	}
	return s.line("write-tree")
}
