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
}

// Sweep kills every process of this user whose environment has exactly
// RALPH_TURN=turnID, and returns when they are dead. It is the fallback for a
// keeper that was itself killed, and misses a process that dropped the variable.
func Sweep(turnID string) {
	if turnID == "" {
		return
	}
	unmarked := func(p process) bool {
		return p.pid == os.Getpid() || !slices.Contains(environment(p.pid), mark(turnID))
	}
	for deadline := time.Now().Add(sweepLimit); time.Now().Before(deadline); time.Sleep(killInterval) {
		if killed, _ := kill(slices.DeleteFunc(processes(), unmarked)); killed == 0 {
			return
		}
	}
}

func mark(turnID string) string {
	return TurnVariable + "=" + turnID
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
