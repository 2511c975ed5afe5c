package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"ralph/internal/core"
	"ralph/internal/text"
)

// refusal is an error with a status. Any other error is a conflict:
// the request made sense, but the project is in no state for it.
type refusal struct {
	status int
	error
}

func notFound(err error) error {
	if err == nil {
		return nil
	}
	return refusal{http.StatusNotFound, err}
}

// route answers a request with JSON.
type route func(*http.Request) (any, error)

func (answer route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if value, err := answer(r); err != nil {
		fail(w, err)
	} else {
		reply(w, http.StatusOK, value)
	}
}

// plainly makes a route of a function that needs no request.
func plainly[T any](answer func() (T, error)) route {
	return func(*http.Request) (any, error) { return answer() }
}

func noRoute(r *http.Request) (any, error) {
	return nil, notFound(fmt.Errorf("there is no route %s %s", r.Method, r.URL.Path))
}

func fail(w http.ResponseWriter, err error) {
	st := http.StatusConflict
	if refused, ok := errors.AsType[refusal](err); ok {
		st = refused.status
	}
	answer := map[string]any{"error": text.Clean(err.Error())}
	if errors.Is(err, core.ErrStale) {
		answer["stale"] = true
	}
	reply(w, st, answer)
}

func reply(w http.ResponseWriter, st int, value any) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(clientTimeout)) // the time so far was ralph's
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(st)
	_ = json.NewEncoder(w).Encode(value) // only a client that has gone can fail it
}
