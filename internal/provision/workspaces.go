package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"ralph/internal/clash"
	"ralph/internal/config"
	"ralph/internal/pane"
	"ralph/internal/proc"
	"ralph/internal/project"
	"ralph/internal/toolchain"
	"ralph/internal/wake"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Workspaces are those of one run.
type Workspaces struct {
	Saver
	Survey
	// Size is how many the run's turns may have before one that a task would like back is taken.
	Size int
	// FilesOnly, if set, picks the workspaces in which nothing will run, and so which need no setup.
	FilesOnly func(work.Action) bool
	// OnSetup, if set, hears of each setup command as it starts.
	OnSetup func(command string)
	// Recover gives back a checkout that a dead run had borrowed.
	Recover func(context.Context) error
	Timed   Timer
	// Runs are those of checks, hooks and setup commands, which may clash.
	Runs        *clash.Runs
	SeesServers func() bool

	env         *project.Env
	inputs      setupInputs
	failures    failedSetups
	aloneSetup  chan struct{} // holds a token while a setup runs alone
	checkEnv    func() []string
	stopWarming func() // nil until Warm is called
}

// New returns a run's workspaces.
func New(env *project.Env) *Workspaces {
	ws := &Workspaces{Saver: Saver{env.Project, &env.Scope}, env: env, checkEnv: sync.OnceValue(toolchain.CheckEnv)}
	ws.Runs, ws.SeesServers = &clash.Runs{}, proc.SeesServers
	ws.aloneSetup = make(chan struct{}, 1)
	env.Relock = ws.relock
	return ws
}

// Open lays out the tip and the task's work in a workspace, and claims it.
func (ws *Workspaces) Open(ctx context.Context, a work.Action) (opened work.Workspace, err error) {
	lease, newest, err := ws.reopen(a)
	if err != nil {
		return opened, err
	}
	// This comes first, as it may need a workspace too, and only so many are made at once.
	merge, err := ws.env.Rebase(a.Def, newest, a.Onto)
	if err == nil && lease == nil {
		lease, err = ws.Acquire(ctx, a)
	} else if err != nil && lease != nil {
		lease.Close()
	}
	if err != nil {
		return opened, err
	}
	w := lease.Workspace
	defer w.Close()
	defer func() {
		if err != nil {
			err = errors.Join(err, SaveAndFree(ws.env.Saving, w))
		}
	}()

	opened = work.Workspace{Path: w.Path, Base: a.Onto, Tree: merge.Tree, Conflicts: merge.Conflicts, Shared: a.Shared}
	layout := workspace.Layout{Commit: a.Onto}
	if newest != nil || a.Def.Merges != "" {
		layout.Tree = merge.Tree
	}
	if newest != nil {
		opened.Conflicts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(merge.Conflicts, newest.Markers))))
	}
	failure, err := lease.Prepare(ctx, layout)
	for _, ignored := range a.Task.OmittedAs(work.OmittedIgnored) {
		if err == nil && ws.env.Repo.Has(ignored.Tree) { // its ref may have been deleted, or be on a worker
			err = w.Restore(ctx, ignored.Tree)
		}
	}
	if err == nil && failure != nil && layout.Tree == "" { // if its own work broke the setup, its agent must mend that
		err = fmt.Errorf("%s\n%s", failure.Summary, failure.Output)
	}
	if err == nil {
		makeFolderFor(w.Path, a.Def.Writes)
		err = w.SetClaim(ws.claim(a, a.Onto))
	}
	if err == nil && ws.env.Runner == config.Tmux {
		err = ws.env.Panes(ws.env.Scope).Open(ctx, ws.env.Config, ws.env.Flags, a.Task.ID, w.Path)
	}
	return opened, err
}

func (ws *Workspaces) claim(a work.Action, base string) *workspace.Claim {
	return &workspace.Claim{Owner: ws.env.Scope.Refs() + a.Task.ID, Base: base, Plan: ws.env.Plan}
}

// reopen returns the task's newest work and, if it has a workspace already, that
// workspace: saved and ready to be laid out again.
func (ws *Workspaces) reopen(a work.Action) (*Lease, *work.Work, error) {
	t := a.Task
	if t.Workspace == nil {
		return nil, t.Work, nil
	}
	w, err := ws.Lock(t)
	if w == nil {
		return nil, t.Work, err
	}
	leaves := a.Shared || t.Workspace.Shared || w.Obsolete() // the work may move to or from the checkout
	snapshot, err := ws.snapshot(ws.env.Saving, w, t, t.Workspace.Tree)
	if err == nil {
		a.Report(snapshot)
		err = w.SetClaim(nil)
	}
	if snapshot.Tree == t.Workspace.Tree || t.ReadOnly {
		snapshot.Work = t.Work
	}
	if err != nil || leaves {
		w.Close()
		return nil, snapshot.Work, err
	}
	return ws.Lease(w, a), snapshot.Work, nil
}

// Acquire gives an agent the workspace of the task's last turn, if it can: the files
// are nearly right, and the conversation can go on there. A judge's commands get another.
func (ws *Workspaces) Acquire(ctx context.Context, a work.Action) (*Lease, error) {
	if a.Shared {
		w, err := ws.borrow(ctx, a)
		return ws.Lease(w, a), err
	}
	want := workspace.Request{Role: workspace.ForChecks}
	if a.Kind == work.StepOpen || a.Kind == work.StepRead {
		want = workspace.Request{Role: workspace.ForTurns, Spare: a.Spare, Size: ws.Size}
		if a.Task.Turn != nil {
			want.Preferred = a.Task.Turn.Workspace
		}
	}
	w, err := ws.env.Pool.Acquire(ctx, want)
	if err == nil && ws.env.Trial { // a trial must not pass on what earlier runs left
		if err = w.Empty(); err != nil {
			w.Close()
		}
	}
	return ws.Lease(w, a), err
}

// ownFiles are the files in the checkout that a run keeps writing to.
func (ws *Workspaces) ownFiles() []string {
	if path := ws.env.Plan; path != "" && !filepath.IsAbs(path) {
		return append([]string{project.NotesFile}, project.PlanFiles(ws.env.Project, path)...)
	}
	return []string{project.NotesFile}
}

// borrow takes the user's checkout, once any other run has given it back.
func (ws *Workspaces) borrow(ctx context.Context, a work.Action) (*workspace.Workspace, error) {
	env := ws.env
	for {
		head, err := env.Repo.Resolve("HEAD")
		if err != nil {
			return nil, err
		}
		w, err := env.Pool.Shared.Borrow(*ws.claim(a, head), env.Branch, ws.ownFiles())
		if !errors.Is(err, workspace.ErrInUse) {
			return w, err
		}
		if slices.Contains(env.Pool.ClaimedBy(env.Scope.Refs()), env.Repo.Checkout) {
			return nil, errors.New("the checkout holds work that could not be saved; " +
				"take what you need, then run: ralph clean")
		}
		if err := cmp.Or(ws.Recover(ctx), wake.Sleep(ctx, 200*time.Millisecond)); err != nil {
			return nil, err
		}
	}
}

// Preflight refuses a run whose workspaces could not be had.
func (ws *Workspaces) Preflight() error {
	if ws.env.Runner == config.Tmux {
		if err := pane.Available(); err != nil {
			return err
		}
	}
	// A checkout that is lent holds the work of a run that is going on, or is about to be recovered.
	if ws.env.Shared && !ws.env.Lent() {
		return ws.env.Pool.Shared.Lendable(ws.ownFiles())
	}
	return nil
}

// Warm makes workspaces in the background, with copies of what setup made, until there are
// so many of each role. Call it once at most.
func (ws *Workspaces) Warm(tip string, turns, checks int) {
	ctx, stop := context.WithCancel(context.Background())
	var warming sync.WaitGroup
	prepare := func(w *workspace.Workspace) {
		lease := &Lease{Workspace: w, ws: ws, skips: skipRunning}
		_, _ = lease.Prepare(ctx, workspace.Layout{Commit: tip})
	}
	warming.Go(func() {
		ws.env.Pool.Warm(ctx, workspace.ForChecks, checks, prepare)
		ws.env.Pool.Warm(ctx, workspace.ForTurns, turns, prepare)
	})
	ws.stopWarming = func() {
		stop()
		warming.Wait()
	}
}

// IsWarm reports whether Warm has been called.
func (ws *Workspaces) IsWarm() bool { return ws.stopWarming != nil }

// Finish follows the run's last step.
func (ws *Workspaces) Finish() {
	if ws.IsWarm() {
		ws.stopWarming()
	}
	if err := ws.env.Pool.ReleaseRefs(); err != nil {
		ws.env.Notice("old refs could not be removed: " + err.Error())
	}
	if len(ws.Imports) > 0 { // an agent may have repointed the user's Python
		if err := strayInstall(ws.findPython()); err != nil {
			ws.env.Notice(err.Error())
		}
	}
}

// makeFolderFor lets an agent write a new file without more ado. If that fails, the agent can make the folder.
func makeFolderFor(dir, file string) {
	if file == "" {
		return
	}
	if root, err := os.OpenRoot(dir); err == nil {
		defer root.Close()
		_ = root.MkdirAll(filepath.Dir(file), 0o777)
	}
}
