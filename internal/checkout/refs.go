package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// UnlockRefs clears the stale locks below a prefix, which only the caller may write to.
func (c *Checkout) UnlockRefs(prefix string) {
	_ = filepath.WalkDir(filepath.Join(c.repo.Common, prefix), func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") {
			_ = os.Remove(path) // if it stays, the command that meets it names it
		}
		return nil
	})
}

// To delete any ref, git locks packed-refs, which is the user's too. So a note
// is left for as long as that takes, to tell whose a stale lock is.

// lockDelay bounds how long after the note git takes its lock.
const lockDelay = 5 * time.Second

// DeleteRefs deletes refs, all or none, such that Recover can clear up after a kill.
func (c *Checkout) DeleteRefs(refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	return c.alone(func() error {
		if err := errors.Join(c.endPruning(), os.WriteFile(c.pruningNote, nil, 0o600)); err != nil {
			return err
		}
		script := "delete " + strings.Join(refs, "\ndelete ") + "\n"
		return errors.Join(c.repo.Cmd.WithStdin([]byte(script)).Run("update-ref", "--stdin"), os.Remove(c.pruningNote))
	})
}

func (c *Checkout) endPruning() error {
	note, err := os.Stat(c.pruningNote)
	if err != nil {
		return nil
	}
	packed := c.repo.PackedRefs
	if lock, err := os.Stat(packed + ".lock"); err == nil {
		after := lock.ModTime().Sub(note.ModTime())
		if after >= 0 && after <= lockDelay && staysEmpty(packed+".lock") {
			if err := errors.Join(os.RemoveAll(packed+".new"), os.RemoveAll(packed+".lock")); err != nil {
				return err
			}
		}
	}
	return os.Remove(c.pruningNote)
}
