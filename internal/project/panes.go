package project

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/pane"
	"ralph/internal/work"
)

// Panes are the tmux windows of one scope's tasks, in a session of their own.
type Panes struct {
	Dir   string
	p     *Project
	scope Scope
}

// Panes returns a scope's.
func (p *Project) Panes(s Scope) Panes {
	return Panes{filepath.Join(p.Repo.StateDir(), "panes", s.Slug()), p, s}
}

// Of returns a task's pane, which need not exist.
func (ps Panes) Of(task string) pane.Pane { return pane.Pane{Dir: filepath.Join(ps.Dir, "task-"+task)} }

func (ps Panes) tasks() (ids []string) {
	entries, _ := os.ReadDir(ps.Dir) // most scopes never had a pane
	for _, entry := range entries {
		if id, ok := strings.CutPrefix(entry.Name(), "task-"); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// Open gives a task its window.
func (ps Panes) Open(ctx context.Context, cfg config.Config, flags Flags, task, workspace string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	p := ps.p
	spec := pane.Spec{
		Session: "ralph-" + unsafeInName().ReplaceAllString(filepath.Base(p.Pool.Dir), "-") + "-" + ps.scope.Slug(),
		Name:    task, Workspace: workspace, Log: p.Logs(ps.scope).Pane(task),
		Ralph: self, Shims: map[string][]string{"ralph": {self}},
		Env:     []string{"RALPH_TASK=" + task, "RALPH_SLOT=" + strconv.Itoa(p.Pool.Slot(workspace))},
		Removed: flags.Withheld(),
	}
	byHand := []string{self, "-C", p.Repo.Checkout, "turn", "hand"}
	if p.KindOf(ps.scope) != IssuesKind {
		byHand = append(byHand, "--plan", p.Path(ps.scope.Name()))
	}
	byHand = append(byHand, "--", task)
	for _, name := range slices.AppendSeq(agent.Builtins(), maps.Keys(cfg.Agents)) {
		spec.Shims[filepath.Base(name)] = append(slices.Clip(byHand), filepath.Base(name))
	}
	return ps.Of(task).Open(ctx, spec)
}

// CloseStray closes the panes of tasks that have no workspace.
func (ps Panes) CloseStray(state *core.State) {
	for _, id := range ps.tasks() {
		if t := state.Tasks[id]; t == nil || t.Workspace == nil && !t.Occupied {
			_ = ps.Of(id).Close()
		}
	}
}

// Presence returns the events that bring the state in line with where people are.
func (ps Panes) Presence(state *core.State) (events []core.Event) {
	ids, census := ps.tasks(), pane.Census{}
	for t := range state.Active() {
		if t.Occupied && !slices.Contains(ids, t.ID) {
			ids = append(ids, t.ID)
		}
	}
	for _, id := range ids {
		// While ralph is using a pane, its shell is busy with no person in it.
		t := state.Tasks[id]
		if t != nil && t.Doing() != work.StepTurn && t.Doing() != work.StepOpen && ps.Of(id).Held(census) != t.Occupied {
			events = append(events, core.Presence{On: core.On{Task: id}, There: !t.Occupied})
		}
	}
	return events
}
