package journal

import (
	"database/sql"
	"encoding/json"
	"errors"

	"ralph/internal/mask"
	"ralph/internal/work"
)

// PutOutcome stores the end of a turn that ran apart from the scope's owner,
// which may be dead by now. It replaces that of the task's turn before.
func (j *Journal) PutOutcome(scope, task, turn string, o work.Outcome) error {
	data, err := json.Marshal(o)
	if err == nil {
		_, err = j.db.Exec("REPLACE INTO outcomes (scope, task, turn, data) VALUES (?, ?, ?, ?)",
			scope, task, turn, string(mask.JSON(data)))
	}
	return err
}

// Outcome returns what PutOutcome stored for a turn, if anything.
func (j *Journal) Outcome(scope, task, turn string) (o work.Outcome, found bool, err error) {
	var data []byte
	err = j.db.QueryRow("SELECT data FROM outcomes WHERE scope = ? AND task = ? AND turn = ?", scope, task, turn).
		Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return o, false, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	return o, err == nil, err
}
