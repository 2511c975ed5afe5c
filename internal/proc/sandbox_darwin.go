package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
)

const sandboxExec = "/usr/bin/sandbox-exec"

const baseProfile = `(version 1) (allow default) (deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|u?random|tty|ptmx|ttys[0-9]+|stdout|stderr|fd/[0-9]+|dtracehelper)$"))`

// CanSandbox reports why this system cannot confine a program. One reason is
// that ralph is in a sandbox itself.
func CanSandbox() error {
	if out, err := exec.Command(sandboxExec, "-p", baseProfile, "/usr/bin/true").CombinedOutput(); err != nil {
		return errors.Join(fmt.Errorf("the sandbox needs %s, which does not work here: %w", sandboxExec, err),
			errors.New(string(out)))
	}
	return nil
}

// startConfined passes the paths as parameters, so that none needs quoting.
func startConfined(cmd *exec.Cmd, writable []string) error {
	profile, args := baseProfile, []string{sandboxExec}
	for i, path := range writable {
		profile += fmt.Sprintf("\n(allow file-write* (subpath (param \"P%d\")))", i)
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, path))
	}
	cmd.Path, cmd.Args = sandboxExec, slices.Concat(args, []string{"-p", profile, cmd.Path}, cmd.Args[1:])
	return cmd.Start()
}
