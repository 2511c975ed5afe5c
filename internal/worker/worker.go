// Package worker is the fleet's end of the temporal executor: it does turns and checks in a clone of its own.
package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/clash"
	"ralph/internal/config"
	"ralph/internal/executor/temporal"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/remote"
	"ralph/internal/wake"
	"ralph/internal/workspace"
)

// Worker does a fleet's jobs in its own clone, with the workspaces and the
// runner that a build would use there.
type Worker struct {
	Name   string
	Queue  string
	Agents []string

	p      *project.Project
	cfg    config.Config
	remote *remote.Remote
	size   int // of the pool
	say    func(format string, args ...any)

	runs clash.Runs

	mu            sync.Mutex
	conversations []conversation // the latest last
}

// scope holds the refs and logs of jobs while they are done.
const scope project.Scope = "worker:worker"

// New prepares to do jobs, at most size at once. With no agents named, it has
// all that are installed or defined here.
func New(p *project.Project, name string, agents []string, size int, say func(string, ...any)) (*Worker, error) {
	cfg, err := p.LoadConfig(config.Overrides{"runner": "temporal"})
	if err != nil {
		return nil, err
	}
	if _, err := p.Repo.Version(); err != nil {
		return nil, err
	}
	for _, warning := range cfg.Warnings() {
		say("%s", warning)
	}
	k := &Worker{Name: name, p: p, cfg: cfg, size: size, say: say}
	if k.remote, k.Queue, err = temporal.RemoteOf(p.Repo, cfg); err != nil {
		return nil, err
	}
	if err := refuseOtherPushAddress(k.remote); err != nil {
		return nil, err
	}
	named := len(agents) > 0
	if !named {
		agents = slices.AppendSeq(agent.Builtins(), maps.Keys(cfg.Agents))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(agents))) {
		program, err := p.Agents(cfg).Ready(name)
		if err == nil && program.IsOperator() {
			err = fmt.Errorf("%s answers where the build runs, so no worker can have it", name)
		}
		if err == nil {
			k.Agents = append(k.Agents, name)
		} else if named {
			return nil, err
		}
	}
	return k, k.saveAbandoned()
}

// refuseOtherPushAddress is for a worker's results, which take along the history that it has fetched.
func refuseOtherPushAddress(r *remote.Remote) error {
	elsewhere, err := r.PushesElsewhere()
	if elsewhere {
		return fmt.Errorf("%s pushes to a repository that it does not fetch from, and a worker would publish the "+
			"project's history there.\nGive it one address in this clone; see: git remote --verbose", r.Name)
	}
	return err
}

// saveAbandoned saves what an earlier worker was doing when it died.
func (k *Worker) saveAbandoned() error {
	pool := k.p.Pool
	err := pool.Recover()
	for _, path := range pool.ClaimedBy(scope.Refs()) {
		if w, _ := pool.TryOpen(path); w != nil { // or another worker of this clone is at work there
			if w.Claim != nil {
				k.say("saving what was left in %s under %s/", path, w.Claim.Owner)
			}
			err = errors.Join(err, provision.SaveAndFree(context.Background(), w))
			w.Close()
		}
	}
	return err
}

// Tidy keeps the clone from growing, until ctx ends.
func (k *Worker) Tidy(ctx context.Context) {
	for wake.Sleep(ctx, time.Hour) == nil {
		if err := errors.Join(k.p.Pool.ReleaseRefs(), k.remote.Tidy(ctx)); err != nil && ctx.Err() == nil {
			k.say("the clone could not be packed: %v", err)
		}
	}
}

// conversation can go on only in its workspace, since it is full of absolute paths.
type conversation struct{ session, workspace string }

const conversationsKept = 1000

func (k *Worker) remember(c conversation) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.conversations = append(k.conversations[max(0, len(k.conversations)-conversationsKept+1):], c)
}

// workspaceFor takes the workspace of a conversation if it can, and says whether it
// did. It spares those of the latest conversations, whose repairs may yet come.
func (k *Worker) workspaceFor(ctx context.Context, session string) (_ *workspace.Workspace, lastIn string, err error) {
	preferred, spare := "", []string(nil)
	k.mu.Lock()
	for i, c := range k.conversations {
		if c.session == session {
			preferred = c.workspace
		}
		if i >= len(k.conversations)-k.size/2 {
			spare = append(spare, c.workspace)
		}
	}
	k.mu.Unlock()
	want := workspace.Request{Role: workspace.ForTurns, Preferred: preferred, Spare: spare, Size: k.size}
	w, err := k.p.Pool.Acquire(ctx, want)
	return w, preferred, err
}
