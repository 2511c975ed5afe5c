package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Npm gives the user the pinned npm, working offline.
func Npm(t testing.TB, env Env) {
	t.Helper()
	provide(t, env, "npm")
	env["npm_config_offline"], env["npm_config_update_notifier"] = "true", "false"
}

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

// Cargo gives the user the machine's cargo, rustc and linker. No registry can be reached.
func Cargo(t testing.TB, env Env) {
	t.Helper()
	provide(t, env, "cc", "ld")
	// rustup's programs look for their toolchain in HOME, so the user gets the toolchain's own.
	sysroot, err := exec.Command(Need(t, "rustc"), "--print", "sysroot").Output()
	check(t, err)
	bin := filepath.Join(strings.TrimSpace(string(sysroot)), "bin")
	provide(t, env, filepath.Join(bin, "cargo"), filepath.Join(bin, "rustc"))
	// net.offline would also refuse a dependency on a local git repository.
	writeFile(t, filepath.Join(env["HOME"], ".cargo", "config.toml"),
		"[source.crates-io]\nreplace-with = 'empty'\n[source.empty]\ndirectory = '"+tempDir(t)+"'\n")
}

// Gradle gives the user the pinned gradle and the machine's JDK. No repository can be reached.
func Gradle(t testing.TB, env Env) {
	t.Helper()
	java(t, env)
	provide(t, env, "gradle")
}

const (
	debianMavenRepository = "/usr/share/maven-repo"

	mavenSettings = `<settings>
  <mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf><url>file://%s</url></mirror></mirrors>
  <profiles><profile><id>versions</id><properties>%s</properties></profile></profiles>
  <activeProfiles><activeProfile>versions</activeProfile></activeProfiles>
</settings>
`
)

// Maven gives the user the machine's mvn and JDK, with Debian's repository in place of every other.
// It has the plugins that `mvn test` needs, with versions such as ${maven-compiler-plugin.version}.
func Maven(t testing.TB, env Env) {
	t.Helper()
	java(t, env)
	provide(t, env, "mvn")
	var versions strings.Builder
	for _, name := range []string{"resources", "compiler", "surefire"} {
		plugin := "org/apache/maven/plugins/maven-" + name + "-plugin"
		// A version with no jar only redirects to the one that is installed.
		found, _ := filepath.Glob(filepath.Join(debianMavenRepository, plugin, "[0-9]*", "*.jar"))
		if len(found) == 0 {
			skip(t, "Debian's Maven plugins (to install them, run .ci/install)")
		}
		version := filepath.Base(filepath.Dir(found[0]))
		fmt.Fprintf(&versions, "<%[1]s.version>%[2]s</%[1]s.version>", filepath.Base(plugin), version)
	}
	writeFile(t, filepath.Join(env["HOME"], ".m2", "settings.xml"),
		fmt.Sprintf(mavenSettings, debianMavenRepository, &versions))
}

// Ruby gives the user the machine's ruby and bundler, and the gems rake and minitest.
func Ruby(t testing.TB, env Env) {
	t.Helper()
	provide(t, env, "ruby", "bundle", "rake")
}

// java gives the user a JDK that starts quickly, and takes HOME for the home folder instead of the account's.
func java(t testing.TB, env Env) {
	t.Helper()
	provide(t, env, "java", "javac")
	env["JAVA_TOOL_OPTIONS"] = `-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.home="` + env["HOME"] + `"`
}

func provide(t testing.TB, env Env, programs ...string) {
	t.Helper()
	for _, program := range programs {
		link := filepath.Join(filepath.SplitList(env["PATH"])[0], filepath.Base(program))
		check(t, os.Symlink(Need(t, program), link))
	}
}
