package git

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// durably makes git sync what it writes, for work whose worktree is reset next.
var durably = []string{"core.fsync=loose-object,reference"}

// storer returns the command that stores objects of a kind. It takes only names
// of files, so it is given a nameless one, again and again.
func (s shell) storer(kind string) *batch {
	return s.batch("hash-object", "-w", "-t", kind, "--no-filters", "--stdin-paths")
}

func (r *Repo) writeObject(kind string, data []byte) (id string, err error) {
	r.storing.Lock()
	defer r.storing.Unlock()
	b := r.storers[kind]
	if b.file == nil {
		if b.file, err = os.CreateTemp(filepath.Join(r.Common, "objects"), "tmp_"); err != nil {
			return "", err
		}
		_ = os.Remove(b.file.Name()) // or else git's gc will
	}
	_, writeErr := b.file.WriteAt(data, 0)
	_, seekErr := b.file.Seek(0, io.SeekStart) // on macOS, git shares the offset
	if err := errors.Join(writeErr, seekErr, b.file.Truncate(int64(len(data)))); err != nil {
		return "", err
	}
	err = b.ask("/dev/fd/3\n", func(out *bufio.Reader) (err error) {
		id, err = out.ReadString('\n')
		return err
	})
	return strings.TrimSpace(id), err
}

// Commit makes a commit as the user, signed if the repository signs. It moves no ref.
func (r *Repo) Commit(tree, message, parent string) (string, error) {
	args := []string{"commit-tree", tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	if r.signs() { // commit-tree does not read commit.gpgSign
		args = append(args, "-S")
	}
	return r.shell.withStdin([]byte(message)).line(args...)
}

// scratchCommit makes a commit for ralph's own use, which never lands.
func (r *Repo) scratchCommit(tree, message, parent string) (string, error) {
	tree, treeErr := r.TreeOf(tree)
	parentID, err := r.Resolve(parent + "^{commit}")
	if err == nil && parentID == "" {
		err = fmt.Errorf("commit %s is not in the repository", parent)
	}
	if err := cmp.Or(treeErr, err); err != nil {
		return "", err
	}
	ident := fmt.Sprintf("ralph <ralph@localhost> %d %s", time.Now().Unix(), time.Now().Format("-0700"))
	return r.writeObject("commit", fmt.Appendf(nil, "tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\n%s\n", tree, parentID, ident, message))
}

// Keep saves a tree as work on base, under a new ref below owner.
func (r *Repo) Keep(owner, base, tree string) (commit, ref string, err error) {
	return r.keepWork(Claim{Owner: owner, Base: base}, tree, "")
}

func (r *Repo) keepWork(c Claim, tree, suffix string) (commit, ref string, err error) {
	if commit, err = r.scratchCommit(tree, "Work saved by ralph", c.Base); err != nil {
		return "", "", err
	}
	ref = fmt.Sprintf("%s/%.12s%s", c.Owner, commit, suffix)
	return commit, ref, r.saver.ask(fmt.Sprintf("start\x00update %s\x00%s\x00\x00commit\x00", ref, commit), func(out *bufio.Reader) error {
		for {
			if line, err := out.ReadString('\n'); err != nil || line == "commit: ok\n" {
				return err
			}
		}
	})
}
