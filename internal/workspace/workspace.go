package workspace

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"ralph/internal/flock"
	"ralph/internal/git"
	"ralph/internal/mask"
	"ralph/internal/private"
	"ralph/internal/text"
	"ralph/internal/workspace/disk"
)

// Workspace is a locked member of the pool.
type Workspace struct {
	Path string
	Lock *flock.Lock // hand its file to a keeper, and the lock outlives a ralph that is killed

	dir    disk.Dir // Path
	repo   *git.Repo
	pool   *Pool
	meta   string
	making bool // it holds a token of the pool's makers, until its first Reset
	record
}

// The endings of the files that lie beside a workspace.
const (
	lockSuffix   = ".lock"
	recordSuffix = ".json"
	// privateSuffix is a folder of ralph's own indexes and lists.
	privateSuffix = ".ralph"
)

func (w *Workspace) privateFile(name string) string { return filepath.Join(w.meta+privateSuffix, name) }

// Close unlocks the workspace. Any claim stays.
func (w *Workspace) Close() {
	private.Tree(w.privateFile("")) // git writes indexes as the umask has it
	if w.Loan != nil {
		private.Tree(w.pool.Shared.asidePath(""))
	}
	_ = w.Lock.Close()
	w.doneMaking()
	if w.Claim == nil {
		w.pool.vacancy.Send()
	}
}

// SetClaim records that the workspace may hold unsaved work or, with nil, that
// all of it is saved.
func (w *Workspace) SetClaim(c *Claim) error {
	switch w.Claim = c; {
	case c == nil && w.Loan != nil:
		return w.pool.Shared.giveBack(w)
	case c == nil && w.Obsolete():
		return w.Remove()
	}
	return w.save()
}

// Obsolete reports whether the workspace goes once its work is saved. It is a
// git worktree of format 1, or in the pool of a repository that has since moved.
func (w *Workspace) Obsolete() bool {
	return w.Path != w.repo.Checkout && (w.GitDir != "" || filepath.Dir(w.Path) != w.pool.Dir)
}

// IsThere reports whether the workspace's folder exists. In the sandbox, deleting it leaves it empty.
func (w *Workspace) IsThere() bool {
	if !w.dir.IsFolder("") {
		return false
	}
	dir, err := os.Open(w.Path)
	if err == nil {
		defer dir.Close()
		_, err = dir.Readdirnames(1)
	}
	return !errors.Is(err, io.EOF)
}

// Remove deletes an unclaimed workspace.
func (w *Workspace) Remove() error {
	if w.Claim != nil || w.Path == w.repo.Checkout {
		return errors.New(w.Path + " may hold unsaved work")
	}
	if err := errors.Join(w.removeFiles(), w.pool.forgetWorktree(w.Path)); err != nil {
		return err
	}
	w.record = record{}
	return os.RemoveAll(w.meta + recordSuffix)
}

// Empty deletes all that an unclaimed workspace holds, so that its next Reset starts from nothing.
func (w *Workspace) Empty() error {
	w.record = record{Role: w.Role}
	return errors.Join(w.save(), w.removeFiles())
}

func (w *Workspace) removeFiles() error {
	return errors.Join(disk.RemoveAll(w.Path), disk.RemoveAll(w.meta+privateSuffix))
}

// gitDir is where the workspace's own HEAD and index are.
func (w *Workspace) gitDir() string {
	if w.Loan != nil {
		return w.repo.GitDir
	}
	return cmp.Or(w.GitDir, w.dir.Join(".git"))
}

// Outbox is the file, at the top of a workspace, through which an agent talks back.
const Outbox = ".ralph-outbox"

// outboxSize bounds what one turn can say.
const outboxSize = 64 << 10

// TakeOutbox reads and removes a workspace's outbox, and returns it masked.
func TakeOutbox(dir string) string {
	path := filepath.Join(dir, Outbox)
	defer func() { _ = os.Remove(path) }()
	// An agent could leave a link or a FIFO here.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, outboxSize))
	said, _ := text.Decode(data)
	return mask.Output(said)
}
