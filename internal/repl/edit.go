package repl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// edit runs the user's editor on files, in a folder.
func (u *ui) edit(dir string, files ...string) error {
	return u.console.lend(func(keyboard *os.File) error {
		setting := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
		if setting == "" && keyboard == nil {
			return errors.New("there is no terminal to edit in; set EDITOR to a program that needs none")
		}
		cmd := userProgram(cmp.Or(setting, "vi"), files...)
		if cmd.Dir = dir; keyboard != nil {
			cmd.Stdin = keyboard
		}
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("the editor (%s) failed: %w", cmp.Or(setting, "vi"), err)
		}
		return nil
	})
}

// editText returns words as the user has edited them.
func (u *ui) editText(checkout, name, words string) (string, error) {
	dir, err := os.MkdirTemp("", "ralph-edit-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, []byte(words+"\n"), 0o600); err != nil {
		return "", err
	}
	if err := u.edit(checkout, file); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file)
	return string(edited), err
}
