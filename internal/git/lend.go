package git

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"ralph/internal/flock"
)

// With workspace = "shared" the user lends their checkout to one writer at a
// time. It is then treated as a worktree, with a detached HEAD so that an
// agent's commits reach no branch, and it is always claimed, so that it is
// saved before it is given back: after a crash, by the next run.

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

func (r *Repo) loanMeta() string { return filepath.Join(r.GitDir, "ralph-shared") }

func (r *Repo) loan() *loan {
	rec, _ := readRecord(r.loanMeta())
	return rec.Loan
}

// Lent reports whether the checkout is lent out.
func (r *Repo) Lent() bool { return r.loan() != nil }

func (r *Repo) asidePath(name string) string { return filepath.Join(r.loanMeta()+".files", name) }

// Path returns where a file of the checkout is to be read and written now.
func (r *Repo) Path(name string) string {
	if l := r.loan(); l != nil && slices.Contains(l.Aside, name) {
		return r.asidePath(name)
	}
	return filepath.Join(r.Checkout, name)
}

// Steady calls use while the answers of Path cannot change.
func (r *Repo) Steady(use func() error) error {
	held, err := flock.Take(r.loanMeta()+".files.lock", syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer held.Close()
	return use()
}

// Borrow locks and claims the user's checkout. SetClaim(nil) gives it back.
func (p *Pool) Borrow(claim Claim, target string, aside []string) (*Worktree, error) {
	r := p.repo
	w, err := p.Open(r.Checkout)
	if err != nil {
		return nil, err
	}
	err = r.Steady(func() (err error) {
		if w.Claim != nil {
			return ErrInUse
		}
		l := &loan{Branch: r.Branch(), Target: target, Moves: len(headMoves(r.GitDir)), To: thisProcess, Aside: aside}
		if w.Made, err = r.Lendable(aside); err != nil {
			return err
		}
		if l.Commit, err = r.Resolve("HEAD"); err != nil {
			return err
		}
		if err := os.RemoveAll(r.asidePath("")); err != nil {
			return err
		}
		for _, name := range aside {
			file := filepath.Join(r.Checkout, name)
			if err := errors.Join(copyOver(file, r.asidePath(name)), copyOver(file, r.asidePath(name)+asLent)); err != nil {
				return err
			}
		}
		w.GitDir, w.Loan = r.GitDir, l
		return w.SetClaim(&claim)
	})
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// asLent ends the name of a second copy of a file that is set aside, which stays
// as it was.
const asLent = ".as-lent"

// untouchedAside lists the files set aside that nobody has edited in the checkout.
func (w *Worktree) untouchedAside() []string {
	if w.Loan == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(w.Loan.Aside), func(name string) bool {
		now, _ := os.ReadFile(filepath.Join(w.Path, name))
		then, _ := os.ReadFile(w.repo.asidePath(name) + asLent)
		return string(now) != string(then)
	})
}

// layOutLent is Reset for the user's checkout. Ignored files are theirs, so
// none is cleaned.
func (w *Worktree) layOutLent(l Layout) error {
	if err := w.refuseOverwriting(cmp.Or(l.Tree, l.Commit)); err != nil {
		return err
	}
	w.Folders, w.Claim.Base = l.Folders, l.Commit
	if err := w.save(); err != nil {
		return err
	}
	return w.switchLent(l.Tree, "--detach", l.Commit)
}

func (w *Worktree) switchLent(tree string, to ...string) error {
	sh := w.shell()
	sh.outlives = true
	if err := sh.run(slices.Concat([]string{"checkout", "--quiet", "--force", "--no-recurse-submodules"}, to, []string{"--"})...); err != nil {
		return err
	}
	if tree != "" {
		return sh.run("read-tree", "--reset", "-u", tree)
	}
	return nil
}

// giveBack restores the checkout. It was snapshotted just before, which put
// every new file in the index, so a forced checkout removes them all.
func (w *Worktree) giveBack() error {
	return w.repo.Steady(func() error {
		for _, leftover := range []string{"rebase-merge", "rebase-apply", "sequencer"} {
			_ = os.RemoveAll(filepath.Join(w.GitDir, leftover)) // the agent's: the user had none
		}
		_ = os.Remove(filepath.Join(w.Path, Outbox))
		if err := errors.Join(w.repo.reclaim(w.Loan), w.noteLeftovers()); err != nil {
			return err
		}
		if err := w.switchLent("", cmp.Or(w.Loan.Branch, w.Loan.Commit)); err != nil {
			return err
		}
		for _, name := range w.Loan.Aside {
			if err := copyOver(w.repo.asidePath(name), filepath.Join(w.Path, name)); err != nil {
				return err
			}
		}
		return errors.Join(os.Remove(w.meta+".json"), os.RemoveAll(w.repo.asidePath("")))
	})
}

// copyOver copies a small file, if it exists and the two differ.
func copyOver(from, to string) error {
	data, err := os.ReadFile(from)
	if old, oldErr := os.ReadFile(to); errors.Is(err, fs.ErrNotExist) || err == nil && oldErr == nil && string(old) == string(data) {
		return nil
	}
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o666)
}
