package proc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const patience = 30 * time.Second

// The test binary also plays the programs that a shell script cannot.
func TestMain(m *testing.M) {
	Main()
	switch os.Args[len(os.Args)-1] {
	case "as-daemon":
		signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		_, _ = syscall.Setsid()
		fmt.Println(os.Getpid())
		time.Sleep(2 * patience)
	case "as-ralph":
		hold := os.NewFile(3, "hold")
		syscall.CloseOnExec(3)
		p, _ := Start(Spec{
			Argv: script(`trap '' INT; (daemon &); wait; daemon`), Stdout: os.Stdout, Hold: hold, Turn: newTurn(),
		})
		_, _ = p.Wait()
	default:
		os.Exit(m.Run())
	}
}

// script is a shell command in which daemon prints its pid and then idles in a
// session of its own, ignoring every signal that it can.
func script(body string) []string {
	self, _ := os.Executable()
	return []string{"/bin/sh", "-c", `daemon() { "$0" as-daemon; }; ` + body, self}
}

func newTurn() string {
	return fmt.Sprintf("test-%d-%d", os.Getpid(), time.Now().UnixNano())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An output is the stdout of a process tree. It ends when the last member is dead.
type output struct {
	*bufio.Reader
	t *testing.T
}

func newOutput(t *testing.T) (out output, stdout *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	must(t, err)
	must(t, r.SetDeadline(time.Now().Add(patience)))
	t.Cleanup(func() { _ = r.Close() })
	return output{bufio.NewReader(r), t}, w
}

func (o output) pid() int {
	o.t.Helper()
	line, err := o.ReadString('\n')
	must(o.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(line))
	must(o.t, err)
	return pid
}

func (o output) rest() string {
	o.t.Helper()
	rest, err := io.ReadAll(o)
	if err != nil {
		o.t.Fatalf("a process is still alive: %v", err)
	}
	return string(rest)
}

func start(t *testing.T, spec Spec) (*Process, output) {
	t.Helper()
	out, stdout := newOutput(t)
	defer stdout.Close()
	spec.Stdout, spec.Turn = stdout, newTurn()
	spec.Env = append(spec.Env, "PATH=/usr/bin:/bin")
	p, err := Start(spec)
	must(t, err)
	t.Cleanup(p.Stop)
	return p, out
}

func wantExit(t *testing.T, p *Process, want string) {
	t.Helper()
	if exit, err := p.Wait(); err != nil || exit.String() != want {
		t.Errorf("Wait() = %v, %v; want %s", exit, err, want)
	}
}

func needLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs a subreaper")
	}
}

func TestExitStatus(t *testing.T) {
	for body, want := range map[string]string{
		"true":          "exit 0",
		"exit 127":      "exit 127",
		"kill -TERM $$": "killed by SIGTERM",
	} {
		p, _ := start(t, Spec{Argv: script(body)})
		wantExit(t, p, want)
	}
}

func TestProgramGetsItsSpec(t *testing.T) {
	t.Setenv("OURS", "leaked")
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/show", []byte("#!/bin/sh\necho $1 $THEIRS $OURS $RALPH_TURN"), 0o700))
	p, out := start(t, Spec{Argv: []string{"./show", "a\xff"}, Env: []string{"THEIRS=b"}, Dir: dir})
	wantExit(t, p, "exit 0")
	if got, want := out.rest(), "a\xff b "+p.turn+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFailureToStartIsNotAnExitStatus(t *testing.T) {
	for want, spec := range map[string]Spec{
		"cannot run /no/such/program: no such file":  {Argv: []string{"/no/such/program"}},
		"cannot enter /no/such/folder: no such file": {Argv: script("true"), Dir: "/no/such/folder"},
	} {
		p, _ := start(t, spec)
		if _, err := p.Wait(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDescendantsEndWithTheProgram(t *testing.T) {
	needLinux(t)
	stdin, release, err := os.Pipe()
	must(t, err)
	defer stdin.Close()
	p, out := start(t, Spec{Argv: script(`daemon & (unset RALPH_TURN; daemon &); read _; exit 3`), Stdin: stdin})
	pids := []int{out.pid(), out.pid()}
	if p.Activity().Detached.IsZero() {
		t.Error("the daemon that still has its parent was missed")
	}
	must(t, release.Close())
	wantExit(t, p, "exit 3")
	for _, pid := range pids {
		if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("process %d was not reaped: %v", pid, err)
		}
	}
}

func TestDescendantsThatKeepForkingEnd(t *testing.T) {
	needLinux(t)
	p, out := start(t, Spec{Argv: script(`trap '' INT; (for i in $(seq 300); do daemon & done) & wait`)})
	out.pid()
	must(t, syscall.Kill(descendants(p.keeper.cmd.Process.Pid)[0].pid, syscall.SIGKILL))
	wantExit(t, p, "killed by SIGKILL")
	out.rest()
}

func TestStopInterruptsFirst(t *testing.T) {
	p, out := start(t, Spec{Argv: script(`trap 'echo saved; exit 0' INT; echo $$; while :; do sleep 0.1; done`)})
	out.pid()
	if !p.Activity().Detached.IsZero() {
		t.Error("it is detached with no session of its own")
	}
	p.Stop()
	wantExit(t, p, "killed by SIGINT")
	if got := out.rest(); got != "saved\n" {
		t.Errorf("the program printed %q", got)
	}
}

func TestSignalToTheKeeperEndsTheFamily(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL} {
		t.Run(sig.String(), func(t *testing.T) {
			p, out := start(t, Spec{Argv: script(`daemon & wait`)})
			out.pid()
			must(t, p.keeper.cmd.Process.Signal(sig))
			if exit, err := p.Wait(); err != nil || exit.Signal == 0 {
				t.Errorf("Wait() = %v, %v; want a signal", exit, err)
			}
			out.rest()
		})
	}
}

func TestProgramDiesWithAKilledKeeper(t *testing.T) {
	needLinux(t)
	p, out := start(t, Spec{Argv: script(`echo $$; exec sleep 60`)})
	out.pid()
	must(t, p.keeper.cmd.Process.Kill())
	out.rest() // before Wait, which would sweep
	wantExit(t, p, "killed by SIGKILL")
}

func TestLockOutlivesAKilledStarterUntilTheFamilyIsDead(t *testing.T) {
	needLinux(t)
	lock, err := os.Create(t.TempDir() + "/lock")
	must(t, err)
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	out, stdout := newOutput(t)
	ralph := exec.CommandContext(t.Context(), os.Args[0], "as-ralph")
	ralph.Stdout, ralph.ExtraFiles = stdout, []*os.File{lock}
	ralph.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, ralph.Start())
	must(t, errors.Join(stdout.Close(), lock.Close()))

	pids := []int{out.pid(), out.pid()}
	must(t, syscall.Kill(-ralph.Process.Pid, syscall.SIGKILL))
	_ = ralph.Wait()

	lock, err = os.Open(lock.Name())
	must(t, err)
	defer lock.Close()
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	for _, pid := range pids {
		if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("the lock was free while process %d lived: %v", pid, err)
		}
	}
}

func TestProgramInheritsNoDescriptorOfTheKeeper(t *testing.T) {
	hold, err := os.Create(t.TempDir() + "/lock")
	must(t, err)
	defer hold.Close()
	list := script(`for fd in $(seq 3 20); do if [ -e /dev/fd/$fd ]; then echo $fd; fi; done`)
	// Whatever started the tests may have left some open.
	ours, err := exec.CommandContext(t.Context(), list[0], list[1:]...).Output()
	must(t, err)
	p, out := start(t, Spec{Argv: list, Hold: hold})
	wantExit(t, p, "exit 0")
	if got := out.rest(); got != string(ours) {
		t.Errorf("open descriptors: %q, want %q", got, ours)
	}
}

func TestAKeeperThatServesAgainCarriesNothingOver(t *testing.T) {
	needLinux(t)
	lock, err := os.Create(t.TempDir() + "/lock")
	must(t, err)
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	first, out := start(t, Spec{
		Argv: script(`(daemon &) | head -n 1`), Env: []string{"MARK=1"}, Dir: t.TempDir(), Hold: lock,
	})
	wantExit(t, first, "exit 0")
	out.rest()
	must(t, lock.Close())
	lock, err = os.Open(lock.Name())
	must(t, err)
	defer lock.Close()
	must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB))

	first.Stop() // too late to mean anything
	second, out := start(t, Spec{Argv: script(`echo "$MARK$(pwd -P)"; exit 3`)})
	wantExit(t, second, "exit 3")
	here, _ := syscall.Getwd()
	if got := out.rest(); got != here+"\n" {
		t.Errorf("the second program printed %q", got)
	}
	Dismiss()
	if left := descendants(os.Getpid()); left != nil {
		t.Errorf("processes are left: %v", left)
	}
}

func TestSweepKillsOnlyItsTurn(t *testing.T) {
	p, out := start(t, Spec{Argv: script(`(daemon &); RALPH_TURN=${RALPH_TURN}0 exec "$0" as-daemon`)})
	out.pid()
	out.pid()
	Sweep(p.turn)
	Sweep("")
	var left []string
	for _, d := range descendants(p.keeper.cmd.Process.Pid) {
		for _, entry := range environment(d.pid) {
			if strings.HasPrefix(entry, TurnVariable) {
				left = append(left, entry)
			}
		}
	}
	if want := mark(p.turn + "0"); len(left) != 1 || left[0] != want {
		t.Errorf("left %q, want only %s", left, want)
	}
	Sweep(p.turn + "0")
	wantExit(t, p, "killed by SIGKILL")
}

func TestTailKeepsTheEnd(t *testing.T) {
	tail := Tail{Limit: 4}
	for _, piece := range []string{"ab", "cdefghijk", "l"} {
		_, _ = tail.Write([]byte(piece))
	}
	if got := string(tail.Bytes()); got != "ijkl" || tail.Dropped() != 8 {
		t.Errorf("kept %q and dropped %d", got, tail.Dropped())
	}
}

func BenchmarkKeeper(b *testing.B) {
	for b.Loop() {
		p, err := Start(Spec{Argv: []string{"true"}})
		if err == nil {
			_, err = p.Wait()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
