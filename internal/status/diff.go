package status

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Change is what a task changed, pinned so that all that is shown of it is of one version.
type Change struct {
	Version   string // work.None if it has landed, or there is none
	Conflicts bool   // it is the saved work, and that could not land

	repo     *git.Repo
	from, to string
	only     []string // the paths that count, or none for all
}

// Trees are the two ends of a change.
type Trees struct{ From, To string }

// Trees are the same for as long as the change's files are.
func (c Change) Trees() (t Trees) {
	if c.Found() {
		t.From = c.from
		t.To, _ = c.repo.TreeOf(c.to) // Files meets any fault
	}
	return t
}

// Since returns how the change differs from an earlier version, in the files that either touches.
func (c Change) Since(earlier Trees) (Change, error) {
	now, nowErr := c.Files()
	then, err := c.repo.Stats(earlier.From, earlier.To)
	c.from = earlier.To
	for _, stat := range slices.Concat(now, then) {
		c.only = append(c.only, stat.Paths()...)
	}
	return c, errors.Join(nowErr, err)
}

// Found reports whether the task has changed anything.
func (c Change) Found() bool { return c.to != "" }

// Work is the change's version as JSON has it.
func (c Change) Work() *string { return idOrNull(c.Version) }

// Files lists every file of the change, in the patch's order.
func (c Change) Files() ([]git.FileStat, error) {
	if !c.Found() {
		return nil, nil
	}
	return c.repo.Stats(c.from, c.to, c.only...)
}

// Patch writes the diff of all files, or of the given ones.
func (c Change) Patch(w io.Writer, paths ...string) error {
	if !c.Found() {
		return nil
	}
	if len(paths) == 0 {
		paths = c.only
	}
	return c.repo.Diff(w, c.from, c.to, paths...)
}

// PatchText is the diff of all files.
func (c Change) PatchText() (string, error) {
	var patch strings.Builder
	err := c.Patch(&patch)
	return patch.String(), err
}

// Change returns what a task changed: as landed, or else its newest work.
func (v *View) Change(id string) (c Change, err error) {
	now, t, err := v.Find(id)
	if err != nil {
		return c, err
	}
	commit := t.Commit()
	if commit == "" && t.Mark == work.Done && now.File != nil {
		landed, _ := now.File.Landed()
		commit = landed[id]
	}
	if commit == "" {
		return v.Newest(t), nil
	}
	c = Change{Version: work.None, repo: v.Repo, from: commit + "^", to: commit + "^{tree}"}
	if now.File != nil { // the tick is ralph's doing, not the task's
		c.to, err = v.WithPlanOf(v.Path, c.from, c.to)
	}
	return c, err
}

// Newest returns the work that an approval would land now. That is the workspace's
// files only if they have been edited: a hook rewrites the saved work, and not them.
func (v *View) Newest(t *work.Task) Change {
	saved := Change{Version: t.Version(), Conflicts: t.Conflicts(), repo: v.Repo}
	if t.Work != nil {
		saved.from, saved.to = t.Work.Base, t.Work.Commit+"^{tree}"
	}
	if t.Workspace == nil || t.ReadOnly || t.Doing() == work.StepLand {
		return saved
	}
	base, tree, err := workspace.PeekWork(context.Background(), v.Pool, t.Workspace.Path)
	if err != nil || tree == t.Workspace.Tree { // if it is gone, the last snapshot will do
		return saved
	}
	if untouched, _ := v.Repo.TreeOf(base); tree == untouched {
		return Change{Version: work.None}
	}
	return Change{Version: t.VersionOf(base, tree), repo: v.Repo, from: base, to: tree}
}

// noteEdits gives a waiting task the version that a person's edits have made of its work.
func (v *View) noteEdits(task *TaskStatus, t *work.Task) {
	if t.Mark == work.Open && t.Step == nil && t.Workspace != nil {
		task.Work = v.Newest(t).Work()
	}
}
