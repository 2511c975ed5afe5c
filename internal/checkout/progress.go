package checkout

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ralph/internal/git"
)

// progress is a folder in which a write to the checkout notes how far it has
// come. If ralph is killed together with its git, that tells which locks and
// half-written files are its own. It is guarded by the checkout's lock.
type progress string

// The files of that folder.
const (
	goalFile     = "landing.json"
	branchLocked = "prepared" // git has had the branch's lock
	headLock     = "head"     // a hard link to git's lock on HEAD
	writingFiles = "writing"  // the checkout's files are changing
)

// goal is what a write sets out to do: to take the files from From to Files and,
// if it has a Branch, that to To.
type goal struct {
	Branch, From, To, Files string
	Dir, GitDir             string // of the worktree, if there is one
}

func (p progress) file(name string) string { return filepath.Join(string(p), name) }

func (p progress) begin(g goal) error {
	data, err := json.Marshal(g)
	return errors.Join(err, os.MkdirAll(string(p), 0o700), os.WriteFile(p.file(goalFile), data, 0o600))
}

// note makes a name in the folder. Where it can be had, a link is cheaper than a file.
func (p progress) note(name string) error {
	if os.Link(p.file(goalFile), p.file(name)) == nil || p.has(name) {
		return nil
	}
	return os.WriteFile(p.file(name), nil, 0o600)
}

func (p progress) has(name string) bool { return git.Exists(p.file(name)) }

// Recover clears the stale locks and half-written files of a write that was killed.
func (c *Checkout) Recover() error {
	if !c.progress.has("") && !git.Exists(c.pruningNote) {
		return nil
	}
	return c.alone(func() error { return errors.Join(c.endPruning(), c.clearUp(c.repo.Cmd, true)) })
}

// clearUp clears whatever the last write left, and then its notes.
func (c *Checkout) clearUp(cmd git.Cmd, died bool) error {
	p := c.progress
	var g goal
	if data, _ := os.ReadFile(p.file(goalFile)); json.Unmarshal(data, &g) != nil {
		return os.RemoveAll(string(p)) // it had not begun
	}
	if g.GitDir != "" && !c.owns(g.GitDir) { // the repository has been moved or copied since
		g.Dir, g.GitDir = c.repo.Checkout, c.repo.GitDir
	}
	branchLock := filepath.Join(c.repo.Common, git.Heads, g.Branch+".lock")
	content, _ := os.ReadFile(branchLock)
	movesToGoal := strings.TrimSpace(string(content)) == g.To
	diedLocking := died && !p.has(branchLocked)
	ownsBranch := g.Branch != "" && (movesToGoal || diedLocking && staysEmpty(branchLock))
	var err error
	if g.GitDir != "" {
		w := &worktree{Cmd: cmd.In(g.Dir), Internals: git.Internals{GitDir: g.GitDir}, repo: c.repo}
		// Git locks HEAD right after the branch, before the link can be made.
		lock := filepath.Join(w.GitDir, "HEAD.lock")
		if sameFile(lock, p.file(headLock)) || ownsBranch && !p.has(headLock) && staysEmpty(lock) {
			err = os.RemoveAll(lock)
		}
		if p.has(writingFiles) {
			err = errors.Join(err, w.restoreCutFiles(g))
		}
		err = errors.Join(err, w.unlockIndex())
	}
	if ownsBranch {
		err = errors.Join(err, os.RemoveAll(branchLock))
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(string(p))
}

// staysEmpty reports whether a ref's lock is empty for far longer than a live
// git leaves it so.
func staysEmpty(lock string) bool {
	before, err := os.Stat(lock)
	if err != nil || before.Size() > 0 {
		return false
	}
	time.Sleep(min(time.Second, time.Second-time.Since(before.ModTime())))
	after, err := os.Stat(lock)
	return err == nil && after.Size() == 0 && after.ModTime().Equal(before.ModTime())
}

// cutRefs keeps the files that were taken for cut short. The user may have cut one themselves.
const cutRefs = "refs/ralph/cut-short"

// restoreCutFiles puts back the files that git had removed, or written in part.
func (w *worktree) restoreCutFiles(g goal) error {
	changes, err := w.repo.Changes(g.From, g.Files)
	index, indexErr := w.ReadIndex()
	if err := errors.Join(err, indexErr); err != nil {
		return err
	}
	var broken, cut []git.Change
	leaving := leavingIn(changes)
	for _, change := range changes {
		if !change.New.IsFile() || w.isLeaving(change.Path, leaving) {
			continue
		}
		staged, found := index.Find(change.Path)
		start, isCut, err := w.readCut(change)
		if err != nil {
			return err
		}
		if isCut && len(start) > 0 {
			blob, err := w.repo.WriteBlob(start)
			if err != nil {
				return err
			}
			cut = append(cut, git.Change{Path: change.Path, New: git.Entry{Mode: "100644", ID: blob}})
		}
		mayBeMissing := found && staged.Hidden()
		if isCut || !git.Exists(w.file(change.Path)) && !mayBeMissing {
			broken = append(broken, change)
		}
	}
	if cut != nil {
		tree, err := w.repo.Amend(g.From, cut)
		if err == nil {
			_, _, err = w.repo.Keep(cutRefs, "HEAD", tree, "")
		}
		if err != nil {
			return err
		}
	}
	if g.Branch != "" {
		return w.putBack(broken)
	}
	return w.WithScratchIndex(func(cmd git.Cmd, _ string) error { // the files were never staged
		return errors.Join(cmd.Run("read-tree", g.From), w.with(cmd).putBack(broken))
	})
}

// putBack makes the changes' files what the index has.
func (w *worktree) putBack(changes []git.Change) (err error) {
	for _, change := range changes {
		if change.Old.Absent() {
			_ = os.Remove(w.file(change.Path)) // if it stays, it is an obstacle that says so
		} else if err == nil {
			err = w.Run("checkout-index", "--force", "--ignore-skip-worktree-bits", "--", change.Path)
		}
	}
	return err
}

// readCut reads a file, and reports whether it is just the start of one of its two versions.
func (w *worktree) readCut(change git.Change) (start []byte, isCut bool, err error) {
	if info, err := os.Lstat(w.file(change.Path)); err != nil || !info.Mode().IsRegular() {
		return nil, false, nil
	}
	if start, err = os.ReadFile(w.file(change.Path)); err != nil {
		return nil, false, nil
	}
	for _, version := range []git.Entry{change.Old, change.New} {
		if version.Absent() {
			continue
		}
		whole, err := w.Output("cat-file", "--filters", "--path="+change.Path, version.ID)
		if errors.Is(err, git.ErrEnded) {
			return nil, false, err
		}
		if bytes.Equal(whole, start) {
			return nil, false, nil
		}
		isCut = isCut || bytes.HasPrefix(whole, start)
	}
	return start, isCut, nil
}
