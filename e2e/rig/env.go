package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// ordinaryTools are the only programs that a test finds on its PATH.
var ordinaryTools = strings.Fields(`
	sh bash zsh fish git git-receive-pack git-upload-pack go gofmt make node tmux
	git-crypt git-lfs gpg gpg-agent gpgconf ssh-keygen
	[ awk base64 basename cat chmod cmp comm cp cut date dd df diff dirname du echo env expr
	false find flock getconf grep gzip head id kill ln locale ls mkdir mkfifo mktemp mv nohup od
	pgrep printenv printf ps pwd readlink realpath rm rmdir sed seq setsid sleep sort stat stty
	tail tar tee test timeout touch tput tr true tty uname uniq wc which whoami xargs yes`)

// Path returns a new folder of links to the ordinary tools that the machine has.
// As a PATH, it cannot find an agent that is installed there.
func Path(t testing.TB) string {
	t.Helper()
	dir := tempDir(t)
	for _, name := range ordinaryTools {
		if path, err := locate(name); err == nil {
			check(t, os.Symlink(path, filepath.Join(dir, name)))
		}
	}
	return dir
}

// Env is the environment of a made-up user. Change it like any map.
type Env map[string]string

// NewEnv returns an environment that inherits nothing from the test's own. It
// has a fresh HOME with a git identity, the PATH of Path, and a Go toolchain that
// works offline from the machine's caches.
func NewEnv(t testing.TB) Env {
	t.Helper()
	tool, err := goTool()
	check(t, err)
	home, tmp, path := tempDir(t), tempDir(t), Path(t)
	// A login shell, as codex and tmux start, would take the machine's PATH from /etc/profile.
	writeFile(t, filepath.Join(home, ".profile"), "PATH="+shellQuote(path)+"\n")
	writeFile(t, filepath.Join(home, ".gitconfig"),
		"[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	// Otherwise go starts a background process in each fresh HOME.
	writeFile(t, filepath.Join(home, ".config", "go", "telemetry", "mode"), "off")
	return Env{
		"HOME":        home,
		"PATH":        path,
		"TMPDIR":      tmp,
		"TMUX_TMPDIR": tmp,
		"SHELL":       "/bin/sh",
		"LANG":        "C.UTF-8",

		"GIT_CONFIG_NOSYSTEM": "1",

		"GOCACHE":     tool.GOCACHE,
		"GOMODCACHE":  tool.GOMODCACHE,
		"GOPROXY":     "off",
		"GOTOOLCHAIN": "local",
		"CGO_ENABLED": "0",
	}
}

// List returns the variables in the form of exec.Cmd's Env.
func (e Env) List() []string {
	list := make([]string, 0, len(e))
	for key, value := range e {
		list = append(list, key+"="+value)
	}
	slices.Sort(list)
	return list
}

// Command prepares a program to run in dir with this environment. A bare name is
// looked up on the environment's PATH, never on the test's.
func (e Env) Command(dir, program string, args ...string) *exec.Cmd {
	cmd := &exec.Cmd{Path: program, Args: append([]string{program}, args...), Dir: dir, Env: append(e.List(), "PWD="+dir)}
	if filepath.Base(program) == program {
		cmd.Path, cmd.Err = e.lookPath(program)
	}
	return cmd
}

// Run runs a program that must succeed, and returns its standard output.
func (e Env) Run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := e.Command(dir, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, &stdout, &stderr)
	}
	return stdout.String()
}

func (e Env) lookPath(name string) (string, error) {
	for _, dir := range filepath.SplitList(e["PATH"]) {
		if path, err := exec.LookPath(dir + "/" + name); err == nil {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

type goSettings struct{ GOMOD, GOCACHE, GOMODCACHE string }

func (g goSettings) root() string { return filepath.Dir(g.GOMOD) }

// startDir is inside the module, wherever a test has moved since.
var startDir, _ = os.Getwd()

var goTool = sync.OnceValues(func() (settings goSettings, err error) {
	cmd := exec.Command("go", "env", "-json", "GOMOD", "GOCACHE", "GOMODCACHE")
	cmd.Dir = startDir
	out, err := cmd.Output()
	if err != nil {
		return settings, fmt.Errorf("go env: %w", err)
	}
	err = json.Unmarshal(out, &settings)
	return settings, err
})
