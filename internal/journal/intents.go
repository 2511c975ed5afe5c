package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"time"

	"ralph/internal/core"
	"ralph/internal/mask"
)

// ErrNoOwner means that no process took an intent, so it had no effect.
var ErrNoOwner = errors.New("no run is in progress")

// Refusal is the owner's reason for turning an intent down.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Send hands an intent to the scope's owner and waits for its answer.
func (j *Journal) Send(ctx context.Context, scope string, in core.Intent) error {
	data, err := json.Marshal(in)
	if err != nil {
		return err
	}
	var id int64
	err = j.db.QueryRow("INSERT INTO intents (scope, name, data) VALUES (?, ?, ?) RETURNING id",
		scope, core.Name(in), string(mask.JSON(data))).Scan(&id)
	if err != nil {
		return err
	}
	defer func() { _, _ = j.db.Exec("DELETE FROM intents WHERE id = ?", id) }()

	if wake, err := os.OpenFile(j.runFile(scope, wakeSuffix), os.O_WRONLY, 0); err == nil {
		_, _ = wake.Write([]byte{0}) // an owner that is just starting reads its intents anyway
		_ = wake.Close()
	}
	owned := j.Owned(scope)
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		var reply sql.NullString
		err := j.db.QueryRow("SELECT reply FROM intents WHERE id = ?", id).Scan(&reply)
		switch {
		case errors.Is(err, sql.ErrNoRows), err == nil && !reply.Valid && !owned:
			return ErrNoOwner
		case err != nil:
			return err
		case reply.String != "":
			return Refusal(reply.String)
		case reply.Valid:
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		owned = j.Owned(scope) // asked before the reply is read, so a last answer is not missed
	}
}

// Sent is an intent that awaits its answer.
type Sent struct {
	ID     int64
	Intent core.Intent
}

// Intents returns the unanswered ones after the one with the given id.
func (o *Owner) Intents(after int64) (sent []Sent, err error) {
	var unknown []int64
	err = o.journal.db.each(func(rows *sql.Rows) error {
		var id int64
		var name string
		var data []byte
		if err := rows.Scan(&id, &name, &data); err != nil {
			return err
		}
		event, _ := core.Decode(name, data)
		if intent, ok := event.(core.Intent); ok {
			sent = append(sent, Sent{id, intent})
		} else {
			unknown = append(unknown, id)
		}
		return nil
	}, "SELECT id, name, data FROM intents WHERE scope = ? AND id > ? AND reply IS NULL ORDER BY id", o.scope, after)
	for _, id := range unknown {
		err = errors.Join(err, o.Answer(id, errors.New("the running build is an older ralph, which cannot do that")))
	}
	return sent, err
}

// Answer accepts an intent or, given an error, refuses it.
func (o *Owner) Answer(id int64, refusal error) error {
	reply := ""
	if refusal != nil {
		reply = refusal.Error()
	}
	_, err := o.journal.db.Exec("UPDATE intents SET reply = ? WHERE id = ?", reply, id)
	return err
}
