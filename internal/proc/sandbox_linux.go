package proc

import (
	"errors"
	"os"
	"os/exec"
	"runtime"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// leastLandlock is the first version that can stop a file being truncated.
const leastLandlock = 3

var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx",
	"/dev/pts", "/dev/shm",
}

// CanSandbox reports why this system cannot confine a program.
func CanSandbox() error {
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < leastLandlock {
		return errors.New("the sandbox needs Linux 6.2 or later with Landlock turned on, which this system lacks")
	}
	return nil
}

// startConfined confines one thread, and starts cmd from it. The rest of the
// keeper stays free to clean up.
func startConfined(cmd *exec.Cmd, writable []string) error {
	if err := CanSandbox(); err != nil {
		return err
	}
	rules := []landlock.Rule{landlock.RODirs("/")}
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
		select {} // the program dies with this thread
	}()
	return <-started
}
