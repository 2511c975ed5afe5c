package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Git's own lock on an index does not say whose it is. So ralph takes the lock
// itself, as a symbolic link that does, and has git work on a draft.
const (
	indexLockMark = "held-by-ralph"
	draftPrefix   = "index.ralph-"
)

func (c *checkout) draft() string { return filepath.Join(c.gitDir, draftPrefix+thisProcess) }

// withIndexLocked calls change with a checkout whose index replaces the real
// one if change succeeds.
func (c *checkout) withIndexLocked(change func(draft *checkout) error) (err error) {
	index, draft := filepath.Join(c.gitDir, "index"), c.draft()
	if err := os.Symlink(indexLockMark, index+".lock"); errors.Is(err, fs.ErrExist) {
		return lockTaken(index)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.unlockIndex()) }()
	// Git never writes an index in place, so a hard link is as good as a copy.
	if err := os.Link(index, draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := change(&checkout{c.withEnv("GIT_INDEX_FILE=" + draft), c.gitDir}); err != nil {
		return err
	}
	return os.Rename(draft, index)
}

// unlockIndex removes ralph's drafts, and the lock if that is ralph's.
func (c *checkout) unlockIndex() error {
	entries, _ := os.ReadDir(c.gitDir)
	var err error
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(c.gitDir, entry.Name())))
		}
	}
	lock := filepath.Join(c.gitDir, "index.lock")
	if mark, _ := os.Readlink(lock); mark == indexLockMark {
		err = errors.Join(err, os.Remove(lock))
	}
	return err
}
