package git

// ahead is a worktree that is being reset for its next user, and stays locked until they come.
type ahead struct {
	*Worktree
	done chan struct{}
}

// ResetAhead starts to reset the worktree that Acquire would give next, if it exists.
// That spares the next Reset its work, if it is to the same layout. Any other starts
// over, as it does if this one fails, and reports any fault. As after any reset,
// only the lock keeps others out, so call Settle if the next user is slow to come.
func (p *Pool) ResetAhead(l Layout, spare []string) {
	p.Settle()
	w, _ := p.takeMade("", spare)
	if w == nil {
		return
	}
	next := &ahead{w, make(chan struct{})}
	if !p.ahead.CompareAndSwap(nil, next) { // another run of this process was quicker
		w.Close()
		return
	}
	go func() {
		defer close(next.done)
		if w.Reset(l) == nil {
			w.untouched = &l
		}
	}()
}

// takeAhead returns the worktree at path, if that is the one reset ahead.
func (p *Pool) takeAhead(path string) *Worktree {
	next := p.ahead.Load()
	if next == nil || next.Path != path || !p.ahead.CompareAndSwap(next, nil) {
		return nil
	}
	<-next.done
	return next.Worktree
}

// Settle unlocks a worktree that was reset ahead, and that nobody came for.
func (p *Pool) Settle() {
	if unused := p.ahead.Swap(nil); unused != nil {
		<-unused.done
		unused.Close()
	}
}
