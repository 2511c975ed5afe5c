package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"ralph/internal/flock"
	"ralph/internal/plan/textfile"
)

const (
	maxEditTries = 20 // bounds the race with an editor, which takes no lock
	maxLinks     = 40
)

// ReadFile reads a plan, but only as much of an oversized one as Parse needs to refuse it.
func ReadFile(file string) ([]byte, error) { return ReadFileInto(nil, file) }

// ReadFileInto is ReadFile that may overwrite a buffer, for those who read again and again.
func ReadFileInto(buffer []byte, file string) ([]byte, error) {
	if isFolder(file) {
		return onDisk.Join(os.DirFS(file), ".")
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := bytes.NewBuffer(buffer[:0])
	if info, err := f.Stat(); err == nil {
		data.Grow(int(min(info.Size(), textfile.MaxBytes)) + bytes.MinRead)
	}
	_, err = data.ReadFrom(io.LimitReader(f, textfile.MaxBytes+1))
	return data.Bytes(), err
}

// Edit replaces the file's content with what change makes of it, atomically, under a lock that all of ralph's processes
// must share for that file. A missing file reads as nil. If someone else saves the file meanwhile, change is called
// again on the new content.
func Edit(file, lockFile string, change func(data []byte) ([]byte, error)) error {
	_ = os.MkdirAll(filepath.Dir(lockFile), 0o700) // if that fails, so does the lock
	lock, err := flock.Take(lockFile, syscall.LOCK_EX)
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", file, err)
	}
	defer func() { _ = lock.Close() }()
	for range maxEditTries {
		before, err := readIfPresent(file)
		if err != nil {
			return err
		}
		after, err := change(bytes.Clone(before))
		if err != nil || bytes.Equal(before, after) {
			return err
		}
		replaced, err := replaceAll(file, before, after)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", file, err)
		}
		if replaced {
			return nil
		}
	}
	return fmt.Errorf("%s keeps changing while ralph edits it: try again once it is saved", file)
}

func readIfPresent(file string) ([]byte, error) {
	if isFolder(file) {
		return ReadFile(file)
	}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// replaceAll is replace for each of a plan's files that has changed.
func replaceAll(file string, before, after []byte) (bool, error) {
	old := Files(file, before)
	for name, data := range Changed(file, before, after) {
		if replaced, err := replace(name, old[name], data); !replaced || err != nil {
			return false, err
		}
	}
	return true, nil
}

// replace writes after in place of the file, if that still holds before.
func replace(file string, before, after []byte) (bool, error) {
	target, err := followLinks(file)
	if err != nil {
		return false, err
	}
	dir, name := filepath.Split(target)
	if err := os.MkdirAll(dir+".", 0o777); err != nil {
		return false, err
	}
	// The name is fixed, so that the next edit clears what a killed one left.
	temp := dir + "." + name + ".ralph-tmp"
	_ = os.Remove(temp)
	defer func() { _ = os.Remove(temp) }()
	if err := writeLike(target, temp, after); err != nil {
		return false, err
	}
	if now, err := readIfPresent(file); err != nil || !bytes.Equal(now, before) {
		return false, err
	}
	return true, os.Rename(temp, target)
}

// followLinks returns where a chain of links ends, at a file that need not exist yet.
func followLinks(file string) (string, error) {
	for range maxLinks {
		link, err := os.Readlink(file)
		if err != nil {
			return file, nil // not a link
		}
		if !filepath.IsAbs(link) {
			// Joining would resolve ".." wrongly in a folder that is itself a link.
			dir, _ := filepath.Split(file)
			link = dir + link
		}
		file = link
	}
	return "", syscall.ELOOP
}

// writeLike makes a new file, on disk, with the mode of model if that exists.
func writeLike(model, file string, data []byte) (err error) {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if info, err := os.Stat(model); err == nil {
		if err := f.Chmod(info.Mode().Perm()); err != nil {
			return err
		}
	}
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Sync()
}
