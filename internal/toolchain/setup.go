// Package toolchain knows what makes a worktree differ from the user's
// checkout in the eyes of a language's tools, and how to close the gap.
package toolchain

import (
	"io/fs"
	"slices"
)

// LockFiles say what dependencies a project has. Setup runs again in a
// worktree when one of them changes.
var LockFiles = []string{
	"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "uv.lock", "poetry.lock",
	"requirements.txt", "Cargo.lock", "go.sum", "Gemfile.lock", "composer.lock", "mix.lock",
}

type installer struct{ lockFile, command string }

// installers has a list for each language, of which the first to match wins.
// None of the commands changes the lock file.
var installers = [][]installer{
	{
		{"pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
		{"yarn.lock", "yarn install --frozen-lockfile"},
		{"package-lock.json", "npm ci --no-audit --no-fund"},
		{"npm-shrinkwrap.json", "npm ci --no-audit --no-fund"},
	},
	{
		{"uv.lock", "uv sync --frozen"},
		{"poetry.lock", "poetry install --no-interaction"},
	},
}

// DetectSetup returns the commands that install a project's dependencies, and
// the lock file that gave each away.
func DetectSetup(files fs.FS) (commands, from []string) {
	for _, language := range installers {
		i := slices.IndexFunc(language, func(in installer) bool { return has(files, in.lockFile) })
		if i < 0 {
			continue
		}
		in := language[i]
		if in.lockFile == "yarn.lock" && has(files, ".yarnrc.yml") { // Yarn 2 renamed the flag
			in.command = "yarn install --immutable"
		}
		commands, from = append(commands, in.command), append(from, in.lockFile)
	}
	return commands, from
}

func has(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}
