package checks

import (
	"sync"
	"sync/atomic"
	"time"

	"ralph/internal/proc"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Clashes is what has been learnt of checks that may get in each other's way.
type Clashes struct {
	commands sync.Map // by shell command, its *usage
}

// usage is what the runs of one command have shown of how it uses the machine.
type usage struct {
	alone    atomic.Bool // it failed beside other checks, and passed with none
	listens  atomic.Bool // on a fixed port
	connects atomic.Bool // to a server, such as a database
	running  sync.Map    // for each run, a channel that is closed at its end
}

func (c *Clashes) of(shell string) *usage {
	u, _ := c.commands.LoadOrStore(shell, &usage{})
	return u.(*usage)
}

// watchedRun is one run of a command.
type watchedRun struct {
	command  *usage
	listened bool
	took     time.Duration
	end      func()
}

// watch follows the processes of a step until the run's end is called.
func (u *usage) watch(stepID string) *watchedRun {
	r, began, ended := &watchedRun{command: u}, time.Now(), make(chan struct{})
	u.running.Store(ended, true)
	stop := proc.WatchSockets(stepID, func(use proc.SocketUse) {
		if use == proc.Listens {
			r.listened = true
			u.listens.Store(true)
		} else {
			u.connects.Store(true)
		}
	})
	r.end = func() {
		r.took = time.Since(began)
		stop()
		u.running.Delete(ended)
		close(ended)
	}
	return r
}

var (
	portTaken = text.Regexp(`(?i)address already in use|EADDRINUSE|port \d+ is (already )?in use`)
	// contention is how programs say that something was taken, or that the machine was short of time or room.
	contention = text.Regexp(`(?i)\b(in use|EADDRINUSE|is running|already (running|exists|allocated|started|taken|held)|` +
		`file exists|EEXIST|busy|EBUSY|temporarily unavailable|another (process|instance)|other (users|sessions?)|` +
		`is locked|lock (is )?(held|taken)|(acquire|obtain|get|take)( \S+){0,3} lock|deadlock|duplicate (key|entry)|` +
		`connection (refused|reset)|ECONN(REFUSED|RESET)|timed out|timeout ?(of|error|exceeded|after)|` +
		`(deadline|timeout of \S+) exceeded|exceeded timeout|out of memory|cannot allocate|signal: killed|` +
		`too many (connections|clients|open files)|no space left)\b`)
)

// usedAnothersServer reports whether a run that passed beside other checks may have tested their code.
func (r *watchedRun) usedAnothersServer(output string) bool {
	return r.command.listens.Load() && !r.listened || portTaken().MatchString(output)
}

// mayHaveClashed reports whether anything suggests that a run failed because of the checks beside it.
func (r *watchedRun) mayHaveClashed(failed *work.FailedCommand, output string) bool {
	u := r.command
	return u.alone.Load() || u.listens.Load() || u.connects.Load() || failed.TimedOut || failed.Killed ||
		contention().MatchString(output) || output == "" && r.gaveWay()
}

// gaveWay reports whether a run ended at once while another of the same command goes on
// for much longer, as when it found a lock taken.
func (r *watchedRun) gaveWay() bool {
	if r.took > time.Second {
		return false
	}
	var others []chan struct{}
	for ended := range r.command.running.Range {
		others = append(others, ended.(chan struct{}))
	}
	muchLater := time.After(max(2*r.took, 250*time.Millisecond))
	for _, ended := range others {
		select {
		case <-ended:
		case <-muchLater:
			return true
		}
	}
	return false
}
