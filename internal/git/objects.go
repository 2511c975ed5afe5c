package git

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync"
)

// Objects reads and writes a repository's objects, through long-lived gits.
type Objects struct {
	cmd            Cmd
	dir            string
	reader, differ *Batch

	writing               sync.Mutex
	blobs, trees, commits *Batch
}

func newObjects(cmd Cmd, dir string) *Objects {
	writer := func(c Cmd, kind string) *Batch {
		return NewBatch(c, "hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths")
	}
	o := &Objects{
		cmd: cmd, dir: dir,
		reader: NewBatch(cmd, "cat-file", "--batch-command", "-z"),
		differ: NewBatch(cmd, "diff-tree", "--stdin", "-r", "-z", "--no-renames", "--ignore-submodules=none"),
		blobs:  writer(cmd, "blob"), trees: writer(cmd, "tree"), commits: writer(cmd.Durably(), "commit"),
	}
	o.reader.warm()
	return o
}

func (o *Objects) batches() []*Batch {
	return []*Batch{o.reader, o.differ, o.blobs, o.trees, o.commits}
}

// object is what git knows by a name. Its id is "" if that is nothing.
type object struct {
	id, kind string
	size     int
	data     []byte
}

// lookUp asks git for an object's id and size, and for the verb "contents" its bytes too.
func (o *Objects) lookUp(verb, rev string) (found object, err error) {
	err = o.reader.Ask(verb+" "+rev+"\x00", func(out *bufio.Reader) error {
		header, err := out.ReadString('\n')
		if err != nil {
			return err
		}
		// A missing object's name is echoed, line breaks and all.
		if rest, missing := strings.CutPrefix(rev+" missing\n", header); missing {
			_, err = out.Discard(len(rest))
			return err
		}
		if strings.HasSuffix(header, " submodule\n") { // newer gits name the commit that they do not have
			return nil
		}
		if _, err := fmt.Sscan(header, &found.id, &found.kind, &found.size); err != nil || verb != "contents" {
			return err
		}
		data := make([]byte, found.size+1)
		_, err = io.ReadFull(out, data)
		found.data = data[:found.size]
		return err
	})
	if err != nil {
		return object{}, fmt.Errorf("%s: %w", rev, err)
	}
	return found, nil
}

// Resolve returns the id of the object that rev names, or "" if there is none.
func (o *Objects) Resolve(rev string) (string, error) {
	found, err := o.lookUp("info", rev)
	return found.id, err
}

// TreeOf returns a commit's tree.
func (o *Objects) TreeOf(commit string) (string, error) {
	tree, err := o.Resolve(commit + "^{tree}")
	if err == nil && tree == "" {
		err = fmt.Errorf("commit %s is not in the repository", commit)
	}
	return tree, err
}

// ReadFile returns a file in a commit or tree, or nil if it is not there.
func (o *Objects) ReadFile(tree, path string) ([]byte, error) { return o.ReadBlob(tree + ":" + path) }

// ReadBlob returns a file's contents by their id.
func (o *Objects) ReadBlob(id string) ([]byte, error) {
	found, err := o.lookUp("contents", id)
	return found.data, err
}

// Sizes returns the size of each file on either side of the changes, by its id.
// Submodules have none.
func (o *Objects) Sizes(changes []Change) (map[string]int, error) {
	sizes := map[string]int{}
	for _, change := range changes {
		for _, e := range []Entry{change.Old, change.New} {
			if e.Absent() || e.IsSubmodule() {
				continue
			}
			found, err := o.lookUp("info", e.ID)
			if err != nil {
				return nil, err
			}
			sizes[e.ID] = found.size
		}
	}
	return sizes, nil
}
