package hooks

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"ralph/internal/git"
	"ralph/internal/project"
	"ralph/internal/provision"
	"ralph/internal/text"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Message words the commit of an action's task. Pattern is like commit_message.
type Message func(pattern string, a work.Action) string

// Judge has the hooks that a run found at its start.
type Judge struct {
	Hooks git.Hooks

	env        *project.Env
	workspaces *provision.Workspaces
	message    Message
}

// New returns nil if the repository has no commit hooks.
func New(env *project.Env, ws *provision.Workspaces, message Message) work.Judge {
	if hooks := env.Repo.Hooks(); len(hooks) > 0 {
		return &Judge{hooks, env, ws, message}
	}
	return nil
}

// Step comes before the candidate is built, since a hook may rewrite files.
func (j *Judge) Step() work.StepKind { return work.StepAmend }

// Judge runs pre-commit, and then the hooks for the message.
func (j *Judge) Judge(ctx context.Context, a work.Action) (v work.Verdict, err error) {
	t := &a.Task
	if t.MakesNoCommit() || a.Def.Merges != "" && t.Work == nil { // git runs no pre-commit for a clean merge
		return work.Verdict{Decision: work.Pass}, nil
	}
	merge, err := j.env.Rebase(a.Def, t.Work, a.Onto)
	if err != nil {
		return v, err
	}
	staged := workspace.Layout{Commit: a.Onto, Tree: merge.Tree, OnBranch: true}
	if len(merge.Conflicts) > 0 {
		staged.Commit, staged.Tree = t.Work.Base, t.Work.Commit
	}
	lease, err := j.workspaces.Acquire(ctx, a)
	if err != nil {
		return v, err
	}
	defer lease.End(&err)
	err = lease.Confirm(func() error {
		amended, refusal, err := j.runAll(ctx, lease, staged, a)
		v = work.SendBackIf(refusal)
		v.Amendment = amended
		return err
	})
	return v, err
}

// runAll runs the hooks as git commit would, up to the first to refuse.
func (j *Judge) runAll(ctx context.Context, lease *provision.Lease, staged workspace.Layout, a work.Action) (
	amended work.Amendment, refusal *work.Failure, err error,
) {
	refusal, err = lease.Prepare(ctx, staged)
	if refusal == nil && err == nil && len(j.Hooks[git.PreCommit]) > 0 && a.Task.Work != nil {
		if amended, refusal, err = j.preCommit(ctx, lease, staged); refusal != nil && err == nil {
			err = j.blameBranch(ctx, lease, staged, refusal)
		}
	}
	if refusal != nil && err == nil {
		refusal.Race = j.passesOnOwnBase(ctx, lease, staged.Commit)
		err = ctx.Err()
	}
	if refusal != nil || err != nil {
		return amended, refusal, err
	}
	amended.Message, refusal, err = j.onMessage(ctx, lease, staged.Commit, j.message(j.env.Config.CommitMessage, a))
	if refusal != nil {
		refusal.Output += "\n\nTo give the commit another subject, append the line `commit: SUBJECT` to " +
			workspace.Outbox + "."
	}
	return amended, refusal, err
}

// run stops at the first of an event's hooks to refuse. Any first argument is a file that has a folder to itself.
// IsExplained is as in Try.
func (j *Judge) run(
	ctx context.Context, lease *provision.Lease, base, event string, isExplained func() bool, args ...string,
) (*work.Failure, error) {
	dir, err := lease.CopyHooks(j.env.Repo.HooksDir())
	if err != nil {
		return nil, err
	}
	for _, hook := range j.Hooks[event] {
		c := work.Command{Shell: hook.Command(dir, args...), Role: work.HookRole, Name: hook.Name}
		if len(args) > 0 {
			c.Writes = []string{filepath.Dir(args[0])}
		}
		switch failed, err := lease.Try(ctx, c, base, isExplained); {
		case err != nil:
			return nil, err
		case failed != nil && failed.Unstartable: // every task's turns would be spent on it
			return nil, provision.CannotStart(c, failed)
		case failed != nil:
			return &failed.Failure, nil
		}
	}
	return nil, nil
}

// runPreCommit returns the tree as the hook leaves it.
func (j *Judge) runPreCommit(ctx context.Context, lease *provision.Lease, base, before string) (
	tree string, refusal *work.Failure, err error,
) {
	runOnce := func(isExplained func() bool) (tree string, err error) {
		if refusal, err = j.run(ctx, lease, base, git.PreCommit, isExplained); err != nil {
			return "", err
		}
		return lease.Restage(ctx, before)
	}
	// Many formatters fail the commit when they have had to rewrite a file, and pass the second time.
	tree, err = runOnce(func() bool {
		tree, err := lease.Restage(ctx, before)
		return err == nil && tree != before
	})
	if err == nil && refusal != nil && tree != before {
		tree, err = runOnce(nil)
	}
	return tree, refusal, err
}

// preCommit makes work of what the hook rewrites.
func (j *Judge) preCommit(ctx context.Context, lease *provision.Lease, staged workspace.Layout) (
	amended work.Amendment, refusal *work.Failure, err error,
) {
	before, err := j.env.Repo.TreeOf(staged.Tree)
	if err != nil {
		return amended, nil, err
	}
	tree, refusal, err := j.runPreCommit(ctx, lease, staged.Commit, before)
	if err != nil || tree == before {
		return amended, refusal, err
	}
	if tree, err = j.env.WithPlanOf(j.env.Plan, staged.Commit, tree); err != nil {
		return amended, refusal, err
	}
	t := lease.Action.Task
	amended.Work = &work.Work{Base: staged.Commit, Markers: t.Work.Markers, Paths: t.Work.Paths}
	amended.Work.Carried = t.Work.Carried && staged.Commit == t.Work.Base
	amended.Work.Commit, amended.Ref, err = j.env.Keep(t.ID, staged.Commit, tree)
	return amended, refusal, err
}

// passesOnOwnBase reports whether pre-commit takes the work on the commit that its agent had.
// Today's hook may not even start there, which is no reason to stop the run.
func (j *Judge) passesOnOwnBase(ctx context.Context, lease *provision.Lease, onto string) bool {
	own := j.env.OnOwnBase(lease.Action, onto)
	if own == nil {
		return false
	}
	failure, err := lease.Prepare(ctx, workspace.Layout{Commit: own.Onto, Tree: own.Tree, OnBranch: true})
	if failure == nil && err == nil {
		_, failure, err = j.runPreCommit(ctx, lease, own.Onto, own.Tree)
	}
	return failure == nil && err == nil
}

// blameBranch returns an error if pre-commit objects to the branch, which no agent could put right.
func (j *Judge) blameBranch(
	ctx context.Context, lease *provision.Lease, staged workspace.Layout, refusal *work.Failure,
) error {
	branch := j.env.BranchOf(lease.Action)
	if !strings.Contains(strings.ToLower(refusal.Output), "branch") && !strings.Contains(refusal.Output, branch) {
		return nil
	}
	refuses := func(onBranch bool) (bool, error) {
		staged.OnBranch = onBranch
		failure, err := lease.Prepare(ctx, staged)
		if failure == nil && err == nil {
			failure, err = j.run(ctx, lease, staged.Commit, git.PreCommit, nil)
		}
		return failure != nil, err
	}
	if detached, err := refuses(false); detached || err != nil {
		return err
	}
	if onBranch, err := refuses(true); !onBranch || err != nil {
		return err
	}
	return fmt.Errorf("the pre-commit hook refuses commits on %s:\n%s\n"+
		"To land on another branch: ralph build --branch NAME",
		branch, text.Tail(strings.TrimSpace(refusal.Output), 1000))
}
