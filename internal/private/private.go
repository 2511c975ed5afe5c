// Package private closes what ralph has stored to other users.
package private

import (
	"io/fs"
	"os"
	"path/filepath"
)

const others = 0o077

// Path closes one file or folder, and reports whether that changed it. It never follows a link.
func Path(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&others == 0 || info.Mode()&fs.ModeSymlink != 0 {
		return false
	}
	_ = os.Chmod(path, info.Mode().Perm()&^others) // some file systems have no modes, and need not say so
	info, err = os.Lstat(path)
	return err == nil && info.Mode()&others == 0
}

// Tree closes a folder and all that it holds.
func Tree(dir string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		Path(path)
		return nil
	})
}
