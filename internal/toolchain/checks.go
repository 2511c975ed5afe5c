package toolchain

import (
	"os/exec"
	"strings"
)

// CheckEnv returns what makes a check judge the files as they are: no runner
// watches, rewrites its snapshots, or answers from an earlier run.
func CheckEnv() []string {
	env := []string{"CI=true"}
	// `go test` keeps a pass until a file that the test itself opened changes. The
	// variable would hide the flags of `go env -w`, so go is asked for them.
	ask := exec.Command("go", "env", "GOFLAGS")
	ask.Dir = "/" // where no go.mod can call for another toolchain
	flags, _ := ask.Output()
	return append(env, strings.TrimSpace("GOFLAGS=-count=1 "+string(flags)))
}

// UnsharedEnv keeps pnpm and uv from linking a workspace's files to their stores,
// through which an edit would reach every other install.
var UnsharedEnv = []string{
	"npm_config_package_import_method=clone-or-copy", "pnpm_config_package_import_method=clone-or-copy",
	"UV_LINK_MODE=copy",
}
