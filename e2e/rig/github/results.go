package github

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// latest puts a result in the place of an earlier one of the same name.
func latest(all []object, key string, result object) []object {
	return append(where(all, func(o object) bool { return o[key] != result[key] }), result)
}

func createStatus(c *call) (int, any) {
	commit := c.request.PathValue("commit")
	status := object{
		"id": c.newID(), "context": c.in.Context, "state": c.in.State, "description": c.in.Description, "target_url": nil,
	}
	c.repo.statuses[commit] = latest(c.repo.statuses[commit], "context", status)
	return http.StatusCreated, status
}

func combinedStatus(c *call) (int, any) {
	all := append([]object{}, c.repo.statuses[c.request.PathValue("commit")]...)
	return http.StatusOK, object{"total_count": len(all), "statuses": page(c, all)}
}

// RunJob records a job of Actions, whose state is "pending" or else a check run's conclusion.
func (s *Server) RunJob(repo, commit, name, state, log string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.newID()
	run := object{
		"id": id, "name": name, "head_sha": commit, "status": "completed", "conclusion": state,
		"html_url": fmt.Sprintf("%s/%s/actions/runs/%d/job/%[3]d", s.Web, repo, id),
		"app":      object{"slug": "github-actions"}, "output": object{"title": nil, "summary": nil, "text": nil},
	}
	if state == "pending" {
		run["status"], run["conclusion"] = "in_progress", nil
	}
	stamp := now().Format("2006-01-02T15:04:05.0000000Z ")
	s.logs[id] = stamp + strings.Join(slices.Collect(strings.Lines(log)), stamp)
	s.repos[repo].checks[commit] = latest(s.repos[repo].checks[commit], "name", run)
}

func checkRuns(c *call) (int, any) {
	all := append([]object{}, c.repo.checks[c.request.PathValue("commit")]...)
	return http.StatusOK, object{"total_count": len(all), "check_runs": page(c, all)}
}

// jobLog redirects to another name of this server, as GitHub does to another host.
func jobLog(c *call) (int, any) {
	c.header.Set("Location", fmt.Sprint(strings.Replace(c.Web, "127.0.0.1", "localhost", 1), "/logs/", c.pathNumber("id")))
	return http.StatusFound, nil
}

func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Authorization") != "" {
		s.t.Error("a token was sent to the host of the logs")
	}
	id, _ := strconv.Atoi(r.PathValue("id")) // 0 has no log
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, s.logs[id])
}
