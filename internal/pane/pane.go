package pane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"ralph/internal/text"
)

// Pane is a task's pane, which need not exist yet. It is known by a folder of
// its own, through which any process finds it.
type Pane struct{ Dir string }

func (p Pane) file(name string) string { return filepath.Join(p.Dir, name) }

// The files in a pane's folder.
const (
	windowFile  = "window.json"
	startUpFile = "bashrc"
	shimsDir    = "bin"
	shellFile   = "shell"   // "idle" while the shell is at its prompt
	doorFile    = "door"    // touched when a client comes in
	visitorFile = "visitor" // locked by a command that has a person in the workspace
)

// window is where a pane is.
type window struct {
	Socket, Pane, PID, Workspace string
}

func (p Pane) window() (w window) {
	if data, err := os.ReadFile(p.file(windowFile)); err == nil {
		_ = json.Unmarshal(data, &w) // half written, it names no pane
	}
	return w
}

// Spec describes a pane.
type Spec struct {
	Session, Name string
	Workspace     string
	Log           string   // gets all that the pane shows
	Env           []string // for the shell; nothing secret
	Ralph         string   // the program
	// Shims maps the name of each agent program to the command that runs it and
	// records the turn.
	Shims map[string][]string
}

// opening keeps two of a run's first panes from both making its session.
var opening sync.Mutex

// Open makes the pane, unless it is there already and in the right workspace.
func (p Pane) Open(ctx context.Context, spec Spec) error {
	if w := p.window(); p.Exists() && w.Workspace == spec.Workspace {
		return nil
	}
	p.kill()
	if err := p.writeStartUp(spec); err != nil {
		return err
	}
	w, err := p.newWindow(spec)
	if err != nil {
		return err
	}
	data, _ := json.Marshal(w) // strings always marshal
	if err := os.WriteFile(p.file(windowFile), data, 0o600); err != nil {
		return err
	}

	// pipe-pane reads its command as a strftime pattern too.
	capture := strings.ReplaceAll(unformatted("exec "+text.Quote(spec.Ralph, "turn", "capture", spec.Log)), "%", "%%")
	if _, err := tmux(w.Socket, "pipe-pane", "-t", w.Pane, capture, ";",
		"set-option", "-w", "-t", w.Pane, "remain-on-exit", "off", ";",
		"set-option", "-w", "-t", w.Pane, "allow-rename", "off"); err != nil {
		return err
	}
	// These only hasten the news that someone has come in; each dispatch looks for itself.
	knock := "run-shell -b " + text.Quote(unformatted("touch "+text.Quote(filepath.Join(filepath.Dir(p.Dir), doorFile))))
	_, _ = tmux(w.Socket, "set-hook", "-t", w.Pane, "client-session-changed", knock, ";", "set-hook", "-t", w.Pane, "session-window-changed", knock)

	if !await(ctx, 15*time.Second, p.idle) {
		return errors.Join(ctx.Err(), fmt.Errorf("the shell in tmux window %s did not come to its prompt", spec.Name))
	}
	return nil
}

func (p Pane) newWindow(spec Spec) (window, error) {
	opening.Lock()
	defer opening.Unlock()
	tail := []string{
		"-d", "-P", "-F", "#{pane_id} #{pane_pid} #{socket_path}", "-n", unformatted(spec.Name),
		"--", "bash", "--rcfile", p.file(startUpFile), "-i",
	}
	var out string
	var err error
	// The session goes with its last window, and the server with its last
	// session, which may be just now.
	for range 5 {
		if out, err = tmux("", slices.Concat([]string{"new-window", "-t", "=" + spec.Session + ":"}, tail)...); err != nil {
			out, err = tmux("", slices.Concat([]string{"new-session", "-s", spec.Session, "-x", "160", "-y", "50"}, tail,
				[]string{";", "set-option", "-t", "=" + spec.Session + ":", "destroy-unattached", "off"})...)
		}
		if fields := strings.SplitN(out, " ", 3); err == nil && len(fields) == 3 {
			return window{Pane: fields[0], PID: fields[1], Socket: fields[2], Workspace: spec.Workspace}, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	return window{}, errors.Join(errors.New("cannot open a tmux window"), err)
}

// Exists reports whether the pane is open.
func (p Pane) Exists() bool {
	exists, _ := Census{}.lookUp(p.window())
	return exists
}

func (p Pane) kill() {
	if w := p.window(); p.Exists() {
		_, _ = tmux(w.Socket, "kill-pane", "-t", w.Pane) // it may have just closed by itself
	}
}

// Close closes the pane, and forgets it. Panes that the user split off it stay.
func (p Pane) Close() error {
	p.kill()
	_ = os.RemoveAll(p.Dir) // the dying shell may yet write here; what it leaves is harmless
	return os.RemoveAll(p.file(windowFile))
}

func (p Pane) idle() bool {
	state, _ := os.ReadFile(p.file(shellFile))
	return string(state) == "idle\n"
}

// Free reports whether a turn could be typed into the pane now.
func (p Pane) Free() bool { return p.idle() && p.Exists() }

// Held reports whether a person has the task: a client is on its window, its
// shell is busy, or a command has marked a visit.
func (p Pane) Held(c Census) bool {
	if locked(p.file(visitorFile)) {
		return true
	}
	exists, watched := c.lookUp(p.window())
	return exists && (watched || !p.idle())
}

// Visit marks the task as held until the file is closed. It needs no tmux.
func (p Pane) Visit() (*os.File, error) {
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return nil, err
	}
	return lock(p.file(visitorFile), syscall.LOCK_SH)
}

// Enter puts the user's terminal on the pane. From inside the same tmux it
// switches there and returns at once; otherwise it returns when they detach.
func (p Pane) Enter() (switched bool, err error) {
	w := p.window()
	if !p.Exists() {
		return false, errors.New("its tmux window is gone")
	}
	if _, err := tmux(w.Socket, "select-window", "-t", w.Pane, ";", "select-pane", "-t", w.Pane); err != nil {
		return false, err
	}
	if strings.HasPrefix(os.Getenv("TMUX"), w.Socket+",") {
		_, err := tmux(w.Socket, "switch-client", "-t", w.Pane)
		return true, err
	}
	cmd := tmuxCommand(w.Socket, "attach-session", "-t", w.Pane)
	cmd.Env = append(cmd.Env, "TMUX=") // inside another server, nesting is what is wanted
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil && p.Exists() {
		return false, fmt.Errorf("tmux attach-session: %w", err)
	}
	return false, nil
}

func lock(path string, how int) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), how); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// locked reports whether some process has a lock on the file.
func locked(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// await polls for what another process is about to do.
func await(ctx context.Context, limit time.Duration, happened func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; !happened(); pause = min(2*pause, 50*time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
