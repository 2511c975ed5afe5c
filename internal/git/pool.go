package git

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
	"sync/atomic"
	"syscall"
	"time"

	"ralph/internal/flock"
	"ralph/internal/text"
	"ralph/internal/wake"
)

// Pool is a repository's set of reusable worktrees, shared by all its runs.
//
// A worktree is protected twice. Its lock is held while a process works in it.
// Its claim is a file, so it outlasts a crash: a claimed worktree may hold work
// that is saved nowhere else, and is never reset or handed to anyone else.
type Pool struct {
	repo    *Repo
	Dir     string
	ahead   atomic.Pointer[ahead]
	vacancy wake.Bell

	makers, resetters chan struct{} // hold a token for each worktree that is being made, or reset
}

// A checkout keeps this many cores busy. More at once than the machine has room
// for would end no sooner, and would keep every agent waiting for the last.
const coresPerCheckout = 2

// Pool returns the repository's pool, which lies below stateHome.
func (r *Repo) Pool(stateHome string) *Pool {
	name := filepath.Base(strings.TrimSuffix(r.Common, string(filepath.Separator)+".git"))
	dir := filepath.Join(stateHome, "ralph", fmt.Sprintf("%s-%.4x", name, sha256.Sum256([]byte(r.Common))))
	atOnce := max(1, runtime.GOMAXPROCS(0)/coresPerCheckout)
	return &Pool{repo: r, Dir: dir, makers: make(chan struct{}, atOnce), resetters: make(chan struct{}, atOnce)}
}

const slotPrefix = "ralph-"

func (p *Pool) path(slot int) string { return filepath.Join(p.Dir, slotPrefix+strconv.Itoa(slot)) }

// Slot returns a worktree's number, which is 0 for the user's checkout.
func (p *Pool) Slot(path string) int {
	slot, _ := strconv.Atoi(strings.TrimPrefix(filepath.Base(p.meta(path)), slotPrefix))
	return slot
}

// meta is the start of the names of a worktree's lock, record and the like.
func (p *Pool) meta(path string) string {
	if path == p.repo.Checkout {
		return p.repo.loanMeta()
	}
	return path
}

// servedBy returns the checkout that a worktree of the pool serves, or "" for
// any other folder.
func servedBy(dir string) string {
	if !strings.HasPrefix(filepath.Base(dir), slotPrefix) {
		return ""
	}
	if rec, err := readRecord(dir); err == nil && rec.GitDir != "" && rec.Checkout != dir {
		return rec.Checkout
	}
	return ""
}

// Paths lists the pool's worktrees.
func (p *Pool) Paths() []string {
	var paths []string
	for slot := 1; exists(p.path(slot) + ".lock"); slot++ {
		paths = append(paths, p.path(slot))
	}
	return paths
}

// LastUsed returns when a worktree was last worked in.
func (p *Pool) LastUsed(path string) time.Time {
	info, err := os.Stat(p.meta(path) + ".json")
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// lockAdding is needed since two `git worktree add` at once trip over each
// other's half-written files.
func lockAdding(pool string) (*flock.Lock, error) {
	return flock.Take(filepath.Join(pool, "add.lock"), syscall.LOCK_EX)
}

var entryName = text.Regexp(`^` + slotPrefix + `\d+$`)

// Mend removes git's entries for worktrees of the pool that a crash left half
// made. One of those can fail every git command that lists worktrees.
func (p *Pool) Mend() error {
	if !exists(p.Dir) {
		return nil
	}
	turn, err := lockAdding(p.Dir)
	if err != nil {
		return err
	}
	defer turn.Close()
	entries, _ := os.ReadDir(filepath.Join(p.repo.Common, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(p.repo.Common, "worktrees", entry.Name())
		link, _ := os.ReadFile(filepath.Join(gitDir, "gitdir"))
		reason, _ := os.ReadFile(filepath.Join(gitDir, "locked"))
		halfMade := string(reason) == "initializing\n" && sameFile(filepath.Dir(filepath.Dir(string(link))), p.Dir)
		if entryName().MatchString(entry.Name()) && (len(link) == 0 || halfMade) {
			err = errors.Join(err, os.RemoveAll(gitDir))
		}
	}
	return err
}

// ErrInUse means that a process is at work in a worktree.
var ErrInUse = errors.New("in use")

var errUnreadable = errors.New("its record is unreadable, so it may hold unsaved work")

// Open locks a given worktree. After a crash, that waits until the keeper has
// ended the last process in it.
func (p *Pool) Open(path string) (*Worktree, error) { return p.open(path, syscall.LOCK_EX) }

// TryOpen is Open without the wait.
func (p *Pool) TryOpen(path string) (*Worktree, error) {
	return p.open(path, syscall.LOCK_EX|syscall.LOCK_NB)
}

func (p *Pool) open(path string, how int) (*Worktree, error) {
	if w := p.takeAhead(path); w != nil {
		return w, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	held, err := flock.Take(p.meta(path)+".lock", how)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrInUse
	}
	if err != nil {
		return nil, err
	}
	rec, err := readRecord(p.meta(path))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, errUnreadable), held.Close())
	}
	return &Worktree{Path: path, Lock: held, repo: p.repo, pool: p, meta: p.meta(path), record: rec}, nil
}

// ClaimedBy lists the worktrees whose claim's owner starts with prefix.
func (p *Pool) ClaimedBy(prefix string) []string {
	return slices.DeleteFunc(append(p.Paths(), p.repo.Checkout), func(path string) bool {
		rec, _ := readRecord(p.meta(path))
		return rec.Claim == nil || !strings.HasPrefix(rec.Claim.Owner, prefix)
	})
}
