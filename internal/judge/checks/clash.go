package checks

import (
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
	passedTogether atomic.Bool // two runs of it, side by side
	runsAlone      atomic.Bool // it failed beside another check, and passed with none
	listens        atomic.Bool // on a fixed port
	connects       atomic.Bool // to a server, such as a database
	flaky          atomic.Bool
}

// usesShared reports whether a command is known to use something that another check may want.
func (h *habits) usesShared() bool {
	return h.runsAlone.Load() || h.listens.Load() || h.connects.Load()
}

// mayClash is true until a command has shown that it keeps to itself.
func (h *habits) mayClash() bool { return !h.passedTogether.Load() || h.usesShared() }

func (c *Clashes) of(shell string) *habits {
	h, _ := c.commands.LoadOrStore(shell, &habits{})
	return h.(*habits)
}

// A checkRun is one run of a command.
type checkRun struct {
	command          *habits
	began, ended     time.Time
	passed, listened bool
	stopWatching     func()
}

func (c *Clashes) begin(command *habits, stepID string) *checkRun {
	r := &checkRun{command: command, began: time.Now()}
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

// end returns the other runs of this process that overlapped one.
func (c *Clashes) end(r *checkRun, passed bool) (beside []*checkRun) {
	r.stopWatching()
	c.mu.Lock()
	defer c.mu.Unlock()
	r.ended, r.passed = time.Now(), passed
	if beside = c.running[r]; slices.ContainsFunc(beside, r.passedAlongside) {
		r.command.passedTogether.Store(true)
	}
	delete(c.running, r)
	return beside
}

func (r *checkRun) took() time.Duration { return r.ended.Sub(r.began) }

// passedAlongside reports whether a run, and one that ended before it, both passed and mostly overlapped.
func (r *checkRun) passedAlongside(other *checkRun) bool {
	together := min(other.ended.Sub(r.began), other.took())
	return r.passed && other.passed && other.command == r.command && 2*together >= max(r.took(), other.took())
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

// mayHaveClashed reports whether a run that could share no files may yet have failed because of those beside it.
func (r *checkRun) mayHaveClashed(failed *work.FailedCommand, beside []*checkRun) bool {
	if r.command.usesShared() || r.command.flaky.Load() || failed.TimedOut || failed.Killed ||
		portTaken().MatchString(failed.Output) || contention().MatchString(failed.Output) {
		return true
	}
	// It takes two to clash. With none beside it here, the other was another ralph's, of which nothing is known.
	mayClash := func(other *checkRun) bool { return other.command.mayClash() }
	return mayClash(r) && (len(beside) == 0 || slices.ContainsFunc(beside, mayClash))
}
