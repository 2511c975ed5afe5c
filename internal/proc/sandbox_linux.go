package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// leastLandlock is the first version that can stop a file being truncated.
const leastLandlock = 3

// CanSandbox reports why this system cannot confine a program.
func CanSandbox() error {
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < leastLandlock {
		return errors.New("the sandbox needs Linux 6.2 or later with Landlock turned on, which this system lacks")
	}
	return nil
}

// startConfined confines one thread, and starts cmd from it. The rest of the
// keeper stays free to clean up.
func startConfined(cmd *exec.Cmd, writable, hidden []string, over <-chan struct{}) error {
	if err := CanSandbox(); err != nil {
		return err
	}
	rules := append(readable("/", hidden), landlock.PathAccess(ll.AccessFSReadDir, "/"))
	for _, path := range append(writable, devices...) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RWDirs(path).WithRefer())
		} else if err == nil {
			rules = append(rules, landlock.RWFiles(path))
		}
	}
	ruleset, flags, err := landlock.V3.NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)

	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := errors.Join(
			// Otherwise the program could trace this thread, and so reach the others.
			unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
			unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
			ll.LandlockRestrictSelf(ruleset, flags))
		if err == nil {
			err = cmd.Start()
		}
		started <- err
		<-over // the program dies with this thread, which ends with the goroutine
	}()
	return <-started
}

// readable allows reading all of a folder but the hidden paths. Landlock can only
// allow, so it names what lies beside each of them. A link is left to its target's rule.
func readable(dir string, hidden []string) (rules []landlock.Rule) {
	holds := func(path string) bool { return strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/") }
	if !slices.ContainsFunc(hidden, holds) {
		return []landlock.Rule{landlock.PathAccess(ll.AccessFSReadFile|ll.AccessFSExecute, dir).IgnoreIfMissing()}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.Type()&fs.ModeSymlink == 0 && !slices.Contains(hidden, path) {
			if _, err := entry.Info(); err == nil { // such as a broken mount
				rules = append(rules, readable(path, hidden)...)
			}
		}
	}
	return rules
}
