package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
)

// console is where the dialogue takes place: a terminal, or plain lines. Whole
// lines may be written to it at any time, from any goroutine.
type console interface {
	io.WriteCloser
	// read shows a prompt and returns what is entered, io.EOF or errInterrupted.
	read(context.Context, request) (string, error)
	// busy says what ralph is doing, until the next read.
	busy(label string)
	// page shows text that may be long.
	page(text string)
	// lend lets use have the terminal. It gets nil where there is none to read from.
	lend(use func(keyboard *os.File) error) error
	// interrupts delivers each Ctrl-C that comes while nothing is being read.
	interrupts() <-chan os.Signal
}

// request is a prompt to show.
type request struct {
	prompt string
	// question makes a terminal ignore whatever was typed before the prompt showed.
	question bool
	// main is the prompt for a task or command, to which a half-typed line returns.
	main bool
}

var errInterrupted = errors.New("interrupted")

// userProgram prepares a setting such as $EDITOR, which may hold arguments.
func userProgram(setting string, args ...string) *exec.Cmd {
	cmd := exec.Command("sh", append([]string{"-c", setting + ` "$@"`, setting}, args...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}
