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
	"syscall"

	_ "modernc.org/sqlite" // the driver

	"ralph/internal/flock"
)

// formatVersion is stored as SQLite's user_version.
const formatVersion = 1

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
	db  *sql.DB
	dir string
}

// Open opens the journal in dir, making it if need be.
func Open(dir string) (*Journal, error) {
	if err := os.MkdirAll(filepath.Join(dir, "runs"), 0o777); err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "journal.db")
	// synchronous=NORMAL survives any crash of a process. A power cut can drop
	// the last few events, which recovery makes good from git.
	dsn := url.URL{Scheme: "file", Path: file, RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(NORMAL)"}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	j := &Journal{db, dir}
	if err := j.migrate(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", file, err), db.Close())
	}
	return j, nil
}

// Close closes the journal.
func (j *Journal) Close() error { return j.db.Close() }

func (j *Journal) migrate() error {
	version, err := j.version()
	if err != nil || version == formatVersion {
		return err
	}
	// Switching to WAL does not wait for other connections, so take turns.
	lock, err := j.lockFile("journal.lock", syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer lock.Close()
	if version, err = j.version(); err != nil || version == formatVersion {
		return err
	}
	if _, err := j.db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return j.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, formatVersion))
		return err
	})
}

func (j *Journal) version() (int, error) {
	var version int
	if err := j.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return 0, fmt.Errorf("%w\nMove the file away to start a new journal: the plan and refs/ralph/ keep what is done and all work", err)
	}
	if version > formatVersion {
		return 0, fmt.Errorf("written by a newer ralph (format %d, and this one reads %d); upgrade ralph", version, formatVersion)
	}
	return version, nil
}

func (j *Journal) write(do func(*sql.Tx) error) error {
	tx, err := j.db.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// each runs a query and calls row for every row.
func (j *Journal) each(row func(*sql.Rows) error, query string, args ...any) error {
	rows, err := j.db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := row(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (j *Journal) lockFile(name string, how int) (*os.File, error) {
	return flock.Take(filepath.Join(j.dir, name), how)
}
