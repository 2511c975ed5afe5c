package proc

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

// keeperName is a keeper's argv[0]. A variable in the environment would be
// inherited by programs that run ralph themselves.
const keeperName = "ralph-keeper"

// controlFD is the socket on which a keeper gets the files of each program.
const controlFD = 3

// Those files.
const (
	orderFile = iota // brings the order; its end means stop
	reportFile
	holdFile
	stdinFile
	stdoutFile
	stderrFile
	fileCount
)

const (
	programGrace  = 2 * time.Second        // for the program to save its state after SIGINT
	leftoverGrace = 100 * time.Millisecond // for whatever it leaves behind
	killInterval  = 10 * time.Millisecond
)

// An order travels by pipe rather than as the keeper's own arguments and
// environment, so that neither Sweep nor an agent's pkill -f matches a keeper.
type order struct {
	Argv, Env []string
	Dir, Turn string
	Sandbox   *Sandbox
}

// A report is sent when the program has started, and once every descendant is dead.
type report struct {
	Started    bool
	StartError string
	Exit       Exit
	Idle       bool // the keeper is as good as new, and waits for another program
}

var mainCalled bool

// Main must be called first in main, and in TestMain of any package whose tests
// start processes through this one. In a keeper it never returns.
func Main() {
	mainCalled = true
	if len(os.Args) == 0 || os.Args[0] != keeperName {
		return
	}
	// The parent-death signal fires when the starting thread ends.
	runtime.LockOSThread()
	syscall.CloseOnExec(controlFD)
	for files := receive(); files != nil; files = receive() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		reports := gob.NewEncoder(files[reportFile])
		send := func(r report) { _ = reports.Encode(r) } // nobody listens if ralph was killed
		last := keep(files, signals, send)
		signal.Stop(signals)
		closeFiles(files[holdFile:]...)
		send(last)
		if closeFiles(files...); !last.Idle {
			break
		}
	}
	// Unlike os.Exit, this skips the race detector's one-second pause.
	syscall.Exit(0)
}

func closeFiles(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

func keep(files []*os.File, signals <-chan os.Signal, send func(report)) report {
	orderPipe := files[orderFile]
	var o order
	if err := gob.NewDecoder(orderPipe).Decode(&o); err != nil {
		return report{StartError: "the keeper got no order: " + err.Error()}
	}
	start := (*exec.Cmd).Start
	if o.Sandbox != nil {
		temp, err := makeTemp()
		if err != nil {
			return report{StartError: err.Error()}
		}
		defer removeTemp(temp)
		over := make(chan struct{})
		defer close(over)
		start = func(cmd *exec.Cmd) error { return o.Sandbox.start(cmd, temp, over) }
	}
	pid, err := o.launch(files, start)
	if err != nil {
		return report{StartError: err.Error()}
	}
	send(report{Started: true})
	cut := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, orderPipe)
		close(cut)
	}()

	tree := &processTree{program: pid, exited: make(chan struct{}), empty: make(chan struct{})}
	go tree.reap()
	select {
	case <-tree.exited:
		tree.end(o.Turn)
		return report{Exit: tree.exit, Idle: adoptsOrphans && tree.gone() && len(signals) == 0}
	case <-cut:
	case <-signals:
	}
	tree.end(o.Turn)
	// Some programs exit 0 when interrupted, which must not look like success.
	return report{Exit: killedBy(syscall.SIGINT)}
}

func (o order) launch(files []*os.File, start func(*exec.Cmd) error) (pid int, err error) {
	if err := adoptOrphans(); err != nil {
		return 0, fmt.Errorf("cannot become a subreaper: %w", err)
	}
	if err := os.Chdir(o.Dir); err != nil {
		return 0, fmt.Errorf("cannot enter %s: %w", o.Dir, errors.Unwrap(err))
	}
	cmd := exec.Command(o.Argv[0], o.Argv[1:]...)
	cmd.Env = append([]string{}, o.Env...) // nil would inherit ours
	// The keeper's own streams are the null device.
	cmd.Stdin = cmp.Or(files[stdinFile], os.Stdin)
	cmd.Stdout = cmp.Or(files[stdoutFile], os.Stdout)
	cmd.Stderr = cmp.Or(files[stderrFile], os.Stderr)
	cmd.SysProcAttr = programAttr()
	if err := start(cmd); err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		return 0, fmt.Errorf("cannot run %s: %w", o.Argv[0], err)
	}
	pid = cmd.Process.Pid
	return pid, cmd.Process.Release() // the process tree reaps it
}
