package git

import (
	"crypto/rand"
	"strings"
)

// thisProcess names this run of ralph. A process id may come round again.
var thisProcess = rand.Text()

// ReclaimTip returns a branch's tip, once the commits that an agent made on it
// in the lent checkout are taken off. Their files stay there as its work.
func (r *Repo) ReclaimTip(branch string) (tip string, err error) {
	err = r.Steady(func() (err error) {
		if l := r.loan(); l != nil {
			err = r.reclaim(l)
		}
		if err == nil {
			tip, err = r.Tip(branch)
		}
		return err
	})
	return tip, err
}

func (r *Repo) reclaim(l *loan) error {
	if l.To != thisProcess { // since a crash, the commits may well be the user's
		return nil
	}
	moves := headMoves(r.GitDir)
	onBranch, before, last := false, "", ""
	for _, move := range moves[min(l.Moves, len(moves)):] {
		switch {
		case strings.HasPrefix(move.why, "checkout: "):
			onBranch = strings.HasSuffix(move.why, " to "+l.Target)
		case onBranch && move.from != last:
			before, last = move.from, move.to
		case onBranch:
			last = move.to
		}
	}
	if tip, err := r.Tip(l.Target); err != nil || tip != last || tip == before {
		return err
	}
	return r.shell.run("update-ref", "-m", "ralph: take off an agent's unchecked commits", heads+l.Target, before, last)
}
