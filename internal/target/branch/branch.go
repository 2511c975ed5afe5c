package branch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"ralph/internal/checkout"
	"ralph/internal/journal"
	"ralph/internal/plan"
	"ralph/internal/project"
	"ralph/internal/target"
	"ralph/internal/work"
)

// Plan is a source whose marks are in a file, so that a task's tick lands with it.
type Plan interface {
	Trailer() string
	Tick(a work.Action, data []byte) ([]byte, error)
	// Land calls land, and ticks the user's own copy if that succeeds.
	Land(a work.Action, land func() error) error
}

// Target is a run's branch.
type Target struct {
	// Expect, if set, returns the proof that a candidate's message is to give.
	Expect func(work.Action, work.Candidate) (*work.Proof, error)

	conventions sync.Map // by branch
	env         *project.Env
	plan        Plan // nil if there is none to tick
	otherPlans  func() []string
	seen        string // the tip, when last looked at
}

// New returns the target of a run. An agent's ticks in any of the other plans are taken back.
func New(env *project.Env, plan Plan, otherPlans func() []string) *Target {
	return &Target{env: env, plan: plan, otherPlans: sync.OnceValue(otherPlans)}
}

func (b *Target) convention(a work.Action) convention {
	branch := b.env.BranchOf(a)
	learn := func() convention { return conventionOf(recentSubjects(b.env.Repo, branch)) }
	once, _ := b.conventions.LoadOrStore(branch, sync.OnceValue(learn))
	return once.(func() convention)()
}

// Tip is the branch's, less any commits that an agent has made on it in a shared checkout.
func (b *Target) Tip() (string, error) {
	tip, err := b.env.Repo.Tip(b.env.Branch)
	if err == nil && tip == "" {
		err = fmt.Errorf("the branch %s no longer exists; to carry on, run: ralph build --branch NAME", b.env.Branch)
	}
	if err == nil && tip != b.seen {
		tip, err = b.env.Pool.Shared.Reclaim(b.env.Branch)
	}
	b.seen = tip
	return tip, err
}

// Candidate is the very commit that would land, with its tick and its message.
func (b *Target) Candidate(a work.Action) (c work.Candidate, err error) {
	env, t, changes := b.env, &a.Task, a.Task.Work
	if t.Undoing() {
		if changes, err = env.Revert(env.Plan, t.Commit()); err != nil {
			return c, err
		}
	} else if a.Def.Merges != "" {
		return b.mergeCandidate(a)
	}
	files, refused, err := target.Merge(env, a, changes)
	if files == "" {
		return refused, err
	}
	c = work.Candidate{Onto: a.Onto, Commit: a.Onto, Tree: files, Files: files, Target: env.BranchOf(a)}
	nothingToRecord := a.Def.Remote && t.MayNotChange && t.Work == nil // no work, and no tick in a file
	if (t.MakesNoCommit() || nothingToRecord) && !t.Undoing() {
		return c, nil
	}
	if !a.Def.Round { // a loop's prompt may well keep a checklist of its own
		if c.Files, err = b.untickOthers(a.Onto, files); err != nil {
			return c, err
		}
	}
	if c.Tree, err = b.ticked(a, c.Files); err != nil {
		return c, err
	}
	if t.IsTry() {
		if c.Size, err = b.linesChanged(c); err != nil {
			return c, err
		}
	}
	message := b.finalMessage(a)
	if b.Expect != nil && !t.Undoing() {
		if c.Proof, err = b.Expect(a, c); err != nil {
			return c, err
		}
		message = withProof(message, c.Proof)
	}
	c.Commit, err = env.Repo.Commit(c.Tree, message, a.Onto)
	return c, err
}

func (b *Target) linesChanged(c work.Candidate) (lines int, err error) {
	files, err := b.env.Repo.Stats(c.Onto, c.Files)
	for _, file := range files {
		lines += max(1, file.Added+file.Removed) // a binary file has none
	}
	return lines, err
}

// finalMessage is the message as the hooks have left it.
func (b *Target) finalMessage(a work.Action) string {
	message := b.Message(b.env.Config.CommitMessage, a)
	if amended := a.Task.Verdicts.Amended; amended != nil && !a.Task.Undoing() {
		return cmp.Or(amended.Message, message)
	}
	return message
}

func (b *Target) ticked(a work.Action, tree string) (string, error) {
	data, err := b.env.Committed(b.env.Plan, tree)
	if err != nil || data == nil || a.Def.Remote {
		return tree, err
	}
	ticked, err := b.plan.Tick(a, data)
	if err != nil || bytes.Equal(ticked, data) {
		return tree, err
	}
	return b.env.WithPlan(b.env.Plan, tree, data, ticked)
}

// untickOthers takes back the ticks that an agent made in the project's other
// plans. Its other edits to them are work like any.
func (b *Target) untickOthers(onto, files string) (string, error) {
	repo := b.env.Repo
	for _, path := range b.otherPlans() {
		if path == b.env.Plan {
			continue
		}
		was, _ := repo.Resolve(onto + ":" + path)
		now, _ := repo.Resolve(files + ":" + path)
		if now == was || now == "" || was == "" {
			continue
		}
		before, beforeErr := b.env.Committed(path, onto)
		edited, err := b.env.Committed(path, files)
		if err := errors.Join(beforeErr, err); err != nil {
			return "", err
		}
		unticked, err := untick(path, before, edited)
		if err != nil {
			return "", err
		}
		if files, err = b.env.WithPlan(path, files, edited, unticked); err != nil {
			return "", err
		}
	}
	return files, nil
}

// untick opens again the tasks of an edited plan that were open before.
func untick(path string, before, edited []byte) (_ []byte, err error) {
	was := plan.Marks(path, before, plan.Options{})
	for id, mark := range plan.Marks(path, edited, plan.Options{}) {
		if mark == plan.Open || was[id] != plan.Open {
			continue
		}
		if edited, err = plan.SetMark(path, edited, plan.Options{}, id, plan.Open); err != nil {
			return nil, err
		}
	}
	return edited, nil
}

func (b *Target) landing(a work.Action, c work.Candidate) checkout.Landing {
	l := checkout.Landing{Branch: c.Target, From: c.Onto, To: c.Commit, Files: c.Files}
	if b.plan != nil && !filepath.IsAbs(b.env.Plan) && !a.Def.Remote {
		l.Plan = b.env.Plan
		l.Tick = func(data []byte) ([]byte, error) { return b.plan.Tick(a, data) }
	}
	return l
}

// Deliver moves the branch, and the checkout with it.
func (b *Target) Deliver(ctx context.Context, a work.Action) error {
	land := func() error {
		err := checkout.ErrMoved
		if c := *a.Task.Candidate; c.Target == b.env.BranchOf(a) {
			err = b.env.Checkout.Land(ctx, b.landing(a, c))
		}
		if err != nil && b.landedBefore(&a.Task) {
			return nil
		}
		return target.Refusal(err)
	}
	if b.plan == nil || a.Def.Remote {
		return land()
	}
	return b.env.Pool.Shared.Landing(func() error { return b.plan.Land(a, land) })
}

// landedBefore reports whether a run that died got as far as moving the branch.
// The user may have amended or rebased the commit since, so its trailers count too.
func (b *Target) landedBefore(t *work.Task) bool {
	repo, c := b.env.Repo, t.Candidate
	tip, _ := repo.Tip(c.Target)
	switch {
	case tip == "":
		return false
	case repo.Contains(tip, c.Commit):
		return true
	case b.plan == nil:
		return false
	}
	landed, _ := repo.LandedTasks(c.Onto+".."+tip, b.plan.Trailer())
	commit, found := landed[t.ID]
	isUndone := commit == ""
	return found && isUndone == t.Undoing()
}

// Obstructed reports whether the user's own work is in the way.
func (b *Target) Obstructed(c work.Candidate) bool {
	return b.env.Checkout.Obstructed(b.landing(work.Action{}, c)) != nil
}

// Undoable is a target whose landings go on the checkout's undo stack, as a job's do.
type Undoable struct {
	work.Target
	Stack journal.UndoStack
}

// Deliver lands the task, and then notes that.
func (u Undoable) Deliver(ctx context.Context, a work.Action) error {
	if err := u.Target.Deliver(ctx, a); err != nil {
		return err
	}
	e := journal.Entry{Name: a.Task.ID, Title: a.Task.Title, Stage: journal.Done, After: a.Task.Candidate.Commit}
	switch {
	case a.Task.Undoing():
		e.Stage = journal.Undone
	case a.Task.Turn != nil: // new work, and no redo
		return u.Stack.Enter(e)
	}
	return u.Stack.Put(e)
}
