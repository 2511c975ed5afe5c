package command

import (
	"os"
	"path/filepath"
	"strings"
)

// Abs resolves a path from the command line: from the working folder or, if it
// exists only there, from the top of the checkout. An empty one stays empty.
func (inv *Invocation) Abs(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	here, _ := filepath.Abs(filepath.Join(inv.Dir, path)) // fails only with no working folder, which git then reports
	if filepath.Clean(path) == "." || exists(here) {
		return here
	}
	if p, err := inv.Open(); err == nil && exists(p.Path(path)) {
		return p.Path(path)
	}
	return here
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// FromTop spells a path so that it means the same from any folder of the checkout.
func (inv *Invocation) FromTop(path string) string {
	path = inv.Abs(path)
	if p, err := inv.Open(); err == nil {
		return strings.TrimPrefix(path, p.Repo.Checkout+"/")
	}
	return path
}

// FromHere turns a path in the checkout into one for the user to type.
func (inv *Invocation) FromHere(file string) string {
	if path, err := filepath.Rel(Resolved(inv.Abs(".")), filepath.Join(inv.Project.Repo.Checkout, file)); err == nil {
		return path
	}
	return file
}

// Resolved follows the links in a path, if it exists.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
