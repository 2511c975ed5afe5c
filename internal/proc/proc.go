package proc

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Spec describes a program to run.
type Spec struct {
	Argv []string
	Env  []string // the whole environment
	Dir  string
	Turn string // becomes RALPH_TURN, the mark that Sweep looks for

	Sandbox *Sandbox // nil confines nothing

	Stdin, Stdout, Stderr *os.File // nil is the null device

	// Hold stays open in the keeper until every descendant is dead, and the
	// program never sees it. A flock on it thus outlives a killed starter.
	Hold *os.File

	// Started, if set, is called from Wait once the program is running.
	Started func()
}

// Exit says how a program ended.
type Exit struct {
	Code   int            // 128 plus the signal, if one ended it
	Signal syscall.Signal // 0 if it exited by itself
}

func (e Exit) String() string {
	if e.Signal != 0 {
		return "killed by " + unix.SignalName(e.Signal)
	}
	return fmt.Sprintf("exit %d", e.Code)
}

// ExitOf reads a wait status.
func ExitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return killedBy(status.Signal())
	}
	return Exit{Code: status.ExitStatus()}
}

func killedBy(signal syscall.Signal) Exit {
	return Exit{Code: 128 + int(signal), Signal: signal}
}

// Process is a program under a keeper.
type Process struct {
	keeper    *keeper
	turn      string
	started   func()
	orderPipe *os.File
	reports   *os.File
}

// Start runs the program under a keeper. It does not wait for the keeper, so a
// program that cannot be started is reported by Wait.
func Start(spec Spec) (*Process, error) {
	if !mainCalled {
		return nil, errors.New("proc.Main was not called, so this binary cannot act as a keeper")
	}
	if len(spec.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	p := &Process{turn: spec.Turn, started: spec.Started}
	dir, err := filepath.Abs(spec.Dir) // the keeper may have been elsewhere
	if err == nil {
		err = p.openPipesToKeeper(spec)
	}
	if err != nil {
		closeFiles(p.orderPipe, p.reports)
		return nil, fmt.Errorf("cannot start a keeper: %w", err)
	}
	o := order{Argv: spec.Argv, Env: spec.Env, Dir: dir, Turn: spec.Turn, Sandbox: spec.Sandbox}
	if o.Turn != "" {
		o.Env = append(slices.Clip(o.Env), mark(o.Turn))
	}
	// This fails only if the keeper has died, which Wait reports.
	_ = gob.NewEncoder(p.orderPipe).Encode(o)
	return p, nil
}

// Pipes are the starter's ends of a program's stdin, stdout and stderr. Some may be nil.
type Pipes struct{ In, Out, Err *os.File }

// Close closes them all.
func (p Pipes) Close() { closeFiles(p.In, p.Out, p.Err) }

// StartPiped is Start with pipes for the program's streams. With no input, stdin is the
// null device and stderr shares the pipe of stdout, which keeps the two in order.
func StartPiped(spec Spec, input bool) (p *Process, ours Pipes, err error) {
	var inErr, outErr, errErr error
	ours.Out, spec.Stdout, outErr = os.Pipe()
	spec.Stdin, spec.Stderr = nil, spec.Stdout
	if input {
		spec.Stdin, ours.In, inErr = os.Pipe()
		ours.Err, spec.Stderr, errErr = os.Pipe()
	}
	defer closeFiles(spec.Stdin, spec.Stdout, spec.Stderr)
	if err = errors.Join(inErr, outErr, errErr); err == nil {
		p, err = Start(spec)
	}
	if err != nil {
		ours.Close()
	}
	return p, ours, err
}

// ReadWaiting takes what a pipe from os.Pipe holds now, and never waits. Once its deadline has passed a
// read takes nothing, even if that is only because this process was held up.
func ReadWaiting(pipe *os.File, buffer []byte) (n int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buffer) }) // a closed pipe holds nothing
	}
	return max(n, 0)
}

func (p *Process) openPipesToKeeper(spec Spec) (err error) {
	var orderPipe, reports *os.File // the keeper's ends
	if orderPipe, p.orderPipe, err = os.Pipe(); err != nil {
		return err
	}
	defer orderPipe.Close()
	if p.reports, reports, err = os.Pipe(); err != nil {
		return err
	}
	defer reports.Close()
	p.keeper, err = sendToKeeper([]*os.File{
		orderFile: orderPipe, reportFile: reports, holdFile: spec.Hold,
		stdinFile: spec.Stdin, stdoutFile: spec.Stdout, stderrFile: spec.Stderr,
	})
	return err
}

// Stop asks the keeper to end the program and its descendants. It returns at
// once, and may be called at any time and more than once.
func (p *Process) Stop() {
	_ = p.orderPipe.Close()
}

// Wait returns when the program and all its descendants are dead. An error
// means that the program could not be started.
func (p *Process) Wait() (Exit, error) {
	defer closeFiles(p.orderPipe, p.reports)
	var r report
	reports := gob.NewDecoder(p.reports)
	unreported := reports.Decode(&r) != nil
	if r.Started {
		if p.started != nil {
			p.started()
		}
		unreported = reports.Decode(&r) != nil
	}
	if r.Idle {
		p.keeper.keepIdle()
	} else if p.keeper.stop(); p.keeper.cmd.ProcessState == nil {
		return Exit{}, errors.New("the keeper was lost")
	}
	if unreported {
		// The keeper died before it had cleaned up.
		Sweep(p.turn)
		status, _ := p.keeper.cmd.ProcessState.Sys().(syscall.WaitStatus)
		return ExitOf(status), nil
	}
	if r.StartError != "" {
		return Exit{}, errors.New(r.StartError)
	}
	return r.Exit, nil
}

// Activity is what a program and its descendants are doing. It leaves out a
// daemon that has lost its parent, since nobody can be waiting for that to end.
type Activity struct {
	Newest   time.Time     // when the youngest started
	Detached time.Time     // likewise, of those in a session of their own, which is how agents run commands
	CPU      time.Duration // used so far; always 0 on macOS
}

// Activity looks at the program's processes.
func (p *Process) Activity() (a Activity) {
	keeper := p.keeper.cmd.Process.Pid
	counted := map[int]bool{}
	for _, d := range descendants(keeper) {
		session, err := unix.Getsid(d.pid)
		if err != nil || d.zombie || session != keeper && !counted[d.parent] {
			continue
		}
		counted[d.pid], a.CPU = true, a.CPU+d.cpu
		if d.started.After(a.Newest) {
			a.Newest = d.started
		}
		if session != keeper && d.started.After(a.Detached) {
			a.Detached = d.started
		}
	}
	return a
}
