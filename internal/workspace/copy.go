package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"ralph/internal/git"
)

// copies are the user's uncommitted files that a workspace was given. One is
// work only if it has been edited there.
type copies struct {
	Copied   []string          `json:"copied,omitempty"`   // not in the tree
	Overlaid []string          `json:"overlaid,omitempty"` // in it, and with the user's edits
	Stamps   map[string]string `json:"stamps,omitempty"`   // of both, when they were made
}

// stamp changes when a file is written to.
func stamp(info fs.FileInfo) string {
	if info.IsDir() {
		return "folder"
	}
	return fmt.Sprintf("%o %d %d", info.Mode(), info.Size(), info.ModTime().UnixNano())
}

// eachUncommitted visits the files in the user's checkout that the patterns
// name. Each is a path or a glob, of files or folders.
func (p *Pool) eachUncommitted(patterns []string, visit func(path string, d fs.DirEntry) error) error {
	checkout := os.DirFS(p.repo.Checkout)
	for _, pattern := range patterns {
		matches, err := fs.Glob(checkout, filepath.ToSlash(filepath.Clean(pattern)))
		for _, match := range matches {
			err = errors.Join(err, fs.WalkDir(checkout, match, func(path string, d fs.DirEntry, err error) error {
				switch {
				case err != nil:
					return err
				case d.IsDir() && d.Name() == ".git":
					return fs.SkipDir
				case d.IsDir() || d.Name() == ".git":
					return nil
				}
				return visit(path, d)
			}))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Copy brings in the files from the user's checkout that the workspace lacks.
func (w *Workspace) Copy(patterns []string) error {
	return w.bringIn(patterns, &w.Copied, func(path string) bool { return !git.Exists(w.file(path)) })
}

// Overlay brings in the user's edits to tracked files, where the workspace has the version that they edited.
func (w *Workspace) Overlay(patterns []string) error {
	return w.bringIn(patterns, &w.Overlaid, w.hasVersionThatUserEdited)
}

func (w *Workspace) bringIn(patterns []string, list *[]string, wanted func(path string) bool) error {
	// A Root keeps a link that the agent committed from leading the copy elsewhere.
	root, err := os.OpenRoot(w.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	if w.Stamps == nil {
		w.Stamps = map[string]string{}
	}
	return w.pool.eachUncommitted(patterns, func(path string, d fs.DirEntry) error {
		if w.Stamps[path] != "" || !wanted(path) {
			return nil
		}
		*list = append(*list, path)
		_ = root.Remove(path) // or else the copy fails
		err := copyEntry(root, filepath.Join(w.repo.Checkout, path), path, d)
		if info, _ := root.Lstat(path); info != nil {
			w.Stamps[path] = stamp(info)
		}
		return err
	})
}

func (w *Workspace) hasVersionThatUserEdited(path string) bool {
	if info, err := os.Lstat(w.file(path)); err != nil || !info.Mode().IsRegular() || w.isUsersVersion(path) {
		return false
	}
	committed, _ := w.repo.Resolve("HEAD:" + path)
	here, _ := w.repo.Resolve(w.Tree + ":" + path)
	return committed != "" && here == committed
}

func (w *Workspace) isUsersVersion(path string) bool {
	here, err := os.ReadFile(w.file(path))
	theirs, theirErr := os.ReadFile(filepath.Join(w.repo.Checkout, path))
	return err == nil && theirErr == nil && bytes.Equal(here, theirs)
}

// editedCopies splits the copies by whether they have been written to. Deleting an untracked one is no work.
func (w *Workspace) editedCopies() (edited, untouched []string) {
	for _, path := range slices.Concat(w.Copied, w.Overlaid) {
		switch info, err := os.Lstat(w.file(path)); {
		case err != nil:
		case stamp(info) == w.Stamps[path] || info.IsDir() || info.Mode().IsRegular() && w.isUsersVersion(path):
			untouched = append(untouched, path)
		default:
			edited = append(edited, path)
		}
	}
	return edited, untouched
}

// Uncommitted returns the changes that would publish text of the user's which
// the patterns copy and which is not committed: edits to such a file, and its
// contents under another name.
func (p *Pool) Uncommitted(patterns []string, changes []git.Change) (found []git.Change, err error) {
	sizes, err := p.repo.Sizes(changes)
	walkErr := p.eachUncommitted(patterns, func(path string, d fs.DirEntry) error {
		info, err := d.Info()
		related := func(c git.Change) bool {
			return err == nil && !c.New.Absent() && (c.Path == path || info.Size() > 0 && int64(sizes[c.New.ID]) == info.Size())
		}
		if target, _ := os.Stat(filepath.Join(p.repo.Checkout, path)); target == nil || target.IsDir() || !slices.ContainsFunc(changes, related) {
			return nil
		}
		theirs, hashErr := p.repo.Cmd.Line("hash-object", "--", path)
		committed, resolveErr := p.repo.Resolve("HEAD:" + path)
		for _, c := range changes {
			if theirs != committed && related(c) && (c.Path == path || c.New.ID == theirs) && !slices.Contains(found, c) {
				found = append(found, c)
			}
		}
		return errors.Join(hashErr, resolveErr)
	})
	return found, errors.Join(err, walkErr)
}

func copyEntry(root *os.Root, from, to string, d fs.DirEntry) error {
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

// replaceWithCopy makes a file a copy of another, whole or not at all.
func replaceWithCopy(from, to string) error {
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
