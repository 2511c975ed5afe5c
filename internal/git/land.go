package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrMoved means that the branch is no longer where the landing starts from, or
// that git has pruned what would land. Either way the commit must be made again.
var ErrMoved = errors.New("the branch has moved")

// Landing moves a branch forward by one commit.
type Landing struct {
	Branch   string
	From, To string
	// Files is To's tree before Plan was ticked. The user may be editing the
	// plan, so its file is left to the caller, and Tick marks what they staged.
	Files string
	Plan  string
	Tick  func([]byte) ([]byte, error)
}

// Land moves the branch and, where it is checked out, that checkout's index and
// files. If the user's work is in the way it changes nothing and returns an
// *Obstacle. After a crash at any point, calling it again finishes the job.
func (r *Repo) Land(l Landing) error {
	turn, err := r.lockCheckout()
	if err != nil {
		return err
	}
	defer turn.Close()
	if err := r.endTrail(true); err != nil {
		return err
	}
	if tree, _ := r.TreeOf(l.To); !r.isStored(l.To) || !r.isStored(tree) || !r.isStored(l.Files) {
		return ErrMoved
	}

	err = patiently(func() (err error) {
		holder, err := r.holder(l.Branch)
		if err != nil {
			return err
		}
		// Waiting for the index with the branch locked would fail the user's commit.
		if err := r.locked(holder, l.Branch); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, r.endTrail(false)) }()
		if err := r.beginTrail(holder, l); err != nil {
			return err
		}
		if holder == nil {
			return r.moveBranch(r.shell, l, func() error { return r.trail().note(trailPrepared) })
		}
		return r.moveBranch(holder.shell, l, func() error { return lockObstacle(r.updateCheckout(holder, l)) })
	})
	return lockObstacle(err)
}

func (r *Repo) updateCheckout(c *checkout, l Landing) error {
	if c.branch() != l.Branch {
		return ErrMoved // the user switched away just now
	}
	l, t := l.in(c, r), r.trail()
	_ = os.Link(filepath.Join(c.gitDir, "HEAD.lock"), t.file(trailHead)) // a reftable has no such lock
	if err := t.note(trailPrepared); err != nil {
		return err
	}
	err := patiently(func() error {
		return c.withIndexLocked(func(draft *checkout) error { return r.updateFiles(draft, l) })
	})
	if err != nil {
		return err
	}
	return os.Remove(t.file(trailWriting))
}

func (r *Repo) updateFiles(c *checkout, l Landing) error {
	// Most landings touch nothing that the user has, and need no survey of the whole checkout.
	index := readPlainIndex(filepath.Join(c.gitDir, "index"), l.From)
	if index != nil && r.untouched(c, index, l) {
		switch err := r.writeFiles(c, l); {
		case err == nil:
			return r.tickIndex(c, index, l)
		case !strings.Contains(err.Error(), "not uptodate"): // which git finds before it writes anything
			return r.refused(c, l, err)
		}
		if err := os.Remove(r.trail().file(trailWriting)); err != nil {
			return err
		}
	}
	way, err := r.clearWay(c, l)
	if err != nil {
		return err
	}
	if err := errors.Join(c.reveal(way.hidden), c.setEntries(way.arrived)); err != nil {
		return err
	}
	// read-tree takes a file whose timestamp changed for an edited one.
	if err := c.run("update-index", "-q", "--unmerged", "--refresh"); err != nil && exitCode(err) != 1 {
		return err
	}
	if err := r.writeFiles(c, l); err != nil {
		return r.refused(c, l, err)
	}
	present := way.hidden.only(func(path string) bool { return exists(filepath.Join(c.dir, path)) })
	return errors.Join(c.hide(present), r.tickIndex(c, index, l))
}

func (r *Repo) writeFiles(c *checkout, l Landing) error {
	if err := r.trail().note(trailWriting); err != nil {
		return err
	}
	return c.run("read-tree", "-m", "-u", "--no-recurse-submodules", l.From, l.Files)
}

// refused makes an obstacle of git's refusal, which stands until the checkout changes.
func (r *Repo) refused(c *checkout, l Landing, err error) error {
	if exitCode(err) < 0 { // it was killed, and refused nothing
		return err
	}
	obstacle := &Obstacle{Reason: err.Error(), Paths: []string{c.dir, c.gitDir}}
	r.refusals.Store(l.To, refusal{obstacle, c.condition()})
	return obstacle
}

// in returns the landing as it applies to a checkout. In any but the one that
// the plan is read from, the plan is a file like any other.
func (l Landing) in(c *checkout, r *Repo) Landing {
	if c.dir != r.Checkout || l.Plan == "" {
		l.Files, l.Plan = l.To, ""
	}
	return l
}

// staged returns a file's entry in the index, if it has just one. Index may be nil.
func (c *checkout) staged(index *plainIndex, path string) (e Entry, ok bool, err error) {
	if index != nil {
		e = index.entry(path)
		return e, !e.Absent(), nil
	}
	line, err := c.line("ls-files", "--stage", "--", path)
	if fields := strings.Fields(line); err == nil && len(fields) >= 3 && fields[2] == "0" {
		return Entry{fields[0], fields[1]}, true, nil
	}
	return e, false, err
}

func (r *Repo) tickIndex(c *checkout, index *plainIndex, l Landing) error {
	if l.Plan == "" {
		return nil
	}
	before, errBefore := r.Resolve(l.From + ":" + l.Plan)
	after, errAfter := r.Resolve(l.To + ":" + l.Plan)
	if err := errors.Join(errBefore, errAfter); err != nil || before == after {
		return err
	}
	staged, ok, err := c.staged(index, l.Plan)
	if !ok {
		return err
	}
	if staged.ID != before {
		contents, err := r.ReadBlob(staged.ID)
		if err != nil {
			return err
		}
		if contents, err = l.Tick(contents); err != nil {
			return err
		}
		if after, err = r.writeObject(blobStore, contents); err != nil {
			return err
		}
	}
	if !r.syncsIndex() && c.editDraft(l.Plan, after) {
		return nil
	}
	return c.setEntries([]string{Entry{staged.Mode, after}.at(l.Plan)})
}

// checkout is one of the user's worktrees.
type checkout struct {
	shell
	gitDir string
}

func (c *checkout) branch() string {
	head, err := os.ReadFile(filepath.Join(c.gitDir, "HEAD"))
	ref := strings.TrimSpace(strings.TrimPrefix(string(head), "ref: "))
	if err != nil || ref == heads+".invalid" { // the refs are in a reftable, which only git reads
		ref, _ = c.line("symbolic-ref", "-q", "HEAD")
	}
	if name, ok := strings.CutPrefix(ref, heads); ok {
		return name
	}
	return ""
}

// holder returns the user's checkout that has the branch checked out, or nil.
// A rebase of the branch, during which none has, is an *Obstacle.
func (r *Repo) holder(branch string) (*checkout, error) {
	linked, _ := os.ReadDir(filepath.Join(r.Common, "worktrees"))
	gitDirs := []string{r.Common}
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(r.Common, "worktrees", entry.Name()))
	}
	for _, gitDir := range gitDirs {
		if link, _ := os.ReadFile(filepath.Join(gitDir, "gitdir")); servedBy(filepath.Dir(string(link))) != "" {
			continue // a rebase that an agent left open is not the user's
		}
		if slices.ContainsFunc([]string{"rebase-merge", "rebase-apply"}, func(state string) bool {
			name, _ := os.ReadFile(filepath.Join(gitDir, state, "head-name"))
			return strings.TrimSpace(string(name)) == heads+branch
		}) {
			return nil, &Obstacle{Reason: "you are rebasing " + branch + "; finish or abort that", Paths: []string{gitDir}}
		}
	}

	c := &checkout{r.shell, r.GitDir}
	c.outlives = true
	if c.branch() == branch {
		return c, nil
	}
	dir, err := r.shell.line("for-each-ref", "--format=%(worktreepath)", heads+branch)
	if err != nil || dir == "" || servedBy(dir) != "" || !exists(filepath.Join(dir, ".git")) {
		return nil, err
	}
	c.dir = dir
	c.gitDir, err = c.line("rev-parse", "--absolute-git-dir")
	return c, err
}
