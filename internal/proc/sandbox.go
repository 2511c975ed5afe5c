package proc

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// Sandbox lets a program and all that it starts write only to these paths, the
// usual devices and a temporary folder of its own. It is plain data.
type Sandbox struct {
	Writable []string `json:"writable"` // files and folders, with links resolved
}

// tempVariables name the temporary folder. Claude Code has one of its own.
var tempVariables = []string{"TMPDIR", "TMP", "TEMP", "CLAUDE_CODE_TMPDIR"}

// start starts cmd, confined, with temp as its temporary folder.
func (s *Sandbox) start(cmd *exec.Cmd, temp string) error {
	for _, name := range tempVariables {
		cmd.Env = append(cmd.Env, name+"="+temp)
	}
	cmd.Env = append(cmd.Env, "TMPPREFIX="+filepath.Join(temp, "zsh")) // for here-documents
	return startConfined(cmd, append([]string{temp}, s.Writable...))
}

// makeTemp makes a private folder. The keeper owns it, so it goes even if ralph is killed.
func makeTemp() (dir string, err error) {
	if dir, err = os.MkdirTemp("", "ralph-"); err != nil {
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
