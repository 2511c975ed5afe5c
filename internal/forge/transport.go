package forge

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"ralph/internal/mask"
	"ralph/internal/proc"
	"ralph/internal/text"
)

const (
	requestTimeout = 2 * time.Minute
	maxReply       = 16 << 20 // of a longer one, which only a log is, the end is kept
)

// A transport sends one request at a time, makes reads conditional, keeps to rate
// limits, and turns each failure into an Error.
type transport struct {
	next       http.RoundTripper
	clock      Clock
	host       string
	writePause time.Duration
	wayOut     string // from a token that is not enough

	sending   chan struct{} // holds a value during a request
	lastWrite time.Time
	replies   cache[reply]

	mu              sync.Mutex
	limitedUntil    time.Time
	limits, outages int // in a row
	pollInterval    time.Duration
	date            time.Time // of the last reply, by the forge's clock
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// onlyReads is a context key, for a POST that writes nothing.
type onlyReads struct{}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	select {
	case t.sending <- struct{}{}:
		defer func() { <-t.sending }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := t.limited(); err != nil {
		return nil, err
	}
	if req.Method != http.MethodGet && ctx.Value(onlyReads{}) == nil {
		if wait := t.lastWrite.Add(t.writePause).Sub(t.clock.Now()); wait > 0 {
			if err := t.clock.Sleep(ctx, wait); err != nil {
				return nil, err
			}
		}
		defer func() { t.lastWrite = t.clock.Now() }()
	}
	r, err := t.exchange(req)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err := t.classify(req, r, err); err != nil {
		return nil, err
	}
	body := io.NopCloser(bytes.NewReader(r.body))
	return &http.Response{StatusCode: r.status, Header: r.header, Body: body, Request: req}, nil
}

// exchange sends a request, and answers "not modified" from the cache.
func (t *transport) exchange(req *http.Request) (reply, error) {
	ctx, cancel := context.WithTimeout(req.Context(), requestTimeout)
	defer cancel()
	req, key := req.Clone(ctx), req.Method+" "+req.URL.String()
	known, isKnown := t.replies.get(key)
	if isKnown {
		req.Header.Set("If-None-Match", known.header.Get("ETag"))
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	t.note(resp.Header)
	body, err := readEnd(resp.Body)
	r := reply{resp.StatusCode, resp.Header, body}
	switch {
	case err != nil:
		return reply{}, err
	case r.status == http.StatusNotModified && isKnown:
		return known, nil
	case r.status == http.StatusOK && req.Method == http.MethodGet && r.header.Get("ETag") != "":
		t.replies.put(key, r, len(body))
	}
	return r, nil
}

func readEnd(r io.Reader) ([]byte, error) {
	end := proc.Tail{Limit: maxReply}
	_, err := io.Copy(&end, r)
	return end.Bytes(), err
}

// note takes in what any reply says of the time and of limits.
func (t *transport) note(h http.Header) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var err error
	if t.date, err = http.ParseTime(h.Get("Date")); err != nil {
		t.date = t.clock.Now()
	}
	if seconds, err := strconv.Atoi(h.Get("X-Poll-Interval")); err == nil {
		t.pollInterval = time.Duration(seconds) * time.Second
	}
	if wait := t.untilReset(h); wait > 0 {
		t.limitedUntil = t.clock.Now().Add(wait)
	}
}

// untilReset goes by the forge's clock, as ours may differ.
func (t *transport) untilReset(h http.Header) time.Duration {
	reset, err := strconv.ParseInt(h.Get("X-Ratelimit-Reset"), 10, 64)
	if err != nil || h.Get("X-Ratelimit-Remaining") != "0" {
		return 0
	}
	return max(time.Unix(reset, 0).Sub(t.date), time.Second)
}

func (t *transport) classify(req *http.Request, r reply, err error) error {
	if _, typed := errors.AsType[*Error](err); typed {
		return err
	} else if _, bad := errors.AsType[*tls.CertificateVerificationError](err); bad {
		return failure(ErrRefused, "%s: %v. Add its issuer to this machine's, or set SSL_CERT_FILE", t.host, err)
	} else if err != nil {
		return t.outage(failure(ErrOutage, "%s cannot be reached: %s", t.host, text.Line(mask.Text(err.Error()), 300)))
	}
	if r.status == http.StatusOK && strings.HasSuffix(req.URL.Path, "/graphql") &&
		strings.HasPrefix(gjson.GetBytes(r.body, "errors.0.type").Str, "RATE_LIMIT") {
		return t.limit(r.header)
	}
	if r.status < http.StatusBadRequest {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.limits, t.outages = 0, 0
		return nil
	}
	said := r.message()
	e := failure(ErrRefused, "%s answered %s %s with %d: %s", t.host, req.Method, req.URL.Path, r.status, said)
	e.Status = r.status
	switch {
	case r.isRateLimit(said):
		return t.limit(r.header)
	case r.status >= http.StatusInternalServerError || r.status == http.StatusRequestTimeout:
		return t.outage(e)
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		if needed := r.header.Get("X-Accepted-Github-Permissions"); needed != "" {
			e.message += " (it needs " + text.Line(needed, 100) + ")"
		}
		e.Kind = ErrAccess
		e.message += ". " + t.wayOut
	case r.status == http.StatusNotFound || r.status == http.StatusGone:
		e.Kind = ErrNotFound
	}
	return e
}

func (r reply) message() string {
	said := cmp.Or(gjson.GetBytes(r.body, "message").Str, http.StatusText(r.status))
	for _, detail := range gjson.GetBytes(r.body, "errors.#.message").Array() {
		said += ": " + detail.Str
	}
	return strings.TrimSuffix(text.Line(mask.Text(said), 300), ".")
}

func (r reply) isRateLimit(said string) bool {
	if r.status != http.StatusForbidden {
		return r.status == http.StatusTooManyRequests
	}
	return r.header.Get("Retry-After") != "" || r.header.Get("X-Ratelimit-Remaining") == "0" ||
		strings.Contains(strings.ToLower(said), "rate limit")
}

func (t *transport) outage(e *Error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.Kind = ErrOutage
	e.Wait = min(time.Second<<min(t.outages, 6), time.Minute)
	t.outages++
	return e
}

// limit stops all requests for as long as the forge asks.
func (t *transport) limit(h http.Header) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	wait := cmp.Or(t.untilReset(h), min(time.Minute<<min(t.limits, 6), time.Hour))
	if seconds, err := strconv.Atoi(h.Get("Retry-After")); err == nil {
		wait = max(time.Duration(seconds)*time.Second, time.Second)
	} else if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		wait = max(at.Sub(t.date), time.Second)
	}
	t.limits++
	t.limitedUntil = t.clock.Now().Add(wait)
	return t.limitError(wait)
}

func (t *transport) limited() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wait := t.limitedUntil.Sub(t.clock.Now()); wait > 0 {
		return t.limitError(wait)
	}
	return nil
}

func (t *transport) limitError(wait time.Duration) error {
	e := failure(ErrOutage, "%s's rate limit allows no request for %s", t.host, wait.Round(time.Second))
	e.Wait = wait
	return e
}

func (t *transport) pause(poll time.Duration) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return max(poll, t.pollInterval, t.limitedUntil.Sub(t.clock.Now()))
}

// forgeTime is no later than the present, by the forge's clock.
func (t *transport) forgeTime() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.date
}
