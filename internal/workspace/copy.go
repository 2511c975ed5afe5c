package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/glob"
	"ralph/internal/mask"
	"ralph/internal/workspace/disk"
)

// copies are the user's uncommitted files that a workspace was given. One is
// work only if it has been edited there.
type copies struct {
	Copied   []string          `json:"copied,omitempty"`   // not in the tree
	Overlaid []string          `json:"overlaid,omitempty"` // in it, and with the user's edits
	Local    []string          `json:"local,omitempty"`    // likewise not in it, and no work even if edited
	Stamps   map[string]string `json:"stamps,omitempty"`   // of all, when they were made
}

// eachUncommitted visits the files in the user's checkout that the patterns
// name. Each is a path or a glob, of files or folders.
func eachUncommitted(repo *git.Repo, patterns []string, visit func(path string, d fs.DirEntry) error) error {
	checkout := os.DirFS(repo.Checkout)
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

// LearnSecrets has the values masked of the .env files among those that the patterns copy.
func LearnSecrets(repo *git.Repo, patterns []string) {
	_ = eachUncommitted(repo, patterns, func(path string, _ fs.DirEntry) error { // the copying reports a failure
		mask.LearnFile(filepath.Join(repo.Checkout, path))
		return nil
	})
}

// CopiesDigest changes when any file does that the patterns copy, and that is among the inputs, if there are any.
func CopiesDigest(repo *git.Repo, patterns, inputs []string) string {
	digest := sha256.New()
	_ = eachUncommitted(repo, patterns, func(path string, d fs.DirEntry) error { // the copying reports a failure
		info, err := d.Info()
		if err == nil && (len(inputs) == 0 || glob.Any(inputs, path)) {
			fmt.Fprintf(digest, "%q %s", path, disk.Stamp(info))
		}
		return err
	})
	return fmt.Sprintf("%.4x", digest.Sum(nil))
}

// Copy brings in the files from the user's checkout that the workspace lacks. Untracked
// settings never land, even if edited, since an agent's program writes to them by itself.
func (w *Workspace) Copy(patterns, settings []string) error {
	lacks := func(path string) bool { return !w.dir.Has(path) }
	isLocal := func(path string) bool {
		if !lacks(path) {
			return false
		}
		for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
			if w.dir.Has(dir) && !w.dir.IsFolder(dir) { // through a link, git would find it by another name
				return false
			}
		}
		committed, _ := w.repo.Resolve("HEAD:" + path) // if it is, the task's work has deleted it
		return committed == ""
	}
	return errors.Join(w.bringIn(patterns, &w.Copied, lacks), w.bringIn(settings, &w.Local, isLocal))
}

// Overlay brings in the user's edits to tracked files, where the workspace has the version that they edited.
func (w *Workspace) Overlay(patterns []string) error {
	return w.bringIn(patterns, &w.Overlaid, func(path string) bool {
		info, err := os.Lstat(w.dir.Join(path))
		if err != nil || !info.Mode().IsRegular() || disk.Same(w.dir.Join(path), filepath.Join(w.repo.Checkout, path)) {
			return false
		}
		committed, _ := w.repo.Resolve("HEAD:" + path)
		here, _ := w.repo.Resolve(w.Tree + ":" + path)
		return committed != "" && here == committed
	})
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
	return eachUncommitted(w.repo, patterns, func(path string, d fs.DirEntry) error {
		if w.Stamps[path] != "" || !wanted(path) {
			return nil
		}
		*list = append(*list, path)
		mask.LearnFile(filepath.Join(w.repo.Checkout, path))
		_ = root.Remove(path) // or else the copy fails
		err := disk.CopyEntry(root, filepath.Join(w.repo.Checkout, path), path, d)
		if info, _ := root.Lstat(path); info != nil {
			w.Stamps[path] = disk.Stamp(info)
		}
		return err
	})
}

// editedCopies splits the copies by whether they have been written to. Deleting an untracked one is no work.
func (s *stage) editedCopies() (edited, untouched []string) {
	w := s.w
	for _, path := range slices.Concat(w.Copied, w.Overlaid, w.Local) {
		switch info, err := os.Lstat(w.dir.Join(path)); {
		case err != nil:
		case disk.Stamp(info) == w.Stamps[path] || info.IsDir(),
			info.Mode().IsRegular() && disk.Same(w.dir.Join(path), filepath.Join(w.repo.Checkout, path)):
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
	walkErr := eachUncommitted(p.repo, patterns, func(path string, d fs.DirEntry) error {
		info, err := d.Info()
		related := func(c git.Change) bool {
			return err == nil && !c.New.Absent() && (c.Path == path || info.Size() > 0 && int64(sizes[c.New.ID]) == info.Size())
		}
		target, _ := os.Stat(filepath.Join(p.repo.Checkout, path))
		if target == nil || target.IsDir() || !slices.ContainsFunc(changes, related) {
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
		_ = os.Symlink(path, target) // only a hook that needs it could tell
		if d.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err == nil && to == w.dir.Join(hooksCopy) && disk.IsDir(to) {
		err = os.WriteFile(filepath.Join(to, ".gitignore"), []byte("*\n"), 0o666)
	}
	return to + dir[len(from):], err
}
