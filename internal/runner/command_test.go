package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"
)

func shell(t *testing.T, script string) Command {
	t.Helper()
	dir := t.TempDir()
	return Command{Dir: dir, Log: filepath.Join(dir, "log"), Argv: []string{"sh", "-c", script}, Timeout: time.Minute}
}

func TestCommandsShareALog(t *testing.T) {
	c := shell(t, "cat; echo out; echo err >&2; printf end; exit 4")
	got, err := RunCommand(t.Context(), c, nil)
	if want := (Result{Exit: 4, Tail: "out\nerr\nend"}); err != nil || got != want || got.OK() {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	c.Argv = []string{"true", "two words"}
	if got, err := RunCommand(t.Context(), c, nil); err != nil || !got.OK() {
		t.Errorf("got %+v, %v", got, err)
	}
	log, err := os.ReadFile(c.Log)
	must(t, err)
	want := `^\$ cat; .*\nout\nerr\nend\n\[exit 4 after \S+s\]\n\n\$ true 'two words'\n\[exit 0 after \S+s\]\n\n$`
	if !regexp.MustCompile(want).Match(log) {
		t.Errorf("the log holds:\n%s", log)
	}
}

func TestCommandThatTimesOutHasNotPassed(t *testing.T) {
	c := shell(t, "trap 'exit 0' INT; "+hang)
	c.Timeout = 100 * time.Millisecond
	if got, err := RunCommand(t.Context(), c, nil); err != nil || !got.TimedOut || got.OK() {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCommandThatCannotStart(t *testing.T) {
	if got, err := RunCommand(t.Context(), Command{Argv: []string{"/no/such/program"}}, nil); err == nil || got.OK() {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCancelledCommand(t *testing.T) {
	c := shell(t, "echo >started; "+hang)
	started := filepath.Join(c.Dir, "started")
	must(t, syscall.Mkfifo(started, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		_, _ = os.ReadFile(started)
	}()
	if got, err := RunCommand(ctx, c, nil); !errors.Is(err, context.Canceled) || got.OK() {
		t.Errorf("got %+v, %v", got, err)
	}
}
