// Package temporal is the executor that has a fleet's workers run turns, checks
// and reviews. Code travels through a git remote, and Temporal says who has each job.
package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ralph/internal/config"
	"ralph/internal/fleet"
	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/remote"
	"ralph/internal/secret"
	"ralph/internal/work"
)

// Executor is a run's connection to its fleet, made when it is first needed.
type Executor struct {
	env        *project.Env
	workspaces *provision.Workspaces

	connecting sync.Mutex
	bridge     *fleet.Bridge
	remote     *remote.Remote
	filter     *secret.Filter
	queue      string
	secret     string // of this clone and scope; it names their jobs, and encrypts their events

	// broken ends the run as a crash would: with its remote turns in flight.
	broken atomic.Pointer[error]

	mu     sync.Mutex
	done   map[string][]string // by task, the refs of its last job
	spent  []string            // refs that the journal has no more need of
	warned map[string]time.Time
}

// New returns one that is not yet connected. Close it afterwards.
func New(env *project.Env, ws *provision.Workspaces) *Executor {
	return &Executor{env: env, workspaces: ws, done: map[string][]string{}, warned: map[string]time.Time{}}
}

// Name is the runner's.
func (x *Executor) Name() string { return config.Temporal }

// Takes goes by the runner.
func (x *Executor) Takes(string) bool { return x.env.Runner == config.Temporal }

// Outlives is true.
func (x *Executor) Outlives() bool { return true }

// Ready takes any agent on trust, since the workers have their own programs.
func (x *Executor) Ready(agent string) error {
	if agent == "" {
		return errors.New("no agent is set; name the one that your workers have, " +
			"with --agent or with agent in " + config.File)
	}
	return nil
}

// Preflight connects, unless the command needs no worker. It describes the fleet, and lists its workers.
func (x *Executor) Preflight(ctx context.Context) (description string, workers []fleet.Offer, err error) {
	if x.env.Shared {
		const format = `workers cannot reach your checkout; in %s, take out workspace = "shared" or runner = "temporal"`
		return "", nil, fmt.Errorf(format, config.File)
	}
	if x.env.OnlyVisits() {
		return "", nil, nil
	}
	if err := x.connect(ctx); err != nil {
		return "", nil, err
	}
	if _, err := x.remote.List(ctx, fleet.Refs); err != nil {
		const format = "a fleet's code travels through the remote %s, which cannot be read: %w"
		return "", nil, fmt.Errorf(format, x.remote.Name, err)
	}
	if !x.env.Passive() {
		if err := remote.Preflight(ctx, x.env.Repo, x.remote.Name, x.env.Branch); err != nil {
			return "", nil, fmt.Errorf("a fleet's code travels through a remote, and %w", err)
		}
	}
	description = fmt.Sprintf("%s on Temporal at %s; code goes through %s", x.queue, x.bridge.Server, x.remote.Name)
	return description, x.bridge.Workers, nil
}

// refuseUsersCommits keeps a job from taking along what the user has committed since the run began.
func (x *Executor) refuseUsersCommits(ctx context.Context, a work.Action, commit string) error {
	out := remote.Outgoing{Repo: x.env.Repo, Remote: x.remote.Name, Commit: commit, Branch: x.env.BranchOf(a)}
	return out.RefuseUsersCommits(ctx)
}

// RemoteOf returns the remote that a fleet's code travels through, and the name of its queues.
func RemoteOf(repo *git.Repo, cfg config.Config) (r *remote.Remote, queue string, err error) {
	r, found := remote.Named(repo, cfg.Fleet.Remote)
	if !found {
		err = fmt.Errorf("a fleet's code travels through a git remote, and there is none named %s.\n"+
			"Add it with `git remote add %[1]s URL`, or set remote under [fleet]", r.Name)
	}
	return r, cmp.Or(cfg.Fleet.Queue, r.Project), err
}

func (x *Executor) connect(ctx context.Context) (err error) {
	x.connecting.Lock()
	defer x.connecting.Unlock()
	if x.bridge != nil {
		return nil
	}
	if x.remote, x.queue, err = RemoteOf(x.env.Repo, x.env.Config); err != nil {
		return err
	}
	x.filter = secret.NewFilter(x.env, x.remote)
	x.bridge, err = fleet.Connect(ctx, x.queue)
	return err
}

// Close ends the connection.
func (x *Executor) Close() {
	if x.bridge != nil {
		x.bridge.Close()
		x.bridge = nil
	}
}

// Fault returns what has broken the connection, or nil.
func (x *Executor) Fault() error {
	if err := x.broken.Load(); err != nil {
		return *err
	}
	return nil
}

// prefix starts the ids of the scope's jobs.
func (x *Executor) prefix() string {
	return fmt.Sprintf("%s-%.4x/", x.env.Scope.Slug(), sha256.Sum256([]byte(x.secret)))
}

// seal is the same in a later run, which may pick the job up.
func (x *Executor) seal(job fleet.Job) fleet.Seal {
	seal := sha256.Sum256([]byte(x.secret + job.ID))
	return seal[:]
}

func (x *Executor) job(step, agent string) fleet.Job {
	return fleet.Job{Protocol: fleet.Protocol, ID: x.prefix() + step, Agent: agent, Lease: x.env.Config.Fleet.Lease}
}

// Join comes before a run's first event. With a new journal it takes a new
// name, so that what the old journal left on the remote is never swept away.
func (x *Executor) Join(newJournal bool) error {
	file := x.env.FleetSecretFile(x.env.Scope)
	stored, _ := os.ReadFile(file)
	x.secret = string(stored)
	if !x.Takes("") || len(stored) > 0 && !newJournal {
		return nil
	}
	x.secret = rand.Text()
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(x.secret), 0o600))
}

const sweepLimit = 20 * time.Second

// Sweep ends the scope's jobs and deletes their refs, but for the turns that are
// in flight. Call it only when the journal is up to date.
func (x *Executor) Sweep(ctx context.Context, h work.History) {
	if x.bridge == nil {
		return
	}
	inFlight := map[string]bool{}
	for _, t := range h.Tasks {
		if t.Doing() == work.StepTurn {
			inFlight[x.prefix()+t.Step.ID] = true
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sweepLimit)
	defer cancel()
	refs, err := x.remote.List(ctx, fleet.Refs+x.prefix())
	var spent []string
	for ref := range refs {
		job := fleet.Job{ID: path.Dir(strings.TrimPrefix(ref, fleet.Refs))}
		if inFlight[job.ID] {
			continue
		}
		if spent = append(spent, ref); ref == job.OrderRef() {
			x.bridge.Send(fleet.Drop, job)
		}
	}
	if err = cmp.Or(err, x.remote.Delete(ctx, spent)); err != nil {
		x.env.Notice("old refs stay under " + fleet.Refs + " on " + x.remote.Name + " until the next build: " + err.Error())
	}
}

// spentBatch is how many refs are deleted at once in the course of a run.
const spentBatch = 100

// retire notes the refs of a task's job that has ended. Those of its job before
// are spent: the journal had that one's end before this one began.
func (x *Executor) retire(ctx context.Context, task string, refs ...string) {
	x.mu.Lock()
	x.spent, x.done[task] = append(x.spent, x.done[task]...), refs
	var batch []string
	if len(x.spent) >= spentBatch {
		batch, x.spent = x.spent, nil
	}
	x.mu.Unlock()
	_ = x.remote.Delete(ctx, batch) // the sweep takes what is left
}

// warnAgainAfter keeps a long wait from being either silent or noisy.
const warnAgainAfter = 5 * time.Minute

// warn says something that is true of many jobs at once.
func (x *Executor) warn(topic, words string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if last, said := x.warned[topic]; !said || time.Since(last) > warnAgainAfter {
		x.warned[topic] = time.Now()
		x.env.Notice(words)
	}
}
