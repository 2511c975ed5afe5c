package engine

import (
	"context"
	"fmt"
	"time"

	"ralph/internal/core"
	"ralph/internal/remote"
	"ralph/internal/text"
)

// glanceLimit is how long a remote may keep someone waiting who never asked for
// work to be pushed there.
const glanceLimit = 5 * time.Second

// look lists the plan's parcels. Where push_work is off, a remote that is out of
// reach is taken to have none.
func (s *shelf) look(ctx context.Context, pushWork bool) (shelved, error) {
	if !pushWork {
		ctx, cancel := context.WithTimeout(ctx, glanceLimit)
		defer cancel()
		there, _ := s.list(ctx)
		return there, nil
	}
	there, err := s.list(ctx)
	if err != nil {
		return nil, fmt.Errorf("work that has not landed is kept on %s, which cannot be read: %w\nMend that, or build with --push-work=false", s.depot.Name, err)
	}
	return there, nil
}

// replaceable reports whether an item has nothing that is only in this clone.
func (s *shelf) replaceable(state *core.State, it *core.Item) bool {
	if state.Refusal(core.Received{On: core.On{Task: it.ID}, Over: it.Ref}) != nil {
		return false
	}
	if h, ok := it.Handover(); ok && !s.has(s.receipt(it.ID, h)) {
		return false
	}
	if it.Desk == nil {
		return true
	}
	_, tree, err := s.pool.Peek(context.Background(), it.Desk.Path)
	return err == nil && tree == it.Desk.Tree
}

// receive fetches an item's newest parcel if that is news, and has it recorded.
func (s *shelf) receive(ctx context.Context, there shelved, state *core.State, id, tip string, plan *planFile, record func(core.Received) error) error {
	it := state.Items[id]
	ref, commit := there.newest(s.folder(it.Spec))
	if ref == "" || it.Touched() && s.exchanged(id)[commit] || !s.replaceable(state, it) {
		return nil
	}
	received, base, err := s.fetch(ctx, it, ref, commit)
	if err != nil {
		return fmt.Errorf("%s's work in %s on %s could not be fetched: %w", id, ref, s.depot.Name, err)
	}
	if received.Digest != "" && received.Digest != it.Digest { // it is work on another task with that title
		return nil
	}
	landed, _ := s.Repo.LandedTasks(base+".."+tip, plan.trailer())
	if _, spent := landed[id]; spent { // and the task has been reopened since
		return nil
	}
	if err := record(received); err != nil {
		return err
	}
	h, _ := it.Handover()
	s.depot.Remember(s.receipt(id, h), commit)
	return nil
}

func (s *shelf) fetch(ctx context.Context, it *core.Item, ref, commit string) (e core.Received, base string, err error) {
	e = core.Received{On: core.On{Task: it.ID}, Over: it.Ref, From: s.depot.Name}
	if err := s.depot.Fetch(ctx, ref); err != nil {
		return e, "", err
	}
	parcel, err := remote.Read(s.Repo, commit, &e.Handover)
	if err != nil {
		return e, "", err
	}
	e.Subject = text.Line(e.Subject, 200)
	if before, err := s.Repo.TreeOf(parcel.Parent); err != nil || e.Work == nil || before == parcel.Files {
		e.Work = nil
		return e, parcel.Parent, err
	}
	e.Work.Base = parcel.Parent
	e.Work.Commit, e.Ref, err = s.Repo.Keep(s.scope.refs()+it.ID, parcel.Parent, parcel.Files, "")
	return e, parcel.Parent, err
}

// preflightHandover finds the plan's shelf and, for a build, what is on it.
func (r *Run) preflightHandover(ctx context.Context) (err error) {
	fetches := r.planFile != nil && r.cfg.FetchWork && !r.rules.Passive && len(r.openTasks()) > 0
	if r.PushesWork = r.planFile != nil && r.cfg.PushWork; !fetches && !r.PushesWork {
		return nil
	}
	if r.shelf, err = r.shelfOf(r.scope, r.Branch); err != nil && !r.PushesWork {
		return nil
	}
	if err == nil && fetches {
		r.shelved, err = r.shelf.look(ctx, r.PushesWork)
	}
	return err
}

// receiveWork takes up what other clones have pushed, before any turn is paid for.
func (r *Run) receiveWork(ctx context.Context) error {
	if len(r.shelved) == 0 {
		return nil
	}
	r.look(false)
	for _, id := range r.state.Order {
		err := r.shelf.receive(ctx, r.shelved, r.state, id, r.state.Tip, r.planFile, func(e core.Received) error {
			r.record(e)
			return r.flush()
		})
		if err != nil && r.PushesWork { // it would do the task again, and push that over the work
			return fmt.Errorf("%w\nMend that, or do without the work: RALPH_FETCH_WORK=false", err)
		} else if err != nil {
			r.observer.Notice(err.Error())
		}
	}
	return nil
}

// Receive takes up the work that another clone has pushed for a task, and returns
// the remote that it came from, if any came. Only with newer does that replace
// work which a person may have seen here.
func (b *Board) Receive(ctx context.Context, id string, newer bool) (from string, err error) {
	state, file, err := b.load()
	if err != nil || file == nil || state.Items[id] == nil || b.refuseInTurn() != nil {
		return "", nil // the command itself says what is wrong
	}
	cfg, _ := b.Config(b.flags(state).Config)
	if _, begun := state.Items[id].Handover(); !cfg.FetchWork || begun && !newer {
		return "", nil
	}
	s, err := b.shelfOf(b.scope, file.branch)
	if err != nil || !s.replaceable(state, state.Items[id]) {
		return "", nil
	}
	there, _ := s.look(ctx, false)
	err = s.receive(ctx, there, state, id, file.seen.tip, file, func(e core.Received) error {
		state.Apply(e)
		from = e.From
		return b.Tell(ctx, e)
	})
	return from, err
}
