package git

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A trail is a folder in which a landing notes how far it has come. If the
// landing is killed together with its git, the trail tells which locks and
// half-written files are its own. It is guarded by the checkout's lock.
type trail string

// The files of a trail.
const (
	trailLanding  = "landing.json"
	trailPrepared = "prepared" // git has had the branch's lock
	trailHead     = "head"     // a hard link to git's lock on HEAD
	trailWriting  = "writing"  // the checkout's files are changing
)

// trailhead is what a landing sets out to do.
type trailhead struct {
	Branch, From, To, Files string
	Dir, GitDir             string // of the branch's holder, if it has one
}

func (r *Repo) trail() trail { return trail(filepath.Join(r.StateDir(), "landing")) }

func (t trail) file(name string) string { return filepath.Join(string(t), name) }

// note makes a name in the trail. Where it can be had, a link is cheaper than a file.
func (t trail) note(name string) error {
	if os.Link(t.file(trailLanding), t.file(name)) == nil || exists(t.file(name)) {
		return nil
	}
	return os.WriteFile(t.file(name), nil, 0o666)
}

func (r *Repo) beginTrail(holder *checkout, l Landing) error {
	head := trailhead{Branch: l.Branch, From: l.From, To: l.To}
	if holder != nil {
		head.Dir, head.GitDir, head.Files = holder.dir, holder.gitDir, l.in(holder, r).Files
	}
	data, err := json.Marshal(head)
	return errors.Join(err, os.MkdirAll(string(r.trail()), 0o777), os.WriteFile(r.trail().file(trailLanding), data, 0o666))
}

// Mend clears the stale locks and half-written files of a landing that was
// killed, and the stale locks below refs, which only the caller may write to.
func (r *Repo) Mend(refs string) error {
	_ = filepath.WalkDir(filepath.Join(r.Common, refs), func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") {
			_ = os.Remove(path) // if it stays, the command that meets it names it
		}
		return nil
	})
	if err := r.mendPruning(); err != nil || !exists(string(r.trail())) {
		return err
	}
	turn, err := r.lockCheckout()
	if err != nil {
		return err
	}
	defer turn.Close()
	return r.endTrail(true)
}

// endTrail clears whatever the last landing left, and then its trail.
func (r *Repo) endTrail(died bool) error {
	t := r.trail()
	var head trailhead
	if data, _ := os.ReadFile(t.file(trailLanding)); json.Unmarshal(data, &head) != nil {
		return os.RemoveAll(string(t)) // it had not begun
	}
	prepared := exists(t.file(trailPrepared))
	branchLock := filepath.Join(r.Common, heads, head.Branch+".lock")
	content, _ := os.ReadFile(branchLock)
	ownsBranch := strings.TrimSpace(string(content)) == head.To || died && !prepared && staysEmpty(branchLock)
	var err error
	if head.GitDir != "" {
		c := &checkout{r.shell, head.GitDir}
		c.dir = head.Dir
		// Git locks HEAD right after the branch, before the link can be made.
		if lock := filepath.Join(c.gitDir, "HEAD.lock"); sameFile(lock, t.file(trailHead)) || ownsBranch && !prepared && staysEmpty(lock) {
			err = os.RemoveAll(lock)
		}
		if exists(t.file(trailWriting)) {
			err = errors.Join(err, r.restoreTorn(c, head.From, head.Files))
		}
		err = errors.Join(err, c.unlockIndex())
	}
	if ownsBranch {
		err = errors.Join(err, os.RemoveAll(branchLock))
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(string(t))
}

// staysEmpty reports whether a ref's lock is empty for far longer than a live
// git leaves it so.
func staysEmpty(lock string) bool {
	before, err := os.Stat(lock)
	if err != nil || before.Size() > 0 {
		return false
	}
	time.Sleep(min(time.Second, time.Second-time.Since(before.ModTime())))
	after, err := os.Stat(lock)
	return err == nil && after.Size() == 0 && after.ModTime().Equal(before.ModTime())
}

// restoreTorn puts back, as the index has them, the files that git had removed
// or written in part on its way from one tree to another.
func (r *Repo) restoreTorn(c *checkout, from, to string) error {
	changes, err := r.Changes(from, to)
	if err != nil {
		return err
	}
	hidden, err := c.hiddenFiles(true)
	for _, change := range changes {
		file := filepath.Join(c.dir, change.Path)
		switch {
		case change.New.Absent() || change.New.isSubmodule():
			continue
		case exists(file) && !c.isTorn(change), !exists(file) && hidden.has(change.Path):
			continue
		case change.Old.Absent():
			_ = os.Remove(file) // if it stays, it is an obstacle that says so
		default:
			err = errors.Join(err, c.run("checkout-index", "--force", "--ignore-skip-worktree-bits", "--", change.Path))
		}
	}
	return err
}

// isTorn reports whether a file is just the start of one of its two versions,
// and so holds nothing of the user's.
func (c *checkout) isTorn(change Change) bool {
	file := filepath.Join(c.dir, change.Path)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	have, err := os.ReadFile(file)
	torn := false
	for _, version := range []Entry{change.Old, change.New} {
		if version.Absent() {
			continue
		}
		whole, _ := c.output("cat-file", "--filters", "--path="+change.Path, version.ID)
		if bytes.Equal(whole, have) {
			return false
		}
		torn = torn || bytes.HasPrefix(whole, have)
	}
	return torn && err == nil
}
