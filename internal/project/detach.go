package project

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// detachedVariable tells a ralph that another has detached it, and waits on
// descriptor 3 to hear that the run has begun.
const detachedVariable = "RALPH_DETACHED"

// Detached is a run that goes on in the background.
type Detached struct {
	PID int
	Log string // has its output
}

// StartError is what a detached ralph said when it ended before its run began.
type StartError struct {
	Exit    int
	Message string
}

func (e *StartError) Error() string { return e.Message }

// BecomeDetached returns the function that lets the ralph in Detach go, to be
// the run's Began. It returns nil if this process was not started that way.
func BecomeDetached() func() {
	if os.Getenv(detachedVariable) == "" {
		return nil
	}
	_ = os.Unsetenv(detachedVariable)
	syscall.CloseOnExec(3)
	return sync.OnceFunc(func() {
		starter := os.NewFile(3, "starter")
		_, _ = starter.WriteString("begun")
		_ = starter.Close()
	})
}

// Detach runs ralph with args, in a session of its own, and returns when its
// run has begun or it has failed.
func (p *Project) Detach(args ...string) (Detached, error) {
	self, selfErr := os.Executable()
	logErr := p.MakeLogDir()
	log, createErr := os.CreateTemp(p.Path(LogDir), time.Now().Format("run-20060102-150405-*.log"))
	begun, theirs, pipeErr := os.Pipe()
	if err := errors.Join(selfErr, logErr, createErr, pipeErr); err != nil {
		return Detached{}, err
	}
	defer log.Close()
	defer begun.Close()

	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), detachedVariable+"=1")
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return Detached{}, err
	}
	if word, _ := io.ReadAll(begun); len(word) == 0 {
		_ = cmd.Wait() // its exit code is read below
		said, _ := os.ReadFile(log.Name())
		_ = os.Remove(log.Name())
		message, _, _ := strings.Cut(string(said), "\n{")
		message = strings.NewReplacer("ralph: ", "", "\n       ", "\n").Replace(message)
		return Detached{}, &StartError{cmd.ProcessState.ExitCode(), strings.TrimSpace(message)}
	}
	detached := Detached{cmd.Process.Pid, log.Name()}
	go func() { _ = cmd.Wait() }() // a caller that lives on must not collect zombies
	return detached, nil
}
