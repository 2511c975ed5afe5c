package rig

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// FleetBinary returns the path of ralph-fleet, built once, beside ralph. A test
// that isolates itself calls it before that too.
func FleetBinary(t testing.TB) string {
	t.Helper()
	requireMain(t)
	path, err := buildFleet()
	check(t, err)
	return path
}

var buildFleet = sync.OnceValues(func() (string, error) { return buildCommand("ralph-fleet") })

// Temporal is a real server on loopback, whose state outlasts a restart.
type Temporal struct {
	Address string

	t       testing.TB
	program string
	env     Env
	cmd     *exec.Cmd
}

// StartTemporal runs the pinned server until the test ends.
func StartTemporal(t testing.TB) *Temporal {
	t.Helper()
	s := &Temporal{t: t, program: Need(t, "temporal"), env: NewEnv(t), Address: FreeAddress(t)}
	t.Cleanup(s.Kill)
	s.Start()
	return s
}

// FreeAddress returns a port on loopback at which nothing listens. It is below
// those that the system hands out, so it stays free while a server is down.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 100 {
		if l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 20000+rand.IntN(10000))); err == nil {
			check(t, l.Close())
			return l.Addr().String()
		}
	}
	t.Fatal("no port is free")
	return ""
}

// Start starts the server again, and returns once it answers.
func (s *Temporal) Start() {
	s.t.Helper()
	home := s.env["HOME"]
	host, port, _ := strings.Cut(s.Address, ":")
	s.cmd = s.env.Command(home, s.program, "server", "start-dev", "--headless", "--ip", host, "--port", port, "--log-level", "error",
		"--db-filename", filepath.Join(home, "temporal.db"), "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=OFF",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false")
	log, err := os.Create(filepath.Join(home, "log"))
	check(s.t, err)
	defer log.Close()
	s.cmd.Stdout, s.cmd.Stderr = log, log
	check(s.t, s.cmd.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		said, _ := os.ReadFile(log.Name())
		if strings.Contains(string(said), "Server:") { // the banner comes when it is ready
			return
		} else if time.Now().After(deadline) {
			s.t.Fatalf("Temporal did not start:\n%s", said)
		}
	}
}

// Kill ends the server with no warning.
func (s *Temporal) Kill() {
	if s.cmd != nil && s.cmd.Process != nil {
		_, _ = s.cmd.Process.Kill(), s.cmd.Wait()
	}
	s.cmd = nil
}

// Ask runs Temporal's own client against the server, and returns its output.
func (s *Temporal) Ask(args ...string) string {
	s.t.Helper()
	return s.env.Run(s.t, s.env["HOME"], s.program, append(args, "--address", s.Address)...)
}
