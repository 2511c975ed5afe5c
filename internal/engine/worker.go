package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/fleet"
	"ralph/internal/remote"
	"ralph/internal/workspace"
)

// Worker does a fleet's jobs in its own clone, with the pool, the furnishing and
// the runner that a build would use there.
type Worker struct {
	Name   string
	Queue  string
	Agents []string
	Remote string

	project *Project
	cfg     config.Config
	depot   *remote.Remote
	masker  *fleet.Masker
	size    int // of the pool
	say     func(format string, args ...any)

	alone sync.Map // as in checkRecord

	mu            sync.Mutex
	conversations []conversation // the latest last
}

// workerScope holds the refs and logs of jobs while they are done.
const workerScope scope = "worker:worker"

// Worker prepares to do jobs, at most size at once. With no agents named, it has
// all that are installed or defined here.
func (p *Project) Worker(name string, agents []string, size int, say func(format string, args ...any)) (*Worker, error) {
	cfg, err := p.Config(config.Overrides{"runner": "temporal"})
	if err != nil {
		return nil, err
	}
	if _, err := p.Repo.Version(); err != nil {
		return nil, err
	}
	k := &Worker{Name: name, Remote: cfg.Fleet.Remote, project: p, cfg: cfg, masker: fleet.NewMasker(os.Environ()), size: size, say: say}
	if k.depot, err = p.fleetRemote(cfg); err != nil {
		return nil, err
	}
	k.Queue = queueOf(cfg, k.depot)
	named := len(agents) > 0
	if !named {
		agents = slices.AppendSeq(agent.Builtins(), maps.Keys(cfg.Agents))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(agents))) {
		program, err := p.readyAgent(cfg, name)
		if err == nil && program.IsOperator() {
			err = fmt.Errorf("%s answers where the build runs, so no worker can have it", name)
		}
		if err == nil {
			k.Agents = append(k.Agents, name)
		} else if named {
			return nil, err
		}
	}
	return k, k.mend()
}

// mend saves what an earlier worker was doing when it died.
func (k *Worker) mend() error {
	pool := k.project.pool
	err := pool.Recover()
	for _, path := range pool.ClaimedBy(workerScope.refs()) {
		if w, _ := pool.TryOpen(path); w != nil { // or another worker of this clone is at work there
			if w.Claim != nil {
				k.say("saving what was left in %s under %s/", path, w.Claim.Owner)
			}
			err = errors.Join(err, giveUp(w))
		}
	}
	return err
}

// Tidy keeps the clone from growing, until ctx ends.
func (k *Worker) Tidy(ctx context.Context) {
	for sleep(ctx, time.Hour) == nil {
		if err := errors.Join(k.project.pool.ReleaseRefs(), k.depot.Tidy(ctx)); err != nil && ctx.Err() == nil {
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

// deskFor takes the workspace of a conversation if it can, and says whether it
// did. It spares those of the latest conversations, whose repairs may yet come.
func (k *Worker) deskFor(ctx context.Context, session string) (_ *workspace.Workspace, resumes bool, err error) {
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
	w, err := k.project.pool.Acquire(ctx, workspace.Request{Role: workspace.ForTurns, Preferred: preferred, Spare: spare, Size: k.size})
	return w, err == nil && w.Path == preferred, err
}
