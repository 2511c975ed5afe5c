package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"ralph/internal/flock"
)

// Worktree is a locked member of the pool.
type Worktree struct {
	Path string
	Lock *flock.Lock // hand its file to a keeper, and the lock outlives a ralph that is killed

	repo      *Repo
	pool      *Pool
	meta      string
	making    bool    // it has a turn among the pool's makers, until its first Reset
	untouched *Layout // what it was reset to ahead, until its next Reset
	record
}

// Close unlocks the worktree. Any claim stays.
func (w *Worktree) Close() {
	_ = w.Lock.Close()
	w.doneMaking()
	if w.Claim == nil {
		w.pool.vacancy.Ring()
	}
}

// SetClaim records that the worktree may hold unsaved work or, with nil, that
// all of it is saved.
func (w *Worktree) SetClaim(c *Claim) error {
	if w.Claim = c; c == nil && w.Loan != nil {
		return w.giveBack()
	}
	return w.save()
}

// shell names the git directory outright, in case the agent removed .git.
func (w *Worktree) shell() shell {
	sh := w.repo.shell.withEnv("GIT_DIR="+w.GitDir, "GIT_WORK_TREE="+w.Path).withConfig("core.fsmonitor=false", "core.sparseCheckout=false")
	sh.dir = w.Path
	return sh
}

// Layout is what a worktree should hold.
type Layout struct {
	Commit  string   // its HEAD
	Tree    string   // its index and files, if not the commit's
	Folders []string // patterns of dependency folders: kept, and never work
	Cache   []string // patterns of more ignored paths to keep
}

// Reset makes the worktree hold the layout and, but for what that keeps and
// what setup made, nothing else.
func (w *Worktree) Reset(l Layout) error {
	defer w.doneMaking()
	if w.Loan != nil {
		return w.layOutLent(l)
	}
	if w.Claim != nil {
		return errors.New(w.Path + " may hold unsaved work")
	}
	untouched := w.untouched
	if w.untouched = nil; reflect.DeepEqual(untouched, &l) && w.registered() {
		return nil
	}
	w.Folders, w.Copied, w.Overlaid = l.Folders, nil, nil
	if w.GitDir != "" && w.reset(l) == nil {
		return nil
	}
	// Nothing here is unsaved, so whatever is broken can be made anew.
	if err := errors.Join(w.Remove(), w.create(l.Commit)); err != nil {
		return err
	}
	w.Folders = l.Folders
	return w.reset(l)
}

func (w *Worktree) create(commit string) error {
	turn, err := lockAdding(filepath.Dir(w.Path))
	if err != nil {
		return err
	}
	defer turn.Close()
	// Forced twice, it takes over the entry of a worktree whose folder is gone.
	if err := w.repo.shell.run("worktree", "add", "--force", "--force", "--detach", "--no-checkout", w.Path, commit); err != nil {
		return err
	}
	sh := w.repo.shell
	sh.dir = w.Path
	if w.GitDir, err = sh.line("rev-parse", "--absolute-git-dir"); err != nil {
		return err
	}
	return w.save()
}

// sparsePatterns is inherited from a sparse checkout, or set by an agent. A
// check must see the whole tree.
const sparsePatterns = "info/sparse-checkout"

func (w *Worktree) reset(l Layout) error {
	if !w.registered() {
		return errors.New("not a worktree")
	}
	for _, leftover := range []string{"index.lock", "HEAD.lock", "rebase-merge", "rebase-apply", "sequencer", sparsePatterns, headLog} {
		if err := os.RemoveAll(filepath.Join(w.GitDir, leftover)); err != nil {
			return err
		}
	}
	sh := w.shell().withConfig("checkout.workers=0") // one for each core, where many files change
	indexFile := filepath.Join(w.GitDir, "index")
	if readPlainIndex(indexFile, l.Commit) == nil {
		if err := sh.revealAll(false); err != nil {
			return err
		}
	}
	if err := w.checkOut(sh, l.Commit); err != nil {
		return err
	}
	if l.Tree != "" {
		if err := sh.run("read-tree", "--reset", "-u", l.Tree); err != nil {
			return err
		}
	}
	if index := readPlainIndex(indexFile, l.Commit); index != nil && index.listsAll(w.Path, "") {
		return nil
	}
	clean := []string{"clean", "-ffdxq"}
	for _, patterns := range [][]string{l.Folders, l.Cache, literalPatterns(w.Made)} {
		for _, pattern := range patterns {
			clean = append(clean, "--exclude="+pattern)
		}
	}
	return sh.run(clean...)
}

// resetPatience keeps a checkout that waits on a filter or the network from holding up the rest.
const resetPatience = 5 * time.Second

// checkOut waits its turn. A first checkout is slow, and has a queue of its own.
func (w *Worktree) checkOut(sh shell, commit string) error {
	if exists(filepath.Join(w.GitDir, "index")) {
		select {
		case w.pool.resetters <- struct{}{}:
			defer func() { <-w.pool.resetters }()
		case <-time.After(resetPatience):
		}
	}
	return sh.run("checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit)
}

// registered reports whether the folder and its git directory point at each other.
func (w *Worktree) registered() bool {
	if w.Loan != nil {
		return true
	}
	points := func(from, file, prefix, to string) bool {
		data, err := os.ReadFile(filepath.Join(from, file))
		target := strings.TrimSpace(strings.TrimPrefix(string(data), prefix))
		if !filepath.IsAbs(target) {
			target = filepath.Join(from, target)
		}
		return err == nil && sameFile(target, to)
	}
	return points(w.Path, ".git", "gitdir:", w.GitDir) && points(w.GitDir, "gitdir", "", filepath.Join(w.Path, ".git"))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Remove deletes an unclaimed worktree from the disk and from git's list.
func (w *Worktree) Remove() error {
	if w.Claim != nil || w.Path == w.repo.Checkout {
		return errors.New(w.Path + " may hold unsaved work")
	}
	if os.RemoveAll(w.Path) != nil {
		// Some tools leave folders that cannot be written to.
		_ = filepath.WalkDir(w.Path, func(path string, d fs.DirEntry, _ error) error {
			if d != nil && d.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		if err := os.RemoveAll(w.Path); err != nil {
			return err
		}
	}
	if w.GitDir != "" {
		_ = w.repo.shell.run("worktree", "remove", "--force", "--force", w.Path) // fails if git has forgotten it already
	}
	w.record = record{}
	return errors.Join(os.RemoveAll(w.Path+".json"), os.RemoveAll(w.Path+".exclude"), os.RemoveAll(w.Path+nestedSuffix))
}
