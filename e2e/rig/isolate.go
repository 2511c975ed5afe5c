package rig

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

var errNoNamespaces = errors.New("user, network and process namespaces, on Linux")

// Isolate runs the calling test again in a process that has only loopback, sees
// only its own processes, is not root, and has the environment of NewEnv. The test
// fails if it leaves a process behind. Files are not isolated.
//
// It returns true in that process, and false, with the result, in the original:
//
//	if !rig.Isolate(t) {
//		return
//	}
func Isolate(t *testing.T) bool {
	t.Helper()
	if isolated {
		return true
	}
	out, err := rerun(t, t.Output())
	for _, match := range skipMessage.FindAllStringSubmatch(out, -1) {
		announce(match[1])
	}
	switch {
	case errors.Is(err, errNoNamespaces):
		skip(t, err.Error())
	case err != nil:
		t.Fatalf("the isolated test failed: %v", err)
	case strings.Contains(out, "--- SKIP: "+t.Name()+" ("):
		t.SkipNow()
	case !strings.Contains(out, "--- PASS: "+t.Name()+" ("):
		t.Fatal("the isolated process did not run this test; is its name the same each time?")
	}
	return false
}

// Isolated reports whether this is the process in which Isolate returns true.
func Isolated() bool { return isolated }

// rerun runs t in new namespaces, and returns its output after copying it to live.
func rerun(t *testing.T, live io.Writer) (string, error) {
	t.Helper()
	requireMain(t)
	self, err := os.Executable()
	check(t, err)
	args := []string{"-test.v", "-test.run=" + runPattern(t.Name(), flag.Lookup("test.run").Value.String())}
	if deadline, ok := t.Deadline(); ok {
		// Time out first, so that the stacks shown are those of the test's body.
		args = append(args, "-test.timeout="+(time.Until(deadline)*95/100).String())
	}
	if testing.Short() {
		args = append(args, "-test.short")
	}

	env := NewEnv(t)
	env[stageVar], env[scratchVar], env[toolsVar], env["CI"] = stageInit, scratch, toolsDir, os.Getenv("CI")
	var out bytes.Buffer
	cmd := env.Command(startDir, self, args...)
	cmd.Stdout = io.MultiWriter(&out, live)
	cmd.Stderr = cmd.Stdout
	err = runInNamespaces(cmd)
	return out.String(), err
}

// runPattern selects just the named test, and of its subtests those that the
// user's own pattern asked for.
func runPattern(name, asked string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	// Alternatives do not split by level; with those, run every subtest.
	if deeper := strings.Split(asked, "/"); len(deeper) > len(levels) && !strings.Contains(asked, "|") {
		levels = append(levels, deeper[len(levels):]...)
	}
	return strings.Join(levels, "/")
}
