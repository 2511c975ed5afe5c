package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"

	"ralph/internal/config"
	"ralph/internal/core"
	"ralph/internal/journal"
	"ralph/internal/text"
)

const (
	sittingKind = "sitting"
	// presenceKind is owned for as long as a sitting lasts. The sitting's own
	// scope is owned only while one of its turns or checks runs.
	presenceKind = "presence"
	// sittingItem is a sitting's one item. It has a manual gate and never lands:
	// its work is the proposal, and its workspace stays the same, so that one
	// conversation can go on there.
	sittingItem = "chat"
	chatKind    = "chat" // RALPH_KIND
	// sittingPrompt says how a sitting works, whatever the role.
	sittingPrompt = "repl.md"
)

// Sitting is a conversation about the user's files as they are, committed or
// not. The agent works in a workspace, and nothing reaches the checkout unless
// the proposal is applied.
type Sitting struct {
	*Project
	ID string
	// Flags apply to every later turn and check.
	Flags config.Overrides

	scope    scope
	presence *journal.Owner
}

// Sit starts a sitting. Close it afterwards.
func (p *Project) Sit(ctx context.Context, flags config.Overrides) (*Sitting, error) {
	s := &Sitting{Project: p, ID: fmt.Sprintf("%s-%.4s", time.Now().Format("20060102-150405"), rand.Text()), Flags: config.Overrides{}}
	maps.Copy(s.Flags, flags)
	s.scope = p.scopeOf(sittingKind, s.ID)
	if err := p.Checkout.Recover(); err != nil {
		return nil, err
	}
	_, err := p.newRun(Flags{Config: flags})
	if err := errors.Join(err, p.needCommit(), p.closeDeadSittings(ctx)); err != nil {
		return nil, err
	}
	s.presence, err = p.journal.Own(string(p.scopeOf(presenceKind, s.ID)), true)
	return s, err
}

// newRun detects no operator: whoever is typing is no use as one.
func (s *Sitting) newRun(flags Flags) (*Run, error) {
	r, err := s.Project.newRun(flags)
	if err == nil {
		r.Agent, r.AgentChosen = s.chooseProgram(r.cfg)
	}
	return r, err
}

// Terms returns the agent and the checks that the next turn would have. It
// returns them beside an error if that agent cannot be used.
func (s *Sitting) Terms() (Terms, error) {
	r, err := s.newRun(Flags{Config: s.Flags})
	if err != nil {
		return Terms{}, err
	}
	err = r.chooseChecks()
	_, unready := s.readyAgent(r.cfg, r.Agent)
	return r.Terms, errors.Join(err, unready)
}

// Close gives the sitting's workspace back. A proposal stays under refs/ralph/.
func (s *Sitting) Close() error {
	return errors.Join(s.closeSitting(context.Background(), s.scope), s.presence.Close())
}

func (p *Project) closeSitting(ctx context.Context, s scope) error {
	owner, state, err := p.takeOver(ctx, s, true)
	if err != nil {
		return err
	}
	defer owner.Close()
	if it := state.Items[sittingItem]; it != nil && it.Mark == core.Open {
		change := core.Planned{Specs: []core.Spec{{ID: sittingItem, Title: it.Title, Mark: core.Skipped}}}
		state.Apply(change)
		err = owner.Append(change)
	}
	return errors.Join(err, p.vacate(ctx, s, owner, state), errors.Join(p.rescueStrays(ctx, s, state)...))
}

// closeDeadSittings frees the workspaces of sittings whose process was killed.
func (p *Project) closeDeadSittings(ctx context.Context) error {
	scopes, err := p.journal.Scopes()
	for _, name := range scopes {
		s := scope(name)
		if s == p.scopeOf(sittingKind, s.name()) && !p.journal.Owned(string(p.scopeOf(presenceKind, s.name()))) && len(p.pool.ClaimedBy(s.refs())) > 0 {
			err = errors.Join(err, p.closeSitting(ctx, s))
		}
	}
	return err
}

// Proposal is the change that the sitting's turns have made so far.
type Proposal struct {
	Base, Commit string
	Workspace    string // edit it there, then call Collect
	Markers      []string
}

// item returns the sitting's item, which is empty before the first turn.
func (s *Sitting) item() (core.Item, error) {
	state, _, err := s.journal.Load(string(s.scope))
	if err != nil || state.Items[sittingItem] == nil {
		return core.Item{}, err
	}
	return *state.Items[sittingItem], nil
}

// Proposal returns the change so far, or nil if there is none.
func (s *Sitting) Proposal() (*Proposal, error) {
	it, err := s.item()
	if err != nil || it.Work == nil {
		return nil, err
	}
	proposal := &Proposal{Base: it.Work.Base, Commit: it.Work.Commit, Markers: it.Work.Markers}
	if it.Desk != nil {
		proposal.Workspace = it.Desk.Path
	}
	return proposal, nil
}

// Collect takes in any edits to the proposal's workspace.
func (s *Sitting) Collect() error {
	owner, state, err := s.takeOver(context.Background(), s.scope, true)
	if err != nil {
		return err
	}
	defer owner.Close()
	it := state.Items[sittingItem]
	if it == nil || it.Desk == nil {
		return nil
	}
	collected, err := s.collect(context.Background(), s.scope, it.Clone())
	if err != nil {
		return err
	}
	return owner.Append(core.Began{On: core.On{Task: sittingItem}, Step: core.StepCollect}, collected)
}

// Discard drops the proposal. The remark tells the agent what became of it.
func (s *Sitting) Discard(remark string) error {
	return s.note(core.Discard{On: core.On{Task: sittingItem}, Remark: remark})
}

// Forget starts a new conversation, and keeps any proposal.
func (s *Sitting) Forget() error { return s.note(core.Forget{On: core.On{Task: sittingItem}}) }

// Record keeps a line of the dialogue for replay: what the user typed at a
// prompt or, with no prompt, what ralph did.
func (s *Sitting) Record(prompt, line string) error {
	return s.note(core.Said{Prompt: prompt, Text: text.Head(line, answerSize)})
}

func (s *Sitting) note(intent core.Intent) error {
	owner, state, err := s.takeOver(context.Background(), s.scope, true)
	if err != nil {
		return err
	}
	defer owner.Close()
	if id := core.TaskOf(intent); id != "" && state.Items[id] == nil {
		return nil // there has been no turn, so there is nothing to drop
	}
	if err := state.Refusal(intent); err != nil {
		return err
	}
	return owner.Append(intent)
}
