package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// detachedVariable tells a ralph that it is the detached copy of another, which
// waits on descriptor 3 to hear that the run has begun.
const detachedVariable = "RALPH_DETACHED"

// becomeDetached returns the function that lets the first ralph go, or nil if
// this is the first.
func (a *app) becomeDetached() func() {
	if os.Getenv(detachedVariable) == "" {
		return nil
	}
	_ = os.Unsetenv(detachedVariable)
	syscall.CloseOnExec(3)
	a.headless = false // its output is a log for people
	return func() {
		starter := os.NewFile(3, "starter")
		_, _ = starter.WriteString("begun")
		_ = starter.Close()
	}
}

// detach runs the same command again, in a session of its own, and returns
// when its run has begun or it has failed.
func (a *app) detach() error {
	project, err := a.open()
	if err != nil {
		return err
	}
	self, selfErr := os.Executable()
	log, logErr := project.CreateRunLog()
	begun, theirs, pipeErr := os.Pipe()
	if err := errors.Join(selfErr, logErr, pipeErr); err != nil {
		return err
	}
	defer log.Close()
	defer begun.Close()

	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = append(os.Environ(), detachedVariable+"=1"), log, log, []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return err
	}
	if word, _ := io.ReadAll(begun); len(word) == 0 {
		_ = cmd.Wait() // its exit code is read below
		said, _ := os.ReadFile(log.Name())
		_ = os.Remove(log.Name())
		message, _, _ := strings.Cut(string(said), "\n{")
		return exitError{max(cmd.ProcessState.ExitCode(), exitFailed), errors.New(strings.NewReplacer("ralph: ", "", "\n       ", "\n").Replace(message))}
	}

	words := fmt.Sprintf("The build goes on in the background, as process %d.\nIts output is in %s\nWatch it: ralph viz --watch\nStop it:  ralph run stop", cmd.Process.Pid, log.Name())
	if a.headless {
		a.answer(headless{OK: true, Result: words})
	} else {
		a.out.Printf("%s\n", words)
	}
	return nil
}
