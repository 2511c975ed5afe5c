package toolchain

import (
	"io/fs"
	"path"
)

// Locker is the tool that writes a kind of lock file.
type Locker struct {
	// Command, run in the file's folder, brings it in line with the manifests and upgrades nothing else.
	Command  string
	Manifest string
	// ReadsMarkers is set if the tool itself merges the two sides of a conflict.
	ReadsMarkers bool
}

// Poetry 1 upgrades everything without a flag that Poetry 2 refuses.
const poetryLock = "poetry lock $(poetry lock --help | grep -om1 -e --no-update)"

// Tidying drops a module that is required but not yet imported. The merged go.mod keeps it, so it needs its sums.
const goSum = `export GOWORK=off; mod=$(cat go.mod) && go mod tidy && if [ "$mod" != "$(cat go.mod)" ]; then ` +
	`printf '%s\n' "$mod" >go.mod && go mod download $(go mod graph | sed -n 's/^[^@]* \(.*\..*\)@.*/\1/p'); fi`

var npmLocker = Locker{"npm install --package-lock-only --ignore-scripts --no-audit --no-fund", "package.json", true}

var lockers = map[string]Locker{
	"package-lock.json":   npmLocker,
	"npm-shrinkwrap.json": npmLocker,
	"pnpm-lock.yaml":      {"pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts", "package.json", true},
	"yarn.lock":           {"yarn install --ignore-scripts", "package.json", true},
	"bun.lock":            {"bun install --lockfile-only", "package.json", false},
	"uv.lock":             {"uv lock", "pyproject.toml", false},
	"poetry.lock":         {poetryLock, "pyproject.toml", false},
	"Cargo.lock":          {"cargo update --workspace", "Cargo.toml", false},
	"go.sum":              {goSum, "go.mod", false},
	"Gemfile.lock":        {"bundle lock", "Gemfile", false},
}

// LockerOf returns the tool of one of a project's files, if that is a lock file.
func LockerOf(files fs.FS, file string) (Locker, bool) {
	l, known := lockers[path.Base(file)]
	if path.Base(file) == "yarn.lock" && has(files, path.Join(path.Dir(file), ".yarnrc.yml")) {
		l.Command = "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install --mode=update-lockfile"
	}
	return l, known && has(files, path.Join(path.Dir(file), l.Manifest))
}
