package rig

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

const tmuxConfig = `set -g status off
set -g escape-time 0
set -g history-limit 10000
set -g remain-on-exit on
set -gq remain-on-exit-format ''
`

// Terminal is a command running on a screen that a test can read and type at.
type Terminal struct {
	// Timeout bounds each wait.
	Timeout time.Duration

	t      testing.TB
	tmux   string
	socket string
	env    []string
}

// StartTerminal runs cmd, which comes from Env.Command, in a tmux server of its
// own. The server ends with the test.
func StartTerminal(t testing.TB, cmd *exec.Cmd, columns, rows int) *Terminal {
	t.Helper()
	check(t, cmd.Err)
	if cmd.Env == nil {
		t.Fatal("a terminal's command needs an environment of its own: use Env.Command")
	}
	dir := tempDir(t)
	term := &Terminal{Timeout: time.Minute, t: t, tmux: Need(t, "tmux"), socket: filepath.Join(dir, "socket"), env: cmd.Env}

	// A script spares the arguments from tmux's parser. The command should see a
	// plain terminal, and leave this server alone.
	script, config := filepath.Join(dir, "start.sh"), filepath.Join(dir, "tmux.conf")
	writeFile(t, script, "unset TMUX TMUX_PANE\nexec "+shellQuote(cmd.Path)+" "+shellQuote(cmd.Args[1:]...)+"\n")
	writeFile(t, config, tmuxConfig)
	t.Cleanup(func() { _ = term.command("kill-server").Run() })
	term.run("", "-f", config, "new-session", "-d", "-c", cmd.Dir, "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows), "/bin/sh", script)
	return term
}

// Press sends keys by their tmux names, such as "y", "Enter" and "C-c".
func (term *Terminal) Press(keys ...string) {
	term.t.Helper()
	term.run("", append([]string{"send-keys", "--"}, keys...)...)
}

// Type sends text as if it were typed.
func (term *Terminal) Type(text string) {
	term.t.Helper()
	term.run(text, "load-buffer", "-", ";", "paste-buffer", "-d")
}

// Paste sends text as one bracketed paste, if the program has asked for those.
func (term *Terminal) Paste(text string) {
	term.t.Helper()
	term.run(text, "load-buffer", "-", ";", "paste-buffer", "-d", "-p")
}

// Screen returns the visible text, without colours.
func (term *Terminal) Screen() string {
	term.t.Helper()
	return term.run("", "capture-pane", "-p")
}

// Scrollback returns the screen and all that has scrolled off it, with wrapped lines joined.
func (term *Terminal) Scrollback() string {
	term.t.Helper()
	return term.run("", "capture-pane", "-p", "-J", "-S", "-")
}

// WaitFor waits until the screen matches pattern, in which ^ and $ match at each
// line, and returns that screen.
func (term *Terminal) WaitFor(pattern string) (screen string) {
	term.t.Helper()
	re := regexp.MustCompile("(?m)" + pattern)
	term.poll("the screen to match "+pattern, func() bool {
		screen = term.Screen()
		return re.MatchString(screen)
	})
	return screen
}

// Wait waits for the command to end, and returns its exit code as a shell would.
func (term *Terminal) Wait() (code int) {
	term.t.Helper()
	term.poll("the command to end", func() (ended bool) {
		if code, ended = term.number("#{?pane_dead,#{pane_dead_signal},}"); ended {
			code += 128
			return true
		}
		code, ended = term.number("#{?pane_dead,#{pane_dead_status},}")
		return ended
	})
	return code
}

// Pid returns the command's process id.
func (term *Terminal) Pid() int {
	term.t.Helper()
	pid, _ := term.number("#{pane_pid}")
	return pid
}

func (term *Terminal) number(format string) (int, bool) {
	term.t.Helper()
	n, err := strconv.Atoi(term.run("", "display-message", "-p", format))
	return n, err == nil
}

func (term *Terminal) poll(what string, done func() bool) {
	term.t.Helper()
	for deadline := time.Now().Add(term.Timeout); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("waited %v for %s; the screen shows:\n%s", term.Timeout, what, term.Screen())
		}
	}
}

func (term *Terminal) run(stdin string, args ...string) string {
	term.t.Helper()
	cmd := term.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

func (term *Terminal) command(args ...string) *exec.Cmd {
	cmd := exec.Command(term.tmux, append([]string{"-u", "-S", term.socket}, args...)...)
	cmd.Env = term.env
	return cmd
}

func shellQuote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
