package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	fleetTurn    = 10 * time.Second
	tasksAWorker = 3
)

// fleet measures how throughput grows with the number of workers, each of which
// has one slot. All share this machine with the build and the server.
func fleet(l *lab) {
	l.compile("ralph-fleet")
	address, stop := l.temporal()
	defer stop()
	rows := []string{"workers\ttasks\ttime\ttasks a minute\tof linear\tof ideal\tthe build's CPU a task"}
	var alone time.Duration
	for _, workers := range []int{1, 2, 4, 8} {
		tasks := workers * tasksAWorker
		took, cpu := l.fleetOf(workers, tasks, address)
		alone = cmp.Or(alone, took)
		percent := func(best time.Duration) float64 { return 100 * best.Seconds() / took.Seconds() }
		rows = append(rows, fmt.Sprintf("%d\t%d\t%.1f s\t%.1f\t%.0f%%\t%.0f%%\t%d ms", workers, tasks, took.Seconds(),
			float64(tasks)/took.Minutes(), percent(alone), percent(tasksAWorker*fleetTurn), cpu.Milliseconds()/int64(tasks)))
	}
	table(rows...)
}

// fleetOf times a whole build, with a check for each task, on workers that are ready.
// The CPU time includes the build's git, and so the remote's side of its transfers.
func (l *lab) fleetOf(workers, tasks int, address string) (took, cpu time.Duration) {
	p := l.project(100, planOf(numbered(tasks)), fmt.Sprintln("sleep", fleetTurn.Seconds())+doTask)
	defer p.remove()
	remote := filepath.Join(p.home, fmt.Sprintf("fleet-of-%d.git", workers))
	p.git("clone", "--bare", ".", remote)
	p.git("remote", "add", "origin", remote)
	p.git("fetch", "origin")
	served := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Env = append(cmd.Env, "TEMPORAL_ADDRESS="+address)
		return cmd
	}
	for i := range workers {
		name := fmt.Sprint("worker", i)
		machine := &project{lab: l, home: filepath.Join(p.home, name)}
		machine.repo = filepath.Join(machine.home, "repo")
		p.git("clone", remote, machine.repo)
		defer startUntil(served(machine.command("ralph-fleet", "worker", "--slots", "1", "--name", name)), "ready for")()
	}
	build := served(p.build("--runner", "temporal", "--independent", "--verify", "true", "-j", strconv.Itoa(workers)))
	took = timed(func() { output(build) })
	p.requireLanded(tasks)
	return took, build.ProcessState.UserTime() + build.ProcessState.SystemTime()
}

// temporal starts the server that .ci/install has pinned, on a free port.
func (l *lab) temporal() (address string, stop func()) {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	installed := cmp.Or(os.Getenv("RALPH_TEST_TOOLS"), filepath.Join(cache, "ralph-test-tools"))
	program := filepath.Join(installed, "temporal", "bin", "temporal")
	if _, err := os.Stat(program); err != nil {
		panic("this part needs Temporal's server; run .ci/install")
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	check(free.Close())
	host, port, _ := strings.Cut(free.Addr().String(), ":")
	server := exec.Command(program, "server", "start-dev", "--headless", "--ip", host, "--port", port,
		"--log-level", "error", "--dynamic-config-value", "frontend.enableServerVersionCheck=false")
	server.Env = []string{"HOME=" + l.dir}
	return free.Addr().String(), startUntil(server, "Server:")
}

// startUntil starts a program, and returns once it has said a phrase.
func startUntil(cmd *exec.Cmd, phrase string) (stop func()) {
	said := must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	check(cmd.Start())
	var before strings.Builder
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if fmt.Fprintln(&before, lines.Text()); strings.Contains(lines.Text(), phrase) {
			go func() { _, _ = io.Copy(io.Discard, said) }()
			return func() { _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() }
		}
	}
	panic(fmt.Sprintf("%s: %v\n%s", cmd, cmd.Wait(), &before))
}
