package toolchain

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Caches returns the folders where the tools of this machine, and those that the project in dir
// brings, keep what they have downloaded or built. Some may not exist yet, and those that are unset are empty.
func Caches(home, dir string) []string {
	place := func(variable, usual string) string {
		return cmp.Or(os.Getenv(variable), filepath.Join(home, usual))
	}
	below := func(parent, names string) (paths []string) {
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, filepath.Join(parent, name))
		}
		return paths
	}
	goPath, data := filepath.SplitList(place("GOPATH", "go"))[0], place("XDG_DATA_HOME", ".local/share")
	mavenHome, gradleHome := javaHome(home, "MAVEN_OPTS"), javaHome(home, "JAVA_OPTS", "GRADLE_OPTS")
	const maven, gradle = "repository wrapper", "caches wrapper daemon native jdks workers notifications .tmp"
	system, _ := os.UserCacheDir()
	folders := []string{system, place("XDG_CACHE_HOME", ".cache")}
	anyProjectHas := projectsIn(dir)
	for program, own := range map[string][]string{
		"go":       {goPath + "/pkg", os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE")},
		"cargo":    below(place("CARGO_HOME", ".cargo"), "registry git"),
		"npm":      {place("npm_config_cache", ".npm")},
		"pnpm":     append(below(pnpmHome(home), "store .tools"), os.Getenv("npm_config_store_dir")),
		"yarn":     {home + "/.yarn/berry"},
		"bun":      {home + "/.bun/install/cache"},
		"uv":       {os.Getenv("UV_CACHE_DIR"), data + "/uv/python"},
		"pip":      {os.Getenv("PIP_CACHE_DIR")},
		"mvn":      append(below(home+"/.m2", maven), below(mavenHome+"/.m2", maven)...),
		"gradle":   below(cmp.Or(os.Getenv("GRADLE_USER_HOME"), gradleHome+"/.gradle"), gradle),
		"deno":     {os.Getenv("DENO_DIR")},
		"bundle":   {place("BUNDLE_USER_CACHE", ".bundle/cache"), data + "/gem/specs", os.Getenv("GEM_SPEC_CACHE")},
		"composer": {os.Getenv("COMPOSER_CACHE_DIR"), existing(place("COMPOSER_HOME", ".composer"), "cache")},
		"mix":      {place("HEX_HOME", ".hex")}, // Hex replaces its index, which lies at the top
		// The runtime keeps its named locks in /tmp, whatever TMPDIR says.
		"dotnet": {place("NUGET_PACKAGES", ".nuget/packages"), data + "/NuGet", "/tmp/.dotnet"},
	} {
		if isInstalled(program) || (program == "mvn" || program == "gradle") && anyProjectHas(program+"w") {
			folders = append(folders, own...)
		}
	}
	return folders
}

// existing returns a path in a folder, or "" if there is no such folder: making one would change where its tool looks.
func existing(folder, name string) string {
	if _, err := os.Stat(folder); err != nil {
		return ""
	}
	return filepath.Join(folder, name)
}

// projectsIn returns a test of whether a file is at the top of dir, or in a subfolder that may hold a project.
func projectsIn(dir string) (anyHas func(name string) bool) {
	files := os.DirFS(dir)
	subfolders := sync.OnceValue(newTree(files).subfolders)
	return func(name string) bool {
		hasIt := func(folder string) bool { return has(files, folder+"/"+name) }
		return dir != "" && (has(files, name) || slices.ContainsFunc(subfolders(), hasIt))
	}
}

func has(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}

// javaHome returns Java's user.home, for a tool whose launcher passes on the options in the given variables.
// Unless an option sets it, Java goes by the account, whatever HOME says.
func javaHome(home string, variables ...string) string {
	if account, err := user.Current(); err == nil {
		home = account.HomeDir
	}
	option := regexp.MustCompile(`(?:^|\s)-Duser\.home=(?:"(/[^"]*)"|'(/[^']*)'|(/\S*))`)
	// In the order that Java reads them: the last wins.
	variables = slices.Concat([]string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"}, variables, []string{"_JAVA_OPTIONS"})
	for _, variable := range variables {
		for _, match := range option.FindAllStringSubmatch(os.Getenv(variable), -1) {
			home = cmp.Or(match[1:]...)
		}
	}
	return home
}

func pnpmHome(home string) string {
	data := filepath.Join(home, ".local/share")
	if runtime.GOOS == "darwin" {
		data = filepath.Join(home, "Library")
	}
	return cmp.Or(os.Getenv("PNPM_HOME"), cmp.Or(os.Getenv("XDG_DATA_HOME"), data)+"/pnpm")
}

// PnpmStoreEnv names pnpm's usual store for a project in dir, unless the user has chosen one. Left to itself, pnpm
// tries a link in the folder that holds its programs, which the sandbox denies, and then makes a store in the project.
func PnpmStoreEnv(dir string) []string {
	home, err := os.UserHomeDir()
	if err != nil || !projectsIn(dir)("pnpm-lock.yaml") {
		return nil
	}
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config") + "/pnpm"
	chosen := os.Getenv("npm_config_store_dir")+os.Getenv("pnpm_config_store_dir") != ""
	for _, file := range []string{
		home + "/.npmrc", config + "/rc", config + "/config.yaml", dir + "/.npmrc", dir + "/pnpm-workspace.yaml",
	} {
		settings, _ := os.ReadFile(file)
		chosen = chosen || bytes.Contains(settings, []byte("store-dir")) || bytes.Contains(settings, []byte("storeDir"))
	}
	if store := pnpmHome(home) + "/store"; !chosen {
		return []string{"npm_config_store_dir=" + store, "pnpm_config_store_dir=" + store}
	}
	return nil
}
