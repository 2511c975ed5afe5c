package rig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
)

// An isolated test runs the test binary twice more: once as the init process of
// the new namespaces, and under that for the body of the test.
const (
	stageVar  = "RIG_STAGE"
	stageInit = "init"
	stageBody = "body"

	scratchVar = "RIG_SCRATCH"
)

var (
	isolated bool
	scratch  string // a folder shared by the test process and its isolated children
)

// Main is the TestMain of every package that uses Isolate or Binary.
func Main(m *testing.M) {
	// Programs inherit a signal that is ignored, as under nohup or in a shell's background, and not one that is caught.
	for _, sig := range []os.Signal{syscall.SIGHUP, os.Interrupt} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	switch os.Getenv(stageVar) {
	case stageInit:
		os.Exit(runInit())
	case stageBody:
		isolated, scratch = true, os.Getenv(scratchVar)
		_ = os.Unsetenv(stageVar)
		os.Exit(run(m))
	}

	var err error
	if scratch, err = os.MkdirTemp("", "rig"); err != nil {
		fmt.Fprintln(os.Stderr, "rig:", err)
		os.Exit(1)
	}
	AtExit(func() { _ = os.RemoveAll(scratch) })
	os.Exit(run(m))
}

var atExit struct {
	sync.Mutex
	steps []func()
}

// AtExit is t.Cleanup for what all the tests of a process share.
func AtExit(step func()) {
	atExit.Lock()
	defer atExit.Unlock()
	atExit.steps = append(atExit.steps, step)
}

func run(m *testing.M) int {
	code := m.Run()
	for _, step := range slices.Backward(atExit.steps) {
		step()
	}
	return code
}

// Binary returns the path of ralph, built once for all of a package's tests. A test
// that isolates itself calls it before that too, where modules can be fetched.
func Binary(t testing.TB) string {
	t.Helper()
	requireMain(t)
	path, err := build()
	check(t, err)
	return path
}

var build = sync.OnceValues(func() (string, error) { return buildCommand("ralph") })

func buildCommand(name string) (string, error) {
	path := filepath.Join(scratch, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil // built before this process was isolated
	}
	tool, err := goTool()
	if err != nil {
		return "", err
	}
	dependOnSources(tool.root())
	// With no debugging information, it links faster. Stack traces do not need that.
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", path, "./cmd/"+filepath.Base(name))
	cmd.Dir = tool.root()
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", name, err, out)
	}
	return path, nil
}

// dependOnSources keeps go test from reusing a result after ralph has changed:
// its cache knows only the files that the test process itself looked at.
func dependOnSources(root string) {
	for _, name := range []string{"go.mod", "cmd", "internal"} {
		_ = filepath.WalkDir(filepath.Join(root, name), func(string, fs.DirEntry, error) error { return nil })
	}
}

// Root returns the top folder of this repository.
func Root(t testing.TB) string {
	t.Helper()
	tool, err := goTool()
	check(t, err)
	return tool.root()
}

func requireMain(t testing.TB) {
	t.Helper()
	if scratch == "" {
		t.Fatal("this package needs: func TestMain(m *testing.M) { rig.Main(m) }")
	}
}

// tempDir is t.TempDir with a short name, as a socket's path has about 100 bytes.
func tempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "rig")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
