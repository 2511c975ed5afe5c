package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
)

// heartbeat is how often a quiet feed finds out whether its client is still there.
const heartbeat = 15 * time.Second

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

func (s *Server) streaming(handle func(*stream, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case s.streams <- struct{}{}:
			defer func() { <-s.streams }()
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

// feedBatch bounds how long the journal is read at a time, and what a reader holds.
const feedBatch = 200

// news is an event of one of the checkout's plans, loops or jobs.
type news struct {
	journal.Stored
	Plan string `json:"plan"` // or the job's id
}

// feed visits the news after seq, in order, and returns the number to go on from.
// The journal is not open while visit runs, so that may take as long as it likes.
func feed(p *status.Reader, seq int64, visit func(news) error) (int64, error) {
	for {
		events, err := p.Journal.After(seq, feedBatch)
		if err != nil || len(events) == 0 {
			return seq, err
		}
		for _, e := range events {
			s := project.Scope(e.Scope)
			if p.IsBuild(s) || p.KindOf(s) == project.JobKind || p.KindOf(s) == project.IssueKind {
				if err := visit(news{e, s.Name()}); err != nil {
					return seq, err
				}
			}
			seq = e.Seq
		}
	}
}

// events sends the journal from after Last-Event-ID, and then as it grows.
func (s *Server) events(st *stream, r *http.Request) error {
	seq, err := s.lastEvent(r)
	if err == nil {
		err = st.write("")
	}
	for woken := false; err == nil; {
		changed, sent := s.changed.Next(), false
		seq, err = feed(s.project, seq, func(n news) error {
			sent = true
			return st.send(fmt.Sprintf("id: %d\n", n.Seq), n)
		})
		if err == nil && woken && !sent { // the plan's file, say, or a build's death
			err = st.send("event: changed\n", struct{}{})
		}
		if err != nil {
			break
		}
		select {
		case <-changed:
			woken = true
		case <-time.After(heartbeat):
			woken, err = false, st.write(":\n\n")
		case <-r.Context().Done():
			return nil
		}
	}
	return err
}

func (s *Server) lastEvent(r *http.Request) (int64, error) {
	given := r.Header.Get("Last-Event-ID")
	if given == "" {
		return 0, nil
	}
	seq, err := strconv.ParseInt(given, 10, 64)
	if err != nil || seq < 0 {
		return 0, refusal{http.StatusBadRequest, fmt.Errorf("%q is no event's id; send Last-Event-ID as it came", given)}
	}
	latest, err := s.project.Journal.Latest()
	if seq > latest { // it is from a journal that has since been lost
		seq = 0
	}
	return seq, err
}

// log sends a task's history, and then all that comes.
func (s *Server) log(st *stream, r *http.Request) error {
	view, id, err := s.viewOf(r)
	if err == nil {
		err = st.write("")
	}
	if err != nil {
		return err
	}
	ctx, leave := context.WithCancel(r.Context())
	defer leave()
	return view.Tail(ctx, id, func(e status.LogEntry) {
		if e.Output = text.Clean(e.Output); st.send("", e) != nil {
			leave()
		}
	})
}
