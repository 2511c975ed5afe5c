package rig

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestIsolatedTestHasOnlyLoopback(t *testing.T) {
	if !Isolate(t) {
		return
	}
	interfaces, err := net.Interfaces()
	check(t, err)
	for _, in := range interfaces {
		if up, loopback := in.Flags&net.FlagUp != 0, in.Flags&net.FlagLoopback != 0; up != loopback {
			t.Errorf("interface %s is %v", in.Name, in.Flags)
		}
	}
}

func TestIsolatedTestInheritsNothing(t *testing.T) {
	if !isolated {
		t.Setenv("OUTER_SECRET", "1")
	}
	if !Isolate(t) {
		return
	}
	if os.Getenv("OUTER_SECRET") != "" {
		t.Error("the outer environment leaked in")
	}
	status, err := os.ReadFile("/proc/self/status")
	check(t, err)
	for _, want := range []string{"Uid:\t65534\t", "PPid:\t1\n", "CapPrm:\t0000000000000000\n"} {
		if !strings.Contains(string(status), want) {
			t.Errorf("/proc/self/status lacks %q", want)
		}
	}
	if processes, _ := filepath.Glob("/proc/[0-9]*"); len(processes) != 2 {
		t.Errorf("processes = %v, want only init and the test", processes)
	}
}

func TestIsolatedTestCanRunGo(t *testing.T) {
	if !Isolate(t) {
		return
	}
	// This package imports a module, so the module cache must be readable too.
	NewEnv(t).Run(t, Root(t), "go", "build", "./e2e/rig")
}

func TestIsolationReportsFailure(t *testing.T) {
	for name, misbehave := range map[string]func(*testing.T){
		"the body failed":                func(t *testing.T) { t.Error("the body failed") },
		"process left behind: sleep 100": func(t *testing.T) { check(t, exec.Command("sleep", "100").Start()) },
	} {
		t.Run(strings.Fields(name)[1], func(t *testing.T) {
			t.Parallel()
			if isolated {
				misbehave(t)
				return
			}
			out, err := rerun(t, io.Discard)
			if errors.Is(err, errNoNamespaces) {
				skip(t, err.Error())
			}
			if err == nil || !strings.Contains(out, name) {
				t.Errorf("err = %v, want a failure that says %q; output:\n%s", err, name, out)
			}
		})
	}
}

func TestRunPattern(t *testing.T) {
	for _, c := range []struct{ name, asked, want string }{
		{"TestA", "", "^TestA$"},
		{"TestA/x.y", "A", `^TestA$/^x\.y$`},
		{"TestA", "A/codex", "^TestA$/codex"},
		{"TestA", "A|B/codex", "^TestA$"},
	} {
		if got := runPattern(c.name, c.asked); got != c.want {
			t.Errorf("runPattern(%q, %q) = %q, want %q", c.name, c.asked, got, c.want)
		}
	}
}

func TestMachinesAgentsAreOutOfReach(t *testing.T) {
	dir := t.TempDir()
	decoy := filepath.Join(dir, "claude")
	check(t, os.WriteFile(decoy, []byte("#!/bin/sh\n"), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))

	env := NewEnv(t)
	if err := env.Command(dir, "claude").Err; !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("looking for claude: %v, want it not found", err)
	}
	if path, _ := locate("claude"); path == decoy {
		t.Error("Need would take claude from the machine's PATH")
	}
	if got := env.Run(t, dir, "git", "config", "user.name"); got != "Test\n" {
		t.Errorf("git's user is %q, want the made-up one", got)
	}
}

// verdicts records how a test would have ended, without ending it.
type verdicts struct {
	testing.TB
	got []string
}

func (v *verdicts) Fatalf(string, ...any) { v.got = append(v.got, "fail") }
func (v *verdicts) Skipf(string, ...any)  { v.got = append(v.got, "skip") }

func TestMissingProgramSkipsExceptInCI(t *testing.T) {
	announced.Store("no-such-program (to install it, run .ci/install)", true) // keep the terminal quiet
	for ci, want := range map[string]string{"": "skip", "true": "fail"} {
		t.Setenv("CI", ci)
		v := &verdicts{TB: t}
		Need(v, "no-such-program")
		if slices.Index(v.got, want) != 0 {
			t.Errorf("with CI=%q the test would %v, want %s", ci, v.got, want)
		}
	}
}
