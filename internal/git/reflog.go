package git

import (
	"os"
	"path/filepath"
	"strings"
)

// headLog is a worktree's record of where its HEAD has been since its last reset.
const headLog = "logs/HEAD"

type headMove struct{ from, to, why string }

func headMoves(gitDir string) (moves []headMove) {
	data, _ := os.ReadFile(filepath.Join(gitDir, headLog)) // with no reflog, nothing is known
	for line := range strings.Lines(string(data)) {
		head, why, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if ids := strings.Fields(head); len(ids) > 1 {
			moves = append(moves, headMove{ids[0], ids[1], why})
		}
	}
	return moves
}

// keepLastCommit saves the agent's last commit, if it then walked away from it.
func (w *Worktree) keepLastCommit(tree string) error {
	last := ""
	for _, move := range headMoves(w.GitDir) {
		if strings.HasPrefix(move.why, "commit") {
			last = move.to
		}
	}
	if last == "" || w.Loan != nil { // the checkout's reflog is the user's
		return nil
	}
	if committed, _ := w.repo.Resolve(last + "^{tree}"); committed == "" || committed == tree {
		return nil
	}
	return w.repo.shell.run("update-ref", w.Claim.Owner+"/"+last[:12]+"-as-committed", last)
}

// Evict takes off a branch the commits that an agent put there itself, by
// switching its worktree to the branch while the user did not have it checked
// out. They passed no check, and their files stay in the worktree as its work.
// It returns the branch's tip.
func (p *Pool) Evict(branch, tip string) (string, error) {
	for _, path := range p.ClaimedBy("") {
		rec, _ := readRecord(path)
		onBranch, before, last := false, "", ""
		for _, move := range headMoves(rec.GitDir) {
			switch {
			case strings.HasPrefix(move.why, "checkout: "):
				onBranch = strings.HasSuffix(move.why, " to "+branch)
			case onBranch && move.from != last:
				before, last = move.from, move.to
			case onBranch:
				last = move.to
			}
		}
		if last != tip || before == tip || rec.Loan != nil {
			continue
		}
		if holder, err := p.repo.holder(branch); holder != nil || err != nil {
			return tip, nil // the user has the branch now, so it is theirs to judge
		}
		return before, p.repo.shell.run("update-ref", "-m", "ralph: take off an agent's unchecked commits", heads+branch, before, tip)
	}
	return tip, nil
}
