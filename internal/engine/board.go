package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/text"
)

// Board is a plan or a job as any process sees it, whether or not a build is running.
type Board struct {
	*Project
	Path string
	// Accepted, if set, is called once a run has taken the intent of a Drive.
	Accepted func()

	scope scope
	job   *journal.Job // nil for a plan
	by    string       // overrides the last build's --by
}

// Board returns the board of a plan. File is absolute, or empty for the plan of
// the current or last build.
func (p *Project) Board(file string) (*Board, error) {
	scopes, err := p.journal.Scopes()
	if err != nil {
		return nil, err
	}
	if file == "" {
		if s := p.currentScope(scopes); s != "" {
			return &Board{Project: p, Path: s.name(), scope: s}, nil
		}
	}
	path, err := p.findPlan(file)
	if err != nil {
		return nil, err
	}
	b := &Board{Project: p, Path: path, scope: p.scopeOf(planKind, path)}
	if last := slices.IndexFunc(scopes, func(s string) bool { return scope(s).untagged() == b.scope }); last >= 0 {
		b.scope = scope(scopes[last])
	} else if loop := p.scopeOf(loopKind, path); slices.Contains(scopes, string(loop)) {
		b.scope = loop
	}
	return b, nil
}

// currentScope returns the scope of a running build, or else of the last one
// whose file is still there.
func (p *Project) currentScope(scopes []string) (latest scope) {
	for _, name := range scopes {
		s := scope(name)
		if s.untagged() != p.scopeOf(planKind, s.name()) && s != p.scopeOf(loopKind, s.name()) {
			continue
		}
		if p.journal.Owned(name) {
			return s
		}
		if _, err := os.Stat(p.path(s.name())); err == nil {
			latest = cmp.Or(latest, s)
		}
	}
	return latest
}

// Rivals returns the other plans that are being built at this moment.
func (b *Board) Rivals() (plans []string) {
	scopes, _ := b.journal.Scopes() // they have just been read, to find this board
	for _, name := range scopes {
		if s := scope(name); s != b.scope && s == b.scopeOf(planKind, s.name()) && b.journal.Owned(name) {
			plans = append(plans, s.name())
		}
	}
	return plans
}

// IsJob reports whether the board is a job's.
func (b *Board) IsJob() bool { return b.job != nil }

func (b *Board) hasPlan() bool { return b.scope.untagged() == b.scopeOf(planKind, b.Path) }

// load returns the plan's state now: the journal, with the plan file on top.
func (b *Board) load() (*core.State, *planFile, error) {
	owned := b.journal.Owned(string(b.scope))
	state, _, err := b.journal.Load(string(b.scope))
	if err != nil {
		return nil, nil, err
	}
	return b.overlay(state, owned)
}

// overlay adds to the journal's state what only the world outside it shows.
// Owned is what Running said before the journal was read.
func (b *Board) overlay(state *core.State, owned bool) (*core.State, *planFile, error) {
	if state.Live() && !owned && !b.journal.Owned(string(b.scope)) {
		state.Apply(core.RunEnded{})
	}
	if b.isCopied(state) {
		state.Apply(core.Disowned{})
	}
	file, change, err := b.replan(state)
	switch {
	// A build goes on with the plan it had when the file is broken or switched away.
	case state.Live() && file != nil && file.home != flagsOf(state).Home:
	case state.Live() && file != nil && err != nil:
		file.fault = err
	case err != nil:
		return nil, nil, err
	default:
		// A landing's tick shows before the journal has its commit.
		change.Specs = slices.DeleteFunc(change.Specs, func(s core.Spec) bool { return state.Live() && slices.Contains(state.Queue, s.ID) })
		state.Apply(change)
	}
	for _, e := range b.presence(b.scope, state) {
		state.Apply(e)
	}
	return state, file, nil
}

// replan reads the plan as the last build would, and returns how it differs
// from the state.
func (b *Board) replan(state *core.State) (*planFile, core.Planned, error) {
	if b.job != nil && state.Items[b.Path] == nil {
		change, _ := state.Replan([]core.Spec{jobSpec(*b.job)})
		return nil, change, nil
	}
	if !b.hasPlan() {
		return nil, core.Planned{}, nil
	}
	flags := b.flags(state)
	cfg, err := b.Config(flags.Config)
	if err != nil && !state.Live() {
		return nil, core.Planned{}, err
	}
	branch, tip := "", ""
	for _, branch = range []string{state.Run.Branch, cfg.Branch, b.CheckedOut()} {
		if tip, _ = b.Repo.Tip(branch); tip != "" {
			break
		}
	}
	source := &planSource{file: b.openPlan(b.Path, branch, flags), approveAll: cfg.Approval == "always"}
	items, readErr := source.itemsAt(tip)
	change, _ := state.Replan(specsOf(items))
	return source.file, change, errors.Join(err, readErr)
}

// Status says how the plan stands.
func (b *Board) Status() (Status, error) {
	state, file, err := b.load()
	if err != nil {
		return Status{}, err
	}
	return b.status(state, file), nil
}

func (b *Board) status(state *core.State, file *planFile) Status {
	if state.Run.ID == "" && CountTasks(state).Done > 0 { // a fresh clone: only git knows the commits
		landed, _ := b.Repo.LandedTasks(file.seen.tip, file.trailer())
		for id, commit := range landed {
			if it := state.Items[id]; it != nil && it.Mark == core.Done {
				it.Commit = commit
			}
		}
	}
	status := statusOf(state, b.scope, file)
	if state.Run.ID == "" {
		status.Resume = b.firstBuild()
	}
	return status
}

// Task says how one task stands.
func (b *Board) Task(id string) (TaskStatus, error) {
	state, it, err := b.loadTask(id)
	if err != nil {
		return TaskStatus{}, err
	}
	return StatusOfTask(state, it), nil
}

func (b *Board) loadTask(id string) (*core.State, *core.Item, error) {
	state, _, err := b.load()
	if err != nil {
		return nil, nil, err
	}
	it, err := b.find(state, id)
	return state, it, err
}

// Resume returns the command that builds the plan as the last build did.
func (b *Board) Resume() string {
	status, _ := b.Status()
	return cmp.Or(status.Resume, "ralph build")
}

// find returns a task, even one that has left the plan.
func (b *Board) find(state *core.State, id string) (*core.Item, error) {
	if it := state.Items[id]; it != nil {
		return it, nil
	}
	return nil, fmt.Errorf("%s has no task %s%s; list them with: ralph status", b.Path, id, text.Suggest(id, state.Order))
}

// Running reports whether a process is at work on the plan.
func (b *Board) Running() bool { return b.journal.Owned(string(b.scope)) }
