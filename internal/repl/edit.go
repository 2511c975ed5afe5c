package repl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// edit runs the user's editor on files, in a folder.
func (r *repl) edit(dir string, files ...string) error {
	return r.console.lend(func(keyboard *os.File) error {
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
func (r *repl) editText(name, words string) (string, error) {
	dir, err := os.MkdirTemp("", "ralph-edit-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, []byte(words+"\n"), 0o600); err != nil {
		return "", err
	}
	if err := r.edit(r.project.Repo.Checkout, file); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file)
	return string(edited), err
}

// editProposal opens the proposal's text files in its workspace, and takes in the edits.
func (r *repl) editProposal(c change) error {
	p, err := r.Proposal()
	if err != nil {
		return err
	}
	var files []string
	for _, file := range c.files {
		// A link could lead the editor to any file at all.
		path := filepath.Join(p.Workspace, file.Path)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && !file.Binary && p.Workspace != "" {
			files = append(files, path)
		}
	}
	if files == nil {
		return errors.New("the proposal has no text file to edit")
	}
	if err := r.edit(p.Workspace, files...); err != nil {
		return err
	}
	return r.Collect()
}
