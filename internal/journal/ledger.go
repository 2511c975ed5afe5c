package journal

import (
	"database/sql"
	"errors"
	"io"
	"syscall"
)

// Stage is where a ledger entry stands.
type Stage string

// The stages. Entries that are Done, and those that are Undone, each form a stack.
const (
	Applying Stage = "applying" // about to be Done, if its process lives
	Done     Stage = "done"
	Undone   Stage = "undone"
	Dropped  Stage = "dropped" // it never took place, or is past redoing
)

// Entry is one change that can be undone: an applied proposal or a landed job.
type Entry struct {
	Name  string // unique: a job's id, or made up for a proposal
	Title string
	Stage Stage
	// For a proposal, these are images of the files. For a job, Before is empty
	// and After is the commit that last landed or reverted it.
	Before, After string
}

// Ledger is the history of one checkout's changes.
type Ledger struct {
	journal  *Journal
	checkout string
}

// Ledger returns a checkout's ledger.
func (j *Journal) Ledger(checkout string) Ledger { return Ledger{j, checkout} }

// Lock waits for the turn to read an entry, act on it and put it back.
func (l Ledger) Lock() (io.Closer, error) {
	return l.journal.lockFile(runFile(l.checkout, ".ledger"), syscall.LOCK_EX)
}

// Top returns the entry that last came to a stage, or nil.
func (l Ledger) Top(stage Stage) (*Entry, error) {
	e := Entry{Stage: stage}
	err := l.journal.db.QueryRow("SELECT name, title, before, after FROM ledger WHERE checkout = ? AND stage = ? ORDER BY seq DESC LIMIT 1",
		l.checkout, stage).Scan(&e.Name, &e.Title, &e.Before, &e.After)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &e, err
}

// Put moves an entry to the top of its stage.
func (l Ledger) Put(e Entry) error {
	return l.journal.write(func(tx *sql.Tx) error { return l.put(tx, e) })
}

// Enter is Put for a new change, after which what was undone cannot be redone.
func (l Ledger) Enter(e Entry) error {
	return l.journal.write(func(tx *sql.Tx) error {
		_, err := tx.Exec("UPDATE ledger SET stage = ? WHERE checkout = ? AND stage = ?", Dropped, l.checkout, Undone)
		return errors.Join(err, l.put(tx, e))
	})
}

func (l Ledger) put(tx *sql.Tx, e Entry) error {
	_, err := tx.Exec("REPLACE INTO ledger (checkout, name, title, stage, before, after) VALUES (?, ?, ?, ?, ?, ?)",
		l.checkout, e.Name, e.Title, e.Stage, e.Before, e.After)
	return err
}
