package toolchain

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
)

// Caches returns the folders where this machine's tools keep what they have
// downloaded or built. Some may not exist yet, and those that are unset are empty.
func Caches(home string) []string {
	place := func(variable, usual string) string {
		return cmp.Or(os.Getenv(variable), filepath.Join(home, usual))
	}
	goPath, cargo := filepath.SplitList(place("GOPATH", "go"))[0], place("CARGO_HOME", ".cargo")
	data := place("XDG_DATA_HOME", ".local/share")
	system, _ := os.UserCacheDir()
	folders := []string{system, place("XDG_CACHE_HOME", ".cache")}
	for program, own := range map[string][]string{
		"go":    {goPath + "/pkg", os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE")},
		"cargo": {cargo + "/registry", cargo + "/git"},
		"npm":   {place("npm_config_cache", ".npm")},
		"pnpm":  {cmp.Or(os.Getenv("PNPM_HOME"), data+"/pnpm") + "/store"},
		"yarn":  {home + "/.yarn/berry"},
		"bun":   {home + "/.bun/install/cache"},
		"uv":    {os.Getenv("UV_CACHE_DIR")},
		"mvn":   {home + "/.m2/repository"},
	} {
		if _, err := exec.LookPath(program); err == nil {
			folders = append(folders, own...)
		}
	}
	return folders
}
