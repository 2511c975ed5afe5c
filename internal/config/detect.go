package config

import (
	"encoding/json"
	"io/fs"
	"strings"

	"ralph/internal/text"
)

// DetectChecks returns the test command of each kind of project found at the
// root of fsys, and for each the file that gave it away.
func DetectChecks(fsys fs.FS) (checks, from []string) {
	p := project{fsys}
	add := func(check, file string) {
		if file != "" {
			checks, from = append(checks, check), append(from, file)
		}
	}
	add("go test ./...", p.find("go.mod"))
	add(p.node())
	add("cargo test", p.find("Cargo.toml"))
	add(p.pytest())
	// Beside any of these, a test target most likely runs the same tests again.
	if checks == nil {
		add("make test", p.makefile())
	}
	return checks, from
}

type project struct{ fsys fs.FS }

// find returns the first file that matches one of the patterns, or "".
func (p project) find(patterns ...string) string {
	for _, pattern := range patterns {
		if files, _ := fs.Glob(p.fsys, pattern); len(files) > 0 {
			return files[0]
		}
	}
	return ""
}

// read returns a file's text, or "" if it cannot be read.
func (p project) read(file string) string {
	data, _ := fs.ReadFile(p.fsys, file)
	s, _ := text.Decode(data)
	return s
}

func (p project) node() (check, file string) {
	var manifest struct {
		PackageManager string
		Scripts        struct{ Test string }
	}
	err := json.Unmarshal([]byte(p.read("package.json")), &manifest)
	script := manifest.Scripts.Test
	if err != nil || strings.TrimSpace(script) == "" || strings.Contains(script, "no test specified") {
		return "", ""
	}
	manager, _, _ := strings.Cut(manifest.PackageManager, "@")
	switch {
	case manager == "npm" || manager == "pnpm" || manager == "yarn":
	case p.find("pnpm-lock.yaml") != "":
		manager = "pnpm"
	case p.find("yarn.lock") != "":
		manager = "yarn"
	default:
		manager = "npm"
	}
	return manager + " test", "package.json"
}

func (p project) pytest() (check, file string) {
	switch {
	case p.find("uv.lock") != "":
		check = "uv run pytest"
	case p.find("poetry.lock") != "":
		check = "poetry run pytest"
	default:
		// As a module, pytest imports from the workspace before any installed copy.
		check = "python3 -m pytest"
	}
	for _, file := range []string{"pyproject.toml", "setup.cfg", "tox.ini"} {
		if strings.Contains(p.read(file), "pytest") {
			return check, file
		}
	}
	return check, p.find("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py",
		"test_*.py", "tests/test_*.py", "tests/*_test.py", "test/test_*.py")
}

// testTarget matches a rule for "test", alone or among others, but no variable of that name.
var testTarget = text.Regexp(`(?m)^(?:[^\s:=#]+ +)*test(?: +[^\s:=#]+)*[ \t]*::?(?:$|[^:=])`)

func (p project) makefile() string {
	if file := p.find("GNUmakefile", "makefile", "Makefile"); testTarget().MatchString(p.read(file)) {
		return file
	}
	return ""
}
