package rig

import (
	"os"
	"path/filepath"
	"testing"
)

// Pnpm gives the user the pinned pnpm, working offline from a store that holds
// the dependencies of e2e/testdata/monorepo.
func Pnpm(t testing.TB, env Env) {
	t.Helper()
	provide(t, env, "pnpm")
	env["npm_config_store_dir"] = filepath.Join(toolsDir, "pnpm-store")
	env["npm_config_offline"], env["npm_config_update_notifier"] = "true", "false"
	if _, err := os.Stat(filepath.Join(env["npm_config_store_dir"], "installed")); err != nil {
		skip(t, "pnpm's offline store (to install it, run .ci/install)")
	}
}

// Python gives the user the pinned python3 and uv, working offline. A virtualenv
// made with --system-site-packages has pip, setuptools and pytest.
func Python(t testing.TB, env Env) {
	t.Helper()
	provide(t, env, "python3", "uv")
	env["PIP_NO_INDEX"], env["PIP_DISABLE_PIP_VERSION_CHECK"], env["UV_OFFLINE"] = "1", "1", "1"
}

func provide(t testing.TB, env Env, programs ...string) {
	t.Helper()
	for _, program := range programs {
		check(t, os.Symlink(Need(t, program), filepath.Join(filepath.SplitList(env["PATH"])[0], program)))
	}
}
