// Package surplus keeps, as plain files, the ignored ones that are too large or too many for git,
// or that may be some tool's.
package surplus

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ralph/internal/git"
	"ralph/internal/workspace/disk"
)

// Store is a folder with a set of files in each PLAN/TASK/ID.
type Store string

// In returns the store of a pool's folder.
func In(pool string) Store { return Store(filepath.Join(pool, "kept")) }

const ownerPrefix = "refs/ralph/"

// Keep stores some of a workspace's files for the owner of a claim, and returns their folder.
// They are hard links where the disk has those, so that size costs no time.
func (s Store) Keep(owner string, from disk.Dir, paths []string) (folder string, err error) {
	digest, found := sha256.New(), map[string]fs.FileInfo{}
	for _, path := range paths {
		if info, err := os.Lstat(from.Join(path)); err == nil { // a person may be at work there
			found[path] = info
			fmt.Fprintf(digest, "%q %s\n", path, disk.Stamp(info))
		}
	}
	folder = filepath.Join(string(s), strings.TrimPrefix(owner, ownerPrefix), fmt.Sprintf("%.4x", digest.Sum(nil)))
	if git.Exists(folder) {
		return folder, nil
	}
	draft := folder + ".new" // a crash must not leave a part that passes for the whole
	if err := errors.Join(os.RemoveAll(draft), os.MkdirAll(draft, 0o700)); err != nil {
		return "", err
	}
	for path, info := range found {
		to := filepath.Join(draft, path)
		if err = os.MkdirAll(filepath.Dir(to), 0o700); err == nil && os.Link(from.Join(path), to) != nil {
			err = disk.Clone(from.Join(path), to, info)
		}
		if err != nil {
			return "", err
		}
	}
	return folder, os.Rename(draft, folder)
}

// Set is what one call of Keep stored.
type Set struct {
	Folder string
	Owner  string
	Made   time.Time
}

// Beyond returns the sets that are older than an age, or that the newer ones leave no room for.
// The newest always has room.
func (s Store) Beyond(age time.Duration, room int64) (beyond []Set) {
	var sets []Set
	folders, _ := fs.Glob(os.DirFS(string(s)), "*/*/*")
	for _, folder := range folders {
		if info, err := os.Lstat(filepath.Join(string(s), folder)); err == nil && info.IsDir() {
			sets = append(sets, Set{filepath.Join(string(s), folder), ownerPrefix + filepath.Dir(folder), info.ModTime()})
		}
	}
	slices.SortFunc(sets, func(a, b Set) int { return cmp.Or(b.Made.Compare(a.Made), cmp.Compare(a.Folder, b.Folder)) })
	for i, set := range sets {
		if room -= set.size(); time.Since(set.Made) > age || room < 0 && i > 0 {
			beyond = append(beyond, set)
		}
	}
	return beyond
}

func (set Set) size() (bytes int64) {
	_ = filepath.Walk(set.Folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// Remove deletes the set, and its task's folder if that is then empty.
func (set Set) Remove() error {
	defer func() { _ = os.Remove(filepath.Dir(set.Folder)) }()
	return os.RemoveAll(set.Folder)
}
