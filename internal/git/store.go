package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// durably makes git sync what it writes, for work whose worktree is reset next.
var durably = []string{"core.fsync=loose-object,reference"}

// A store takes one kind of object.
type store struct {
	kind    string
	durable bool
}

var (
	blobStore, treeStore, commitStore = store{kind: "blob"}, store{kind: "tree"}, store{kind: "commit"}
	savedTreeStore, savedCommitStore  = store{"tree", true}, store{"commit", true}
)

// storers returns the command behind each store. It takes only names of files,
// so it is given a nameless one, again and again.
func (s shell) storers() map[store]*batch {
	storers := map[store]*batch{}
	for _, to := range []store{blobStore, treeStore, commitStore, savedTreeStore, savedCommitStore} {
		sh := s
		if to.durable {
			sh = s.withConfig(durably...)
		}
		storers[to] = sh.batch("hash-object", "-w", "-t", to.kind, "--no-filters", "--stdin-paths")
	}
	return storers
}

func (r *Repo) writeObject(to store, data []byte) (id string, err error) {
	r.storing.Lock()
	defer r.storing.Unlock()
	b := r.storers[to]
	if b.file == nil {
		if b.file, err = os.CreateTemp(filepath.Join(r.Common, "objects"), "tmp_"); err != nil {
			return "", err
		}
		_ = os.Remove(b.file.Name()) // or else git's gc will
	}
	if id, err = b.store(data); err == nil && !r.isLoose(id) {
		// Git has found it in a pack. An old process trusts a pack that gc has deleted.
		b.restart()
		id, err = b.store(data)
	}
	if err == nil {
		r.recent.put(object{id, to.kind, len(data), string(data)})
	}
	return id, err
}

func (b *batch) store(data []byte) (id string, err error) {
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

func (r *Repo) isLoose(id string) bool {
	return len(id) > 2 && exists(filepath.Join(r.Common, "objects", id[:2], id[2:]))
}

// isStored looks afresh, past all that ralph and its long-lived gits remember.
func (r *Repo) isStored(id string) bool {
	return id != "" && (r.isLoose(id) || exitCode(r.shell.run("cat-file", "-e", id)) != 1)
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
	return commit, ref, r.saver.ask(fmt.Sprintf("start\x00update %s\x00%s\x00\x00commit\x00", ref, commit), until("commit: ok"))
}
