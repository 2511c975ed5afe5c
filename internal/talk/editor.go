package talk

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
)

// UserProgram prepares a setting such as $EDITOR, which may hold arguments.
func UserProgram(setting string, args ...string) *exec.Cmd {
	cmd := exec.Command("sh", append([]string{"-c", setting + ` "$@"`, setting}, args...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

// Editor is the user's setting, or "".
func Editor() string { return cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")) }

// Edit runs the user's editor on files, in a folder. The keyboard may be nil.
func Edit(keyboard *os.File, dir string, files ...string) error {
	editor := cmp.Or(Editor(), "vi")
	cmd := UserProgram(editor, files...)
	if cmd.Dir = dir; keyboard != nil {
		cmd.Stdin = keyboard
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor (%s) failed: %w", editor, err)
	}
	return nil
}
