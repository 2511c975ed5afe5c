package git

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// Files returns the files of a commit or tree, with no checkout.
// The Sys of a folder's entry is its raw id, as a string.
func (o *Objects) Files(tree string) fs.FS {
	return treeFS{o, sync.OnceValues(func() (*listing, error) {
		id, err := o.TreeOf(tree)
		if err != nil {
			return nil, err
		}
		return o.list(".", id)
	})}
}

type treeFS struct {
	objects *Objects
	top     func() (*listing, error)
}

// A listing is a tree's entries, by name.
type listing struct {
	id      string
	entries []treeFile
}

// fileModes leaves out links and submodules, which are neither files nor folders here.
var fileModes = map[string]fs.FileMode{"40000": fs.ModeDir | 0o755, "100755": 0o755, "100644": 0o644}

// list reads a folder, unless it is as it last was: from one commit to the next, nearly all are.
func (o *Objects) list(dir, id string) (*listing, error) {
	if last, ok := o.listings.Load(dir); ok && last.(*listing).id == id {
		return last.(*listing), nil
	}
	tree, err := o.lookUp("contents", id)
	if err != nil || tree.kind != "tree" {
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	entries := treeEntries(tree)
	l := &listing{tree.id, make([]treeFile, len(entries))}
	for i, e := range entries {
		l.entries[i] = treeFile{e.name, string(e.id), cmp.Or(fileModes[e.mode], fs.ModeIrregular)}
	}
	// Git sorts a folder as if its name ended in a slash.
	slices.SortFunc(l.entries, func(a, b treeFile) int { return strings.Compare(a.name, b.name) })
	o.listings.Store(dir, l)
	return l, nil
}

func (t treeFS) list(dir string) (*listing, error) {
	if dir == "." {
		return t.top()
	}
	entry, err := t.find(dir)
	if err != nil || !entry.IsDir() {
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	return t.objects.list(dir, hex.EncodeToString([]byte(entry.id)))
}

func (t treeFS) find(name string) (*treeFile, error) {
	parent, err := t.list(path.Dir(name))
	if err != nil {
		return nil, err
	}
	byName := func(f treeFile, name string) int { return strings.Compare(f.name, name) }
	at, found := slices.BinarySearchFunc(parent.entries, path.Base(name), byName)
	if !found {
		return nil, fs.ErrNotExist
	}
	return &parent.entries[at], nil
}

func fromTop(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

func (t treeFS) Open(name string) (fs.File, error) {
	if fromTop(name) == "" {
		return openFile{bytes.NewReader(nil), &treeFile{name: ".", mode: fs.ModeDir}}, nil
	}
	var file object
	entry, err := t.find(fromTop(name))
	if err == nil {
		file, err = t.objects.lookUp("contents", hex.EncodeToString([]byte(entry.id)))
	}
	if err != nil || file.id == "" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: cmp.Or(err, fs.ErrNotExist)}
	}
	return openFile{bytes.NewReader(file.data), &treeFile{name: path.Base(name), mode: fs.ModeIrregular}}, nil
}

// ReadDir lists names and modes, with no sizes.
func (t treeFS) ReadDir(name string) ([]fs.DirEntry, error) {
	l, err := t.list(cmp.Or(fromTop(name), "."))
	if err != nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
	}
	entries := make([]fs.DirEntry, len(l.entries))
	for i := range l.entries {
		entries[i] = &l.entries[i]
	}
	return entries, nil
}

// treeFile is an entry of a folder, and its own fs.FileInfo.
type treeFile struct {
	name, id string // the id is raw
	mode     fs.FileMode
}

func (f *treeFile) Name() string               { return f.name }
func (f *treeFile) Type() fs.FileMode          { return f.mode.Type() }
func (f *treeFile) Info() (fs.FileInfo, error) { return f, nil }
func (f *treeFile) Size() int64                { return 0 }
func (f *treeFile) Mode() fs.FileMode          { return f.mode }
func (f *treeFile) ModTime() time.Time         { return time.Time{} }
func (f *treeFile) IsDir() bool                { return f.mode.IsDir() }
func (f *treeFile) Sys() any                   { return f.id }

// openFile is its own fs.FileInfo too.
type openFile struct {
	*bytes.Reader
	*treeFile
}

func (f openFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f openFile) Size() int64                { return f.Reader.Size() }
func (f openFile) Close() error               { return nil }
