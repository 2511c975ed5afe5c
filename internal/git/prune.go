package git

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

// To delete any ref, git locks packed-refs, which is the user's too. So a note
// is left for as long as that takes, to tell whose a stale lock is.

// lockDelay bounds how long after the note git takes its lock.
const lockDelay = 5 * time.Second

func (r *Repo) pruningNote() string { return filepath.Join(r.StateDir(), "pruning") }

// Prune deletes refs, such that Mend can clear up after a kill.
func (r *Repo) Prune(refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	turn, err := r.lockCheckout()
	if err != nil {
		return err
	}
	defer turn.Close()
	if err := errors.Join(r.endPruning(), os.WriteFile(r.pruningNote(), nil, 0o666)); err != nil {
		return err
	}
	return errors.Join(r.DeleteRefs(refs), os.Remove(r.pruningNote()))
}

// mendPruning clears the lock of a Prune that was killed.
func (r *Repo) mendPruning() error {
	if !exists(r.pruningNote()) {
		return nil
	}
	turn, err := r.lockCheckout()
	if err != nil {
		return err
	}
	defer turn.Close()
	return r.endPruning()
}

func (r *Repo) endPruning() error {
	note, err := os.Stat(r.pruningNote())
	if err != nil {
		return nil
	}
	packed := filepath.Join(r.Common, "packed-refs")
	if lock, err := os.Stat(packed + ".lock"); err == nil {
		if after := lock.ModTime().Sub(note.ModTime()); after >= 0 && after <= lockDelay && staysEmpty(packed+".lock") {
			if err := errors.Join(os.RemoveAll(packed+".new"), os.RemoveAll(packed+".lock")); err != nil {
				return err
			}
		}
	}
	return os.Remove(r.pruningNote())
}
