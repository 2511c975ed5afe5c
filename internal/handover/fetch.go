package handover

import (
	"context"
	"fmt"
	"time"

	"ralph/internal/core"
	"ralph/internal/remote"
	"ralph/internal/text"
	"ralph/internal/work"
)

// unaskedLimit is how long a remote may keep someone waiting who never asked for
// work to be pushed there.
const unaskedLimit = 5 * time.Second

// Look lists the plan's messages. Where push_work is off, a remote that is out of
// reach is taken to have none.
func (s *Store) Look(ctx context.Context, pushWork bool) (Listing, error) {
	if !pushWork {
		ctx, cancel := context.WithTimeout(ctx, unaskedLimit)
		defer cancel()
		there, _ := s.list(ctx)
		return there, nil
	}
	there, err := s.list(ctx)
	if err != nil {
		return nil, fmt.Errorf("work that has not landed is kept on %s, which cannot be read: %w\n"+
			"Mend that, or build with --push-work=false", s.Remote.Name, err)
	}
	return there, nil
}

// Replaceable reports whether a task has nothing that is only in this clone.
func (s *Store) Replaceable(state *core.State, t *work.Task) bool {
	if state.Refusal(core.Received{On: core.On{Task: t.ID}, Over: t.Ref}) != nil {
		return false
	}
	if h, ok := t.Handover(); ok && !s.has(s.receipt(t.ID, h)) {
		return false
	}
	if t.Workspace == nil {
		return true
	}
	_, tree, err := s.p.Pool.Peek(context.Background(), t.Workspace.Path)
	return err == nil && tree == t.Workspace.Tree
}

// Receive fetches a task's newest message if that is news, and has it recorded.
func (s *Store) Receive(ctx context.Context, there Listing, state *core.State, id string, to Receiver) error {
	t := state.Tasks[id]
	ref, commit := there.newest(s.folder(t.Spec))
	if ref == "" {
		return nil
	}
	isKnown := t.Touched() && s.exchanged(id)[commit]
	if isKnown || !s.Replaceable(state, t) {
		return nil
	}
	received, base, err := s.fetch(ctx, t, ref, commit)
	if err != nil {
		return fmt.Errorf("%s's work in %s on %s could not be fetched: %w", id, ref, s.Remote.Name, err)
	}
	if received.Digest != "" && received.Digest != t.Digest { // it is work on another task with that title
		return nil
	}
	landed, _ := s.p.Repo.LandedTasks(base+".."+to.Tip, to.Trailer)
	if _, spent := landed[id]; spent { // and the task has been reopened since
		return nil
	}
	if err := to.Record(received); err != nil {
		return err
	}
	h, _ := t.Handover()
	s.Remote.Remember(s.receipt(id, h), commit)
	return nil
}

func (s *Store) fetch(ctx context.Context, t *work.Task, ref, commit string) (_ core.Received, base string, _ error) {
	e := core.Received{On: core.On{Task: t.ID}, Over: t.Ref, From: s.Remote.Name}
	if err := s.Remote.Fetch(ctx, ref); err != nil {
		return e, "", err
	}
	message, err := remote.Read(s.p.Repo, commit, &e.Handover)
	if err != nil {
		return e, "", err
	}
	e.Subject = text.Line(e.Subject, 200)
	before, err := s.p.Repo.TreeOf(message.Parent)
	if err != nil {
		return e, "", err
	}
	if e.Work == nil || before == message.Files {
		e.Work = nil
		return e, message.Parent, nil
	}
	e.Work.Base = message.Parent
	e.Work.Commit, e.Ref, err = s.p.Repo.Keep(s.scope.Refs()+t.ID, message.Parent, message.Files, "")
	return e, message.Parent, err
}

// Receiver is the plan that takes work up.
type Receiver struct {
	Tip, Trailer string
	Record       func(core.Received) error // applies the event to the state, and stores it
}
