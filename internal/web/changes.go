package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"ralph/internal/journal"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/wake"
)

// changes tells clients that the project has changed: a page polls its pulse, and a program follows its events.
type changes struct {
	project *status.Reader
	count   atomic.Int64
	signal  wake.Signal

	mu      sync.Mutex
	seen    int64           // the count when running was listed
	running []project.Scope // a job or a planning that is killed leaves no event
}

func (c *changes) follow(views <-chan *status.View) {
	for range views {
		c.count.Add(1)
		c.signal.Send()
	}
}

// pulse differs once anything has changed, and costs next to nothing.
func (c *changes) pulse() (_ any, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if count := c.count.Load(); count != c.seen {
		c.seen = count
		c.running, err = c.project.Scopes()
	}
	c.running = slices.DeleteFunc(c.running, func(scope project.Scope) bool { return !c.project.Owned(scope) })
	return map[string]any{"changes": c.seen, "running": len(c.running)}, err
}

// heartbeat is how often a quiet feed finds out whether its client is still there.
const heartbeat = 15 * time.Second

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
func (c *changes) events(st *stream, r *http.Request) error {
	seq, err := c.lastEvent(r)
	if err == nil {
		err = st.write("")
	}
	for woken := false; err == nil; {
		changed := c.signal.Next() // before reading, so that nothing falls in between
		sent := false
		seq, err = feed(c.project, seq, func(n news) error {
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
			woken = false
			err = st.write(":\n\n")
		case <-r.Context().Done():
			return nil
		}
	}
	return err
}

func (c *changes) lastEvent(r *http.Request) (int64, error) {
	given := r.Header.Get("Last-Event-ID")
	if given == "" {
		return 0, nil
	}
	seq, err := strconv.ParseInt(given, 10, 64)
	if err != nil || seq < 0 {
		return 0, refusal{http.StatusBadRequest, fmt.Errorf("%q is no event's id; send Last-Event-ID as it came", given)}
	}
	latest, err := c.project.Journal.Latest()
	if seq > latest { // it is from a journal that has since been lost
		seq = 0
	}
	return seq, err
}
