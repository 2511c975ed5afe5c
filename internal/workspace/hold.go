package workspace

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ralph/internal/flock"
	"ralph/internal/git"
)

// A workspace borrows objects, which the user's git gc would delete once their
// own refs have moved on. So a ref below heldRefs holds each object that a
// workspace starts from, until no workspace is in use that needs it.
const heldRefs = "refs/ralph/held/"

// borrowedList names the private file that lists those objects.
const borrowedList = "borrowed"

func (p *Pool) lockHeld(how int) (*flock.Lock, error) {
	return flock.Take(filepath.Join(p.Dir, "held.lock"), how)
}

// ownHold names the ref that only one workspace needs, and that its next reset moves.
func ownHold(workspace string) string {
	return fmt.Sprintf("%sworkspace-%.6x", heldRefs, sha256.Sum256([]byte(workspace)))
}

// holdRefs returns the refs that the workspace gets a copy of, once they are held.
func (r resetter) holdRefs() (copied []git.Ref, err error) {
	w, l := r.w, r.layout
	shared, err := w.pool.lockHeld(syscall.LOCK_SH)
	if err != nil {
		return nil, err
	}
	defer shared.Close()
	all, err := w.repo.Cmd.Refs(git.Heads, "refs/tags/", "refs/remotes/", "refs/replace/", heldRefs)
	own := git.Ref{Name: ownHold(w.Path), ID: l.Commit}
	if err == nil && l.Tree != "" {
		own.ID, err = w.repo.ScratchCommit(l.Tree, l.Commit, "The files of a workspace")
	}
	if err != nil {
		return nil, err
	}
	held := map[string]bool{}
	for _, ref := range all {
		if strings.HasPrefix(ref.Name, heldRefs) {
			held[ref.Name] = true
		} else if ref.Name != git.Heads+l.Branch {
			copied = append(copied, ref)
		}
	}
	hold, ids := []git.Ref{own}, []string{l.Commit}
	for _, ref := range copied {
		name := heldRefs + ref.ID
		if ids = append(ids, ref.ID); !held[name] {
			hold, held[name] = append(hold, git.Ref{Name: name, ID: ref.ID}), true
		}
	}
	if l.Branch != "" {
		copied = append(copied, git.Ref{Name: git.Heads + l.Branch, ID: cmp.Or(l.Base, l.Commit)})
	}
	list := []byte(strings.Join(ids, "\n"))
	return copied, errors.Join(os.WriteFile(w.privateFile(borrowedList), list, 0o600), w.repo.SetRefs(hold...))
}

// borrowed lists the objects that the workspace's refs began at.
func (w *Workspace) borrowed() []string {
	list, _ := os.ReadFile(w.privateFile(borrowedList)) // a worktree of format 1 has none
	return strings.Fields(string(list))
}

// ReleaseRefs deletes the held refs that no workspace in use needs.
func (p *Pool) ReleaseRefs() error {
	if !git.Exists(p.Dir) {
		return nil
	}
	alone, err := p.lockHeld(syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer alone.Close()
	needed := map[string]bool{}
	for _, path := range p.Paths() {
		w, err := p.look(path)
		if err != nil {
			return nil // it may need any of them
		}
		if lock, err := os.Open(path + lockSuffix); err == nil && flock.Held(lock, syscall.LOCK_SH) || w.Claim != nil {
			needed[ownHold(path)] = true
			for _, id := range w.borrowed() {
				needed[heldRefs+id] = true
			}
		}
	}
	refs, err := p.repo.Refs(heldRefs)
	if err != nil {
		return err
	}
	return p.refs.DeleteRefs(slices.DeleteFunc(refs, func(ref string) bool { return needed[ref] }))
}

// Recover clears what a killed git left among the held refs, and removes the
// worktrees of format 1 that hold no work.
func (p *Pool) Recover() error {
	err := p.removeWorktrees()
	if err != nil || !git.Exists(filepath.Join(p.repo.Common, heldRefs)) || !git.Exists(p.Dir) {
		return err
	}
	alone, err := p.lockHeld(syscall.LOCK_EX)
	if err != nil {
		return err
	}
	p.refs.UnlockRefs(heldRefs)
	return alone.Close()
}
