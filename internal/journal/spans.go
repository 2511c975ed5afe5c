package journal

import (
	"database/sql"
	"time"
)

// Span is the stretch of the journal that holds a scope's events.
type Span struct {
	Scope string
	Began time.Time
	Last  int64
}

// Spans returns every scope that has any event.
func (j *Journal) Spans() ([]Span, error) {
	var spans []Span
	err := j.each(func(rows *sql.Rows) error {
		var s Span
		var millis int64
		err := rows.Scan(&s.Scope, &millis, &s.Last)
		s.Began = time.UnixMilli(millis)
		spans = append(spans, s)
		return err
	}, `SELECT events.scope, time, latest FROM events
		JOIN (SELECT min(seq) AS earliest, max(seq) AS latest FROM events GROUP BY scope) ON seq = earliest`)
	return spans, err
}

// Named visits those of a scope's events that have a name, in order.
func (j *Journal) Named(scope, name string, visit func(Record)) error {
	return j.records(visit, "scope = ? AND name = ?", scope, name)
}
