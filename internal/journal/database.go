package journal

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	_ "modernc.org/sqlite" // the driver
	codes "modernc.org/sqlite/lib"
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

// database is the journal's file: its format, its transactions and what to do when it is damaged.
type database struct {
	*sql.DB
	dir    string
	notice string      // for Journal.Notice
	older  atomic.Bool // its format is raised at the first write
}

func (d *database) file() string { return filepath.Join(d.dir, "journal.db") }

func (d *database) connect() (err error) {
	// synchronous=NORMAL survives any crash of a process. A power cut can drop
	// the last few events, which recovery makes good from git.
	const options = "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(NORMAL)"
	// SQLite would make it 0644, and gives its other files the mode of this one.
	if made, err := os.OpenFile(d.file(), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = made.Close()
	}
	dsn := url.URL{Scheme: "file", Path: d.file(), RawQuery: options}
	if d.DB, err = sql.Open("sqlite", dsn.String()); err != nil {
		return err
	}
	d.SetMaxOpenConns(1)
	if err := d.migrate(); err != nil {
		return errors.Join(err, d.Close())
	}
	return nil
}

func (d *database) migrate() error {
	var version int
	switch err := d.QueryRow("PRAGMA user_version").Scan(&version); {
	case err != nil:
		return err
	case version > formatVersion:
		return fmt.Errorf("written by a newer ralph (format %d, and this one reads %d); upgrade ralph",
			version, formatVersion)
	case version > 0: // reading the newest event shows most damage
		d.older.Store(version < formatVersion)
		return d.QueryRow("SELECT max(seq) FROM events").Scan(new(sql.NullInt64))
	}
	if runs, _ := os.ReadDir(filepath.Join(d.dir, "runs")); len(runs) > 0 && d.notice == "" { // it is not the first
		d.notice = "the journal was lost, so a new one is started. " + whatIsLost
	}
	if _, err := d.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return d.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", schema, formatVersion))
		return err
	})
}

func (d *database) write(do func(*sql.Tx) error) error {
	tx, err := d.Begin()
	if err != nil {
		return d.noting(err)
	}
	if err = do(tx); err == nil && d.older.Load() {
		_, err = tx.Exec(fmt.Sprint("PRAGMA user_version = ", formatVersion))
	}
	if err != nil {
		_ = tx.Rollback()
		return d.noting(err)
	}
	if err = tx.Commit(); err == nil {
		d.older.Store(false)
	}
	return d.noting(err)
}

// each runs a query and calls row for every row.
func (d *database) each(row func(*sql.Rows) error, query string, args ...any) error {
	rows, err := d.Query(query, args...)
	if err != nil {
		return d.noting(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := row(rows); err != nil {
			return err
		}
	}
	return d.noting(rows.Err())
}

// collect runs a query, and returns what scan makes of each row.
func collect[T any](d *database, scan func(*sql.Rows, *T) error, query string, args ...any) (all []T, err error) {
	err = d.each(func(rows *sql.Rows) error {
		all = append(all, *new(T))
		return scan(rows, &all[len(all)-1])
	}, query, args...)
	return all, err
}

// millis scans a time that is stored as Unix milliseconds.
type millis struct{ into *time.Time }

func (m millis) Scan(value any) error {
	var stored sql.NullInt64
	err := stored.Scan(value)
	*m.into = time.UnixMilli(stored.Int64)
	return err
}

// damagedFlag marks a journal for the next Open to set aside. Checking every
// page at every start would take longer the more history there is.
const damagedFlag = "journal.damaged"

const whatIsLost = "Ticks, commits and the work under refs/ralph/ are safe; attempts and costs count from zero."

func isDamage(err error) bool {
	failed, ok := errors.AsType[*sqlite.Error](err)
	return ok && (failed.Code()&0xff == codes.SQLITE_CORRUPT || failed.Code() == codes.SQLITE_NOTADB)
}

// noting passes an error on, and flags the journal if it shows damage.
func (d *database) noting(err error) error {
	if !isDamage(err) || os.WriteFile(filepath.Join(d.dir, damagedFlag), nil, 0o600) != nil {
		return err
	}
	return fmt.Errorf("%w\nThe journal is damaged. Run the same command again, which sets it aside and carries on", err)
}

// setAside moves the journal's files to a name of their own.
func (d *database) setAside() error {
	aside := filepath.Join(d.dir, time.Now().Format("journal-damaged-20060102-150405.000.db"))
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(d.file()+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	d.notice = "the journal was damaged, and is set aside as " + aside + ". " + whatIsLost
	return os.RemoveAll(filepath.Join(d.dir, damagedFlag))
}
