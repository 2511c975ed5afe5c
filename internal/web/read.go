package web

import (
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"ralph/internal/control"
	"ralph/internal/core"
	"ralph/internal/project"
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
	name := r.PathValue("id")
	if view, err = s.source.View(); err == nil {
		view = view.For(name)
		_, _, err = view.Find(name)
	}
	if id = project.TaskID(name); err != nil && strings.HasPrefix(id, project.JobPrefix) {
		view, err = s.project.Job(id)
	}
	return view, id, notFound(err)
}

func (s *Server) task(r *http.Request) (any, error) {
	view, id, err := s.viewOf(r)
	if err != nil {
		return nil, err
	}
	story, err := view.Story(id)
	command := func(name string) string {
		return text.Quote(append([]string{"ralph"}, control.Of(view).CommandLine(name, id)...)...)
	}
	attach, chat := command("attach"), command("attach --chat")
	return map[string]any{
		"id": id, "story": story.Moments, "attempts": story.Attempts, "attach": attach, "chat": chat,
	}, err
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
	query := r.URL.Query()
	if shown := query.Get("work"); shown != "" && shown != change.Version {
		return nil, fmt.Errorf("%s %w", id, core.ErrStale)
	}
	stats, err := change.Files()
	if err != nil {
		return nil, err
	}
	patch, paths := firstLines{lines: diffLines, bytes: diffBytes}, []string(nil)
	if query.Has("file") {
		at, err := strconv.Atoi(query.Get("file"))
		if err != nil || at < 0 || at >= len(stats) {
			return nil, notFound(fmt.Errorf("the diff has no file %q; they are numbered from 0", query.Get("file")))
		}
		patch, paths, stats = firstLines{lines: fileLines, bytes: fileBytes}, stats[at].Paths(), stats[at:at+1]
	}
	err = change.Patch(&patch, paths...)
	files := render.Files(stats, patch.kept.String(), patch.cut)
	return map[string]any{"plan": view.Scope.Name(), "work": change.Work(), "files": files, "cut": patch.cut}, err
}

// The most of a diff that a page is given to draw: at first, and of one file that it asks for.
const (
	diffLines, diffBytes = 5000, 1 << 20
	fileLines, fileBytes = 200_000, 16 << 20
)

// firstLines keeps the start of what is written.
type firstLines struct {
	kept         strings.Builder
	lines, bytes int // the room that is left
	cut          bool
}

func (f *firstLines) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		if f.cut = f.cut || f.lines == 0 || len(line) > f.bytes; !f.cut {
			f.kept.Write(line)
			f.lines, f.bytes = f.lines-bytes.Count(line, []byte("\n")), f.bytes-len(line)
		}
	}
	return len(data), nil
}
