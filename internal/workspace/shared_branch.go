package workspace

import (
	"crypto/rand"
	"strings"

	"ralph/internal/git"
)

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
