package checks

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ralph/internal/proc"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Clashes is what has been learnt of checks that may get in each other's way.
type Clashes struct {
	commands sync.Map // by shell command, its *habits

	mu      sync.Mutex
	running map[*checkRun][]*checkRun // each with the others that have overlapped it so far
}

// habits are what the runs of one command have shown.
type habits struct {
	shares    atomic.Bool // it has given its true result beside another check
	runsAlone atomic.Bool // it failed beside another check, and passed with none
	listens   atomic.Bool // on a fixed port
	connects  atomic.Bool // to a server, such as a database
	flaky     atomic.Bool
	// confirming is a lock, held while a failure is tried alone to learn whether the command shares.
	confirming chan struct{}
}

func (c *Clashes) of(shell string) *habits {
	h, _ := c.commands.LoadOrStore(shell, &habits{confirming: make(chan struct{}, 1)})
	return h.(*habits)
}

// A checkRun is one run of a command.
type checkRun struct {
	command      *habits
	shouldPass   bool // as a candidate should, and new tests on old code need not
	began        time.Time
	stopWatching func()
	done         chan struct{}

	// These are set once it is done.
	ended            time.Time
	passed, listened bool
	failed           *work.FailedCommand // nil too if it was cut short
}

func (c *Clashes) begin(command *habits, stepID string, shouldPass bool) *checkRun {
	r := &checkRun{command: command, shouldPass: shouldPass, began: time.Now(), done: make(chan struct{})}
	r.stopWatching = proc.WatchPorts(stepID, func(use proc.PortUse) {
		if use == proc.Listens {
			r.listened = true
			command.listens.Store(true)
		} else {
			command.connects.Store(true)
		}
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running == nil {
		c.running = map[*checkRun][]*checkRun{}
	}
	others := slices.Collect(maps.Keys(c.running))
	for _, other := range others {
		c.running[other] = append(c.running[other], r)
	}
	c.running[r] = others
	return r
}

// end takes a run's result, and returns the other runs of this process that overlapped it.
func (c *Clashes) end(r *checkRun, failed *work.FailedCommand, err error) (beside []*checkRun) {
	r.stopWatching()
	c.mu.Lock()
	defer c.mu.Unlock()
	r.ended, r.failed, r.passed = time.Now(), failed, failed == nil && err == nil
	if beside = c.running[r]; slices.ContainsFunc(beside, r.passedAlongside) {
		r.command.shares.Store(true)
	}
	delete(c.running, r)
	close(r.done)
	return beside
}

func (c *Clashes) anyRunning() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.running) > 0
}

func (r *checkRun) took() time.Duration { return r.ended.Sub(r.began) }

// passedAlongside reports whether a run, and one that ended before it, both passed and mostly overlapped.
func (r *checkRun) passedAlongside(other *checkRun) bool {
	together := min(other.ended.Sub(r.began), other.took())
	return r.passed && other.passed && other.command == r.command && 2*together >= max(r.took(), other.took())
}

// jitter is how much two runs may differ in time for no reason.
const jitter = 100 * time.Millisecond

// numbers are what differs between two outputs of one failure, as in timings and the names of workspaces.
var numbers = text.Regexp(`\d+`)

// failedLike reports whether two runs of one command failed with the same words, after about as long.
func (r *checkRun) failedLike(other *checkRun) bool {
	return r.failed != nil && other.failed != nil && other.command == r.command &&
		numbers().ReplaceAllString(r.failed.Output, "") == numbers().ReplaceAllString(other.failed.Output, "") &&
		max(r.took(), other.took()) <= 2*min(r.took(), other.took())+jitter
}

var (
	portTaken = text.Regexp(`(?i)address already in use|EADDRINUSE|port \d+ is (already )?in use`)
	// contention is how programs say that something was taken, or that the machine was short of time or memory.
	contention = text.Regexp(`(?i)is already (allocated|running|active|in use)|unable to (bind|lock)|` +
		`(could not|cannot|failed to) (acquire|obtain|lock|bind)|is locked|resource (busy|temporarily unavailable)|` +
		`: file exists|being accessed by other users|deadlock (detected|found)|duplicate key value|duplicate entry|` +
		`unique constraint failed|too many (connections|clients)|(deadline|timeout of \S+) exceeded|` +
		`exceeded timeout|timed out (after|in|waiting)|out ?of ?memory|cannot allocate memory|` +
		`(?-i:\bKilled\b)|signal: killed`)
)

// usedAnothersServer reports whether a run that passed beside other checks may have tested their code.
func (r *checkRun) usedAnothersServer(output string) bool {
	return r.command.listens.Load() && !r.listened || portTaken().MatchString(output)
}

// usesShared reports whether a failed run is known to use something that another check may have had.
func (r *checkRun) usesShared() bool {
	h := r.command
	return h.runsAlone.Load() || h.listens.Load() || h.connects.Load() || portTaken().MatchString(r.failed.Output)
}

// showsClash reports whether there is a sign that a run failed because of a check beside it.
func (r *checkRun) showsClash() bool {
	return r.usesShared() || r.command.flaky.Load() || r.failed.TimedOut || r.failed.Killed ||
		contention().MatchString(r.failed.Output)
}

// failedByItself reports whether what is known of a run, and of those beside it, rules out a clash.
func (r *checkRun) failedByItself(ctx context.Context, beside []*checkRun) bool {
	harmless := func() bool { return r.shares() || all(beside, (*checkRun).shares) }
	if harmless() {
		return true
	}
	// How the others end may tell, and is worth waiting for about as long as a second run would take.
	ctx, cancel := context.WithTimeout(ctx, r.took()*5/4+jitter)
	defer cancel()
	// A clash has a winner. With none, the others hold the same fault, as work on top of this would.
	noWinner := all(beside, func(other *checkRun) bool { return other.endsBefore(ctx) }) &&
		all(beside, func(other *checkRun) bool { return r.shouldPass && other.shouldPass && r.failedLike(other) })
	return (harmless() || noWinner) && !r.showsClash()
}

func (r *checkRun) shares() bool { return r.command.shares.Load() && !r.command.runsAlone.Load() }

func (r *checkRun) endsBefore(ctx context.Context) bool {
	select {
	case <-r.done:
		return true
	case <-ctx.Done():
		return false
	}
}

// all is false of no runs: the overlap was then with another ralph's check, of which nothing is known.
func all(runs []*checkRun, are func(*checkRun) bool) bool {
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(r *checkRun) bool { return !are(r) })
}
