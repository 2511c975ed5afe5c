package workspace

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ralph/internal/git"
	"ralph/internal/glob"
)

// What setup made is kept for as long as its inputs stay the same and nothing
// has written to it. Files that have been added to it since are deleted.

// madeList names the private file that holds a made.
const madeList = "made"

type made struct {
	Stamps map[string]string // of each path that setup made
	Tree   string            // that it ran on
	Reads  reads
}

func (w *Workspace) readMade() (m made) {
	list, _ := os.ReadFile(w.privateFile(madeList)) // before the first setup there is none
	_ = gob.NewDecoder(bytes.NewReader(list)).Decode(&m)
	return m
}

// SetUp calls setup, unless Reset has kept what it made last time. What it makes
// is never work, and what it does to tracked files is undone.
func (w *Workspace) SetUp(ctx context.Context, l Layout, setup func() error) (setupErr error) {
	if l.Setup == w.Setup {
		return nil
	}
	m := made{Stamps: map[string]string{}, Tree: w.Tree, Reads: reads{}}
	if l.SetupIsKnown {
		setupErr = setup()
	} else {
		maps.Copy(m.Reads, w.readMade().Reads) // a build that is partly cached reads less the second time
		delete(m.Reads, "*")
		setupErr = m.Reads.watch(ctx, w, setup)
	}
	if ctx.Err() != nil {
		return errors.Join(setupErr, ctx.Err())
	}
	w.Made = nil
	for _, f := range w.folders(ctx) {
		made, err := f.listMade()
		if err != nil {
			return err
		}
		w.Made = append(w.Made, made...)
	}
	err := w.walkMade(func(path string, info fs.FileInfo) error {
		// pnpm and uv link each file from a store, and so to every other workspace.
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && info.Mode().IsRegular() && stat.Nlink > 1 {
			if err := replaceWithCopy(w.file(path), w.file(path)); err != nil {
				return err
			}
			info, _ = os.Lstat(w.file(path))
		}
		m.Stamps[path] = stamp(info)
		return nil
	})
	var list bytes.Buffer
	err = errors.Join(err, gob.NewEncoder(&list).Encode(m), os.WriteFile(w.privateFile(madeList), list.Bytes(), 0o666))
	if err == nil && setupErr == nil {
		w.Setup = l.Setup
	}
	return errors.Join(setupErr, err, w.save())
}

// listMade undoes what has been done to the folder's tracked files, and lists the others.
func (f folder) listMade() (made []string, err error) {
	if err := f.git().Run("checkout-index", "--all", "--force", "--index", "--quiet"); err != nil {
		return nil, err
	}
	cmd, err := f.w.ignoring(f.git(), f.w.privateFile("exclude"), below(f.path, f.w.Copied))
	// Ignored folders are taken whole. Elsewhere only the files are, so that
	// the agent's own files beside them still count.
	ignored, ignoredErr := listIgnored(cmd)
	loose, looseErr := cmd.Fields("ls-files", "-z", "--others", "--exclude-standard")
	for _, path := range slices.Concat(ignored, loose) {
		if !slices.Contains(f.w.Copied, f.path+path) {
			made = append(made, f.path+path)
		}
	}
	return made, errors.Join(err, ignoredErr, looseErr)
}

// walkMade visits all that lies in what setup made, but for copies and what any reset keeps.
func (w *Workspace) walkMade(visit func(path string, info fs.FileInfo) error) error {
	copied := map[string]bool{}
	for _, path := range w.Copied {
		copied[path] = true
	}
	for _, top := range w.Made {
		if top = strings.TrimSuffix(top, "/"); !w.isFolder(filepath.Dir(top)) {
			continue
		}
		err := filepath.WalkDir(w.file(top), func(full string, d fs.DirEntry, err error) error {
			path := full[len(w.Path)+1:]
			switch {
			case err != nil || copied[path]:
				return nil
			case !glob.Any(w.Keep, path):
				if info, err := d.Info(); err == nil {
					return visit(path, info)
				}
			case d.IsDir():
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

// keepSetup leaves what setup made exactly as it made it, or else lets the reset remove it.
func (w *Workspace) keepSetup(inputs, tree string) {
	if inputs != "" && inputs == w.Setup {
		m := w.readMade()
		changes, err := w.repo.Changes(m.Tree, tree)
		if err == nil && !slices.ContainsFunc(changes, m.Reads.affectedBy) && w.restoreMade(m.Stamps) == nil {
			return
		}
	}
	w.Setup, w.Made = "", nil
}

func (w *Workspace) restoreMade(stamps map[string]string) error {
	err := w.walkMade(func(path string, info fs.FileInfo) error {
		was, made := stamps[path]
		switch delete(stamps, path); {
		case made && was != stamp(info):
			return errAltered
		case made:
			return nil
		}
		return removeAll(w.file(path))
	})
	missing := func(path string) bool { return !git.Exists(w.file(path)) }
	if err == nil && (len(stamps) > 0 || slices.ContainsFunc(w.Made, missing)) {
		return errAltered
	}
	return err
}
