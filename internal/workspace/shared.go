package workspace

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ralph/internal/flock"
	"ralph/internal/git"
	"ralph/internal/workspace/disk"
)

// Shared is the user's checkout, which with workspace = "shared" they lend to one
// writer at a time. It then has a detached HEAD, so that an agent's commits reach
// no branch. It is always claimed, so that it is saved before it is given back:
// after a crash, by the next run.
type Shared struct {
	pool *Pool
	repo *git.Repo
}

// loan is how to give the checkout back.
type loan struct {
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit"`
	Target string `json:"target,omitempty"` // the branch that work lands on
	Moves  int    `json:"moves,omitempty"`  // of HEAD before the loan
	To     string `json:"to,omitempty"`     // the borrower's thisProcess
	// Aside are files that ralph goes on using meanwhile, from copies that the
	// agent does not see.
	Aside []string `json:"aside"`
}

func (s *Shared) meta() string { return filepath.Join(s.repo.GitDir, "ralph-shared") }

func (s *Shared) loan() *loan {
	rec, _ := readRecord(s.meta())
	return rec.Loan
}

// Lent reports whether the checkout is lent out.
func (s *Shared) Lent() bool { return s.loan() != nil }

// Branch returns the checkout's branch, or "" on a detached HEAD.
// While the checkout is lent, that is the branch that it goes back to.
func (s *Shared) Branch() string {
	if l := s.loan(); l != nil {
		return l.Branch
	}
	return s.repo.Branch()
}

func (s *Shared) asidePath(name string) string { return filepath.Join(s.meta()+".files", name) }

// Path returns where a file or a plan's folder in the checkout is to be read and written now.
func (s *Shared) Path(name string) string {
	holds := func(aside string) bool { return git.AtOrBelow(aside, name) }
	if l := s.loan(); l != nil && slices.ContainsFunc(l.Aside, holds) {
		return s.asidePath(name)
	}
	return filepath.Join(s.repo.Checkout, name)
}

// Steady calls use while the answers of Path cannot change.
func (s *Shared) Steady(use func() error) error { return s.locked(".files.lock", use) }

// Landing calls land while no run borrows the checkout, which looks dirty between a landing and its tick.
func (s *Shared) Landing(land func() error) error { return s.locked(".landing.lock", land) }

func (s *Shared) locked(suffix string, use func() error) error {
	held, err := flock.Take(s.meta()+suffix, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer held.Close()
	return use()
}

// Borrow locks and claims the user's checkout. SetClaim(nil) gives it back.
func (s *Shared) Borrow(claim Claim, target string, aside []string) (*Workspace, error) {
	w, err := s.pool.Open(s.repo.Checkout)
	if err != nil {
		return nil, err
	}
	borrow := func() (err error) {
		if w.Claim != nil {
			return ErrInUse
		}
		l := &loan{Branch: s.Branch(), Target: target, Moves: len(headMoves(s.repo.Cmd)), To: thisProcess, Aside: aside}
		if w.Made, w.Submodules, err = s.inspect(aside); err != nil {
			return err
		}
		if l.Commit, err = s.repo.Resolve("HEAD"); err != nil {
			return err
		}
		err = os.RemoveAll(s.asidePath(""))
		for _, name := range aside {
			from, to := w.dir.Join(name), s.asidePath(name)
			err = errors.Join(err, copyOver(from, to), copyOver(from, to+asLent))
		}
		if w.Loan = l; err != nil {
			return err
		}
		return w.SetClaim(&claim)
	}
	if err := s.Landing(func() error { return s.Steady(borrow) }); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// asLent ends the name of a second copy of a file that is set aside, which stays
// as it was.
const asLent = ".as-lent"

// untouchedAside lists the files set aside that nobody has edited in the checkout.
func (s *Shared) untouchedAside(w *Workspace) []string {
	if w.Loan == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(w.Loan.Aside), func(name string) bool {
		now, _ := os.ReadFile(w.dir.Join(name))
		then, _ := os.ReadFile(s.asidePath(name) + asLent)
		return string(now) != string(then)
	})
}

// layOut is Reset for the user's checkout. Ignored files are theirs, so none is cleaned.
func (s *Shared) layOut(w *Workspace, l Layout) error {
	if err := s.refuseOverwriting(w, l.files()); err != nil {
		return err
	}
	w.Folders, w.Keep, w.Claim.Base = l.Folders, l.Keep, l.Commit
	if err := w.save(); err != nil {
		return err
	}
	to := []string{"--detach", l.Commit}
	if tip, _ := s.repo.Tip(l.Branch); l.OnBranch && tip == l.Commit {
		to = []string{"--ignore-other-worktrees", l.Branch}
	}
	if err := s.switchTo(to...); err != nil || l.Tree == "" {
		return err
	}
	return s.cmd().Run("read-tree", "--reset", "-u", "--no-recurse-submodules", l.Tree)
}

func (s *Shared) cmd() git.Cmd {
	return s.repo.Cmd.Outliving().WithConfig("core.fsmonitor=false", "core.sparseCheckout=false")
}

func (s *Shared) switchTo(to ...string) error {
	checkout := []string{"checkout", "--quiet", "--force", "--no-recurse-submodules"}
	return s.cmd().Run(slices.Concat(checkout, to, []string{"--"})...)
}

// stageAll puts all that a snapshot found in the checkout's index, so that the next forced checkout removes it.
func (s *Shared) stageAll(w *Workspace, tree string) error {
	if w.Loan == nil {
		return nil
	}
	index, err := s.cmd().ReadIndex()
	return errors.Join(err, s.cmd().Reveal(index), s.cmd().Run("read-tree", "--reset", "--no-recurse-submodules", tree))
}

// giveBack restores the checkout, which was snapshotted just before.
func (s *Shared) giveBack(w *Workspace) error {
	return s.Steady(func() error {
		for _, leftover := range s.unfinished() {
			_ = os.RemoveAll(leftover) // the agent's: the user had none
		}
		_ = os.Remove(w.dir.Join(Outbox))
		if err := errors.Join(s.reclaim(w.Loan), s.noteLeftovers(w)); err != nil {
			return err
		}
		if err := s.switchTo(cmp.Or(w.Loan.Branch, w.Loan.Commit)); err != nil {
			return err
		}
		for _, name := range w.Loan.Aside {
			if err := copyOver(s.asidePath(name), w.dir.Join(name)); err != nil {
				return err
			}
		}
		return errors.Join(os.Remove(w.meta+recordSuffix), os.RemoveAll(s.asidePath("")))
	})
}

// copyOver copies a small file, if it exists and the two differ.
func copyOver(from, to string) error {
	data, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrNotExist) || disk.Same(from, to) {
		return nil
	}
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o666)
}

// thisProcess names this run of ralph. A process id may come round again.
var thisProcess = rand.Text()

// Reclaim returns a branch's tip, once the commits that an agent made on it in
// the lent checkout are taken off. Their files stay there as its work.
func (s *Shared) Reclaim(branch string) (tip string, err error) {
	err = s.Steady(func() (err error) {
		if l := s.loan(); l != nil {
			err = s.reclaim(l)
		}
		if err == nil {
			tip, err = s.repo.Tip(branch)
		}
		return err
	})
	return tip, err
}

func (s *Shared) reclaim(l *loan) error {
	if l.To != thisProcess { // since a crash, the commits may well be the user's
		return nil
	}
	moves := headMoves(s.repo.Cmd)
	onBranch, from, before, last := false, "", "", ""
	for _, move := range moves[min(l.Moves, len(moves)):] {
		switch {
		case strings.HasPrefix(move.why, "checkout: "):
			onBranch = strings.HasSuffix(move.why, " to "+l.Target)
		case onBranch && from != last:
			before, last = from, move.to
		case onBranch:
			last = move.to
		}
		from = move.to
	}
	if tip, err := s.repo.Tip(l.Target); err != nil || tip != last || tip == before {
		return err
	}
	const why = "ralph: take off an agent's unchecked commits"
	return s.repo.Cmd.Run("update-ref", "-m", why, git.Heads+l.Target, before, last)
}
