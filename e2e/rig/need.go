package rig

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
)

const toolsVar = "RALPH_TEST_TOOLS"

// toolsDir is where .ci/install puts the pinned programs.
var toolsDir = func() string {
	if dir := os.Getenv(toolsVar); dir != "" {
		return dir
	}
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	return filepath.Join(cache, "ralph-test-tools")
}()

// Need returns a program's absolute path. Without the program it skips the test,
// or fails it when CI is set. Agents, Node, npm, pnpm, Python, uv, Gradle, Gitea and gh
// come only from the pinned install.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := locate(program)
	if err != nil {
		if _, ok := agents[program]; ok {
			program = "the pinned agent programs"
		}
		skip(t, program+" (to install it, run .ci/install)")
	}
	return path
}

func locate(program string) (string, error) {
	if agent, ok := agents[program]; ok {
		return pinned("agents", "node_modules/"+agent.program)
	}
	switch program {
	case "node", "npm":
		return pinned("conda", "bin/"+program)
	case "gradle":
		return pinned("gradle", "bin/gradle")
	case "rustc":
		if path, err := exec.LookPath(program); err == nil {
			return path, nil
		}
		return exec.LookPath(filepath.Join(os.Getenv("HOME"), ".cargo/bin/rustc"))
	case "chromium", "firefox-esr": // an isolated test's PATH has neither
		if path, err := exec.LookPath(program); err == nil {
			return path, nil
		}
		return exec.LookPath(filepath.Join("/usr/bin", program))
	case "pnpm":
		return pinned("pnpm", "node_modules/.bin/pnpm")
	case "python3", "uv":
		return pinned("python", "bin/"+program)
	case "gitea", "gh":
		return pinned("forge", "bin/"+program)
	case "temporal":
		return pinned("temporal", "bin/temporal")
	}
	return exec.LookPath(program)
}

func pinned(install, program string) (string, error) {
	if _, err := os.Stat(filepath.Join(toolsDir, install, "installed")); err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(toolsDir, install, program))
}

func skip(t testing.TB, lacking string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI runs every test, and this one needs %s", lacking)
	}
	announce(lacking)
	t.Skipf("this test needs %s", lacking)
}

// SkipAllIfShort makes -short run none of a package's tests, and say so. Call it before Main.
func SkipAllIfShort() {
	if flag.Parse(); testing.Short() {
		const lacking = "a run without -short"
		fmt.Println("these tests need", lacking)
		announce(lacking)
		_ = flag.Set("test.skip", ".") // the testing package defines it
	}
}

// skipMessage finds what an isolated test lacked, as it has no terminal to tell.
var skipMessage = regexp.MustCompile(`this test needs (.+)`)

var announced sync.Map

// announce writes to the terminal, since go test hides skips without -v.
func announce(lacking string) {
	if _, again := announced.LoadOrStore(lacking, true); again {
		return
	}
	tty, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer tty.Close()
	fmt.Fprintf(tty, "skip\t%s: tests that need %s\n", filepath.Base(os.Args[0]), lacking)
}
