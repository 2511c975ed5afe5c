package git

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Objects reads and writes a repository's objects, through long-lived gits.
type Objects struct {
	cmd            Cmd
	isSparse       func() bool // of the checkout
	reader, differ *Batch
	listings       sync.Map // the last of each folder, by its path

	// Each step of a task asks about the same few commits, and an answer costs as much as its trees are wide.
	treeOf  *lru.Cache[string, string]
	changes *lru.Cache[string, []Change]

	writing               sync.Mutex
	blobs, trees, commits *Batch
}

func newObjects(cmd Cmd, packs string, config func() Config) *Objects {
	batch := func(c Cmd, args ...string) *Batch { return &Batch{how: c, args: args, packs: packs} }
	writer := func(c Cmd, kind string) *Batch {
		return batch(c, "hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths")
	}
	o := &Objects{
		cmd: cmd, isSparse: func() bool { return config().Bool("core.sparsecheckout", false) },
		reader: batch(cmd, "cat-file", "--batch-command", "-z"),
		differ: batch(cmd, "diff-tree", "--stdin", "-r", "-z", "--no-renames", "--ignore-submodules=none"),
		blobs:  writer(cmd, "blob"), trees: writer(cmd.writingTrees(), "tree"), commits: writer(cmd.Durably(), "commit"),
	}
	const remembered = 64
	o.treeOf, _ = lru.New[string, string](remembered) // only a size of 0 is an error
	o.changes, _ = lru.New[string, []Change](remembered)
	o.reader.warm()
	return o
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

// TreeOf returns a commit's tree, or a tree itself. With "^{tree}", git would read and hash all of that.
func (o *Objects) TreeOf(rev string) (string, error) {
	found, err := o.lookUp("info", rev)
	if err != nil || found.kind == "tree" {
		return found.id, err
	}
	if tree, known := o.treeOf.Get(found.id); known {
		return tree, nil
	}
	commit, err := o.lookUp("contents", rev+"^{commit}")
	if err != nil || commit.id == "" {
		return "", cmp.Or(err, fmt.Errorf("commit %s is not in the repository", rev))
	}
	tree := string(commit.data[len("tree "):][:len(commit.id)]) // its first line
	o.treeOf.Add(commit.id, tree)
	return tree, nil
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
			if !e.IsFile() {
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

// WriteBlob stores a file's contents as they are, and returns their id.
func (o *Objects) WriteBlob(data []byte) (string, error) { return o.write(o.blobs, data) }

// write gives hash-object, which takes only names of files, the same nameless one again and again.
func (o *Objects) write(b *Batch, data []byte) (id string, err error) {
	o.writing.Lock()
	defer o.writing.Unlock()
	if b.file == nil {
		if b.file, err = os.CreateTemp("", "ralph-object-"); err != nil {
			return "", err
		}
		_ = os.Remove(b.file.Name())
	}
	_, writeErr := b.file.WriteAt(data, 0)
	_, seekErr := b.file.Seek(0, io.SeekStart) // on macOS, git shares the offset
	if err := errors.Join(writeErr, seekErr, b.file.Truncate(int64(len(data)))); err != nil {
		return "", err
	}
	err = b.Ask("/dev/fd/3\n", func(out *bufio.Reader) (err error) {
		id, err = out.ReadString('\n')
		return err
	})
	return strings.TrimSpace(id), err
}

// Has reports whether an object is stored. One that git cannot look for counts as stored, so that the fault shows.
func (o *Objects) Has(id string) bool {
	found, err := o.Resolve(id)
	return found != "" || err != nil
}
