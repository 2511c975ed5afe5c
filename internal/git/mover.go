package git

import (
	"fmt"
	"sync"
	"time"
)

// mover keeps the git that moves a branch. That locks the HEAD of the checkout
// that it runs in, and reads the clock once for all its entries in a reflog. So it
// serves only landings in the same place and the same second.
type mover struct {
	mu     sync.Mutex
	git    *batch // nil before the first landing
	second int64
}

func (m *mover) in(sh shell) *batch {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now().Unix()
	if m.git != nil && m.git.shell.dir == sh.dir && m.second == now {
		return m.git
	}
	if m.git != nil {
		m.git.close()
	}
	sh.outlives = true // the end of its input ends it
	m.git, m.second = sh.batch("update-ref", "-m", "ralph: land", "--stdin"), now
	return m.git
}

func (m *mover) dismiss() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.git != nil {
		m.git.close()
	}
}

// moveBranch calls between while git holds the branch's lock at l.From, and
// then moves it. So a commit by the user comes wholly before the landing or
// wholly after it.
func (r *Repo) moveBranch(sh shell, l Landing, between func() error) error {
	mover := r.mover.in(sh)
	err := mover.askOnce(fmt.Sprintf("start\nupdate %s%s %s %s\nprepare\n", heads, l.Branch, l.To, l.From), until("prepare: ok"))
	if err == nil {
		if err := between(); err != nil {
			mover.restart() // with no commit, git drops its locks and changes nothing
			return err
		}
		err = mover.tell("commit\n", until("commit: ok"))
	}
	if err != nil {
		if tip, err := r.Tip(l.Branch); err == nil && tip != l.From {
			return ErrMoved
		}
	}
	return err
}
