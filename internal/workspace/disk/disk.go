// Package disk reads, copies and removes files in folders that an agent has had,
// and where it may have left links, FIFOs and read-only folders.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"ralph/internal/git"
)

// Dir is the top of a workspace.
type Dir string

// Join returns the whole path of a file in it.
func (d Dir) Join(path string) string { return filepath.Join(string(d), path) }

// Has reports whether anything is at path, a broken link included.
func (d Dir) Has(path string) bool { return git.Exists(d.Join(path)) }

// IsFolder is false for a link, or a path through one, which could lead ralph to the user's files.
func (d Dir) IsFolder(path string) bool {
	for dir := d.Join(path); ; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			return false
		}
		if dir == string(d) {
			return true
		}
	}
}

// IsDir reports whether path is a folder, or a link to one.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Stamp changes when a file is written to.
func Stamp(info fs.FileInfo) string {
	if info.IsDir() {
		return "folder"
	}
	return fmt.Sprintf("%o %d %d", info.Mode(), info.Size(), info.ModTime().UnixNano())
}

// FirstBytes returns the start of a file, or nil if it cannot be read.
func FirstBytes(file string) []byte {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a FIFO
	if err != nil {
		return nil
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 8000))
	return start
}

// IsBinary decides as git does.
func IsBinary(file string) bool { return bytes.IndexByte(FirstBytes(file), 0) >= 0 }

// Same reports whether two files can be read, and hold the same bytes.
func Same(a, b string) bool {
	first, errA := os.ReadFile(a)
	second, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// RemoveAll gets past the folders that some tools leave read-only.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// CopyAll copies a file or a folder that may not exist, and leaves alone what is there already.
func CopyAll(from, to string) error {
	return filepath.WalkDir(from, func(path string, _ fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil
		}
		target := to + path[len(from):]
		if info, _ := os.Stat(path); err != nil || info == nil || !info.Mode().IsRegular() || git.Exists(target) {
			return err
		}
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), ReplaceWithCopy(path, target))
	})
}

// CopyEntry copies a file or a link to a new path in root.
func CopyEntry(root *os.Root, from, to string, d fs.DirEntry) error {
	info, err := d.Info()
	if err := errors.Join(err, root.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return root.Symlink(target, to)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	target, err := root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	return fill(target, from)
}

// fill copies a file into another, and closes that.
func fill(target *os.File, from string) error {
	source, err := os.Open(from)
	if err == nil {
		defer source.Close()
		_, err = io.Copy(target, source)
	}
	return errors.Join(err, target.Close())
}

// ReplaceWithCopy makes a file a copy of another, whole or not at all.
func ReplaceWithCopy(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	// No fork may inherit the open file, or running it fails with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	draft, err := os.OpenFile(to+".ralph-copy", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	if err := errors.Join(fill(draft, from), os.Chtimes(draft.Name(), info.ModTime(), info.ModTime())); err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return os.Rename(draft.Name(), to)
}

// EmptyFolders lists those at or below a path, but for any in the folders to skip. All end with a slash.
func (d Dir) EmptyFolders(top string, skip []string) (empty []string) {
	_ = filepath.WalkDir(d.Join(top), func(full string, entry fs.DirEntry, err error) error {
		switch path := full[len(d)+1:] + "/"; {
		case err != nil || !entry.IsDir():
		case entry.Name() == ".git" || slices.Contains(skip, path):
			return fs.SkipDir
		case IsEmpty(full):
			empty = append(empty, path)
		}
		return nil
	})
	return empty
}

// MakeFolders makes those that no file or link is in the way of.
func (d Dir) MakeFolders(paths []string) {
	if len(paths) == 0 {
		return
	}
	if root, err := os.OpenRoot(string(d)); err == nil {
		defer root.Close()
		for _, path := range paths {
			_ = root.MkdirAll(path, 0o777)
		}
	}
}

// SetAside moves what it can of some files and folders to another folder, and clears that first. PutBack
// deletes any whose place has been taken since.
func (d Dir) SetAside(paths []string, folder string) (putBack func()) {
	aside := func(i int) string { return filepath.Join(folder, strconv.Itoa(i)) }
	_ = errors.Join(RemoveAll(folder), os.Mkdir(folder, 0o700))
	for i, path := range paths {
		_ = os.Rename(d.Join(path), aside(i))
	}
	return func() {
		for i, path := range paths {
			if d.IsFolder(filepath.Dir(filepath.Clean(path))) && !d.Has(path) {
				_ = os.Rename(aside(i), d.Join(path))
			}
		}
		_ = RemoveAll(folder)
	}
}

// IsEmpty reports whether a folder is known to hold nothing, without listing all of it.
func IsEmpty(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer folder.Close()
	_, err = folder.Readdirnames(1)
	return errors.Is(err, io.EOF)
}
