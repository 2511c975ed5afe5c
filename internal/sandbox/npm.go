package sandbox

import (
	"cmp"
	"os"
	"path/filepath"

	"ralph/internal/text"
)

// publicLogin is a line of .npmrc with a token for npm's registry or GitHub's, with which a program could publish.
var publicLogin = text.Regexp(`(?m)^[ \t]*//(registry\.(npmjs\.org|yarnpkg\.com)|npm\.pkg\.github\.com)/` +
	`.*:_\w+\s*=\s*"?[^$"\s].*`)

// npmLogin returns the user's .npmrc if it has such a line, and its settings without those.
func npmLogin(home string) (path string, rest string) {
	path = cmp.Or(os.Getenv("npm_config_userconfig"), os.Getenv("NPM_CONFIG_USERCONFIG"), filepath.Join(home, ".npmrc"))
	if settings, _ := os.ReadFile(path); publicLogin().Match(settings) {
		return realPath(path), string(publicLogin().ReplaceAll(settings, nil))
	}
	return "", ""
}
