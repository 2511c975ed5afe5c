// Package journal stores events, in order, for any number of processes. It
// also settles which process owns a run, and carries other processes' intents
// to that owner.
//
// Events are grouped by scope: one plan, or one job. A scope's state is the
// fold of its events. Bulk output is never stored here, nor any environment.
package journal

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	_ "modernc.org/sqlite" // the driver

	"ralph/internal/flock"
)

// formatVersion is stored as SQLite's user_version. Format 2 has the tables of
// format 1, with events and workspaces that a ralph of format 1 would misread.
const formatVersion = 2

const schema = `
CREATE TABLE events (
	seq   INTEGER PRIMARY KEY,
	scope TEXT NOT NULL,
	task  TEXT NOT NULL,
	time  INTEGER NOT NULL, -- Unix milliseconds
	name  TEXT NOT NULL,
	data  TEXT NOT NULL
);
CREATE INDEX events_by_scope ON events (scope, seq);
CREATE INDEX events_by_task ON events (scope, task, seq);
CREATE INDEX runs ON events (seq) WHERE name = 'RunStarted';
CREATE TABLE snapshots (
	scope   TEXT PRIMARY KEY,
	seq     INTEGER NOT NULL,
	version INTEGER NOT NULL,
	state   BLOB NOT NULL
);
CREATE TABLE outcomes (
	scope TEXT NOT NULL,
	task  TEXT NOT NULL,
	turn  TEXT NOT NULL,
	data  TEXT NOT NULL,
	PRIMARY KEY (scope, task)
);
CREATE TABLE jobs (
	number   INTEGER PRIMARY KEY AUTOINCREMENT,
	checkout TEXT NOT NULL,
	text     TEXT NOT NULL,
	flags    BLOB NOT NULL,
	time     INTEGER NOT NULL
);
CREATE TABLE ledger (
	seq      INTEGER PRIMARY KEY AUTOINCREMENT, -- renewed whenever the entry moves
	checkout TEXT NOT NULL,
	name     TEXT NOT NULL UNIQUE,
	title    TEXT NOT NULL,
	stage    TEXT NOT NULL,
	before   TEXT NOT NULL,
	after    TEXT NOT NULL
);
CREATE TABLE intents (
	id    INTEGER PRIMARY KEY AUTOINCREMENT,
	scope TEXT NOT NULL,
	name  TEXT NOT NULL,
	data  TEXT NOT NULL,
	reply TEXT -- NULL until answered; '' accepts, anything else refuses
);`

// Journal is an open journal.
type Journal struct {
	// Notice says that the last journal was lost or set aside, if it was.
	Notice string

	db  *sql.DB
	dir string

	older    atomic.Bool // its format is raised at the first write
	releases sync.Map    // a scope → the channel of Released
}

// Open opens the journal in dir. It makes a new one if there is none, or if
// that one is damaged.
func Open(dir string) (*Journal, error) {
	if err := os.MkdirAll(filepath.Join(dir, "runs"), 0o777); err != nil {
		return nil, err
	}
	j := &Journal{dir: dir}
	// Neither switching to WAL nor setting aside waits for others, so take turns.
	lock, err := j.lockFile("journal.lock", syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	damaged := j.flagged()
	if !damaged {
		err = j.connect()
	}
	if damaged || isDamage(err) {
		if err = j.setAside(); err == nil {
			err = j.connect()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.file(), err)
	}
	return j, nil
}

func (j *Journal) file() string { return filepath.Join(j.dir, "journal.db") }

func (j *Journal) connect() (err error) {
	// synchronous=NORMAL survives any crash of a process. A power cut can drop
	// the last few events, which recovery makes good from git.
	dsn := url.URL{Scheme: "file", Path: j.file(), RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(NORMAL)"}
	if j.db, err = sql.Open("sqlite", dsn.String()); err != nil {
		return err
	}
	j.db.SetMaxOpenConns(1)
	if err := j.migrate(); err != nil {
		return errors.Join(err, j.db.Close())
	}
	return nil
}

// Close closes the journal.
func (j *Journal) Close() error { return j.db.Close() }

func (j *Journal) migrate() error {
	var version int
	switch err := j.db.QueryRow("PRAGMA user_version").Scan(&version); {
	case err != nil:
		return err
	case version > formatVersion:
		return fmt.Errorf("written by a newer ralph (format %d, and this one reads %d); upgrade ralph", version, formatVersion)
	case version > 0: // reading the newest event shows most damage
		j.older.Store(version < formatVersion)
		return j.db.QueryRow("SELECT max(seq) FROM events").Scan(new(sql.NullInt64))
	}
	j.noticeLoss()
	if _, err := j.db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return j.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, formatVersion))
		return err
	})
}

func (j *Journal) write(do func(*sql.Tx) error) error {
	tx, err := j.db.Begin()
	if err != nil {
		return j.noting(err)
	}
	if err = do(tx); err == nil && j.older.Load() {
		_, err = tx.Exec(fmt.Sprint("PRAGMA user_version = ", formatVersion))
	}
	if err != nil {
		_ = tx.Rollback()
		return j.noting(err)
	}
	if err = tx.Commit(); err == nil {
		j.older.Store(false)
	}
	return j.noting(err)
}

// each runs a query and calls row for every row.
func (j *Journal) each(row func(*sql.Rows) error, query string, args ...any) error {
	rows, err := j.db.Query(query, args...)
	if err != nil {
		return j.noting(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := row(rows); err != nil {
			return err
		}
	}
	return j.noting(rows.Err())
}

func (j *Journal) lockFile(name string, how int) (*flock.Lock, error) {
	return flock.Take(filepath.Join(j.dir, name), how)
}
