package checkout

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/git"
)

// Git's own lock on an index does not say whose it is. So ralph takes the lock
// itself, in a form that does, and has git work on a draft.
const (
	indexLockMark = "held-by-ralph"
	draftPrefix   = "index.ralph-"
)

// withIndexLocked calls change with a worktree whose index replaces the real
// one if change succeeds.
func (w *worktree) withIndexLocked(change func(draft *worktree) error) (err error) {
	// A git that outlived an earlier ralph may yet write to its own draft.
	index, draft := filepath.Join(w.GitDir, "index"), filepath.Join(w.GitDir, draftPrefix+rand.Text())
	if err := makeLock(index + ".lock"); errors.Is(err, fs.ErrExist) {
		return lockTaken(index)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.unlockIndex()) }()
	// Git never writes an index in place, so a hard link is as good as a copy.
	if os.Link(index, draft) != nil && git.Exists(index) {
		if err := git.CopyIndex(index, draft); err != nil {
			return err
		}
	}
	if err := change(w.with(w.WithEnv("GIT_INDEX_FILE=" + draft))); err != nil {
		return err
	}
	return os.Rename(draft, index)
}

// makeLock prefers a link, which has its mark from the moment that it exists.
// FAT and some network drives have none.
func makeLock(lock string) error {
	if err := os.Symlink(indexLockMark, lock); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	f, err := os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(indexLockMark)
	return errors.Join(err, f.Close())
}

// unlockIndex removes ralph's drafts, and the lock if that is ralph's.
func (w *worktree) unlockIndex() error {
	entries, _ := os.ReadDir(w.GitDir)
	var err error
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(w.GitDir, entry.Name())))
		}
	}
	lock := filepath.Join(w.GitDir, "index.lock")
	target, _ := os.Readlink(lock)
	if contents, _ := os.ReadFile(lock); target == indexLockMark || string(contents) == indexLockMark {
		err = errors.Join(err, os.Remove(lock))
	}
	return err
}
