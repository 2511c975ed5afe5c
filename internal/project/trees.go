package project

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/plan"
	"ralph/internal/work"
)

// Trees works out trees of work and plans among git's objects. It touches no file and no ref.
type Trees struct{ repo *git.Repo }

// blobs reads several files, by id or as TREE:PATH, and keeps the first error.
type blobs struct {
	repo *git.Repo
	err  error
}

// text is "" for a side that has no such file.
func (b *blobs) text(id string) string {
	if id == "" {
		return ""
	}
	data, err := b.repo.ReadBlob(id)
	b.err = cmp.Or(b.err, err)
	return string(data)
}

func (b *blobs) lines(id string) []string { return slices.Collect(strings.Lines(b.text(id))) }

// Committed returns a plan as a commit or tree has it, or nil.
func (t Trees) Committed(planPath, tree string) ([]byte, error) {
	if planPath == "" || filepath.IsAbs(planPath) || tree == "" {
		return nil, nil
	}
	if filepath.Ext(planPath) != ".md" && t.repo.IsFolder(tree, planPath) {
		return plan.ReadFolder(t.repo.Files(tree), planPath)
	}
	return t.repo.ReadFile(tree, planPath)
}

// WithPlan returns a tree whose plan, which was before, is after.
func (t Trees) WithPlan(planPath, tree string, before, after []byte) (_ string, err error) {
	for file, data := range plan.Changed(planPath, before, after) {
		if tree, err = t.repo.ReplaceFile(tree, file, data); err != nil {
			return "", err
		}
	}
	return tree, nil
}

// WithPlanOf returns tree with a plan as another commit has it, where both have one.
func (t Trees) WithPlanOf(planPath, commit, tree string) (string, error) {
	wanted, wantedErr := t.Committed(planPath, commit)
	have, haveErr := t.Committed(planPath, tree)
	if err := errors.Join(wantedErr, haveErr); err != nil || wanted == nil || have == nil {
		return tree, err
	}
	return t.WithPlan(planPath, tree, have, wanted)
}

// Rebase puts a task's work, if it has any, on another commit.
func (t Trees) Rebase(def work.Definition, w *work.Work, onto string) (_ git.Merge, err error) {
	if w == nil {
		tree, err := t.repo.TreeOf(onto)
		return git.Merge{Tree: tree}, err
	}
	commit := w.Commit
	if def.Keeps != nil {
		if commit, err = t.repo.Filter(w.Base, commit, def.Keeps); err != nil {
			return git.Merge{}, err
		}
	}
	merge, err := t.repo.Merge(w.Base, commit, onto)
	if err == nil && w.Carried {
		merge, err = t.withoutBase(merge, w.Base, commit, onto)
	}
	if err == nil && w.Reverts {
		merge, err = t.finishRevert(merge)
	}
	if merge, err = t.joinLists(merge, err); err != nil || w.Base == onto {
		return merge, err
	}
	return t.foldHeadings(merge, onto, commit)
}

// OnOwnBase returns an action's work on the commit that its agent last had. If it passes there and fails on onto,
// it has lost a race. It returns nil if the two have the same files, or nothing could be shown that way.
func (t Trees) OnOwnBase(a work.Action, onto string) *work.Candidate {
	task := &a.Task
	if task.Work == nil || task.Turn == nil || a.Shared || task.Undoing() || task.Early.SentBack != "" {
		return nil
	}
	base := cmp.Or(task.Turn.Base, task.Work.Base)
	had, err := t.repo.TreeOf(base)
	if has, _ := t.repo.TreeOf(onto); err != nil || had == has {
		return nil
	}
	w := *task.Work
	w.Carried = w.Carried || w.Base != base // a hook has rewritten it on top of newer work, which is to stay behind
	merge, err := t.Rebase(a.Def, &w, base)
	if err != nil || len(merge.Conflicts) > 0 {
		return nil
	}
	// With no trailer, a fleet would take it for a commit that the user has not pushed.
	commit, err := t.repo.ScratchCommit(merge.Tree, base, "Work\n\nRalph-Task: "+task.OwnID())
	if err != nil {
		return nil
	}
	return &work.Candidate{Onto: base, Commit: commit, Tree: merge.Tree}
}

// Revert returns the work that takes a landed commit back, apart from its tick in a plan.
func (t Trees) Revert(planPath, commit string) (*work.Work, error) {
	if commit == "" {
		return nil, nil
	}
	tree, err := t.repo.TreeOf(commit + "^")
	if err == nil {
		tree, err = t.WithPlanOf(planPath, commit, tree)
	}
	if err != nil {
		return nil, err
	}
	reverted, err := t.repo.ScratchCommit(tree, commit, "Revert")
	return &work.Work{Base: commit, Commit: reverted, Reverts: true}, err
}
