package workspace

import (
	"errors"
	"slices"
	"strings"

	"ralph/internal/git"
)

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
