package engine

import (
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"time"

	"ralph/internal/core"
)

// longestNap bounds one timer. Timers stand still while the machine sleeps, and
// the times that a run waits for do not.
const longestNap = time.Minute

// keepTime records what the clock has brought about.
func (r *Run) keepTime() {
	now := time.Now()
	for _, agent := range slices.Sorted(maps.Keys(r.state.Pauses)) {
		if !r.state.Available(agent) && !now.Before(r.state.Pauses[agent].Until) {
			r.record(core.Resumed{Agent: agent})
		}
	}
	if at, reason := r.flags.Budget.deadline(r.state.Run.At); !r.timeUp && !at.IsZero() && !now.Before(at) {
		r.timeUp = true
		r.record(core.Stopping{Cause: core.AtLimit, Reason: reason})
	}
}

// alarm fires when keepTime may have something to record. It is nil if that is never.
func (r *Run) alarm() <-chan time.Time {
	var due []time.Time
	if at, _ := r.flags.Budget.deadline(r.state.Run.At); !r.timeUp {
		due = append(due, at)
	}
	for _, pause := range r.state.Pauses {
		due = append(due, pause.Until)
	}
	if due = slices.DeleteFunc(due, time.Time.IsZero); len(due) == 0 {
		return nil
	}
	return time.After(min(longestNap, time.Until(slices.MinFunc(due, time.Time.Compare))))
}

// stayAwake holds off idle sleep on macOS, until release is called or ralph dies.
func stayAwake() (release func()) {
	cmd := exec.Command("/usr/bin/caffeinate", "-i", "-w", strconv.Itoa(os.Getpid()))
	if runtime.GOOS != "darwin" || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}
