package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"ralph/internal/status"
)

//go:embed page
var page embed.FS

// Source is what a dashboard shows. Its functions are called from many goroutines.
type Source struct {
	// View returns the plan to show, which a new build may change.
	View func() (*status.View, error)
	// Status returns what `status --json` prints.
	Status func() (any, error)
	// Named says that View keeps to one plan, and so would never show a goal's.
	Named bool
}

// Server is a dashboard that listens.
type Server struct {
	first    *status.View
	listener net.Listener
	guard    guard
	api      api
	changes  *changes
}

// api answers for the project as a whole, and finds the task that a route names.
type api struct {
	source  Source
	project *status.Reader
	marks   *markFile
}

// Listen takes a port, or any free one for 0.
func Listen(host string, port int, source Source) (*Server, error) {
	view, err := source.View()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	s := &Server{first: view, listener: listener, changes: &changes{project: view.Reader}}
	s.api = api{source, view.Reader, &markFile{path: filepath.Join(view.Repo.StateDir(), "read.json")}}
	s.guard = guard{token: rand.Text(), exposed: !s.address().IP.IsLoopback(), names: []string{"localhost", host}}
	if name, err := os.Hostname(); err == nil && s.guard.exposed {
		s.guard.names = append(s.guard.names, name, name+".local")
	}
	return s, nil
}

func (s *Server) address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Exposed reports whether other machines may reach the server.
func (s *Server) Exposed() bool { return s.guard.exposed }

// URL is the page's address, with the token.
func (s *Server) URL() string {
	address := *s.address()
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String() + "/?token=" + s.guard.token
}

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go s.changes.follow(status.Track(ctx, s.first, s.api.source.View))

	server := &http.Server{
		Handler: s.guard.site(s.routes()), BaseContext: func(net.Listener) context.Context { return ctx },
		MaxHeaderBytes: maxHeader, ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout: clientTimeout, WriteTimeout: clientTimeout, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// An action that is under way gets a moment to finish.
	grace, over := context.WithTimeout(context.Background(), 2*time.Second)
	defer over()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func (s *Server) routes() http.Handler {
	a := s.api
	open := make(streams, maxStreams)
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.Handler{
		"/api/": route(noRoute),
		// What `status --json` prints, or 409 where that fails.
		"GET /api/status": plainly(a.source.Status),
		// `build` (the status, with times and each task's `actions`), `layers`, `jobs`, `goal`, and `seq`,
		// the event to follow on from.
		"GET /api/overview": plainly(a.overview),
		// The journal, as a stream.
		"GET /api/events": open.serve(s.changes.events),
		// The builds, latest first.
		"GET /api/runs": plainly(a.project.Builds),
		// One build with its `spans`, and their sums `in_turns`, `in_checks` and `by_task`.
		"GET /api/runs/{id}": route(a.run),
		// Its `story` and `attempts`. A job's id works as a task's.
		"GET /api/tasks/{id}": a.ofTask(task.history),
		// `plan`, `work` and `files`. A long file has `cut`, and `?file=N&work=ID` gives more of the Nth,
		// from 0. With `read_before`, `?since` gives what is new.
		"GET /api/tasks/{id}/diff": a.ofTask(task.diff),
		// Its log from the start, and then live, as a stream.
		"GET /api/tasks/{id}/log": open.serve(a.log),
		// The end of a step's log, or with `?before=FROM` the part before.
		"GET /api/tasks/{id}/steps/{step}": a.ofTask(task.step),
		// That step's prompt.
		"GET /api/tasks/{id}/steps/{step}/prompt": a.ofTask(task.prompt),
		// A value that differs once anything has changed.
		"GET /api/pulse": plainly(s.changes.pulse),
		// The `text` and `work` of the goal's plan.
		"GET /api/goal": plainly(a.goalPlan),
		// The jobs, oldest first.
		"GET /api/jobs": plainly(a.project.Jobs),
		// Sets the `mode`. With the overview's `releases`, it refuses to land any other task's work.
		"POST /api/mode": a.onPlan(status.SetMode),
		// Runs the overview's `resume`, unless a `command` is given and differs.
		"POST /api/build": a.onPlan(status.Start),
		// Has a plan written for the `text`.
		"POST /api/goal": action(a.planGoal),
		// Builds that plan, or goes on with the planning. It takes `work` and `command`.
		"POST /api/goal/build": action(a.buildGoal),
		// Marks the `commits` as read.
		"POST /api/read": action(a.markCommits),
		// Marks the `work` as read.
		"POST /api/tasks/{id}/read": action(a.markWork),
		// As `run stop`.
		"POST /api/stop": a.onPlan(status.Stop),
		// As the commands: `/api/tasks/ID/approve`; `/api/tasks/ID/reject` and `/api/tasks/ID/retry`, which
		// may have a `text`; `/api/tasks/ID/tell` and `/api/tasks/ID/turn`, which need one.
		"POST /api/tasks/{id}/{action}": action(a.onTask),
		// Starts a job for the `text`, as `do --detach`.
		"POST /api/jobs": action(a.startJob),
		// As `jobs cancel`.
		"POST /api/jobs/{id}/cancel": action(a.cancelJob),
	} {
		mux.Handle(pattern, handler)
	}
	files, _ := fs.Sub(page, "page") // the name is valid
	site := http.NewServeMux()
	site.Handle("/api/", s.guard.api(mux))
	site.Handle("/", http.FileServerFS(files))
	return site
}
