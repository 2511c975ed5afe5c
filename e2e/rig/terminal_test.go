package rig

import (
	"strings"
	"syscall"
	"testing"
)

func TestTerminalDialogue(t *testing.T) {
	const script = `stty size; echo "in ${PWD##*/}${TMUX:-}, name?"; read name; echo "hello $name"; exit 3`
	dir := t.TempDir()
	term := StartTerminal(t, NewEnv(t).Command(dir, "sh", "-c", script), 60, 10)

	if screen := term.WaitFor(`^in \d+, name\?$`); !strings.HasPrefix(screen, "10 60\n") {
		t.Errorf("want 10 rows of 60 columns; the screen shows:\n%s", screen)
	}
	term.Type("it's;")
	term.Paste(" me")
	term.Press("Enter")
	if code := term.Wait(); code != 3 {
		t.Errorf("exit code = %d, want 3", code)
	}
	if all := term.Scrollback(); !strings.Contains(all, "hello it's; me") {
		t.Errorf("the answer is missing from:\n%s", all)
	}
}

func TestTerminalSignals(t *testing.T) {
	for want, end := range map[int]func(*Terminal){
		130: func(term *Terminal) { term.Press("C-c") },
		143: func(term *Terminal) { check(t, syscall.Kill(term.Pid(), syscall.SIGTERM)) },
	} {
		term := StartTerminal(t, NewEnv(t).Command(t.TempDir(), "cat"), 80, 24)
		term.Type("hello\n")
		term.WaitFor("hello\nhello")
		end(term)
		if code := term.Wait(); code != want {
			t.Errorf("exit code = %d, want %d", code, want)
		}
	}
}
