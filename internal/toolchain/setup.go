// Package toolchain knows what makes a workspace differ from the user's
// checkout in the eyes of a language's tools, and how to close the gap.
package toolchain

import (
	"io/fs"
	"slices"
)

type installer struct{ lockFile, command string }

// installers has a list for each language, of which the first to match wins.
// None of the commands changes the lock file.
var installers = [][]installer{
	{
		{"pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
		{"yarn.lock", "yarn install --frozen-lockfile"},
		{"bun.lock", "bun install --frozen-lockfile"},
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
	// A library often has no lock file, and its checks get no packages but setup's.
	p := readPackage(files, "package.json")
	locked := slices.ContainsFunc(installers[0], func(in installer) bool { return has(files, in.lockFile) })
	if len(p.Dependencies)+len(p.DevDependencies) > 0 && !locked && !has(files, "node_modules") {
		commands, from = append(commands, "npm install --no-package-lock --no-audit --no-fund"), append(from, "package.json")
	}
	return commands, from
}

func has(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}
