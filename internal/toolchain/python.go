package toolchain

import (
	"bytes"
	"crypto/rand"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/text"
)

// Python is the user's Python environment, as it bears on a workspace.
//
// A virtualenv with an editable install imports from the user's checkout,
// wherever it is run. Tests in a workspace would then pass or fail on the wrong
// code. So the same folders of the workspace go ahead of it on PYTHONPATH, and
// sitecustomize.py points the install itself there.
type Python struct {
	// Roots are the import roots that lie in the checkout, relative to it.
	Roots []string
	// Venv is the checkout's own virtualenv, if the user has not activated one.
	Venv string

	// Stray is an environment of the user's that imports from a workspace, since
	// an agent has installed the project from there.
	Stray string

	checkouts      []string // the one that ralph runs in, and the repository's main one
	checkout, pool string
	getenv         func(string) string
}

// OwnVenvRecipe is the config that gives each workspace a virtualenv.
const OwnVenvRecipe = `setup = ["python3 -m venv .venv && .venv/bin/pip install -e . pytest"]
verify = [".venv/bin/python -m pytest"]`

// FindPython looks at every environment that the given commands might use.
func FindPython(checkouts []string, pool string, getenv func(string) string, commands []string) Python {
	checkout := checkouts[0]
	p := Python{checkouts: checkouts, checkout: checkout, pool: pool, getenv: getenv}
	for _, name := range []string{"venv", ".venv"} {
		if dir := filepath.Join(checkout, name); isVenv(dir) && getenv("VIRTUAL_ENV") == "" {
			p.Venv = dir
		}
	}
	prefixes := []string{p.Venv, getenv("VIRTUAL_ENV"), getenv("CONDA_PREFIX"), filepath.Join(getenv("HOME"), ".local")}
	for _, bin := range filepath.SplitList(getenv("PATH")) {
		prefixes = append(prefixes, filepath.Dir(bin))
	}
	for _, match := range programInBin().FindAllStringSubmatch(os.Expand(strings.Join(commands, " "), getenv), -1) {
		prefixes = append(prefixes, match[1])
	}
	for _, prefix := range slices.Compact(slices.Sorted(slices.Values(prefixes))) {
		p.readPrefix(prefix)
	}
	for _, dir := range filepath.SplitList(getenv("PYTHONPATH")) {
		p.addRoot(dir)
	}
	return p
}

var (
	programInBin = text.Regexp(`(/[^\s"';&|]+)/bin/`)
	// setuptools maps packages to folders in a generated finder; other build
	// tools call map_module.
	finderMapping = text.Regexp(`(?m)^MAPPING\b.*$|map_module\(.*\)`)
	mappedPackage = text.Regexp(`['"]([\w.]+)['"][:,] *['"](/[^'"]*)['"]`)
)

func (p *Python) readPrefix(prefix string) {
	if !filepath.IsAbs(prefix) {
		return
	}
	root := os.DirFS(prefix)
	for _, pattern := range []string{"*.pth", "__editable__*.py", "_editable_impl_*.py"} {
		files, _ := fs.Glob(root, "lib/python*/*-packages/"+pattern)
		for _, file := range files {
			data, _ := fs.ReadFile(root, file) // what Python cannot read, it does not use
			if pool := p.pool + "/"; strings.Contains(string(data), pool) && !strings.HasPrefix(prefix, pool) {
				p.Stray = prefix
			}
			if filepath.Ext(file) == ".pth" {
				for line := range strings.Lines(string(data)) {
					p.addRoot(strings.TrimSpace(line))
				}
			} else {
				p.readFinder(string(data))
			}
		}
	}
}

func (p *Python) readFinder(source string) {
	mappings := strings.Join(finderMapping().FindAllString(source, -1), "\n")
	for _, m := range mappedPackage().FindAllStringSubmatch(mappings, -1) {
		name, dir := m[1], strings.TrimSuffix(strings.TrimSuffix(m[2], "/__init__.py"), ".py")
		if root, named := strings.CutSuffix(dir, "/"+strings.ReplaceAll(name, ".", "/")); named {
			p.addRoot(root)
		}
	}
}

func (p *Python) relative(dir string) (string, bool) {
	if !filepath.IsAbs(dir) {
		return "", false
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	rel, err := filepath.Rel(p.checkout, dir)
	return rel, err == nil && filepath.IsLocal(rel) && !strings.Contains(rel, "site-packages")
}

func (p *Python) addRoot(dir string) {
	if rel, inside := p.relative(dir); inside && !slices.Contains(p.Roots, rel) {
		p.Roots = append(p.Roots, rel)
	}
}

var venvMaker = text.Regexp(`\b(venv|virtualenv|uv|poetry|pdm|pipenv|hatch)\b`)

// MakesVenv reports whether setup commands give a workspace its own virtualenv.
func MakesVenv(setup []string) bool { return slices.ContainsFunc(setup, venvMaker().MatchString) }

func isVenv(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "pyvenv.cfg"))
	return err == nil
}

//go:embed sitecustomize.py
var siteCustomize []byte

func (p Python) hookFolder() string { return filepath.Join(p.pool, "python") }

// Install writes the file that Env has Python load.
func (p Python) Install() error {
	file := filepath.Join(p.hookFolder(), "sitecustomize.py")
	if there, _ := os.ReadFile(file); p.getenv == nil || bytes.Equal(there, siteCustomize) {
		return nil
	}
	draft := file + "." + rand.Text() // another run's Python may be reading it
	err := os.MkdirAll(p.hookFolder(), 0o700)
	return errors.Join(err, os.WriteFile(draft, siteCustomize, 0o600), os.Rename(draft, file))
}

// Env returns what an agent or a check in a workspace needs in its environment.
// An entry with no "=" removes a variable.
func (p Python) Env(workspace string) (env []string) {
	if p.getenv == nil || workspace == p.checkout {
		return nil
	}
	var imports []string
	for _, root := range p.Roots {
		imports = append(imports, filepath.Join(workspace, root))
	}
	others := slices.DeleteFunc(filepath.SplitList(p.getenv("PYTHONPATH")), func(dir string) bool {
		_, inside := p.relative(dir)
		return inside
	})
	env = []string{
		"PYTHONPATH=" + strings.Join(slices.Concat([]string{p.hookFolder()}, imports, others), ":"),
		"RALPH_IMPORTS=" + strings.Join(append([]string{workspace, p.pool}, p.checkouts...), "\n"),
	}
	switch own := filepath.Join(workspace, ".venv"); {
	case isVenv(own):
		return append(append(env, p.withoutUsersVenv(own+"/bin")...), "VIRTUAL_ENV="+own)
	case p.Venv != "":
		// With no VIRTUAL_ENV, uv and Poetry do not take it for theirs to change.
		return append(env, "PATH="+p.Venv+"/bin:"+p.getenv("PATH"))
	}
	return env
}

// SetupEnv returns what keeps setup from altering the user's own environment:
// pip, uv and Poetry see no virtualenv of theirs, and husky leaves git's config alone.
func (p Python) SetupEnv(workspace string) []string {
	env := []string{"HUSKY=0", "CI=true", "PIP_REQUIRE_VIRTUALENV=true", "POETRY_VIRTUALENVS_CREATE=true"}
	if p.getenv == nil {
		return env
	}
	return append(env, p.withoutUsersVenv(workspace+"/.venv/bin")...)
}

func (p Python) withoutUsersVenv(ownBin string) []string {
	inVenv := func(bin string) bool { return isVenv(filepath.Dir(bin)) }
	path := slices.DeleteFunc(filepath.SplitList(p.getenv("PATH")), inVenv)
	return []string{
		"PATH=" + strings.Join(slices.Insert(path, 0, ownBin), ":"), "POETRY_VIRTUALENVS_IN_PROJECT=true",
		"VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "UV_SYSTEM_PYTHON",
	}
}
