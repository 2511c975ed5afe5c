// Package clash tells whether commands that ran side by side may have failed each other, as over a port,
// and lets one run alone. Package checks says when a failure is confirmed alone.
package clash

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

// Runs are those in progress, and what has been learnt from the others.
type Runs struct {
	commands sync.Map // by name, its *Habits

	mu      sync.Mutex
	running map[*Run][]*Run // each with the others that have overlapped it so far
}

// Habits are what the runs of one command have shown.
type Habits struct {
	PassedTogether atomic.Bool // two runs of it, side by side
	RunsAlone      atomic.Bool // it failed beside another command, and passed with none
	listens        atomic.Bool // on a fixed port
	connects       atomic.Bool // to a server, such as a database
	Flaky          atomic.Bool
	NamedNoTest    atomic.Bool // when it last failed in a run for the evidence
}

// UsesShared reports whether a command is known to use something that another may want.
func (h *Habits) UsesShared() bool {
	return h.RunsAlone.Load() || h.listens.Load() || h.connects.Load()
}

// mayClash is true until a command has shown that it keeps to itself.
func (h *Habits) mayClash() bool { return !h.PassedTogether.Load() || h.UsesShared() }

// Of returns the habits of a command.
func (c *Runs) Of(name string) *Habits {
	h, _ := c.commands.LoadOrStore(name, &Habits{})
	return h.(*Habits)
}

// A Run is one run of a command.
type Run struct {
	command          *Habits
	began, ended     time.Time
	passed, listened bool
	stopWatching     func()
	beside           []*Habits // of this process's runs that overlapped it, once it has ended
}

// Begin watches the processes of a step until End.
func (c *Runs) Begin(command *Habits, stepID string) *Run {
	r := &Run{command: command, began: time.Now()}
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
		c.running = map[*Run][]*Run{}
	}
	others := slices.Collect(maps.Keys(c.running))
	for _, other := range others {
		c.running[other] = append(c.running[other], r)
	}
	c.running[r] = others
	return r
}

// End notes how a run went, and which others overlapped it.
func (c *Runs) End(r *Run, passed bool) {
	r.stopWatching()
	c.mu.Lock()
	defer c.mu.Unlock()
	r.ended, r.passed = time.Now(), passed
	for _, other := range c.running[r] {
		r.beside = append(r.beside, other.command)
		if r.passedAlongside(other) {
			r.command.PassedTogether.Store(true)
		}
	}
	delete(c.running, r)
}

func (r *Run) took() time.Duration { return r.ended.Sub(r.began) }

// passedAlongside reports whether a run, and one that ended before it, both passed and mostly overlapped.
func (r *Run) passedAlongside(other *Run) bool {
	together := min(other.ended.Sub(r.began), other.took())
	return r.passed && other.passed && other.command == r.command && 2*together >= max(r.took(), other.took())
}

var (
	// PortTaken is how programs say that they could not listen.
	PortTaken = text.Regexp(`(?i)address already in use|EADDRINUSE|port \d+ is (already )?in use`)
	// contention is how programs say that something was taken, or that the machine was short of time or memory.
	contention = text.Regexp(`(?i)is already (allocated|running|active|in use)|unable to (bind|lock)|` +
		`(could not|cannot|failed to) (acquire|obtain|lock|bind)|is locked|resource (busy|temporarily unavailable)|` +
		`: file exists|being accessed by other users|deadlock (detected|found)|duplicate key value|duplicate entry|` +
		`unique constraint failed|too many (connections|clients)|(deadline|timeout of \S+) exceeded|` +
		`exceeded timeout|timed out (after|in|waiting)|out ?of ?memory|cannot allocate memory|` +
		`(?-i:\bKilled\b)|signal: killed`)
)

// UsedAnothersServer reports whether a run that passed beside others may have tested their code.
func (r *Run) UsedAnothersServer(output string) bool {
	return r.command.listens.Load() && !r.listened || PortTaken().MatchString(output)
}

// ShowsSign reports whether a failure, or what is known of its command, suggests a clash.
func (r *Run) ShowsSign(failed *work.FailedCommand) bool {
	return r.command.UsesShared() || r.command.Flaky.Load() || failed.TimedOut || failed.Killed ||
		PortTaken().MatchString(failed.Output) || contention().MatchString(failed.Output)
}

// MayHaveClashed reports whether a run that could share no files may yet have failed because of those beside it.
func (r *Run) MayHaveClashed(failed *work.FailedCommand) bool {
	// It takes two to clash. With none beside it here, the other was another ralph's, of which nothing is known.
	otherMay := len(r.beside) == 0 || slices.ContainsFunc(r.beside, (*Habits).mayClash)
	return r.ShowsSign(failed) || r.command.mayClash() && otherMay
}
