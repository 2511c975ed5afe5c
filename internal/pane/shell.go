package pane

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/text"
)

// Variable names the pane's folder, in the environment of its shell.
const Variable = "RALPH_PANE"

// startUp stands in for the user's own bashrc, which could change folder or
// start another shell. Its hooks tell ralph whether the shell is at its prompt.
const startUp = `
PS1='\[\e[1m\]$RALPH_TASK\[\e[0m\] \$ '
PROMPT_COMMAND='echo idle 2>/dev/null >|"$RALPH_PANE/shell"'
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
	PS0='$(echo busy 2>/dev/null >|"$RALPH_PANE/shell")'
else
	trap 'echo busy 2>/dev/null >|"$RALPH_PANE/shell"' DEBUG
fi
HISTFILE=/dev/null HISTCONTROL=ignorespace
set -o emacs
unset TMOUT RALPH_TURN RALPH_REPO
echo "This is the workspace of $RALPH_TASK. ralph leaves the task alone while you are here."
`

func (p Pane) writeStartUp(spec Spec) error {
	shims := p.file(shimsDir)
	err := errors.Join(os.RemoveAll(shims), os.RemoveAll(p.file(shellFile)), os.MkdirAll(shims, 0o700))
	shim := func(name string, command ...string) {
		script := "#!/bin/sh\nexec " + text.Quote(command...) + " \"$@\"\n"
		err = errors.Join(err, os.WriteFile(filepath.Join(shims, name), []byte(script), 0o700))
	}
	for name, command := range spec.Shims {
		shim(name, command...)
	}
	shim("ralph", spec.Ralph)

	// The server may have been started long ago, with another PATH.
	env := append([]string{Variable + "=" + p.Dir, "PATH=" + shims + ":" + os.Getenv("PATH")}, spec.Env...)
	script := fmt.Sprintf("export %s\ncd %s || exit\n%s", text.Quote(env...), text.Quote(spec.Workspace), startUp)
	return errors.Join(err, os.WriteFile(p.file(startUpFile), []byte(script), 0o600))
}

// Unshim takes the pane's shims off this process's PATH, so that an agent's
// name finds the agent again.
func Unshim() {
	if dir := os.Getenv(Variable); dir != "" {
		_ = os.Setenv("PATH", strings.ReplaceAll(os.Getenv("PATH"), Pane{dir}.file(shimsDir)+":", ""))
	}
}

const captureSize = 4 << 20

// Capture appends what a pane shows to a log, as plain text. It keeps the log
// and one older part, each of at most captureSize.
func Capture(from io.Reader, log string) error {
	if err := os.MkdirAll(filepath.Dir(log), 0o777); err != nil {
		return err
	}
	lines := bufio.NewReaderSize(from, 64<<10)
	for {
		f, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		size, err := f.Seek(0, io.SeekEnd)
		for err == nil && size < captureSize {
			line, readErr := lines.ReadSlice('\n')
			n, writeErr := f.WriteString(text.Clean(string(line)))
			if size += int64(n); !errors.Is(readErr, bufio.ErrBufferFull) {
				err = errors.Join(readErr, writeErr)
			}
		}
		if closeErr := f.Close(); errors.Is(err, io.EOF) {
			return closeErr
		} else if err != nil {
			return err
		}
		if err := os.Rename(log, log+".old"); err != nil {
			return err
		}
	}
}
