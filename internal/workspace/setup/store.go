package setup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"ralph/internal/flock"
	"ralph/internal/git"
	"ralph/internal/workspace/disk"
)

// Store holds what setup made for the last few states of its inputs, so that other
// workspaces get copies. Its files are taken as setup ends, and nothing ever runs among them.
type Store struct {
	Dir  string
	Repo *git.Repo

	running sync.Map // by state of the inputs, a channel that holds a token while setup runs for it
}

// Entry describes the files that the store has under one key.
type Entry struct {
	Result
	Made    []string
	Bare    []string // the folders that setup left empty, apart from those
	InPlace bool     // they work only where they were made, so it has none
}

// storeSize is enough for the branch, and for two candidates that change the inputs.
const storeSize = 3

func (s *Store) lock(ctx context.Context, how int) (*flock.Lock, error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, err
	}
	return flock.Await(ctx, s.Dir+".lock", how)
}

func (s *Store) read(key string) (e Entry, found bool) {
	data, err := os.ReadFile(filepath.Join(s.Dir, key, "entry"))
	return e, err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&e) == nil
}

// Await waits until no other workspace is making what a tree needs. If Get then has
// nothing, the caller is the one to make it, and others wait until it calls done.
func (s *Store) Await(ctx context.Context, key, tree string) (done func(), err error) {
	switch e, found := s.read(key); {
	case found && (e.InPlace || e.holdsFor(s.Repo, tree)):
		return func() {}, nil
	case found: // setup reads the source, so other trees may gain nothing by waiting
		key += tree
	}
	value, _ := s.running.LoadOrStore(key, make(chan struct{}, 1))
	token := value.(chan struct{})
	select {
	case token <- struct{}{}:
		return sync.OnceFunc(func() { <-token }), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Has reports whether Get would copy files for a tree, or else whether none under the key can be copied.
func (s *Store) Has(key, tree string) (has, inPlace bool) {
	e, found := s.read(key)
	return found && !e.InPlace && e.holdsFor(s.Repo, tree), found && e.InPlace
}

// Get copies into a workspace what setup would make of its tree. If it cannot, it leaves nothing there.
func (s *Store) Get(ctx context.Context, key, tree string, to disk.Dir) (Entry, bool) {
	shared, err := s.lock(ctx, syscall.LOCK_SH)
	if err != nil {
		return Entry{}, false
	}
	defer shared.Close()
	e, found := s.read(key)
	if !found || e.InPlace || !e.holdsFor(s.Repo, tree) || slices.ContainsFunc(e.Made, to.Has) {
		return e, false
	}
	seen := 0
	err = copyMade(ctx, disk.Dir(filepath.Join(s.Dir, key, "files")), to, e.Made,
		func(path string, info fs.FileInfo) error {
			if seen++; e.Stamps[path] != storeStamp(info) {
				return errAltered
			}
			return nil
		})
	if err == nil && seen == len(e.Stamps) {
		_ = os.Chtimes(filepath.Join(s.Dir, key), time.Now(), time.Now()) // for prune
		return e, true
	}
	if err == nil || errors.Is(err, errAltered) {
		_ = os.Remove(filepath.Join(s.Dir, key, "entry"))
	}
	for _, path := range e.Made {
		if to.IsFolder(filepath.Dir(filepath.Clean(path))) {
			_ = disk.RemoveAll(to.Join(path))
		}
	}
	return e, false
}

// storeStamp leaves out a link's time, which a copy does not keep.
func storeStamp(info fs.FileInfo) string {
	if info.Mode()&fs.ModeSymlink != 0 {
		return "link " + strconv.FormatInt(info.Size(), 10)
	}
	return disk.Stamp(info)
}

var errInPlace = errors.New("what setup made names its workspace")

// Put takes a copy of what setup has just made in a workspace.
func (s *Store) Put(ctx context.Context, key string, from disk.Dir, e Entry) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(s.Dir, draftPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = disk.RemoveAll(draft) }()
	// The pool's own name is in every spelling of the workspace's path, through links or not.
	name, buffer := []byte(filepath.Base(filepath.Dir(string(from)))), make([]byte, 64<<10)
	files := filepath.Join(draft, "files")
	if e.Stamps = map[string]string{}; !e.InPlace {
		err = copyMade(ctx, from, disk.Dir(files), e.Made, func(path string, info fs.FileInfo) error {
			e.Stamps[path] = storeStamp(info)
			named, err := disk.Mentions(from.Join(path), info, name, buffer)
			if named || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
				return errInPlace
			}
			return err
		})
	}
	if errors.Is(err, errInPlace) {
		e, err = Entry{InPlace: true}, disk.RemoveAll(files)
	}
	var data bytes.Buffer
	err = errors.Join(err, gob.NewEncoder(&data).Encode(e), os.WriteFile(draft+"/entry", data.Bytes(), 0o600))
	if err != nil {
		return err
	}
	alone, err := s.lock(ctx, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer alone.Close()
	defer s.prune()
	return errors.Join(disk.RemoveAll(filepath.Join(s.Dir, key)), os.Rename(draft, filepath.Join(s.Dir, key)))
}

const draftPrefix = "draft-"

// prune removes the entries that were used longest ago, and the drafts of runs that died.
func (s *Store) prune() {
	entries, _ := os.ReadDir(s.Dir)
	var kept []fs.FileInfo
	for _, entry := range entries {
		switch info, err := entry.Info(); {
		case err != nil:
		case !strings.HasPrefix(entry.Name(), draftPrefix):
			kept = append(kept, info)
		case time.Since(info.ModTime()) > time.Hour:
			_ = disk.RemoveAll(filepath.Join(s.Dir, entry.Name()))
		}
	}
	slices.SortFunc(kept, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range kept[min(storeSize, len(kept)):] {
		_ = disk.RemoveAll(filepath.Join(s.Dir, old.Name()))
	}
}

// copyMade copies files and folders, each once allow has seen it.
func copyMade(ctx context.Context, from, to disk.Dir, made []string, allow func(string, fs.FileInfo) error) error {
	if err := os.MkdirAll(string(to), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(string(to))
	if err != nil {
		return err
	}
	defer root.Close()
	for _, top := range made {
		parent := filepath.Dir(filepath.Clean(top))
		if err := root.MkdirAll(parent, 0o777); err != nil || !to.IsFolder(parent) { // a tree may have a link there
			return errors.Join(err, errors.New(parent+" is not a folder"))
		}
		err := filepath.Walk(from.Join(top), func(full string, info fs.FileInfo, err error) error {
			path := full[len(from)+1:]
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if err := allow(path, info); err != nil {
				return err
			}
			if info.IsDir() {
				return os.Mkdir(to.Join(path), info.Mode().Perm()|0o700)
			}
			return disk.Clone(full, to.Join(path), info)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
