package checkout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ralph/internal/git"
	"ralph/internal/text"
)

// ApplyReversibly is Apply, with images of the files that Restore can go
// between. Before it changes anything, it gives announce the first image and the
// tree that the files will match. With nothing to change, it returns "".
func (c *Checkout) ApplyReversibly(base, work string, announce func(before, tree string) error) (
	after string, err error,
) {
	err = c.apply(base, work, func(merged string, changes []git.Change, write func() error) error {
		if len(changes) == 0 {
			return nil
		}
		paths := c.images.touched(changes)
		was, before, err := c.images.keep(paths)
		if err == nil {
			err = announce(before, merged)
		}
		if err != nil {
			return err
		}
		if err := write(); err != nil {
			return errors.Join(err, c.images.rewind(was))
		}
		_, after, err = c.images.keep(paths)
		return err
	})
	return after, err
}

// ImageAfter returns what ApplyReversibly would have, had its process lived. It
// returns "" if the files are not as it announced.
func (c *Checkout) ImageAfter(before, tree string) (string, error) {
	im, err := c.images.read(before)
	if err != nil {
		return "", err
	}
	now, err := c.images.capture(im.paths())
	if err != nil {
		return "", err
	}
	changed := false
	for name, n := range now {
		changed = changed || !n.like(im[name])
		want := git.Entry{}
		if want.ID, err = c.repo.Resolve(tree + ":" + name); err != nil {
			return "", err
		}
		switch {
		case n.isDir():
		case n.exists != (want.ID != ""), n.exists && !c.own().holds(name, want):
			return "", nil
		}
	}
	if !changed {
		return "", nil
	}
	_, after, err := c.images.keep(im.paths())
	return after, err
}

// Restore takes the files from one image to another, and leaves the index alone.
// If any is in neither, it changes nothing and returns an *Obstacle. So it can
// be repeated after a crash.
func (c *Checkout) Restore(fromImage, toImage string) error {
	return c.alone(func() error { return c.images.restore(fromImage, toImage) })
}

func (s images) restore(fromImage, toImage string) error {
	from, fromErr := s.read(fromImage)
	to, toErr := s.read(toImage)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	now, err := s.capture(to.paths())
	if err != nil {
		return err
	}
	if edited := s.editedSince(from, to, now); len(edited) > 0 {
		return &Obstacle{Reason: "that would overwrite later changes to " + text.List(edited)}
	}
	for name, is := range now {
		if is.isDir() && to[name].isDir() && is != from[name] { // its permissions are the user's choice
			to[name] = is
		}
	}
	if err := s.lay(now, to); err != nil {
		return errors.Join(err, s.rewind(now))
	}
	return nil
}

// rewind puts files back after a write that failed part of the way.
func (s images) rewind(want image) error {
	now, err := s.capture(want.paths())
	if err != nil {
		return err
	}
	return s.lay(now, want)
}

func (s images) editedSince(from, to, now image) (edited []string) {
	for _, name := range to.paths() {
		was, is, want := from[name], now[name], to[name]
		halfSwapped := !is.exists && was.isDir() != want.isDir()
		switch {
		case !is.like(was) && !is.like(want) && !halfSwapped:
			edited = append(edited, name)
		case is.isDir() && want.exists && !want.isDir():
			edited = append(edited, s.staying(name, to)...)
		}
	}
	return edited
}

// staying returns what a folder holds that is not about to leave it.
func (s images) staying(dir string, to image) (found []string) {
	_ = filepath.WalkDir(filepath.Join(s.repo.Checkout, dir), func(full string, _ fs.DirEntry, _ error) error {
		name := strings.TrimPrefix(full, s.repo.Checkout+"/")
		if want, listed := to[name]; name != dir && (!listed || want.exists) && path.Base(name) != scratchName {
			found = append(found, name)
		}
		return nil
	})
	return found
}

// lay turns what is on disk into what is wanted. A folder that has gained other
// files stays.
func (s images) lay(now, want image) error {
	paths := slices.DeleteFunc(want.paths(), func(name string) bool { return now[name] == want[name] })
	for _, name := range slices.Backward(paths) {
		if is := now[name]; is.exists && (!want[name].exists || is.isDir() != want[name].isDir()) {
			if err := os.Remove(filepath.Join(s.repo.Checkout, name)); err != nil && !errors.Is(err, syscall.ENOTEMPTY) {
				return err
			}
		}
	}
	for _, name := range paths {
		var err error
		switch full := filepath.Join(s.repo.Checkout, name); {
		case now[name].like(want[name]): // git makes a folder anew when it replaces all its files
			err = os.Chmod(full, want[name].mode)
		case want[name].exists:
			err = s.create(full, want[name])
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", name, err)
		}
	}
	return nil
}

// scratchName is where a file is made before it takes its place, whole. It is
// always the same, so that a second try clears up after the first.
const scratchName = ".ralph-restoring"

func (s images) create(full string, n node) (err error) {
	scratch := filepath.Join(filepath.Dir(full), scratchName)
	_ = os.Remove(scratch)
	defer func() { _ = os.Remove(scratch) }()
	switch {
	case n.isDir():
		err = os.Mkdir(scratch, 0o700)
	case n.isFile():
		var data []byte
		if data, err = s.repo.ReadBlob(n.data); err == nil {
			err = os.WriteFile(scratch, data, 0o600)
		}
	default:
		err = os.Symlink(n.data, scratch)
	}
	if err == nil && n.mode&fs.ModeSymlink == 0 {
		err = os.Chmod(scratch, n.mode)
	}
	if err != nil {
		return err
	}
	return os.Rename(scratch, full)
}

// StillUncommitted returns the paths that differ between the images of one
// ApplyReversibly, less those that a commit has changed since.
func (c *Checkout) StillUncommitted(before, after string) (paths []string, err error) {
	if kept, err := c.repo.Resolve(after + "^"); kept == "" {
		return nil, err
	}
	from, fromErr := c.images.read(before)
	to, toErr := c.images.read(after)
	committed, err := c.repo.Changes(after+"^", "HEAD")
	since := git.Paths(committed)
	return slices.DeleteFunc(to.paths(), func(name string) bool {
		return from[name].like(to[name]) || slices.Contains(since, name)
	}), errors.Join(fromErr, toErr, err)
}
