package journal

import (
	"database/sql"
	"encoding/json"
	"time"

	"ralph/internal/mask"
)

// Job is what was asked of a job. How far it has come is in its scope's events.
type Job struct {
	Number int64
	Text   string
	Flags  json.RawMessage
	Added  time.Time
}

// AddJob stores a checkout's job, and returns a number that no other job has had, and that is over above.
func (j *Journal) AddJob(checkout, text string, flags json.RawMessage, above int64) (number int64, err error) {
	err = j.db.QueryRow(`INSERT INTO jobs (number, checkout, text, flags, time)
		SELECT max(?, coalesce(max(number), 0)) + 1, ?, ?, ?, ? FROM jobs RETURNING number`,
		above, checkout, mask.Text(text), []byte(flags), time.Now().UnixMilli()).Scan(&number)
	return number, err
}

// Job returns a job by its number.
func (j *Journal) Job(number int64) (Job, error) {
	job := Job{Number: number}
	err := j.db.QueryRow("SELECT text, flags, time FROM jobs WHERE number = ?", number).
		Scan(&job.Text, (*[]byte)(&job.Flags), millis{&job.Added})
	return job, err
}

// JobMark is a job's number and that of its latest event, which is 0 before it has begun.
type JobMark struct{ Number, Seq int64 }

// Jobs lists a checkout's jobs, oldest first. A job's scope is the prefix and its number.
func (j *Journal) Jobs(checkout, scopePrefix string) ([]JobMark, error) {
	return collect(j.db, func(rows *sql.Rows, m *JobMark) error { return rows.Scan(&m.Number, &m.Seq) },
		`SELECT number, coalesce((SELECT max(seq) FROM events WHERE scope = ? || number), 0)
		FROM jobs WHERE checkout = ? ORDER BY number`, scopePrefix, checkout)
}
