package rig

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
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
	s.cmd = s.env.Command(home, s.program, "server", "start-dev",
		"--headless", "--ip", host, "--port", port, "--log-level", "error",
		"--db-filename", filepath.Join(home, "temporal.db"),
		"--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=OFF",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false")
	output, err := os.Create(filepath.Join(home, "log"))
	check(s.t, err)
	defer output.Close()
	s.cmd.Stdout, s.cmd.Stderr = output, output
	check(s.t, s.cmd.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		said, _ := os.ReadFile(output.Name())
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

// Forget restarts the server with nothing of what it knew, as one with no database file does.
func (s *Temporal) Forget() {
	s.t.Helper()
	s.Kill()
	s.env = NewEnv(s.t)
	s.Start()
}

// Gate stands before the server until the test ends, as a hosted one's front does:
// it speaks TLS and wants an API key. It returns its address and its certificate.
func (s *Temporal) Gate(t testing.TB, key string) (address, certificate string) {
	var plain http.Protocols
	plain.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Address})
	proxy.Transport, proxy.ErrorLog = &http.Transport{Protocols: &plain}, log.New(io.Discard, "", 0)
	gate := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+key {
			proxy.ServeHTTP(w, r)
			return
		}
		maps.Copy(w.Header(), http.Header{
			"Content-Type": {"application/grpc"}, "Grpc-Status": {"16"}, "Grpc-Message": {"wrong key"},
		})
	}))
	gate.EnableHTTP2 = true
	gate.StartTLS()
	t.Cleanup(gate.Close)
	return gate.Listener.Addr().String(),
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: gate.Certificate().Raw}))
}

// Ask runs Temporal's own client against the server, and returns its output.
func (s *Temporal) Ask(t testing.TB, args ...string) string {
	t.Helper()
	return s.env.Run(t, s.env["HOME"], s.program, append(args, "--address", s.Address)...)
}
