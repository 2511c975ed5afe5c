package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph/internal/git"
	"ralph/internal/work"
	"ralph/internal/workspace/disk"
)

// theirs runs git in a repository that an agent has had, whose config may name
// any program. It is only for commands that read refs and objects, which would
// start one only as a file monitor or to fetch.
func (s *stage) theirs(folder string) git.Cmd {
	w := s.w
	gitDir := w.dir.Join(folder + ".git")
	if folder == "" {
		gitDir = w.gitDir()
	}
	return w.repo.Cmd.WithContext(s.ctx).In(w.Path).WithConfig("core.fsmonitor=false").WithEnv(
		"GIT_DIR="+gitDir, "GIT_WORK_TREE="+w.dir.Join(folder), "GIT_ALLOW_PROTOCOL=none",
		git.Alternate(filepath.Join(w.repo.Common, "objects")))
}

// usedRefs reports whether HEAD or a ref has moved since the reset, which makes no logs.
func (s *stage) usedRefs() bool { return git.Exists(filepath.Join(s.w.gitDir(), "logs")) }

// listNew lists the workspace's own commits, each with its tree and parents. A
// repository that the agent has broken has none to give.
func (s *stage) listNew(from []string) []string {
	known := []byte("^" + strings.Join(append(s.w.borrowed(), s.base), "\n^") + "\n")
	args := []string{"rev-list", "--ignore-missing", "--stdin", "--topo-order", "--no-commit-header", "--format=%H %T %P"}
	out, _ := s.theirs("").WithStdin(known).Line(append(args, from...)...)
	return slices.Collect(strings.Lines(out))
}

// keepCommits saves what the agent committed or stashed, and the files do not
// show. It returns the branches that it left work on.
func (s *stage) keepCommits() (left []work.Omission, err error) {
	w := s.w
	if w.Loan != nil || !s.usedRefs() { // the checkout's refs and logs stay
		return nil, nil
	}
	theirs, from := s.theirs(""), []string{"--all", "--reflog"}
	stashes, _ := theirs.Line("rev-list", "--walk-reflogs", "refs/stash", "--")
	branches, _ := theirs.Line("for-each-ref", "--format=%(objectname)", "--no-merged=HEAD", git.Heads)
	if w.GitDir != "" { // a worktree has only its HEAD to itself
		logged, _ := theirs.Line("rev-list", "--walk-reflogs", "HEAD")
		from = append(strings.Fields(logged), "--not", "--branches", "--tags", "--remotes")
	}
	var tips []string
	isParent := map[string]bool{}
	for _, line := range s.listNew(from) {
		ids := strings.Fields(line)
		for _, parent := range ids[2:] {
			isParent[parent] = true
		}
		// A stash has more than its tree.
		if !isParent[ids[0]] && (ids[1] != s.tree || len(ids) > 3) {
			tips = append(tips, ids[0])
		}
	}
	if tips == nil {
		return nil, nil
	}
	revs := append(slices.Clone(tips), "^"+s.base)
	for _, id := range w.borrowed() {
		if found, _ := w.repo.Resolve(id); found != "" {
			revs = append(revs, "^"+id)
		}
	}
	if err := s.copyObjects(theirs, revs...); err != nil {
		return nil, err
	}
	var refs []git.Ref
	for _, tip := range tips {
		o := work.Omission{Kind: "as-committed"}
		if strings.Contains(stashes, tip) {
			o.Kind = stashed
		} else if strings.Contains(branches, tip) {
			o.Paths = s.untouchedFrom(tip)
		}
		if o.Paths != nil {
			o.Kind = work.OmittedBranch
			o.Tree, _ = w.repo.TreeOf(tip)
		}
		if o.Ref = fmt.Sprintf("%s/%.12s-%s", w.Claim.Owner, tip, o.Kind); o.Kind == work.OmittedBranch {
			left = append(left, o)
		}
		refs = append(refs, git.Ref{Name: o.Ref, ID: tip})
	}
	return left, errors.Join(disk.CopyAll(w.dir.Join(".git/lfs/objects"), w.repo.LargeFiles()), w.repo.SaveRefs(refs...))
}

// untouchedFrom lists the files that a commit's branch has changed, and the work has not.
func (s *stage) untouchedFrom(tip string) []string {
	changes, _ := s.w.repo.Cmd.Changes("diff-tree", "-r", "-z", "--no-renames", "--merge-base", s.base, tip)
	touched := git.Paths(s.changes)
	return git.Paths(slices.DeleteFunc(changes, func(c git.Change) bool { return slices.Contains(touched, c.Path) }))
}

// copyObjects copies into the user's repository. `git fetch` would start a
// git of the agent's repository on which ralph could put no limits.
func (s *stage) copyObjects(from git.Cmd, revs ...string) error {
	pack, err := os.CreateTemp("", "ralph-pack-")
	if err != nil {
		return err
	}
	defer pack.Close()
	_ = os.Remove(pack.Name())
	from = from.WithStdin([]byte(strings.Join(revs, "\n") + "\n"))
	if err := from.Stream(pack, "pack-objects", "--revs", "--quiet", "--stdout"); err != nil {
		return err
	}
	return s.cmd.WithFile(pack).Run("unpack-objects", "-q")
}

// carryForward deals with an agent that has left the base for an older commit,
// or another branch. Its work is what it changed there, and not the difference
// between there and the base.
func (s *stage) carryForward() error {
	start := s.start()
	if start == s.base {
		return nil
	}
	repo := s.w.repo
	commit, err := repo.ScratchCommit(s.tree, start, "Work on another commit")
	if err != nil {
		return err
	}
	merge, err := repo.Merge(start, commit, s.base)
	if err != nil {
		return err
	}
	s.unmerged = append(s.unmerged, merge.Conflicts...)
	return errors.Join(s.cmd.Run("read-tree", merge.Tree), s.write(nil))
}

// start returns the user's commit that the files were last laid out from. The
// reflog does not say whether a reset moved them, so then the nearest counts.
func (s *stage) start() string {
	starts := s.possibleStarts()
	if len(starts) == 1 {
		return starts[0]
	}
	distance := map[string]int{}
	for _, commit := range starts {
		patch, _ := s.w.repo.Cmd.Output("diff-tree", "-p", "-U0", "--no-ext-diff", commit, s.tree)
		distance[commit] = len(patch)
	}
	return slices.MinFunc(starts, func(a, b string) int { return distance[a] - distance[b] })
}

func (s *stage) possibleStarts() []string {
	starts := []string{s.base}
	if !s.usedRefs() {
		return starts
	}
	theirs := s.theirs("")
	moves := headMoves(theirs)
	if s.w.Loan != nil {
		moves = moves[min(s.w.Loan.Moves+1, len(moves)):]
	}
	hasBase := func(commit string) bool { return theirs.Run("merge-base", "--is-ancestor", s.base, commit) == nil }
	madeOn, head := map[string][]string{s.base: starts}, s.base
	startsOf := func(commit string) []string {
		if known := madeOn[commit]; known != nil {
			return known
		}
		if !s.w.repo.Has(commit) || hasBase(commit) {
			return []string{s.base}
		}
		return []string{commit}
	}
	for _, move := range moves {
		switch verb, _, _ := strings.Cut(move.why, ":"); {
		case strings.HasPrefix(verb, "commit"):
			madeOn[move.to] = starts
		case move.to == head:
		case verb == "reset":
			starts = slices.Concat(starts, startsOf(move.to))
		case verb == "checkout", strings.HasSuffix(verb, "(start)"), strings.HasSuffix(verb, "(abort)"):
			starts = startsOf(move.to)
		default: // a merge, a revert or a step of a rebase
			if hasBase(move.to) {
				starts = []string{s.base}
			}
			madeOn[move.to] = starts
		}
		head = move.to
	}
	return starts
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
