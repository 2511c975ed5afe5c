package proc

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"sync"
)

const sandboxExec = "/usr/bin/sandbox-exec"

const baseProfile = `(version 1) (allow default) (deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|u?random|tty|ptmx|ttys[0-9]+|stdout|stderr|fd/[0-9]+|dtracehelper)$"))`

// CanSandbox reports why this system cannot confine a program. One reason is
// that ralph is in a sandbox itself.
var CanSandbox = sync.OnceValue(func() error {
	if out, err := exec.Command(sandboxExec, "-p", baseProfile, "/usr/bin/true").CombinedOutput(); err != nil {
		return fmt.Errorf("the sandbox needs %s, which does not work here: %w: %s", sandboxExec, err, bytes.TrimSpace(out))
	}
	return nil
})

// startConfined passes the paths as parameters, so that none needs quoting.
func startConfined(cmd *exec.Cmd, writable, hidden []string, _ <-chan struct{}) error {
	profile, args := baseProfile, []string{sandboxExec}
	for i, path := range writable {
		profile += fmt.Sprintf("\n(allow file-write* (subpath (param \"P%d\")))", i)
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, path))
	}
	for i, path := range hidden {
		profile += fmt.Sprintf("\n(deny file-read-data (subpath (param \"H%d\")))", i)
		args = append(args, "-D", fmt.Sprintf("H%d=%s", i, path))
	}
	cmd.Path, cmd.Args = sandboxExec, slices.Concat(args, []string{"-p", profile, cmd.Path}, cmd.Args[1:])
	return cmd.Start()
}
