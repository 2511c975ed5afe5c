package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
)

// usedRefs reports whether HEAD or a ref has moved since the reset, which makes no logs.
func (w *Workspace) usedRefs() bool { return git.Exists(filepath.Join(w.gitDir(), "logs")) }

// listNew runs rev-list on the workspace's own commits. A repository that the
// agent has broken has none to give.
func (s *stage) listNew(args ...string) []string {
	known := []byte("^" + strings.Join(append(s.w.borrowed(), s.base), "\n^") + "\n")
	out, _ := s.w.theirs(s.ctx, "").WithStdin(known).Line(slices.Concat([]string{"rev-list", "--ignore-missing", "--stdin"}, args)...)
	return slices.Collect(strings.Lines(out))
}

// keepCommits saves what the agent committed or stashed, and the files do not show.
func (s *stage) keepCommits() error {
	w := s.w
	if w.Loan != nil || !w.usedRefs() { // the checkout's refs and logs stay
		return nil
	}
	from := []string{"--all", "--reflog"}
	if w.GitDir != "" { // a worktree has only its HEAD to itself
		logged, _ := w.theirs(s.ctx, "").Line("rev-list", "--walk-reflogs", "HEAD")
		from = append(strings.Fields(logged), "--not", "--branches", "--tags", "--remotes")
	}
	var tips []git.Ref
	isParent := map[string]bool{}
	stashes, _ := w.theirs(s.ctx, "").Line("rev-list", "--walk-reflogs", "refs/stash", "--")
	for _, line := range s.listNew(append([]string{"--topo-order", "--no-commit-header", "--format=%H %T %P"}, from...)...) {
		ids := strings.Fields(line)
		for _, parent := range ids[2:] {
			isParent[parent] = true
		}
		// A stash has more than its tree.
		if !isParent[ids[0]] && (ids[1] != s.tree || len(ids) > 3) {
			kind := "as-committed"
			if strings.Contains(stashes, ids[0]) {
				kind = string(stashed)
			}
			tips = append(tips, git.Ref{Name: w.Claim.Owner + "/" + ids[0][:12] + "-" + kind, ID: ids[0]})
		}
	}
	if err := s.fetch(tips); err != nil || tips == nil {
		return err
	}
	return errors.Join(copyAll(w.file(".git/lfs/objects"), w.repo.LargeFiles()), w.repo.SaveRefs(tips...))
}

// fetch copies commits into the user's repository. `git fetch` would start a
// git of the agent's repository on which ralph could put no limits.
func (s *stage) fetch(commits []git.Ref) error {
	if len(commits) == 0 {
		return nil
	}
	revs := "^" + s.base + "\n"
	for _, id := range s.w.borrowed() {
		if found, _ := s.w.repo.Resolve(id); found != "" {
			revs += "^" + id + "\n"
		}
	}
	for _, commit := range commits {
		revs += commit.ID + "\n"
	}
	pack, err := os.CreateTemp("", "ralph-pack-")
	if err != nil {
		return err
	}
	defer pack.Close()
	_ = os.Remove(pack.Name())
	if err := s.w.theirs(s.ctx, "").WithStdin([]byte(revs)).Stream(pack, "pack-objects", "--revs", "--quiet", "--stdout"); err != nil {
		return err
	}
	return s.cmd.WithFile(pack).Run("unpack-objects", "-q")
}

// carryForward deals with an agent that has left the base for an older commit,
// or another branch. Its work is what it changed there, and not the difference
// between there and the base.
func (s *stage) carryForward() error {
	start := s.leftFor()
	if start == "" {
		return nil
	}
	repo := s.w.repo
	work, err := repo.ScratchCommit(s.tree, start, "Work on another commit")
	if err != nil {
		return err
	}
	merge, err := repo.Merge(start, work, s.base)
	if err != nil {
		return err
	}
	s.unmerged = append(s.unmerged, merge.Conflicts...)
	return errors.Join(s.cmd.Run("read-tree", merge.Tree), s.write(nil))
}

// leftFor returns the user's commit that HEAD is on, or that the agent's own
// commits are on, if the base is not in its history.
func (s *stage) leftFor() string {
	if !s.w.usedRefs() {
		return ""
	}
	theirs := s.w.theirs(s.ctx, "")
	if git.ExitCode(theirs.Run("merge-base", "--is-ancestor", s.base, "HEAD")) != 1 {
		return ""
	}
	// An amended base keeps the base's files.
	moves := headMoves(theirs)
	if s.w.Loan != nil {
		moves = moves[min(s.w.Loan.Moves+1, len(moves)):]
	}
	if !slices.ContainsFunc(moves, func(m headMove) bool { return !strings.HasPrefix(m.why, "commit") }) {
		return ""
	}
	own := s.listNew("--first-parent", "--boundary", "HEAD")
	if len(own) == 0 {
		head, _ := theirs.Line("rev-parse", "HEAD")
		return head
	}
	for _, line := range slices.Backward(own) {
		if start, isUsers := strings.CutPrefix(strings.TrimSpace(line), "-"); isUsers {
			return start
		}
	}
	return ""
}

type headMove struct{ to, why string }

// headMoves returns HEAD's reflog, oldest first. With none, nothing is known.
func headMoves(cmd git.Cmd) (moves []headMove) {
	entries, _ := cmd.Fields("log", "--walk-reflogs", "--no-show-signature", "-z", "--format=%H %gs", "HEAD", "--")
	for _, entry := range slices.Backward(entries) {
		to, why, _ := strings.Cut(entry, " ")
		moves = append(moves, headMove{to, why})
	}
	return moves
}
