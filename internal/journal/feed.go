package journal

import (
	"database/sql"
	"encoding/json"
	"time"
)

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
