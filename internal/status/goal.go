package status

import (
	"os"
	"slices"
	"strings"

	"ralph/internal/core"
	"ralph/internal/project"
)

// How the journal names the planning of a goal.
const (
	// GoalPrefix starts the name of its scope.
	GoalPrefix = "goal-"
	// GoalTitle and the plan's path are its task's title, by which the journal remembers that path.
	GoalTitle = "Write "
)

// Goal is one whose plan is yet to be written or built.
type Goal struct {
	Plan    string     `json:"plan"`
	Task    TaskStatus `json:"task"` // that writes the plan
	Running bool       `json:"running"`
	Resume  string     `json:"resume"` // the command that carries on
	View    *View      `json:"-"`      // of that task
}

// Written reports whether only building is left.
func (g *Goal) Written() bool { return g.Task.State == core.Done }

// Waiting returns the goal's task, if there is a goal and it needs a person.
func (g *Goal) Waiting() []TaskStatus {
	if g == nil || !g.Task.NeedsPerson() {
		return nil
	}
	return []TaskStatus{g.Task}
}

// Resumable reports whether there is a goal, and Resume would move it on.
func (g *Goal) Resumable() bool { return g != nil && !g.Running && g.Waiting() == nil }

// OpenGoal returns the last goal, or nil if a build has begun since or its plan was deleted.
func (p *Reader) OpenGoal() (*Goal, error) {
	scopes, err := p.Scopes()
	at := slices.IndexFunc(scopes, func(s project.Scope) bool {
		return p.IsBuild(s) || p.KindOf(s) == project.FilesKind && strings.HasPrefix(s.Name(), GoalPrefix)
	})
	if at < 0 || p.IsBuild(scopes[at]) {
		return nil, err
	}
	view := p.Of(scopes[at])
	planning, err := view.Status()
	if err != nil || len(planning.Tasks) == 0 {
		return nil, err
	}
	g := &Goal{Task: planning.Tasks[0], Running: planning.Running, Resume: planning.Resume, View: view}
	g.Plan = strings.TrimPrefix(g.Task.Title, GoalTitle)
	if !g.Written() {
		return g, nil
	}
	if _, missing := os.Stat(p.Path(g.Plan)); missing != nil {
		return nil, nil
	}
	g.Resume = firstBuild(p.Of(p.ScopeOf(project.PlanKind, g.Plan)))
	return g, nil
}
