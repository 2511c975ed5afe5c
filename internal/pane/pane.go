package pane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"ralph/internal/flock"
	"ralph/internal/mask"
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
	environFile = "environ" // names a FIFO, while the shell starts
	shellFile   = "shell"   // "idle" while the shell is at its prompt
	arrivalFile = "door"    // touched when a client comes in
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

// reachedBy reports whether the client with a process id has come in. It may have moved on to another window since.
func (w window) reachedBy(client int) bool {
	_, watched := Census{}.lookUp(w)
	attached, _ := tmux(w.Socket, "list-clients", "-F", "#{client_pid}") // no server, no clients
	return watched || slices.Contains(strings.Fields(attached), strconv.Itoa(client))
}

// Spec describes a pane.
type Spec struct {
	Session, Name string // with no character that is special to tmux
	Workspace     string
	Log           string   // gets all that the pane shows
	Env           []string // for the shell, beside ralph's own
	Removed       []string // variables that neither the shell nor a new server gets
	Ralph         string   // the program
	// Shims maps a name, such as an agent's, to the command that it stands for in
	// the pane. One of them must be ralph.
	Shims map[string][]string
}

// promptLimit is how long a shell may take to come to its prompt on a busy machine.
const promptLimit = 15 * time.Second

// opening keeps two of a run's first panes from both making its session.
var opening sync.Mutex

// Open makes the pane, unless it is there already and in the right workspace.
func (p Pane) Open(ctx context.Context, spec Spec) error {
	if err := p.writeStartUp(spec); err != nil || p.window().Workspace == spec.Workspace && p.Exists() {
		return err
	}
	p.kill()
	_ = os.Remove(p.file(shellFile))
	withdraw, err := offer(p.file(environFile), p.shellFor(spec))
	if err != nil {
		return err
	}
	defer withdraw()
	_ = os.MkdirAll(filepath.Dir(spec.Log), 0o700) // or else the offer fails
	withdrawSecrets, err := offer(spec.Log+secretsSuffix, mask.Known())
	if err != nil {
		return err
	}
	defer withdrawSecrets()
	w, err := p.newWindow(spec)
	if err != nil {
		return err
	}
	data, _ := json.Marshal(w) // strings always marshal
	if err := errors.Join(os.WriteFile(p.file(windowFile), data, 0o600), p.configure(w, spec)); err != nil {
		return err
	}
	ready := func() bool {
		_, err := os.Lstat(spec.Log + secretsSuffix)
		return err != nil && p.idle()
	}
	if await(ctx, promptLimit, func() bool { return ready() || !alive(w.PID) }); !ready() {
		return errors.Join(ctx.Err(), fmt.Errorf("the shell in tmux window %s did not come to its prompt", spec.Name))
	}
	return nil
}

// configure starts the capture, and overrides what in a user's tmux.conf would get
// in the way. Paths go in options, whose values tmux expands no further; no
// quoting makes every path safe in a format.
func (p Pane) configure(w window, spec Spec) error {
	arrival := text.Quote(filepath.Join(filepath.Dir(p.Dir), arrivalFile))
	const announce = "run-shell -b '#{@ralph-announce}'"
	_, err := tmux(w.Socket,
		"set-option", "-p", "-t", w.Pane, "remain-on-exit", "off", ";",
		"set-option", "-p", "-t", w.Pane, "allow-rename", "off", ";",
		"set-option", "-p", "-t", w.Pane, "synchronize-panes", "off", ";",
		"set-option", "-p", "-t", w.Pane, "@ralph-capture", "exec "+text.Quote(spec.Ralph, "turn", "capture", spec.Log), ";",
		"pipe-pane", "-t", w.Pane, "#{@ralph-capture}", ";",
		"set-option", "-t", w.Pane, "status-left", "[ralph] ", ";", // the session's name would be cut short
		// The hooks only hasten the news that someone has come in; each dispatch looks for itself.
		"set-option", "-t", w.Pane, "@ralph-announce", "echo 2>/dev/null >"+arrival+" || true", ";",
		"set-hook", "-t", w.Pane, "client-session-changed", announce, ";",
		"set-hook", "-t", w.Pane, "session-window-changed", announce)
	return err
}

func (p Pane) newWindow(spec Spec) (window, error) {
	opening.Lock()
	defer opening.Unlock()
	tail := []string{
		"-d", "-P", "-F", "#{pane_id} #{pane_pid} #{socket_path}", "-n", spec.Name,
		"--", spec.Ralph, "turn", "shell", p.Dir,
	}
	var out string
	var err error
	// The session goes with its last window, and the server with its last
	// session, which may be just now.
	for range 5 {
		if out, err = tmux("", slices.Concat([]string{"new-window", "-t", "=" + spec.Session + ":"}, tail)...); err != nil {
			session := []string{"new-session", "-s", spec.Session, "-x", "160", "-y", "50"}
			out, err = tmuxWithout(spec.Removed, "", slices.Concat(session, tail,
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
	if f, err := os.Open(p.file(visitorFile)); err == nil && flock.Held(f, syscall.LOCK_EX) {
		return true
	}
	exists, watched := c.lookUp(p.window())
	return exists && (watched || !p.idle())
}

// Visit marks the task as held until the file is closed. It needs no tmux.
func (p Pane) Visit() (*flock.Lock, error) {
	if err := os.MkdirAll(p.Dir, 0o700); err != nil {
		return nil, err
	}
	return flock.Take(p.file(visitorFile), syscall.LOCK_SH)
}

// Enter puts the user's terminal on the pane, and calls entered once it is
// there. From inside the same tmux it switches there and returns at once;
// otherwise it returns when they detach.
func (p Pane) Enter(ctx context.Context, entered func()) (switched bool, err error) {
	w := p.window()
	if !p.Exists() {
		return false, errors.New("its tmux window is gone")
	}
	// When the session ends, they should be back where they came from.
	switched = strings.HasPrefix(os.Getenv("TMUX"), w.Socket+",")
	detach := map[bool]string{true: "off", false: "on"}[switched]
	if _, err := tmux(w.Socket, "select-window", "-t", w.Pane, ";", "select-pane", "-t", w.Pane, ";",
		"set-option", "-t", w.Pane, "detach-on-destroy", detach); err != nil {
		return false, err
	}
	if switched {
		_, err := tmux(w.Socket, "switch-client", "-t", w.Pane)
		return err == nil, err
	}

	ctx, left := signal.NotifyContext(ctx, syscall.SIGTERM) // or the client would keep the terminal
	defer left()
	cmd := tmuxCommand(w.Socket, "attach-session", "-t", w.Pane)
	cmd.Env = append(cmd.Env, "TMUX=") // inside another server, nesting is what is wanted
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err = cmd.Start(); err == nil {
		defer context.AfterFunc(ctx, func() { _ = cmd.Process.Signal(syscall.SIGTERM) })()
		go func() {
			if await(ctx, time.Minute, func() bool { return w.reachedBy(cmd.Process.Pid) }) {
				entered()
			}
		}()
		err = cmd.Wait()
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	if err != nil && p.Exists() {
		return false, fmt.Errorf("tmux attach-session: %w", err)
	}
	return false, nil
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
