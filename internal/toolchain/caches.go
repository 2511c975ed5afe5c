package toolchain

import (
	"cmp"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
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
	javaHome := home // Java goes by the account, whatever HOME says
	if account, err := user.Current(); err == nil {
		javaHome = account.HomeDir
	}
	const maven, gradle = "repository wrapper", "caches wrapper daemon native jdks workers notifications .tmp"
	system, _ := os.UserCacheDir()
	folders := []string{system, place("XDG_CACHE_HOME", ".cache")}
	for program, own := range map[string][]string{
		"go":     {goPath + "/pkg", os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE")},
		"cargo":  below(place("CARGO_HOME", ".cargo"), "registry git"),
		"npm":    {place("npm_config_cache", ".npm")},
		"pnpm":   below(cmp.Or(os.Getenv("PNPM_HOME"), data+"/pnpm"), "store .tools"),
		"yarn":   {home + "/.yarn/berry"},
		"bun":    {home + "/.bun/install/cache"},
		"uv":     {os.Getenv("UV_CACHE_DIR"), data + "/uv/python"},
		"pip":    {os.Getenv("PIP_CACHE_DIR")},
		"mvn":    append(below(home+"/.m2", maven), below(javaHome+"/.m2", maven)...),
		"gradle": below(cmp.Or(os.Getenv("GRADLE_USER_HOME"), javaHome+"/.gradle"), gradle),
	} {
		_, missing := exec.LookPath(program)
		if _, unwrapped := os.Stat(filepath.Join(dir, program+"w")); missing == nil || dir != "" && unwrapped == nil {
			folders = append(folders, own...)
		}
	}
	return folders
}
