package git

import (
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/text"
)

// Hooks are the user's commit hooks. commit-tree runs none, so ralph does.
type Hooks struct {
	Dir                  string
	PreCommit, CommitMsg bool
}

// Hooks finds the hooks as git would from the user's checkout. A relative
// core.hooksPath is taken from there, since a worktree lacks an ignored folder.
func (r *Repo) Hooks() Hooks {
	dir, _ := r.shell.line("config", "--type=path", "--get-all", "core.hooksPath")
	dir = lastOwnValue(dir)
	switch {
	case dir == "":
		dir = filepath.Join(r.Common, "hooks")
	case !filepath.IsAbs(dir):
		dir = filepath.Join(r.Checkout, dir)
	}
	runnable := func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
	}
	return Hooks{dir, runnable("pre-commit"), runnable("commit-msg")}
}

// lastOwnValue skips the final value, with which ralph turns hooks off for its
// own commands.
func lastOwnValue(values string) string {
	lines := strings.Split(values, "\n")
	if len(lines) < 2 {
		return ""
	}
	return lines[len(lines)-2]
}

// Any reports whether there is a hook to run.
func (h Hooks) Any() bool { return h.PreCommit || h.CommitMsg }

// Command returns the shell command that runs a hook in the current worktree.
func (h Hooks) Command(name string, args ...string) string {
	return "GIT_EDITOR=: " + text.Quote(append([]string{"git", "-c", "core.hooksPath=" + h.Dir, "hook", "run", name, "--"}, args...)...)
}

// StageInTemp goes before the Command of a hook that may not write to .git. The
// hook then stages in a copy of the index, and Restage takes in its edits.
const StageInTemp = `cp -p "$(git rev-parse --git-path index)" "$TMPDIR/index" && mkdir "$TMPDIR/objects" && ` +
	`GIT_ALTERNATE_OBJECT_DIRECTORIES="$(git rev-parse --path-format=absolute --git-path objects)" ` +
	`GIT_OBJECT_DIRECTORY="$TMPDIR/objects" GIT_INDEX_FILE="$TMPDIR/index" `

// Restage takes into the index what a hook has done to the files that are in
// it, and returns its tree. What the hook has added since the tree before stays
// out if it could never be work.
func (w *Worktree) Restage(before string) (string, error) {
	sh := w.shell().withConfig(durably...)
	if err := sh.run("add", "--update"); err != nil {
		return "", err
	}
	tree, err := sh.line("write-tree")
	if err != nil {
		return "", err
	}
	changes, err := w.repo.Changes(before, tree)
	if err != nil {
		return "", err
	}
	var unstage []string
	private := w.private()
	for _, c := range changes {
		if w.isNoWork(c, private) {
			unstage = append(unstage, c.Old.at(c.Path))
		}
	}
	return sh.rewrite(tree, unstage)
}
