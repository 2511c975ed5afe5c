package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ralph/internal/git"
	"ralph/internal/glob"
	"ralph/internal/workspace/disk"
	"ralph/internal/workspace/gitdir"
)

// Layout is what a workspace should hold.
type Layout struct {
	Commit string // its HEAD
	Tree   string // its index and files, if not the commit's

	// Branch is the target. The workspace's copy of it is at Base, or else at Commit.
	Branch, Base string
	OnBranch     bool // HEAD is that branch, and not detached

	Setup        string   // changes when what setup would make does; "" if there is none
	SetupIsKnown bool     // the user has said what it reads, so that is not watched
	Sharing      *Sharing // nil if setup is to run in each workspace
	Folders      []string // patterns of dependency and build folders, which are never work
	Keep         []string // patterns of ignored paths that outlast a reset, whatever they hold
}

func (l Layout) files() string { return cmp.Or(l.Tree, l.Commit) }

// Reset makes the workspace hold the layout and, but for what that keeps and
// what setup made, nothing else.
func (w *Workspace) Reset(ctx context.Context, l Layout) error {
	defer w.doneMaking()
	if w.Loan != nil {
		return w.pool.Shared.layOut(w, l)
	}
	if w.Claim != nil {
		return errors.New(w.Path + " may hold unsaved work")
	}
	r := resetter{ctx, w, l}
	if w.dir.IsFolder("") {
		if err := r.run(); err == nil || errors.Is(err, git.ErrEnded) || errors.Is(err, ErrSubmodule) {
			return err
		}
	}
	// Nothing here is unsaved, so whatever is broken can be made anew.
	if err := errors.Join(w.Empty(), os.Mkdir(w.Path, 0o777)); err != nil {
		return err
	}
	return r.run()
}

// resetter lays out one of the pool's workspaces: its files, its repository and its submodules.
type resetter struct {
	ctx    context.Context
	w      *Workspace
	layout Layout
}

func (r resetter) run() error {
	w, l := r.w, r.layout
	tree, err := w.repo.TreeOf(l.files())
	if err := errors.Join(err, os.MkdirAll(w.privateFile(""), 0o700)); err != nil {
		return err
	}
	last, settings := w.record, w.pool.gitDirs.CheckoutSettings()
	w.Tree, w.Settings, w.Folders, w.Keep, w.copies = "", settings, l.Folders, l.Keep, copies{}
	if l.Setup == "" || l.Setup != w.Setup || !w.setupCache().Reuse(w.repo, tree) {
		w.Setup, w.Made, w.Bare = "", nil, nil // so git clean removes it
	}
	if err := w.save(); err != nil {
		return err
	}
	refs, err := r.holdRefs()
	if err != nil {
		return err
	}

	changes, lost := w.repo.Changes(cmp.Or(last.Tree, tree), tree)
	// Git rewrites a file when its contents change, and not when its attributes do.
	anew := last.Tree == "" || lost != nil || settings != last.Settings || slices.ContainsFunc(changes, git.IsAttributes)
	// They are saved, and in the pool their names would stay taken.
	for _, path := range w.pool.gitDirs.Worktrees(r.ctx, w.dir) {
		if filepath.Dir(w.dir.Join(path)) == w.pool.Dir && !git.Exists(w.dir.Join(path)+lockSuffix) {
			_ = disk.RemoveAll(w.dir.Join(path))
		}
	}
	top := w.folders(r.ctx)[0]
	if !anew {
		defer w.pool.queueReset()()
	}
	if err := top.checkOut(tree, anew); err != nil {
		return err
	}
	head := l.Commit
	if l.OnBranch {
		head = "ref: " + git.Heads + l.Branch
	}
	if err := w.pool.gitDirs.WriteTop(top.repository(head, refs)); err != nil {
		return err
	}
	isSubmodule := func(c git.Change) bool { return c.New.IsSubmodule() }
	if anew || len(last.Submodules) > 0 || slices.ContainsFunc(changes, isSubmodule) {
		if err := r.resetSubmodules(top, last.Submodules); err != nil {
			return err
		}
	}
	w.Tree = tree
	return w.save()
}

// resetWait keeps a checkout that waits on a filter or the network from holding up the rest.
const resetWait = 5 * time.Second

// queueReset lets only so many resets run at once. A first checkout has a queue of its own.
func (p *Pool) queueReset() (done func()) {
	select {
	case p.resetters <- struct{}{}:
		return func() { <-p.resetters }
	case <-time.After(resetWait):
		return func() {}
	}
}

// folder is the top of a workspace, or one of its submodules.
type folder struct {
	w    *Workspace
	path string // from the top, with a slash at its end; or ""
	cmd  git.Cmd
}

func (w *Workspace) indexOf(folder string) string {
	return w.privateFile(fmt.Sprintf("index-%.6x", sha256.Sum256([]byte(folder))))
}

func (f folder) index() string { return f.w.indexOf(f.path) }

func (f folder) git() git.Cmd { return f.cmd.WithIndex(f.index()) }

func (f folder) repository(head string, refs []git.Ref) gitdir.Repository {
	return gitdir.Repository{
		Dir: disk.Dir(f.cmd.Dir), Index: f.index(), Head: head, Refs: refs, ForChecks: f.w.Role == ForChecks,
	}
}

// checkOut makes the folder's files those of a tree. Anew, it rewrites them all.
func (f folder) checkOut(tree string, anew bool) error {
	stale := []string{f.index() + ".lock", f.w.dir.Join(f.path + ".git")}
	if anew {
		stale = append(stale, f.index())
	}
	for _, file := range stale {
		if err := disk.RemoveAll(file); err != nil {
			return err
		}
	}
	wasEmpty := disk.IsEmpty(f.cmd.Dir)
	err := f.git().Run("read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
	if err != nil || wasEmpty {
		return err
	}
	kept := excluding(slices.Concat(f.w.Keep, glob.Literal(below(f.path, f.w.Made))))
	return f.git().Run(append([]string{"clean", "-ffdxq"}, kept...)...)
}

// excluding turns patterns into options for git.
func excluding(patterns []string) (options []string) {
	for _, pattern := range patterns {
		options = append(options, "--exclude="+pattern)
	}
	return options
}

// below returns the paths that lie in a folder, as seen from there.
func below(folder string, paths []string) (inside []string) {
	for _, path := range paths {
		if folder == "" || git.Within(path, folder) {
			inside = append(inside, path[len(folder):])
		}
	}
	return inside
}
