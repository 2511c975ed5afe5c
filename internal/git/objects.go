package git

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// object is what git knows by a name. Its id is "" if that is nothing.
type object struct {
	id   string
	size int
	data []byte
}

// lookUp reads an object's id and size, and for the verb "contents" its bytes too.
func (r *Repo) lookUp(verb, rev string) (o object, err error) {
	err = r.reader.ask(verb+" "+rev+"\x00", func(out *bufio.Reader) error {
		header, err := out.ReadString('\n')
		if err != nil {
			return err
		}
		// A missing object's name is echoed, line breaks and all.
		if rest, missing := strings.CutPrefix(rev+" missing\n", header); missing {
			_, err = out.Discard(len(rest))
			return err
		}
		if _, err := fmt.Sscan(header, &o.id, new(string), &o.size); err != nil || verb != "contents" {
			return err
		}
		o.data = make([]byte, o.size+1)
		_, err = io.ReadFull(out, o.data)
		o.data = o.data[:o.size]
		return err
	})
	if err != nil {
		return object{}, fmt.Errorf("%s: %w", rev, err)
	}
	return o, nil
}

func (r *Repo) contents(rev string) (id string, data []byte, err error) {
	o, err := r.lookUp("contents", rev)
	return o.id, o.data, err
}

// Resolve returns the id of the object that rev names, or "" if there is none.
func (r *Repo) Resolve(rev string) (string, error) {
	o, err := r.lookUp("info", rev)
	return o.id, err
}

// TreeOf returns a commit's tree.
func (r *Repo) TreeOf(commit string) (string, error) {
	tree, err := r.Resolve(commit + "^{tree}")
	if err == nil && tree == "" {
		err = fmt.Errorf("commit %s is not in the repository", commit)
	}
	return tree, err
}

// ReadFile returns a file in a commit or tree, or nil if it is not there.
func (r *Repo) ReadFile(tree, path string) ([]byte, error) {
	_, data, err := r.contents(tree + ":" + path)
	return data, err
}

// Sizes returns the size of each file on either side of the changes, by its id.
// Submodules have none.
func (r *Repo) Sizes(changes []Change) (map[string]int, error) {
	sizes := map[string]int{}
	for _, change := range changes {
		for _, e := range []Entry{change.Old, change.New} {
			if e.Absent() || e.isSubmodule() {
				continue
			}
			o, err := r.lookUp("info", e.ID)
			if err != nil {
				return nil, err
			}
			sizes[e.ID] = o.size
		}
	}
	return sizes, nil
}

// ReplaceFile returns tree with new contents for a file that it already has.
func (r *Repo) ReplaceFile(tree, path string, contents []byte) (string, error) {
	name, below, nested := strings.Cut(path, "/")
	id, entries, err := r.contents(tree)
	if err != nil {
		return "", err
	}
	width := len(id) / 2
	for entry, at := range treeEntries(entries, width) {
		if entry != name {
			continue
		}
		var child string
		if nested {
			child, err = r.ReplaceFile(hex.EncodeToString(entries[at:at+width]), below, contents)
		} else {
			child, err = r.writeObject("blob", contents)
		}
		if err != nil {
			return "", err
		}
		raw, err := hex.DecodeString(child)
		if err != nil {
			return "", err
		}
		return r.writeObject("tree", slices.Concat(entries[:at], raw, entries[at+width:]))
	}
	return "", fmt.Errorf("tree %s has no %s", tree, path)
}

// treeEntries yields each name in a tree object, and the offset of its id. A
// tree is a run of "MODE NAME\0" and a raw id.
func treeEntries(tree []byte, idWidth int) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for at := 0; at < len(tree); at += idWidth {
			label, _, _ := bytes.Cut(tree[at:], []byte{0})
			at += len(label) + 1
			if _, name, _ := strings.Cut(string(label), " "); !yield(name, at) {
				return
			}
		}
	}
}
