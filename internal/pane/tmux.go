package pane

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"ralph/internal/agent"
)

// Available says why panes cannot be had on this machine, or returns nil.
func Available() error {
	const wayOut = `or set runner = "process"`
	version, err := tmux("", "-V")
	if err != nil {
		return errors.New("runner = \"tmux\" needs tmux 3.2 or later, and there is none on the PATH; install it, " + wayOut)
	}
	var major, minor int
	number := strings.TrimLeftFunc(version, func(r rune) bool { return r < '0' || r > '9' })
	// A build with no number, such as "tmux master", is taken to be recent.
	if n, _ := fmt.Sscanf(number, "%d.%d", &major, &minor); n == 2 && (major < 3 || major == 3 && minor < 2) {
		return fmt.Errorf("%s is too old; install tmux 3.2 or later, %s", version, wayOut)
	}
	if _, err := exec.LookPath("bash"); err != nil {
		return errors.New("a task's pane runs bash, and there is none on the PATH; install it, " + wayOut)
	}
	return nil
}

// tmux runs commands on a server: the user's own, if socket is empty.
func tmux(socket string, args ...string) (string, error) { return tmuxWithout(nil, socket, args...) }

func tmuxWithout(variables []string, socket string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := tmuxCommand(socket, append([]string{"-u"}, args...)...) // or, in the C locale, it prints _ for much of a path
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	cmd.SysProcAttr, cmd.Env = &syscall.SysProcAttr{Setsid: true}, agent.Without(cmd.Env, variables)
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("tmux %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return strings.TrimSpace(stdout.String()), nil
}

func tmuxCommand(socket string, args ...string) *exec.Cmd {
	if socket != "" {
		args = append([]string{"-S", socket}, args...)
	}
	cmd := exec.Command("tmux", args...)
	cmd.Env = agent.Environ()
	return cmd
}

// Census is a look at which panes exist and who is watching them. It asks each
// server once, so make a new one for each look.
type Census map[string]map[string]bool // socket → pane → a client is on its window

func (c Census) lookUp(w window) (exists, watched bool) {
	if w.Socket == "" {
		return false, false
	}
	if c[w.Socket] == nil {
		c[w.Socket] = map[string]bool{}
		const format = "#{pane_id} #{pane_pid} #{pane_dead} #{window_active_clients}"
		listing, _ := tmux(w.Socket, "list-panes", "-a", "-F", format) // no server, no panes
		for line := range strings.Lines(listing) {
			if f := strings.Fields(line); len(f) == 4 && f[2] == "0" {
				c[w.Socket][f[0]+" "+f[1]] = f[3] != "0"
			}
		}
	}
	// A new server uses the same ids again, perhaps for the user's own panes,
	// so the shell's process id must match too.
	watched, exists = c[w.Socket][w.Pane+" "+w.PID]
	return exists, watched
}
