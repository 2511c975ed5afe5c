package rig

import (
	"cmp"
	"fmt"
	"os"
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
`

// paneScript runs a command that sees a plain terminal, and outlives it: tmux can
// lose both the last output and the status of a pane that ends. The status goes
// in the pane's title, so it arrives after that output.
const paneScript = `cd %s || exit
unset TMUX TMUX_PANE
trap : INT QUIT
/bin/sh -c 'echo $$ >"$0"; exec "$@"' %s
printf '\033]2;exited %%d\007' $?
trap '' INT QUIT
exec sleep 600
`

// Terminal is a command running on a screen that a test can read and type at.
type Terminal struct {
	// Timeout bounds each wait.
	Timeout time.Duration

	t    testing.TB
	tmux string
	dir  string
	env  []string
}

// StartTerminal runs cmd, which comes from Env.Command, in a tmux server of its
// own. The server ends with the test.
func StartTerminal(t testing.TB, cmd *exec.Cmd, columns, rows int) *Terminal {
	t.Helper()
	check(t, cmd.Err)
	if cmd.Env == nil {
		t.Fatal("a terminal's command needs an environment of its own: use Env.Command")
	}
	term := &Terminal{Timeout: 2 * time.Minute, t: t, tmux: Need(t, "tmux"), dir: tempDir(t), env: cmd.Env}

	script, config := term.file("pane.sh"), term.file("tmux.conf")
	argv := append([]string{term.file("pid"), cmd.Path}, cmd.Args[1:]...)
	writeFile(t, script, fmt.Sprintf(paneScript, shellQuote(cmp.Or(cmd.Dir, ".")), shellQuote(argv...)))
	writeFile(t, config, tmuxConfig)
	t.Cleanup(func() { _ = term.command("kill-server").Run() })
	term.run("", "-f", config, "new-session", "-d",
		"-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows), "/bin/sh", script)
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

// StyledScreen returns the visible text with its escape sequences for colour.
func (term *Terminal) StyledScreen() string {
	term.t.Helper()
	return term.run("", "capture-pane", "-p", "-e")
}

// Resize changes the size of the screen.
func (term *Terminal) Resize(columns, rows int) {
	term.t.Helper()
	term.run("", "resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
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

// Wait waits for the command to end, and returns its exit code as a shell would. Meanwhile
// it presses any keys again and again, for a program that drops them while it is busy.
func (term *Terminal) Wait(keys ...string) (code int) {
	term.t.Helper()
	term.poll("the command to end", func() bool {
		if len(keys) > 0 {
			term.Press(keys...)
		}
		_, err := fmt.Sscanf(term.run("", "display-message", "-p", "#{pane_title}"), "exited %d", &code)
		return err == nil
	})
	return code
}

// Pid returns the command's process id.
func (term *Terminal) Pid() (pid int) {
	term.t.Helper()
	term.poll("the command to start", func() bool {
		data, _ := os.ReadFile(term.file("pid"))
		_, err := fmt.Sscan(string(data), &pid)
		return err == nil
	})
	return pid
}

func (term *Terminal) file(name string) string { return filepath.Join(term.dir, name) }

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
	cmd := exec.Command(term.tmux, append([]string{"-u", "-S", term.file("socket")}, args...)...)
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
