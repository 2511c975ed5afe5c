package git

import (
	"bytes"
	"io/fs"
	"path"
	"strings"
	"time"
)

// Files returns the files of a commit or tree, with no checkout.
func (o *Objects) Files(tree string) fs.FS { return treeFS{o, tree} }

type treeFS struct {
	objects *Objects
	tree    string
}

func (t treeFS) read(op, name string) (object, error) {
	found, err := t.objects.lookUp("contents", t.tree+":"+strings.TrimPrefix(path.Clean("/"+name), "/"))
	if err == nil && found.id == "" {
		err = fs.ErrNotExist
	}
	if err != nil {
		return found, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return found, nil
}

func (t treeFS) Open(name string) (fs.File, error) {
	file, err := t.read("open", name)
	if err != nil {
		return nil, err
	}
	return treeFile{bytes.NewReader(file.data), path.Base(name)}, nil
}

// ReadDir lists names alone, which is all that fs.Glob needs of a last element.
func (t treeFS) ReadDir(name string) (entries []fs.DirEntry, err error) {
	tree, err := t.read("readdir", name)
	if err != nil {
		return nil, err
	}
	for e := range treeEntries(tree) {
		entries = append(entries, fs.FileInfoToDirEntry(treeFile{bytes.NewReader(nil), e.name}))
	}
	return entries, nil
}

// treeFile is an open file, and its own fs.FileInfo.
type treeFile struct {
	*bytes.Reader
	name string
}

func (f treeFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f treeFile) Close() error               { return nil }
func (f treeFile) Name() string               { return f.name }
func (f treeFile) Mode() fs.FileMode          { return fs.ModeIrregular }
func (f treeFile) ModTime() time.Time         { return time.Time{} }
func (f treeFile) IsDir() bool                { return false }
func (f treeFile) Sys() any                   { return nil }
