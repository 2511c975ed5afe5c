package setup

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ralph/internal/git"
	"ralph/internal/glob"
	"ralph/internal/workspace/disk"
)

// Cache is what setup has made in one workspace.
type Cache struct {
	Dir  disk.Dir
	File string   // that holds the last Result
	Made []string // its files, and its folders with a slash at the end
	// These may lie among them, and are not setup's: copies, and patterns of what any reset keeps.
	Copied, Keep []string
}

// Result describes one run of setup.
type Result struct {
	Stamps map[string]string // of each path that it made
	Tree   string            // that it ran on
	Seen   Reads
	// FillsCache is set if some of what it made is among the paths that any reset keeps.
	FillsCache bool
}

// Last returns what was last stored.
func (c Cache) Last() (r Result) {
	list, _ := os.ReadFile(c.File) // before the first setup there is none
	_ = gob.NewDecoder(bytes.NewReader(list)).Decode(&r)
	return r
}

// Store notes how setup has left its files.
func (c Cache) Store(tree string, reads Reads) error {
	r := Result{Stamps: map[string]string{}, Tree: tree, Seen: reads}
	err := c.walk(func(path string, info fs.FileInfo) error {
		// pnpm and uv link each file from a store, and so to every other workspace.
		if isLinkedTo(info) {
			if err := disk.ReplaceWithCopy(c.Dir.Join(path), c.Dir.Join(path)); err != nil {
				return err
			}
			info, _ = os.Lstat(c.Dir.Join(path))
		}
		r.Stamps[path] = disk.Stamp(info)
		return nil
	}, func() { r.FillsCache = true })
	var list bytes.Buffer
	return errors.Join(err, gob.NewEncoder(&list).Encode(r), os.WriteFile(c.File, list.Bytes(), 0o600))
}

// isLinkedTo reports whether a file has a hard link elsewhere.
func isLinkedTo(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.Mode().IsRegular() && stat.Nlink > 1
}

// Reuse leaves the files exactly as setup made them. It reports false if it
// cannot, or if setup would make others from the tree.
func (c Cache) Reuse(repo *git.Repo, tree string) bool {
	last := c.Last()
	return last.holdsFor(repo, tree) && c.restore(last.Stamps) == nil
}

// holdsFor reports whether a tree differs in nothing that setup read.
func (r Result) holdsFor(repo *git.Repo, tree string) bool {
	changes, err := repo.Changes(r.Tree, tree)
	return err == nil && !slices.ContainsFunc(changes, r.Seen.affectedBy)
}

// walk visits all that lies in what setup made, but for copies. For what any reset keeps, it calls kept instead.
func (c Cache) walk(visit func(path string, info fs.FileInfo) error, kept func()) error {
	copied := map[string]bool{}
	for _, path := range c.Copied {
		copied[path] = true
	}
	for _, top := range c.Made {
		if top = strings.TrimSuffix(top, "/"); !c.Dir.IsFolder(filepath.Dir(top)) {
			continue
		}
		err := filepath.WalkDir(c.Dir.Join(top), func(full string, d fs.DirEntry, err error) error {
			path := full[len(c.Dir)+1:]
			switch {
			case err != nil || copied[path]:
				return nil
			case !glob.Any(c.Keep, path):
				if info, err := d.Info(); err == nil {
					return visit(path, info)
				}
				return nil
			}
			if kept(); d.IsDir() {
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var errAltered = errors.New("what setup made has been altered")

func (c Cache) restore(stamps map[string]string) error {
	err := c.walk(func(path string, info fs.FileInfo) error {
		was, made := stamps[path]
		switch delete(stamps, path); {
		case made && was != disk.Stamp(info):
			return errAltered
		case made:
			return nil
		}
		return disk.RemoveAll(c.Dir.Join(path))
	}, func() {})
	missing := func(path string) bool { return !c.Dir.Has(path) }
	if err == nil && (len(stamps) > 0 || slices.ContainsFunc(c.Made, missing)) {
		return errAltered
	}
	return err
}
