package proc

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Sandbox lets a program and all that it starts write only to these paths, the
// usual devices and a temporary folder of its own. It is plain data.
type Sandbox struct {
	Writable []string `json:"writable"`         // files and folders, with links resolved
	Hidden   []string `json:"hidden,omitempty"` // likewise, those that it may not even read
	Npmrc    *string  `json:"npmrc,omitempty"`  // the settings that stand in for a hidden .npmrc
}

// MayWrite reports whether a path is one of Writable, or lies in one.
func (s *Sandbox) MayWrite(path string) bool { return isInAny(path, s.Writable) }

// IsWithin reports whether a path is dir, or lies in it.
func IsWithin(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func isInAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return IsWithin(path, dir) })
}

var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx",
	"/dev/pts", "/dev/shm",
}

const tempPrefix = "ralph-tmp-"

// IsAlwaysWritable reports whether a path is a usual device, or in a sandbox's temporary folder.
func IsAlwaysWritable(path string) bool {
	return isInAny(path, devices) || strings.Contains(path, "/"+tempPrefix)
}

// tempVariables name the temporary folder. Claude Code has one of its own.
var tempVariables = []string{"TMPDIR", "TMP", "TEMP", "CLAUDE_CODE_TMPDIR"}

// start starts cmd, confined, with temp as its temporary folder. Close over once it has ended.
func (s *Sandbox) start(cmd *exec.Cmd, temp string, over <-chan struct{}) error {
	for _, name := range tempVariables {
		cmd.Env = append(cmd.Env, name+"="+temp)
	}
	cmd.Env = append(cmd.Env, "TMPPREFIX="+filepath.Join(temp, "zsh")) // for here-documents
	if s.Npmrc != nil {
		file := filepath.Join(temp, "npmrc")
		if err := os.WriteFile(file, []byte(*s.Npmrc), 0o600); err != nil {
			return err
		}
		cmd.Env = append(cmd.Env, "npm_config_userconfig="+file, "NPM_CONFIG_USERCONFIG="+file)
	}
	// Java ignores TMPDIR. Gradle would hand the build to a daemon outside the sandbox.
	addOption(cmd, "JAVA_TOOL_OPTIONS", `-Djava.io.tmpdir="`+temp+`"`)
	addOption(cmd, "GRADLE_OPTS", "-Dorg.gradle.daemon=false")
	return startConfined(cmd, append([]string{temp}, s.Writable...), s.Hidden, over)
}

func addOption(cmd *exec.Cmd, variable, option string) {
	entry := variable + "="
	for _, given := range cmd.Env {
		if strings.HasPrefix(given, variable+"=") {
			entry = given + " "
		}
	}
	cmd.Env = append(cmd.Env, entry+option)
}

// makeTemp makes a private folder. The keeper owns it, so it goes even if ralph is killed.
func makeTemp() (dir string, err error) {
	if dir, err = os.MkdirTemp("", tempPrefix); err != nil {
		return "", fmt.Errorf("cannot make the sandbox's temporary folder: %w", err)
	}
	return filepath.EvalSymlinks(dir)
}

// removeTemp also removes read-only folders, such as Go's modules.
func removeTemp(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
