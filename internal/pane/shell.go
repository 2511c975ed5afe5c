package pane

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ralph/internal/agent"
	"ralph/internal/text"
)

// Variable names the pane's folder, in the environment of its shell.
const Variable = "RALPH_PANE"

// startUp stands in for the user's own bashrc, which could change folder or
// start another shell. Its hooks tell ralph whether the shell is at its prompt,
// with no half-entered command and no suspended one. They overwrite the file in
// place, so that it never reads as empty.
const startUp = `
_ralph_is() { echo "$1" 2>/dev/null 1<>"$RALPH_PANE/shell"; }
PS1='\[\e[1m\]$RALPH_TASK\[\e[0m\] $ '
PS2='$(_ralph_is busy)> '
PROMPT_COMMAND='if [[ $(jobs -s) ]]; then _ralph_is busy; else _ralph_is idle; fi'
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
	PS0='$(_ralph_is busy)'
else
	trap '_ralph_is busy' DEBUG
fi
export -n PS0 PS1 PS2 PROMPT_COMMAND
ralph() { "$RALPH_PANE/bin/ralph" "$@"; }
HISTFILE=/dev/null HISTCONTROL=ignorespace
set -o emacs
bind 'set bell-style none'
unset TMOUT RALPH_TURN RALPH_REPO
echo "This is the workspace of $RALPH_TASK. ralph leaves the task alone while you are here."
echo "To talk with its agent between turns: ralph attach $RALPH_TASK --chat"
echo "To hand it back, leave this window or type: tmux detach"
`

// shell is what a pane's shell starts with.
type shell struct {
	Dir     string
	Environ Environ
}

// shellFor has ralph's environment, since the server may have been started long
// ago with another.
func (p Pane) shellFor(spec Spec) shell {
	own := []string{Variable + "=" + p.Dir, "PWD=" + spec.Workspace, "PATH=" + p.file(shimsDir) + ":" + os.Getenv("PATH")}
	return shell{spec.Workspace, EnvironOf(slices.Concat(agent.Without(agent.Environ(), spec.Removed), spec.Env, own))}
}

// terminalVariables describe the terminal, so a shell keeps those of its pane.
var terminalVariables = strings.Fields("TERM TERM_PROGRAM TERM_PROGRAM_VERSION TMUX TMUX_PANE COLUMNS LINES")

// Shell is the first process of a pane. It becomes the shell, or else returns.
func (p Pane) Shell() error {
	var s shell
	if err := accept(p.file(environFile), &s); err != nil {
		return fmt.Errorf("no ralph is opening this pane: %w", err)
	}
	terminal := map[string]string{}
	for _, name := range terminalVariables {
		terminal[name] = os.Getenv(name)
	}
	s.Environ.Adopt()
	for name, value := range terminal {
		if _ = os.Unsetenv(name); value != "" {
			_ = os.Setenv(name, value)
		}
	}
	bash, err := exec.LookPath("bash")
	if err := errors.Join(err, os.Chdir(s.Dir)); err != nil {
		return err
	}
	return syscall.Exec(bash, []string{"bash", "--rcfile", p.file(startUpFile), "-i"}, os.Environ())
}

// writeStartUp also brings an open pane's shims up to date: ralph may have moved.
func (p Pane) writeStartUp(spec Spec) error {
	shims := p.file(shimsDir)
	err := errors.Join(os.RemoveAll(shims), os.MkdirAll(shims, 0o700))
	for name, command := range spec.Shims {
		script := "#!/bin/sh\nexec " + text.Quote(command...) + " \"$@\"\n"
		syscall.ForkLock.RLock() // a fork would keep the script open, and so unrunnable
		err = errors.Join(err, os.WriteFile(filepath.Join(shims, name), []byte(script), 0o700))
		syscall.ForkLock.RUnlock()
	}
	return errors.Join(err, os.WriteFile(p.file(startUpFile), []byte(startUp), 0o600))
}

// Unshim takes the pane's shims off this process's PATH, so that an agent's
// name finds the agent again.
func Unshim() {
	if dir := os.Getenv(Variable); dir != "" {
		_ = os.Setenv("PATH", strings.ReplaceAll(os.Getenv("PATH"), Pane{dir}.file(shimsDir)+":", ""))
	}
}
