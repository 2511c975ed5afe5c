package git

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Copy brings in files from the user's checkout that the worktree lacks. Each
// pattern is a path or a glob, of files or folders. Copied files are never
// work, and Reset removes them.
func (w *Worktree) Copy(patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	// A Root keeps a link that the agent committed from leading the copy elsewhere.
	root, err := os.OpenRoot(w.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	checkout := os.DirFS(w.repo.Checkout)
	for _, pattern := range patterns {
		matches, err := fs.Glob(checkout, filepath.ToSlash(filepath.Clean(pattern)))
		if err != nil {
			return err
		}
		for _, match := range matches {
			err := fs.WalkDir(checkout, match, func(path string, d fs.DirEntry, err error) error {
				switch {
				case err != nil:
					return err
				case d.IsDir() && d.Name() == ".git":
					return fs.SkipDir
				case d.IsDir() || exists(filepath.Join(w.Path, path)):
					return nil
				}
				w.Copied = append(w.Copied, path)
				return copyEntry(root, filepath.Join(w.repo.Checkout, path), path, d)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Overlay brings in the user's uncommitted edits to the given tracked files,
// where the worktree has the version that they edited. Those are never work.
func (w *Worktree) Overlay(paths []string) error {
	for _, path := range paths {
		file := filepath.Join(w.Path, path)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || slices.Contains(w.Copied, path) {
			continue
		}
		committed, _ := w.repo.ReadFile("HEAD", path)
		here, _ := os.ReadFile(file)
		theirs, err := os.ReadFile(filepath.Join(w.repo.Checkout, path))
		if err != nil || !bytes.Equal(here, committed) || bytes.Equal(here, theirs) {
			continue
		}
		w.Overlaid = append(w.Overlaid, path)
		if err := os.WriteFile(file, theirs, 0o666); err != nil {
			return err
		}
	}
	return nil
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
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// SetUp calls setup, unless it has succeeded here before with the same stamp
// and what it made is still there. What it makes is kept by Reset and is never
// work; what it does to tracked files is undone.
func (w *Worktree) SetUp(stamp string, setup func() error) error {
	missing := func(path string) bool { return !exists(filepath.Join(w.Path, path)) }
	if stamp == w.Setup && !slices.ContainsFunc(w.Made, missing) {
		return nil
	}
	w.Setup = ""
	sh, err := w.excluding(w.shell(), w.Copied)
	if err := errors.Join(err, w.save()); err != nil {
		return err
	}
	tree, err := sh.line("write-tree")
	if err != nil {
		return err
	}
	setupErr := setup()
	if err := sh.run("read-tree", "--reset", "-u", tree); err != nil {
		return err
	}
	// Ignored folders are taken whole. Elsewhere only the files are, so that
	// the agent's own files beside them still count.
	ignored, ignoredErr := sh.fields("ls-files", "-z", "--others", "--exclude-standard", "--ignored", "--directory")
	loose, looseErr := sh.fields("ls-files", "-z", "--others", "--exclude-standard")
	if err := errors.Join(ignoredErr, looseErr); err != nil {
		return err
	}
	w.Made = slices.DeleteFunc(slices.Concat(innermost(ignored), loose), func(path string) bool {
		return slices.ContainsFunc(w.Copied, func(copied string) bool { return within(copied, path) })
	})
	if setupErr == nil {
		w.Setup = stamp
	}
	return errors.Join(setupErr, w.save())
}

// innermost drops, from a sorted list, the folders that are listed only because
// all that they hold is listed too.
func innermost(paths []string) []string {
	var kept []string
	for i, path := range paths {
		if i+1 == len(paths) || !within(paths[i+1], path) {
			kept = append(kept, path)
		}
	}
	return kept
}
