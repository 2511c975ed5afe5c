package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/workspace/disk"
)

// hooksCopy stands in for the top folder on the way to hooks that are among the user's files.
const hooksCopy = ".ralph-hooks"

// CopyHooks returns where to run the user's folder of hooks from, until the next
// reset. Many a hook finds the project, or more hooks, by its own path, so in
// the checkout it would judge and rewrite the user's files.
func (w *Workspace) CopyHooks(dir string) (string, error) {
	from, to := dir, w.dir.Join(".git/hooks")
	below, err := filepath.Rel(w.repo.Checkout, dir)
	switch top, _, _ := strings.Cut(below, "/"); {
	case w.Loan != nil:
		return dir, nil
	case strings.HasPrefix(dir, w.repo.Common+"/"):
	case err == nil && filepath.IsLocal(below) && below != ".":
		from, to = filepath.Join(w.repo.Checkout, top), w.dir.Join(hooksCopy)
	default:
		return dir, nil
	}
	err = filepath.WalkDir(from+"/", func(path string, d fs.DirEntry, err error) error {
		path = filepath.Clean(path)
		target := to + path[len(from):]
		switch needed := strings.HasPrefix(path+"/", dir+"/") || strings.HasPrefix(dir, path+"/"); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case d.IsDir() && needed:
			return os.MkdirAll(target, 0o777)
		case d.Type().IsRegular():
			return disk.ReplaceWithCopy(path, target)
		}
		if os.Symlink(path, target); d.IsDir() { //nolint:errcheck // only a hook that needs it could tell
			return fs.SkipDir
		}
		return nil
	})
	if err == nil && to == w.dir.Join(hooksCopy) && disk.IsDir(to) {
		err = os.WriteFile(filepath.Join(to, ".gitignore"), []byte("*\n"), 0o666)
	}
	return to + dir[len(from):], err
}
