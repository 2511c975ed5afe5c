package journal

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"ralph/internal/core"
	"ralph/internal/mask"
)

// snapshotVersion must change whenever core.State's JSON does. A snapshot is
// only a cache: one of another version is passed over.
const snapshotVersion = 20

// Record is a stored event.
type Record struct {
	Seq   int64
	Time  time.Time
	Event core.Event
}

const insertEvent = "INSERT INTO events (scope, task, time, name, data) VALUES (?, ?, ?, ?, ?)"

// Append stores events, all or none. Only a scope's owner appends to it.
func (o *Owner) Append(events ...core.Event) error {
	if len(events) == 0 {
		return nil
	}
	now := time.Now().UnixMilli()
	// For those who watch the NewsFolder. Only they would miss it.
	defer func() { _ = os.Chtimes(o.journal.runFile(o.scope, lockSuffix), time.Now(), time.Now()) }()
	return o.journal.db.write(func(tx *sql.Tx) error {
		insert := tx.Stmt(o.insert)
		defer insert.Close()
		for _, e := range events {
			data, err := json.Marshal(e)
			if err != nil {
				return err
			}
			if _, err := insert.Exec(o.scope, core.TaskOf(e), now, core.Name(e), string(mask.JSON(data))); err != nil {
				return err
			}
		}
		return nil
	})
}

// Snapshot stores the fold of all the events appended so far, so that Load
// need not read them again.
func (o *Owner) Snapshot(s *core.State) error {
	data, err := s.Snapshot()
	if err != nil {
		return err
	}
	_, err = o.journal.db.Exec(`REPLACE INTO snapshots (scope, seq, version, state)
		SELECT ?1, coalesce(max(seq), 0), ?2, ?3 FROM events WHERE scope = ?1`, o.scope, snapshotVersion,
		mask.JSON(data))
	return o.journal.db.noting(err)
}

// Load returns a scope's state, and the sequence number that it stands at.
func (j *Journal) Load(scope string) (*core.State, int64, error) {
	var seq int64
	var data []byte
	err := j.db.QueryRow("SELECT seq, state FROM snapshots WHERE scope = ? AND version = ?", scope, snapshotVersion).
		Scan(&seq, &data)
	state, unreadable := core.FromSnapshot(data)
	if err != nil || unreadable != nil { // the events have it all
		state, seq = core.New(), 0
	}
	err = j.Since(scope, seq, func(r Record) {
		state.Apply(r.Event)
		seq = r.Seq
	})
	return state, seq, err
}

// Since visits a scope's events after seq, in order. Visit must not use the journal.
func (j *Journal) Since(scope string, seq int64, visit func(Record)) error {
	return j.records(visit, "scope = ? AND seq > ?", scope, seq)
}

// History is Since for the events of one task.
func (j *Journal) History(scope, task string, seq int64, visit func(Record)) error {
	return j.records(visit, "scope = ? AND task = ? AND seq > ?", scope, task, seq)
}

func (j *Journal) records(visit func(Record), where string, args ...any) error {
	return j.db.each(func(rows *sql.Rows) error {
		var r Record
		var name string
		var data []byte
		err := rows.Scan(&r.Seq, millis{&r.Time}, &name, &data)
		if err != nil {
			return err
		}
		if r.Event, err = decode(name, data); err != nil {
			return fmt.Errorf("journal event %d: %w; was it written by a newer ralph?", r.Seq, err)
		}
		visit(r)
		return nil
	}, "SELECT seq, time, name, data FROM events WHERE "+where+" ORDER BY seq", args...)
}

// Scopes returns every scope that has had a run, the last to be built first.
// A command by hand does not count, or looking at one plan would change which
// plan the next command means.
func (j *Journal) Scopes() ([]string, error) {
	return collect(j.db, func(rows *sql.Rows, scope *string) error { return rows.Scan(scope) },
		`SELECT scope FROM events INDEXED BY runs WHERE name = 'RunStarted' GROUP BY scope
		ORDER BY max(iif(data ->> '$.rules.passive', 0, seq)) DESC, max(seq) DESC`)
}

// Span is the stretch of the journal that holds a scope's events.
type Span struct {
	Scope string
	Began time.Time
	Last  int64
}

// Spans returns every scope that has any event.
func (j *Journal) Spans() ([]Span, error) {
	return collect(j.db, func(rows *sql.Rows, s *Span) error { return rows.Scan(&s.Scope, millis{&s.Began}, &s.Last) },
		`SELECT events.scope, time, latest FROM events
		JOIN (SELECT min(seq) AS earliest, max(seq) AS latest FROM events GROUP BY scope) ON seq = earliest`)
}

// Named visits those of a scope's events that have a name, in order.
func (j *Journal) Named(scope, name string, visit func(Record)) error {
	return j.records(visit, "scope = ? AND name = ?", scope, name)
}

// WindowsSince visits, in order, the events of any scope in which an agent has reported its use since a time.
func (j *Journal) WindowsSince(since time.Time, visit func(Record)) error {
	return j.records(visit, `time >= ? AND name IN ('Measured', 'TurnEnded', 'Verdict') AND instr(data, '"windows":')`,
		since.UnixMilli())
}

// Stored is an event as the journal holds it.
type Stored struct {
	Seq   int64           `json:"seq"`
	Time  time.Time       `json:"time"`
	Scope string          `json:"-"`
	Task  string          `json:"task,omitempty"`
	Name  string          `json:"name"`
	Data  json.RawMessage `json:"data"`
}

// After returns the first events of any scope that follow seq. Writers take
// turns, so no event can later appear among those that it has returned.
func (j *Journal) After(seq int64, most int) ([]Stored, error) {
	return collect(j.db, func(rows *sql.Rows, e *Stored) error {
		return rows.Scan(&e.Seq, millis{&e.Time}, &e.Scope, &e.Task, &e.Name, (*[]byte)(&e.Data))
	}, "SELECT seq, time, scope, task, name, data FROM events WHERE seq > ? ORDER BY seq LIMIT ?", seq, most)
}

// Latest returns the number of the newest event, or 0.
func (j *Journal) Latest() (seq int64, err error) {
	err = j.db.QueryRow("SELECT coalesce(max(seq), 0) FROM events").Scan(&seq)
	return seq, j.db.noting(err)
}
