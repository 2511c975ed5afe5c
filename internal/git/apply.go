package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ralph/internal/flock"
)

// withScratchIndex calls use with a shell whose index is a private one.
func (s shell) withScratchIndex(use func(sh shell, index string) error) error {
	dir, err := os.MkdirTemp("", "ralph-index-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	index := filepath.Join(dir, "index")
	return use(s.withEnv("GIT_INDEX_FILE="+index).withConfig("core.splitIndex=false"), index)
}

// withWorkingTree calls use with the tree of the checkout's files as they are
// now, committed or not, and with a private index that holds that tree.
func (r *Repo) withWorkingTree(use func(c *checkout, tree string) error) error {
	return r.shell.withScratchIndex(func(sh shell, index string) error {
		// The user's index knows which files are unchanged, and spares reading them.
		if err := copyIndex(filepath.Join(r.GitDir, "index"), index); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := sh.run("add", "--all", "--ignore-errors"); err != nil && exitCode(err) != 1 {
			return err
		}
		tree, err := sh.line("write-tree")
		if err != nil {
			return err
		}
		return use(&checkout{sh, r.GitDir}, tree)
	})
}

// copyIndex keeps the timestamp, by which git tells the entries that it can trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// WorkingCommit returns a commit, on top of HEAD and on no branch, that holds
// the user's uncommitted work. Ignored files are not in it.
func (r *Repo) WorkingCommit() (commit string, err error) {
	err = r.withWorkingTree(func(_ *checkout, tree string) (err error) {
		commit, err = r.ScratchCommit(tree, "HEAD")
		return err
	})
	return commit, err
}

// ScratchCommit makes a commit for ralph's own use, which never lands.
func (r *Repo) ScratchCommit(tree, parent string) (string, error) {
	return r.scratchCommit(tree, "Uncommitted work", parent)
}

// Apply makes in the checkout's files the change from base to work, merging it
// with what the user has done since. It leaves the index and the branch alone.
// If the two clash it changes nothing and returns an *Obstacle. It is safe to
// repeat, since a change that is already there merges as none.
func (r *Repo) Apply(base, work string) error {
	return r.apply(base, work, func(_, _ string, write func() error) error { return write() })
}

func (r *Repo) lockCheckout() (*flock.Lock, error) {
	return flock.Take(filepath.Join(r.StateDir(), "checkout.lock"), syscall.LOCK_EX)
}

// apply calls around with the files' tree now, the tree that they are to
// become, and the function that makes them so.
func (r *Repo) apply(base, work string, around func(now, merged string, write func() error) error) error {
	turn, err := r.lockCheckout()
	if err != nil {
		return err
	}
	defer turn.Close()
	return r.withWorkingTree(func(c *checkout, now string) error {
		merged, err := r.mergeIntoFiles(c, base, work, now)
		if err != nil {
			return err
		}
		c.outlives = true
		return around(now, merged, func() error { return c.run("read-tree", "-m", "-u", "--no-recurse-submodules", now, merged) })
	})
}

// CanApply returns the *Obstacle that Apply would meet, or nil.
func (r *Repo) CanApply(base, work string) error {
	return r.withWorkingTree(func(c *checkout, now string) error {
		_, err := r.mergeIntoFiles(c, base, work, now)
		return err
	})
}

func (r *Repo) mergeIntoFiles(c *checkout, base, work, now string) (tree string, err error) {
	merge, err := r.Merge(base, work, now)
	if err != nil {
		return "", err
	}
	changes, err := r.Changes(now, merge.Tree)
	if err != nil {
		return "", err
	}
	leaving := map[string]bool{}
	for _, change := range changes {
		leaving[change.Path] = change.New.Absent()
	}
	inTheWay := merge.Conflicts
	for _, change := range changes {
		if change.Old.Absent() { // then anything on disk there is an ignored file
			inTheWay = append(inTheWay, c.occupants(change.Path, leaving)...)
		}
	}
	if len(inTheWay) > 0 {
		return "", c.filesObstacle(inTheWay)
	}
	return merge.Tree, nil
}

// ChangedPaths lists the files that differ between two trees or commits.
func (r *Repo) ChangedPaths(from, to string) ([]string, error) {
	changes, err := r.Changes(from, to)
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths, err
}

// Filter returns work, a commit on base, with just the changes to the files
// that keep accepts.
func (r *Repo) Filter(base, work string, keep func(path string) bool) (commit string, err error) {
	changes, err := r.Changes(base, work)
	var undo []string
	for _, change := range changes {
		if !keep(change.Path) {
			undo = append(undo, change.Old.at(change.Path))
		}
	}
	if err != nil || undo == nil {
		return work, err
	}
	err = r.shell.withScratchIndex(func(sh shell, _ string) error {
		if err := sh.run("read-tree", work); err != nil {
			return err
		}
		tree, err := sh.rewrite("", undo)
		if err == nil {
			commit, err = r.ScratchCommit(tree, base)
		}
		return err
	})
	return commit, err
}

// Ignores reports whether git would ignore a file at path, existing or not.
func (r *Repo) Ignores(path string) (bool, error) {
	// check-ignore takes no patterns, and refuses to be told so.
	err := r.shell.withEnv("GIT_LITERAL_PATHSPECS=0").run("check-ignore", "--quiet", "--", "./"+path)
	if err != nil && exitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// CommitFiles commits just the given files as they are in the checkout, as the
// user would: with their hooks and signing, and leaving all else that they have
// staged as it is. It returns "" if the files are as HEAD has them, or ignored.
func (r *Repo) CommitFiles(message string, paths []string) (commit string, err error) {
	if len(paths) == 0 {
		return "", nil
	}
	status, err := r.shell.fields(append([]string{"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--"}, paths...)...)
	if err != nil {
		return "", err
	}
	status = slices.DeleteFunc(status, func(line string) bool { return strings.HasPrefix(line, "AD") }) // never committed, and gone
	if len(status) == 0 {
		return "", nil
	}
	var untracked, pathspecs []string
	for _, line := range status {
		pathspecs = append(pathspecs, ":(literal)"+line[3:])
		if line[0] == '?' {
			untracked = append(untracked, line[3:])
		}
	}
	if untracked != nil {
		if err := r.shell.run(append([]string{"add", "--"}, untracked...)...); err != nil {
			return "", err
		}
	}
	user := r.shell
	user.asUser = true
	if err := user.run(append([]string{"commit", "--quiet", "--only", "--message", message, "--"}, pathspecs...)...); err != nil {
		if untracked != nil { // leave the index as it was
			err = errors.Join(err, r.shell.withStdin(nulJoined(untracked)).run("update-index", "--force-remove", "-z", "--stdin"))
		}
		return "", err
	}
	return r.Resolve("HEAD")
}
