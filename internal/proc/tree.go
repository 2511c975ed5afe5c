package proc

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"time"
)

// TurnVariable names the environment variable that marks a turn's processes.
const TurnVariable = "RALPH_TURN"

// sweepLimit bounds the wait for a process that is stuck in the kernel.
const sweepLimit = 5 * time.Second

// A process is one row of the system's process table.
type process struct {
	pid, parent int
	zombie      bool
	started     time.Time
	cpu         time.Duration // with that of the children that it has reaped
}

// Sweep kills every process of this user whose environment has exactly
// RALPH_TURN=turnID, and returns when they are dead. It is the fallback for a
// keeper that was itself killed, and misses a process that dropped the variable.
func Sweep(turnID string) {
	if turnID == "" {
		return
	}
	for deadline := time.Now().Add(sweepLimit); time.Now().Before(deadline); time.Sleep(killInterval) {
		if killed, _ := kill(marked(turnID)); killed == 0 {
			return
		}
	}
}

func mark(turnID string) string {
	return TurnVariable + "=" + turnID
}

// marked lists the other processes that have a turn's mark.
func marked(turnID string) []process {
	return slices.DeleteFunc(processes(), func(p process) bool {
		return p.pid == os.Getpid() || !slices.Contains(environment(p.pid), mark(turnID))
	})
}

// AncestorHas reports whether a process above this one was started with a
// variable, given as NAME=VALUE. A program may keep its own from its children.
func AncestorHas(entry string) bool {
	parents := map[int]int{}
	for _, p := range processes() {
		parents[p.pid] = p.parent
	}
	for pid := os.Getppid(); pid > 0; {
		if slices.Contains(environment(pid), entry) {
			return true
		}
		child := pid
		pid, parents[child] = parents[child], 0 // the table is not read atomically, so it may hold a cycle
	}
	return false
}

// descendants lists the processes below root, parents first.
func descendants(root int) []process {
	children := map[int][]process{}
	for _, p := range processes() {
		children[p.parent] = append(children[p.parent], p)
	}
	var found []process
	for next := []int{root}; len(next) > 0; next = next[1:] {
		for _, child := range children[next[0]] {
			found = append(found, child)
			next = append(next, child.pid)
		}
		delete(children, next[0]) // the table is not read atomically, so it may hold a cycle
	}
	return found
}

// kill sends SIGKILL to each process, and counts the live ones that it reached
// and those that it was not allowed to.
func kill(victims []process) (killed, refused int) {
	for _, p := range victims {
		err := syscall.Kill(p.pid, syscall.SIGKILL)
		switch {
		case p.zombie:
		case err == nil:
			killed++
		case errors.Is(err, syscall.EPERM):
			refused++
		}
	}
	return killed, refused
}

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
