package web

import (
	"bytes"
	"net/http"
	"path/filepath"
	"strings"

	"ralph/internal/control"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/viz"
)

// overview is what every view of the page needs.
type overview struct {
	Project string `json:"project"`
	// Seq is an event that all the rest is at least as new as.
	Seq     int64                `json:"seq"`
	Build   *status.Overview     `json:"build"`             // nil if the plan cannot be read
	Problem string               `json:"problem,omitempty"` // why not
	Layers  [][]string           `json:"layers"`
	Jobs    []status.JobOverview `json:"jobs"`
}

func (s *Server) overview(*http.Request) (_ any, err error) {
	o := overview{Project: filepath.Base(s.project.Repo.Checkout), Layers: [][]string{}}
	if o.Seq, err = s.project.Journal.Latest(); err != nil {
		return nil, err
	}
	var build status.Overview
	view, err := s.source.View()
	if err == nil {
		build, err = view.Overview()
	}
	if err != nil { // jobs need no plan
		o.Problem = text.Clean(err.Error())
	} else {
		build.Spans = []status.Span{} // half the size, and only a run's page draws them
		o.Build, o.Layers = &build, viz.Layers(build.Status)
	}
	o.Jobs, err = s.project.JobOverviews()
	return o, err
}

func (s *Server) run(r *http.Request) (any, error) {
	record, err := s.project.BuildRecord(r.PathValue("id"))
	return record, notFound(err)
}

// viewOf returns the view of the request's task or job. An id goes no further
// unless the plan or the journal has it, so none becomes a path or an option.
func (s *Server) viewOf(r *http.Request) (view *status.View, id string, err error) {
	if id = r.PathValue("id"); strings.HasPrefix(id, "job-") {
		view, err = s.project.Holding("", id)
	} else {
		view, err = s.source.View()
	}
	if err == nil {
		_, _, err = view.Find(id)
	}
	return view, id, notFound(err)
}

func (s *Server) task(r *http.Request) (any, error) {
	view, id, err := s.viewOf(r)
	if err != nil {
		return nil, err
	}
	attempts, err := view.Attempts(id)
	command := func(name string) string {
		return text.Quote(append([]string{"ralph"}, control.Of(view).CommandLine(name, id)...)...)
	}
	attach, chat := command("attach"), command("attach --chat")
	return map[string]any{"id": id, "attempts": attempts, "attach": attach, "chat": chat}, err
}

func (s *Server) diff(r *http.Request) (any, error) {
	view, id, err := s.viewOf(r)
	if err != nil {
		return nil, err
	}
	change, err := view.Change(id)
	if err != nil {
		return nil, err
	}
	var patch firstLines
	err = change.Patch(&patch)
	return map[string]any{
		"plan": view.Scope.Name(), "work": change.Work(), "files": render.Files(patch.kept.String()), "cut": patch.cut,
	}, err
}

// The most of a diff that a page is given to draw.
const (
	diffLines = 5000
	diffBytes = 1 << 20
)

// firstLines keeps the start of what is written.
type firstLines struct {
	kept  strings.Builder
	lines int
	cut   bool
}

func (f *firstLines) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		if f.cut = f.cut || f.lines == diffLines || f.kept.Len()+len(line) > diffBytes; !f.cut {
			f.kept.Write(line)
			f.lines += bytes.Count(line, []byte("\n"))
		}
	}
	return len(data), nil
}
