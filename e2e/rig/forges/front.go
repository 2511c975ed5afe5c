package forges

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"time"
)

// Front stands between ralph and the forge. It counts requests, git's too, and injects faults.
type Front struct {
	forge http.Handler

	mu       sync.Mutex
	requests []Request
	faults   []*injected
}

// Request is one that reached the Front.
type Request struct {
	Route  string // such as "GET /api/v1/user?page=1"
	Status int    // 0 if there has been no reply
}

// A Fault answers a request in the forge's place. A test's own can hold a request, or kill ralph in the middle of one.
type Fault func(w http.ResponseWriter, r *http.Request, forge http.Handler)

type injected struct {
	route *regexp.Regexp
	times int
	fault Fault
}

// Always is the number of times for a fault that lasts until Heal.
const Always = -1

// Inject gives a fault the next requests whose Route matches a regular expression.
func (f *Front) Inject(route string, times int, fault Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = append(f.faults, &injected{regexp.MustCompile(route), times, fault})
}

// Heal ends every fault.
func (f *Front) Heal() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = nil
}

// Requests returns all so far, in the order of their arrival.
func (f *Front) Requests() []Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

// Outage is a proxy's answer for a forge that is down.
func Outage(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	http.Error(w, "<html>Service Unavailable</html>", http.StatusServiceUnavailable)
}

// LostReply lets the forge act, and then drops the connection.
func LostReply(_ http.ResponseWriter, r *http.Request, forge http.Handler) {
	forge.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// RateLimit asks for a wait, in whole seconds.
func RateLimit(wait time.Duration) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", fmt.Sprint(int(wait.Seconds())))
		http.Error(w, `{"message": "You have exceeded a secondary rate limit."}`, http.StatusTooManyRequests)
	}
}

func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route := r.Method + " " + r.URL.RequestURI()
	answer := func(w http.ResponseWriter, r *http.Request, forge http.Handler) { forge.ServeHTTP(w, r) }
	f.mu.Lock()
	w = noting{w, f, len(f.requests)}
	f.requests = append(f.requests, Request{Route: route})
	i := slices.IndexFunc(f.faults, func(i *injected) bool { return i.times != 0 && i.route.MatchString(route) })
	if i >= 0 {
		answer = f.faults[i].fault
		f.faults[i].times--
	}
	f.mu.Unlock()
	answer(w, r, f.forge)
}

// noting records a reply's status before the client can see it.
type noting struct {
	http.ResponseWriter
	front *Front
	index int
}

func (n noting) WriteHeader(status int) {
	n.front.mu.Lock()
	n.front.requests[n.index].Status = status
	n.front.mu.Unlock()
	n.ResponseWriter.WriteHeader(status)
}
