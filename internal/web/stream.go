package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"ralph/internal/status"
	"ralph/internal/text"
)

// stream is a response of server-sent events. Nothing is queued for it: its
// handler reads on only when the client has taken the last write.
type stream struct {
	w     http.ResponseWriter
	begun bool
}

func (st *stream) write(frame string) error {
	if !st.begun {
		st.w.Header().Set("Content-Type", "text/event-stream")
		st.begun = true
	}
	control := http.NewResponseController(st.w)
	_ = control.SetWriteDeadline(time.Now().Add(clientTimeout)) // the write fails if this has
	_, err := fmt.Fprint(st.w, frame)
	return errors.Join(err, control.Flush())
}

// send writes a value as one line of JSON, after any other fields.
func (st *stream) send(fields string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return st.write(fields + "data: " + string(data) + "\n\n")
}

// streams has an element for each one that is open.
type streams chan struct{}

func (open streams) serve(handle func(*stream, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case open <- struct{}{}:
			defer func() { <-open }()
		default:
			fail(w, refusal{http.StatusServiceUnavailable, fmt.Errorf("%d streams are open already; close one", maxStreams)})
			return
		}
		st := &stream{w: w}
		if err := handle(st, r); err != nil && !st.begun {
			fail(w, err)
		}
	})
}

// log sends a task's history, and then all that comes.
func (a api) log(st *stream, r *http.Request) error {
	t, err := a.task(r)
	if err == nil {
		err = st.write("")
	}
	if err != nil {
		return err
	}
	ctx, leave := context.WithCancel(r.Context())
	defer leave()
	return t.view.Tail(ctx, t.id, func(e status.LogEntry) {
		e.Output = text.Clean(e.Output)
		if st.send("", e) != nil {
			leave()
		}
	})
}
