package proc

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// A processTree is a keeper's program and everything that it started.
type processTree struct {
	program int
	exit    Exit          // set before exited is closed
	exited  chan struct{} // the program is dead
	empty   chan struct{} // the keeper has no child left
}

// reap collects the program and every orphan as they die.
func (t *processTree) reap() {
	defer close(t.empty)
	for running := true; ; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case running && pid == t.program:
			running, t.exit = false, ExitOf(status)
			close(t.exited)
		}
	}
}

// end interrupts the process tree, waits briefly and kills what is left.
func (t *processTree) end(turn string) {
	if !adoptsOrphans {
		// Orphans go to init here, so note them while they can be traced.
		known := descendants(os.Getpid())
		defer func() {
			_ = syscall.Kill(-t.program, syscall.SIGKILL)
			kill(known)
			Sweep(turn)
		}()
	}
	_ = syscall.Kill(-t.program, syscall.SIGINT)
	closedWithin(t.exited, programGrace)
	for wait := leftoverGrace; !closedWithin(t.empty, wait); wait = killInterval {
		// A signal to a group also reaches a child that is being forked.
		_ = syscall.Kill(-t.program, syscall.SIGKILL)
		if killed, refused := kill(descendants(os.Getpid())); killed == 0 && refused > 0 {
			return // the rest belong to another user, as after sudo
		}
	}
}

func (t *processTree) gone() bool {
	select {
	case <-t.empty:
		return true
	default:
		return false
	}
}

func closedWithin(c <-chan struct{}, d time.Duration) bool {
	select {
	case <-c:
		return true
	case <-time.After(d):
		return false
	}
}
