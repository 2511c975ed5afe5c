package journal

import (
	"database/sql"
	"errors"
	"io"
	"syscall"

	"ralph/internal/flock"
)

// Stage is where an undo stack entry stands.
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

// UndoStack is the history of one checkout's changes.
type UndoStack struct {
	journal  *Journal
	checkout string
}

// UndoStack returns a checkout's undo stack.
func (j *Journal) UndoStack(checkout string) UndoStack { return UndoStack{j, checkout} }

// Lock waits for the turn to read an entry, act on it and put it back.
func (u UndoStack) Lock() (io.Closer, error) {
	return flock.Take(u.journal.runFile(u.checkout, ".ledger"), syscall.LOCK_EX)
}

// Top returns the entry that last came to a stage, or nil.
func (u UndoStack) Top(stage Stage) (*Entry, error) {
	top, err := u.entries(stage, "ORDER BY seq DESC LIMIT 1")
	if len(top) == 0 {
		return nil, err
	}
	return &top[0], err
}

// Put moves an entry to the top of its stage.
func (u UndoStack) Put(e Entry) error {
	return u.journal.db.write(func(tx *sql.Tx) error { return u.put(tx, e) })
}

// Enter is Put for a new change, after which what was undone cannot be redone.
func (u UndoStack) Enter(e Entry) error {
	return u.journal.db.write(func(tx *sql.Tx) error {
		_, err := tx.Exec("UPDATE ledger SET stage = ? WHERE checkout = ? AND stage = ?", Dropped, u.checkout, Undone)
		return errors.Join(err, u.put(tx, e))
	})
}

func (u UndoStack) put(tx *sql.Tx, e Entry) error {
	_, err := tx.Exec("REPLACE INTO ledger (checkout, name, title, stage, before, after) VALUES (?, ?, ?, ?, ?, ?)",
		u.checkout, e.Name, e.Title, e.Stage, e.Before, e.After)
	return err
}

// Applied returns the proposals that are Done, newest first.
func (u UndoStack) Applied() ([]Entry, error) {
	return u.entries(Done, "AND before != '' ORDER BY seq DESC")
}

func (u UndoStack) entries(stage Stage, clauses string) ([]Entry, error) {
	return collect(u.journal.db, func(rows *sql.Rows, e *Entry) error {
		return rows.Scan(&e.Name, &e.Title, &e.Stage, &e.Before, &e.After)
	}, "SELECT name, title, stage, before, after FROM ledger WHERE checkout = ? AND stage = ? "+clauses, u.checkout, stage)
}
