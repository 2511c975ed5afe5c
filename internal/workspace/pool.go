package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ralph/internal/flock"
	"ralph/internal/git"
	"ralph/internal/mask"
	"ralph/internal/private"
	"ralph/internal/wake"
	"ralph/internal/workspace/disk"
	"ralph/internal/workspace/gitdir"
	"ralph/internal/workspace/setup"
)

// Pool is a repository's set of reusable workspaces, shared by all its runs.
//
// A workspace is protected twice. Its lock is held while a process works in it.
// Its claim is a file, so it outlasts a crash: a claimed workspace may hold work
// that is saved nowhere else, and is never reset or handed to anyone else.
type Pool struct {
	Dir string
	// Shared is the user's checkout, as a workspace.
	Shared *Shared

	repo    *git.Repo
	refs    RefCleaner
	gitDirs *gitdir.Maker
	setups  *setup.Store
	vacancy wake.Signal

	makers, resetters chan struct{} // hold a token for each workspace that is being made, or reset
}

// RefCleaner removes refs, and their stale locks, from the user's repository.
type RefCleaner interface {
	DeleteRefs(refs []string) error
	UnlockRefs(prefix string)
}

// A checkout keeps this many cores busy. More at once than the machine has room
// for would end no sooner, and would keep every agent waiting for the last.
const coresPerCheckout = 2

// NewPool returns the repository's pool, which lies below stateHome.
func NewPool(repo *git.Repo, refs RefCleaner, stateHome string) *Pool {
	name := filepath.Base(strings.TrimSuffix(repo.Common, string(filepath.Separator)+".git"))
	atOnce := max(1, runtime.GOMAXPROCS(0)/coresPerCheckout)
	p := &Pool{
		Dir:  filepath.Join(stateHome, "ralph", fmt.Sprintf("%s-%.4x", name, sha256.Sum256([]byte(repo.Common)))),
		repo: repo, refs: refs, makers: make(chan struct{}, atOnce), resetters: make(chan struct{}, atOnce),
	}
	p.Shared, p.gitDirs = &Shared{pool: p, repo: repo}, gitdir.NewMaker(repo, p.Dir)
	p.setups = &setup.Store{Dir: filepath.Join(p.Dir, setupsFolder), Repo: repo}
	return p
}

const slotPrefix = "ralph-"

func (p *Pool) path(slot int) string { return filepath.Join(p.Dir, slotPrefix+strconv.Itoa(slot)) }

// Slot returns a workspace's number, which is 0 for the user's checkout.
func (p *Pool) Slot(path string) int {
	slot, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(p.meta(path)), slotPrefix))
	return slot
}

// meta is the start of the names of a workspace's lock, record and the like.
func (p *Pool) meta(path string) string {
	if path == p.repo.Checkout {
		return p.Shared.meta()
	}
	return path
}

// Enclosing returns the workspace that holds dir and the checkout that it
// serves, or "" for any other folder.
func Enclosing(dir string) (workspace, checkout string) {
	dir, _ = filepath.Abs(dir)
	for dir, _ = filepath.EvalSymlinks(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if !strings.HasPrefix(filepath.Base(dir), slotPrefix) {
			continue
		}
		if rec, err := readRecord(dir); err == nil && rec.Checkout != "" {
			return dir, rec.Checkout
		}
	}
	return "", ""
}

// Paths lists the pool's workspaces.
func (p *Pool) Paths() []string {
	var paths []string
	for slot := 1; git.Exists(p.path(slot) + lockSuffix); slot++ {
		paths = append(paths, p.path(slot))
	}
	return paths
}

// LastUsed returns when a workspace was last worked in.
func (p *Pool) LastUsed(path string) time.Time {
	info, err := os.Stat(p.meta(path) + recordSuffix)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// The reasons why a workspace cannot be opened.
var (
	ErrInUse   = errors.New("in use")
	ErrForeign = errors.New("it belongs to another copy of the repository")

	errUnreadable = errors.New("its record is unreadable, so it may hold unsaved work")
)

// Foreign reports whether a workspace serves the repository that this one was
// copied from. That of a repository which has only moved is still its own.
func (p *Pool) Foreign(path string) bool {
	if filepath.Dir(path) == p.Dir || path == p.repo.Checkout {
		return false
	}
	rec, _ := readRecord(path)
	return rec.repository() == "" || p.IsOriginal(rec.repository())
}

// IsOriginal reports whether a git directory that the journal names is another
// repository's, which can only be the one that this one was copied from.
func (p *Pool) IsOriginal(common string) bool {
	theirs, err := os.Stat(common)
	ours, _ := os.Stat(p.repo.Common)
	return err == nil && !os.SameFile(theirs, ours)
}

// Open locks a given workspace. After a crash, that waits until the keeper has
// ended the last process in it.
func (p *Pool) Open(path string) (*Workspace, error) { return p.open(path, syscall.LOCK_EX) }

// TryOpen is Open without the wait.
func (p *Pool) TryOpen(path string) (*Workspace, error) {
	return p.open(path, syscall.LOCK_EX|syscall.LOCK_NB)
}

func (p *Pool) open(path string, how int) (*Workspace, error) {
	if p.Foreign(path) {
		return nil, fmt.Errorf("%s: %w", path, ErrForeign)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	held, err := flock.Take(p.meta(path)+lockSuffix, how)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrInUse
	}
	if err != nil {
		return nil, err
	}
	w, err := p.look(path)
	if err != nil {
		return nil, errors.Join(err, held.Close())
	}
	w.Lock = held
	for _, copied := range slices.Concat(w.Copied, w.Overlaid) { // another process may have made the copies
		mask.LearnFile(w.dir.Join(copied))
	}
	return w, nil
}

// look returns a workspace that is not locked, and so only to be read.
func (p *Pool) look(path string) (*Workspace, error) {
	rec, err := readRecord(p.meta(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errUnreadable)
	}
	return &Workspace{Path: path, dir: disk.Dir(path), repo: p.repo, pool: p, meta: p.meta(path), record: rec}, nil
}

// ClaimedBy lists the workspaces whose claim's owner starts with prefix.
func (p *Pool) ClaimedBy(prefix string) []string {
	return slices.DeleteFunc(append(p.Paths(), p.repo.Checkout), func(path string) bool {
		rec, _ := readRecord(p.meta(path))
		return rec.Claim == nil || !strings.HasPrefix(rec.Claim.Owner, prefix)
	})
}

// RemoveShared deletes what all workspaces use, once none is left.
func (p *Pool) RemoveShared() error {
	if len(p.withRole(ForTurns))+len(p.withRole(ForChecks)) > 0 {
		return nil
	}
	return errors.Join(os.RemoveAll(filepath.Join(p.Dir, mirrorsFolder)), os.RemoveAll(filepath.Join(p.Dir, "python")),
		disk.RemoveAll(p.setups.Dir))
}

// MakePrivate closes the pool's own files to other users. A workspace's files
// keep the modes that git gave them, behind the pool's folder.
func MakePrivate(p *Pool) {
	private.Path(filepath.Dir(p.Dir))
	private.Path(p.Dir)
	for dir, prefix := range map[string]string{p.Dir: slotPrefix, p.repo.GitDir: filepath.Base(p.Shared.meta())} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); strings.HasPrefix(name, prefix) && filepath.Ext(name) != "" {
				private.Tree(filepath.Join(dir, name))
			}
		}
	}
}
