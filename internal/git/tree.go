package git

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// treeEntry is one name in a tree object, which is a run of "MODE NAME\0" and a raw id.
type treeEntry struct {
	mode, name string
	id         []byte // part of the object's data
}

func treeEntries(tree object) (entries []treeEntry) {
	for rest, width := tree.data, len(tree.id)/2; ; rest = rest[width:] {
		var label []byte
		if label, rest, _ = bytes.Cut(rest, []byte{0}); len(label) == 0 || len(rest) < width {
			return entries
		}
		mode, name, _ := strings.Cut(string(label), " ")
		entries = append(entries, treeEntry{mode, name, rest[:width]})
	}
}

// ReplaceFile returns tree with new contents for a file that it already has.
func (o *Objects) ReplaceFile(tree, path string, contents []byte) (string, error) {
	name, below, nested := strings.Cut(path, "/")
	old, err := o.lookUp("contents", tree)
	if err != nil {
		return "", err
	}
	var child string
	entries := treeEntries(old)
	at := slices.IndexFunc(entries, func(e treeEntry) bool { return e.name == name })
	switch {
	case at < 0:
		err = fmt.Errorf("tree %s has no %s", tree, path)
	case nested:
		child, err = o.ReplaceFile(hex.EncodeToString(entries[at].id), below, contents)
	default:
		child, err = o.WriteBlob(contents)
	}
	if err != nil {
		return "", err
	}
	raw, _ := hex.DecodeString(child) // git printed it
	copy(entries[at].id, raw)
	return o.write(o.trees, old.data)
}

// List returns the entry of every file in a commit or tree.
func (c Cmd) List(tree string) (Index, error) {
	lines, err := c.Fields("ls-tree", "-r", "-z", "--full-tree", tree)
	files := make(Index, len(lines))
	for i, line := range lines {
		facts, path, _ := strings.Cut(line, "\t")
		mode, rest, _ := strings.Cut(facts, " ")
		_, id, _ := strings.Cut(rest, " ")
		files[i] = Staged{Entry: Entry{mode, id}, Path: path}
	}
	return files, err
}

// HasFileWith reports whether one of a tree's files has all of some texts, each within a line.
func (r *Repo) HasFileWith(tree string, texts []string) bool {
	patterns := []byte(strings.Join(texts, "\n")) // as arguments, other users could read them
	return r.Cmd.WithStdin(patterns).Run("grep", "--quiet", "--all-match", "-F", "-f", "-", tree, "--") == nil
}

// Files returns the files of a commit or tree, with no checkout.
func (o *Objects) Files(tree string) fs.FS { return treeFS{o, tree} }

// IsFolder reports whether a path is a folder in a commit or tree.
func (o *Objects) IsFolder(tree, path string) bool {
	found, err := o.lookUp("info", tree+":"+path)
	return err == nil && found.kind == "tree"
}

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
	return treeFile{bytes.NewReader(file.data), path.Base(name), fs.ModeIrregular}, nil
}

// fileModes leaves out links and submodules, which are neither files nor folders here.
var fileModes = map[string]fs.FileMode{"40000": fs.ModeDir | 0o755, "100755": 0o755, "100644": 0o644}

// ReadDir lists names and modes, with no sizes.
func (t treeFS) ReadDir(name string) (entries []fs.DirEntry, err error) {
	tree, err := t.read("readdir", name)
	for _, e := range treeEntries(tree) {
		mode := cmp.Or(fileModes[e.mode], fs.ModeIrregular)
		entries = append(entries, fs.FileInfoToDirEntry(treeFile{bytes.NewReader(nil), e.name, mode}))
	}
	return entries, err
}

// treeFile is an open file, and its own fs.FileInfo.
type treeFile struct {
	*bytes.Reader
	name string
	mode fs.FileMode
}

func (f treeFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f treeFile) Close() error               { return nil }
func (f treeFile) Name() string               { return f.name }
func (f treeFile) Mode() fs.FileMode          { return f.mode }
func (f treeFile) ModTime() time.Time         { return time.Time{} }
func (f treeFile) IsDir() bool                { return f.mode.IsDir() }
func (f treeFile) Sys() any                   { return nil }
