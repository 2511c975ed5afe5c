package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Clone copies a file or a link to a new path, with its mode and time. The two share no
// inode. Where the file system has reflinks, they share blocks until one is written to.
func Clone(from, to string, info fs.FileInfo) error {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		return errors.Join(err, os.Symlink(target, to))
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file", from)
	}
	if !reflink(from, to) {
		if info.Mode()&0o111 != 0 { // no fork may inherit the open file, or running it fails with "text file busy"
			syscall.ForkLock.RLock()
			defer syscall.ForkLock.RUnlock()
		}
		target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(target.Chmod(info.Mode()), fill(target, from)); err != nil {
			return err
		}
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Mentions reports whether a file, or a link's target, holds a text. It reads into the caller's buffer.
func Mentions(file string, info fs.FileInfo, text, buffer []byte) (bool, error) {
	if !info.Mode().IsRegular() {
		target, _ := os.Readlink(file) // only a link has one
		return bytes.Contains([]byte(target), text), nil
	}
	f, err := os.Open(file)
	if err != nil {
		return false, err
	}
	defer f.Close()
	for at := int64(0); ; at += int64(len(buffer) - len(text)) {
		n, err := f.ReadAt(buffer, at)
		if found := bytes.Contains(buffer[:n], text); found || errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return false, err
		}
	}
}
