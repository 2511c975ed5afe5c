package engine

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
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/fleet"
	"ralph/internal/remote"
	"ralph/internal/text"
)

// fleetLink is a run's connection to its fleet, made when it is first needed.
type fleetLink struct {
	connecting sync.Mutex
	bridge     *fleet.Bridge
	depot      *remote.Remote
	screen     *screen
	masker     *fleet.Masker
	secret     string // of this clone and scope; names its jobs and seals their events

	// broken ends the run as a crash would: with its remote turns in flight.
	broken atomic.Pointer[error]

	mu     sync.Mutex
	done   map[string][]string // by task, the refs of its last job
	spent  []string            // refs that the journal has no more need of
	warned map[string]time.Time
}

// preflightFleet connects, unless the command may well need no worker.
func (r *Run) preflightFleet(ctx context.Context) error {
	if !r.rules.Fleet {
		return nil
	}
	if r.rules.Shared {
		return fmt.Errorf(`workers cannot reach your checkout; in %s, take out workspace = "shared" or runner = "temporal"`, config.File)
	}
	switch r.flags.byHand.(type) {
	case core.Visit, core.Presence:
		return nil
	}
	if err := r.connectFleet(ctx); err != nil {
		return err
	}
	if _, err := r.link.depot.List(ctx, fleet.Refs); err != nil {
		return fmt.Errorf("a fleet's code travels through the remote %s, which cannot be read: %w", r.cfg.Fleet.Remote, err)
	}
	r.Fleet = fmt.Sprintf("%s on Temporal at %s; code goes through %s", queueOf(r.cfg, r.link.depot), r.link.bridge.Server, r.link.depot.Name)
	r.Workers = r.link.bridge.Workers
	return nil
}

// DescribeWorkers says what the fleet's workers offer, a line for each kind of
// them, or nothing if that is not known.
func (t Terms) DescribeWorkers() (lines []string) {
	if t.Workers != nil && len(t.Workers) == 0 {
		return []string{"none yet; to add one, run this in a clone: " + fleet.Program + " worker"}
	}
	slots, names := 0, map[string][]string{}
	for _, w := range t.Workers {
		slots, names[w.Capacity()] = slots+w.Slots, append(names[w.Capacity()], w.Name)
	}
	for capacity, alike := range names {
		who := strings.Join(alike, ", ")
		if len(alike) > 4 {
			who = fmt.Sprintf("%s and %d like it", alike[0], len(alike)-1)
		}
		lines = append(lines, text.Line(who+": "+capacity, 200))
	}
	if slices.Sort(lines); t.Parallel > 1 && slots > t.Parallel { // a single job has no use for more
		lines = append(lines, fmt.Sprintf("to use all their slots, build with -j %d", slots))
	}
	return append(lines, t.unserved()...)
}

// unserved says what the build would wait for.
func (t Terms) unserved() (lines []string) {
	if t.Workers == nil {
		return nil
	}
	for _, name := range slices.Compact([]string{t.Agent, t.Reviewer}) {
		has := func(w fleet.Offer) bool { return w.Slots > 0 && slices.Contains(w.Agents, name) }
		if name != "" && name != agent.Operator && name != agent.OperatorStdio && !slices.ContainsFunc(t.Workers, has) {
			lines = append(lines, "none has the agent "+name+" yet")
		}
	}
	if len(t.Checks) > 0 && !slices.ContainsFunc(t.Workers, func(w fleet.Offer) bool { return w.CheckSlots > 0 }) {
		lines = append(lines, "none runs checks yet")
	}
	return lines
}

func (p *Project) fleetRemote(cfg config.Config) (*remote.Remote, error) {
	depot, found := remote.Named(p.Repo, cfg.Fleet.Remote)
	if !found {
		return nil, fmt.Errorf("a fleet's code travels through a git remote, and there is none named %s.\nAdd it with `git remote add %[1]s URL`, or set remote under [fleet]", depot.Name)
	}
	return depot, nil
}

func queueOf(cfg config.Config, depot *remote.Remote) string {
	return cmp.Or(cfg.Fleet.Queue, depot.Project)
}

func (r *Run) connectFleet(ctx context.Context) (err error) {
	l := &r.link
	l.connecting.Lock()
	defer l.connecting.Unlock()
	if l.bridge != nil {
		return nil
	}
	if l.depot, err = r.fleetRemote(r.cfg); err != nil {
		return err
	}
	l.screen = &screen{Project: r.Project, remote: l.depot, copied: r.copied()}
	l.masker, l.done, l.warned = fleet.NewMasker(os.Environ()), map[string][]string{}, map[string]time.Time{}
	l.bridge, err = fleet.Connect(ctx, queueOf(r.cfg, l.depot))
	return err
}

func (l *fleetLink) close() {
	if l.bridge != nil {
		l.bridge.Close()
		l.bridge = nil
	}
}

func (l *fleetLink) fault() error {
	if err := l.broken.Load(); err != nil {
		return *err
	}
	return nil
}

// readyAgent takes any program on trust in a fleet, whose workers have their own.
func (r *Run) readyAgent(cfg config.Config, name string) (agent.Agent, error) {
	switch {
	case !r.rules.Fleet || r.operatorOf(name) != "":
		return r.Project.readyAgent(cfg, name)
	case name == "":
		return agent.Agent{}, fmt.Errorf("no agent is set; name the one that your workers have, with --agent or with agent in %s", config.File)
	}
	return agent.Agent{Name: name}, nil
}

// joinFleet comes before a run's first event. With a new journal it takes a new
// name, so that what the old journal left on the remote is never swept away.
func (r *Run) joinFleet(ctx context.Context) error {
	file := r.fleetSecretFile(r.scope)
	secret, _ := os.ReadFile(file)
	if r.rules.Fleet && (len(secret) == 0 || r.state.Run.ID == "") {
		secret = []byte(rand.Text())
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, secret, 0o600)); err != nil {
			return err
		}
	}
	r.link.secret = string(secret)
	r.sweepFleet(ctx)
	return nil
}

func (p *Project) fleetSecretFile(s scope) string {
	return filepath.Join(p.Repo.StateDir(), "fleet", s.slug())
}

// fleetName starts the ids of the scope's jobs. Other clones have other names.
func (r *Run) fleetName() string {
	return fmt.Sprintf("%s-%.4x/", r.scope.slug(), sha256.Sum256([]byte(r.link.secret)))
}

func (r *Run) fleetJob(step, agentName string) fleet.Job {
	return fleet.Job{Protocol: fleet.Protocol, ID: r.fleetName() + step, Agent: agentName, Lease: r.cfg.Fleet.Lease}
}

// sealOf gives the same seal to a later run, which may pick the job up.
func (r *Run) sealOf(job fleet.Job) fleet.Seal {
	seal := sha256.Sum256([]byte(r.link.secret + job.ID))
	return seal[:]
}

const sweepLimit = 20 * time.Second

// sweepFleet ends the scope's jobs and deletes their refs, but for the turns that
// the journal has in flight. Call it only when the journal is up to date.
func (r *Run) sweepFleet(ctx context.Context) {
	if r.link.bridge == nil {
		return
	}
	inFlight := map[string]bool{}
	for _, it := range r.state.Items {
		inFlight[r.fleetName()+it.StepID] = it.Step == core.StepTurn
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sweepLimit)
	defer cancel()
	refs, err := r.link.depot.List(ctx, fleet.Refs+r.fleetName())
	var spent []string
	for ref := range refs {
		job := fleet.Job{ID: path.Dir(strings.TrimPrefix(ref, fleet.Refs))}
		if inFlight[job.ID] {
			continue
		}
		if spent = append(spent, ref); ref == job.OrderRef() {
			r.link.bridge.Send(fleet.Drop, job)
		}
	}
	if err = cmp.Or(err, r.link.depot.Delete(ctx, spent)); err != nil {
		r.observer.Notice("old refs stay under " + fleet.Refs + " on " + r.link.depot.Name + " until the next build: " + err.Error())
	}
}

// spentBatch is how many refs are deleted at once in the course of a run.
const spentBatch = 100

// retire notes the refs of a task's job that has ended. Those of its job before
// are spent: the journal had that one's end before this one began.
func (l *fleetLink) retire(ctx context.Context, task string, refs ...string) {
	l.mu.Lock()
	l.spent, l.done[task] = append(l.spent, l.done[task]...), refs
	var batch []string
	if len(l.spent) >= spentBatch {
		batch, l.spent = l.spent, nil
	}
	l.mu.Unlock()
	_ = l.depot.Delete(ctx, batch) // the sweep takes what is left
}

// warnAgainAfter keeps a long wait from being either silent or noisy.
const warnAgainAfter = 5 * time.Minute

// warnOnce says something that is true of many jobs at once.
func (r *Run) warnOnce(topic, words string) {
	r.link.mu.Lock()
	defer r.link.mu.Unlock()
	if last, said := r.link.warned[topic]; !said || time.Since(last) > warnAgainAfter {
		r.link.warned[topic] = time.Now()
		r.observer.Notice(words)
	}
}

// transferPatience is how long a remote may be out of reach.
const transferPatience = 5 * time.Minute

// persist repeats a transfer that fails, and tells of the first failure.
func persist(ctx context.Context, tell func(string), transfer func() error) error {
	for began, wait := time.Now(), 250*time.Millisecond; ; wait = min(2*wait, 15*time.Second) {
		err := transfer()
		if err == nil || ctx.Err() != nil || time.Since(began) > transferPatience {
			return err
		}
		if refusedForGood().MatchString(err.Error()) || errors.Is(err, remote.ErrNoRef) || errors.Is(err, fleet.ErrLost) {
			return err
		}
		if wait == 250*time.Millisecond {
			tell("trying the remote again: " + err.Error())
		}
		if sleep(ctx, wait) != nil {
			return err
		}
	}
}

// awaitedWorker says what a step with no worker waits for.
func awaitedWorker(agentName string) string {
	if agentName == "" {
		return "no worker is free to run checks"
	}
	return "no free worker has the agent " + agentName
}

// explainPlace is explain for a step that has no worker.
func explainPlace(state *core.State, it *core.Item) (reason, next string) {
	agentName := ""
	switch it.Step {
	case core.StepTurn:
		agentName = it.Turn.Agent
	case core.StepReview:
		agentName = state.Run.Rules.Reviewer
	}
	return "waits, since " + awaitedWorker(agentName), fleet.Program + " worker"
}
