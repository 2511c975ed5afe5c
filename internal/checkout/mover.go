package checkout

import (
	"fmt"
	"sync"
	"time"

	"ralph/internal/git"
)

// mover keeps the git that moves a branch. That locks the HEAD of the checkout
// that it runs in, and reads the clock once for all its entries in a reflog. So it
// serves only landings in the same place and the same second.
type mover struct {
	repo *git.Repo

	mu     sync.Mutex
	batch  *git.Batch // nil before the first landing
	dir    string
	second int64
}

func (m *mover) in(cmd git.Cmd) *git.Batch {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now().Unix()
	if m.batch != nil && m.dir == cmd.Dir && m.second == now {
		return m.batch
	}
	if m.batch != nil {
		m.batch.Close()
	}
	// The end of its input ends it.
	m.batch = git.NewBatch(cmd.Outliving(), "update-ref", "-m", git.LandAction, "--stdin")
	m.dir, m.second = cmd.Dir, now
	return m.batch
}

func (m *mover) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.batch != nil {
		m.batch.Close()
	}
}

// move calls between while git holds the branch's lock at l.From, and
// then moves it. So a commit by the user comes wholly before the landing or
// wholly after it.
func (m *mover) move(cmd git.Cmd, l Landing, between func() error) error {
	batch := m.in(cmd)
	prepare := fmt.Sprintf("start\nupdate %s%s %s %s\nprepare\n", git.Heads, l.Branch, l.To, l.From)
	err := batch.AskOnce(prepare, git.Until("prepare: ok"))
	if err == nil {
		if err := between(); err != nil {
			batch.Restart() // with no commit, git drops its locks and changes nothing
			return err
		}
		err = batch.Tell("commit\n", git.Until("commit: ok"))
	}
	if err != nil {
		if tip, err := m.repo.Tip(l.Branch); err == nil && tip != l.From {
			return ErrMoved
		}
	}
	return err
}
