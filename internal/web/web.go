// Package web is the dashboard in a browser: an HTTP face on status and control, and
// the page that draws it. It is the only package that opens a TCP socket.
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
	"strconv"
	"time"

	"ralph/internal/status"
	"ralph/internal/wake"
)

//go:embed page
var page embed.FS

// Source is what a dashboard shows. Its functions are called from many goroutines.
type Source struct {
	// View returns the plan to show, which a new build may change.
	View func() (*status.View, error)
	// Status returns what `status --json` prints.
	Status func() (any, error)
}

// Server is a dashboard that listens.
type Server struct {
	source   Source
	project  *status.Reader
	first    *status.View
	listener net.Listener
	lock     lock
	changed  wake.Signal
	streams  chan struct{} // has an element for each open one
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
	s := &Server{source: source, project: view.Reader, first: view, listener: listener}
	s.streams = make(chan struct{}, mostStreams)
	s.lock = lock{token: rand.Text(), exposed: !s.address().IP.IsLoopback(), names: []string{"localhost", host}}
	if name, err := os.Hostname(); err == nil && s.lock.exposed {
		s.lock.names = append(s.lock.names, name, name+".local")
	}
	return s, nil
}

func (s *Server) address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Exposed reports whether other machines may reach the server.
func (s *Server) Exposed() bool { return s.lock.exposed }

// URL is the page's address, with the token.
func (s *Server) URL() string {
	address := *s.address()
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String() + "/?token=" + s.lock.token
}

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	views := status.Track(ctx, s.first, s.source.View)
	go func() {
		for range views {
			s.changed.Send()
		}
	}()

	server := &http.Server{
		Handler: s.lock.site(s.routes()), BaseContext: func(net.Listener) context.Context { return ctx },
		MaxHeaderBytes: mostHeader, ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: 2 * time.Minute,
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
	api := http.NewServeMux()
	for pattern, handler := range map[string]http.Handler{
		"/api/":                         route(noRoute),
		"GET /api/status":               route(func(*http.Request) (any, error) { return s.source.Status() }),
		"GET /api/overview":             route(s.overview),
		"GET /api/events":               s.streaming(s.events),
		"GET /api/runs":                 route(func(*http.Request) (any, error) { return s.project.Builds() }),
		"GET /api/runs/{id}":            route(s.run),
		"GET /api/tasks/{id}":           route(s.task),
		"GET /api/tasks/{id}/diff":      route(s.diff),
		"GET /api/tasks/{id}/log":       s.streaming(s.log),
		"GET /api/jobs":                 route(func(*http.Request) (any, error) { return s.project.Jobs() }),
		"POST /api/mode":                s.onPlan(status.SetMode),
		"POST /api/stop":                s.onPlan(status.Stop),
		"POST /api/tasks/{id}/{action}": action(s.onTask),
		"POST /api/jobs":                action(s.startJob),
		"POST /api/jobs/{id}/cancel":    action(s.cancelJob),
	} {
		api.Handle(pattern, handler)
	}
	files, _ := fs.Sub(page, "page") // the name is valid
	site := http.NewServeMux()
	site.Handle("/api/", s.lock.api(api))
	site.Handle("/", http.FileServerFS(files))
	return site
}
