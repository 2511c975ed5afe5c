package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"ralph/internal/agent"
	"ralph/internal/fleet"
	"ralph/internal/provision"
	"ralph/internal/remote"
	"ralph/internal/runner"
	"ralph/internal/secret"
	"ralph/internal/wake"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// lastPushLimit is how long a turn that was ended early still tries to push its work.
const lastPushLimit = 20 * time.Second

func (j *job) doTurn(ctx context.Context) (err error) {
	k := j.worker
	// An earlier lease's snapshot is where this one starts.
	from, report := j.given, fleet.Report{Given: j.given.Files}
	if last := j.lease.From; last.Commit != "" {
		if err = k.fetch(ctx, j.lease.LeaseRef(last.Token)); err == nil {
			from, err = remote.Read(j.Repo, last.Commit, &report)
		}
		if err != nil {
			return err
		}
	}
	w, lastIn, err := k.workspaceFor(ctx, j.order.Request.Session)
	if err != nil {
		return err
	}
	defer w.Close()
	t := &turn{job: j, w: w, earlier: report, earlierLog: from.Log}

	outcome, err := t.run(ctx, from.Files, lastIn)
	if err != nil {
		return err
	}
	if outcome.Session != "" && j.order.Kind != work.ReviewKind {
		k.remember(conversation{outcome.Session, w.Path})
	}
	return t.finish(ctx, outcome)
}

// turn is a turn in a worker's workspace.
type turn struct {
	*job
	w          *workspace.Workspace
	earlier    fleet.Report // of the lease before
	earlierLog []byte
	kept       bool // a secret is under the claim's refs
}

// run takes the workspace in which the turn's conversation last ran, or "" if that was not on this worker.
func (t *turn) run(ctx context.Context, files, lastIn string) (work.Outcome, error) {
	base := t.given.Parent
	failure, err := t.workspaces.Lease(t.w, t.action).Prepare(ctx, workspace.Layout{Commit: base, Tree: files})
	if err != nil {
		return work.Outcome{}, err
	}
	// As in a build, the agent is to mend the setup only if the task's own work broke it.
	if bare, _ := t.Repo.TreeOf(base); failure != nil && bare == files && t.order.Kind != work.ReviewKind {
		return work.Outcome{}, &provision.SetupError{Summary: failure.Summary, Output: failure.Output}
	}
	turn := runner.Turn{
		ID: t.action.ID, Dir: t.w.Path, Log: t.OwnLogs().Turn(t.action.ID), Request: t.order.Request,
		Env: t.workspaces.Environment(t.action, t.w.Path, base), Timeout: t.Config.TurnTimeout, Idle: t.Config.IdleTimeout,
	}
	if turn.Request.MovedFrom = ""; lastIn == "" {
		turn.Request.Session, turn.Request.Spent = "", work.Usage{}
	} else if lastIn != t.w.Path {
		turn.Request.MovedFrom = lastIn
	}
	t.feed.SealWith(t.order.Seal)
	if t.lease.From.Commit != "" {
		turn.Request.Prompt += "\n\nAn earlier turn on this task was cut short. " +
			"Its work so far is in this folder; go on from there.\n"
		t.feed.Add(agent.Event{Kind: agent.Notice, Text: t.worker.Name + " goes on from the last snapshot"})
	}
	if turn, err = t.workspaces.Here(turn, t.lease.Agent); err == nil {
		err = t.w.SetClaim(&workspace.Claim{Owner: scope.Refs() + t.action.ID, Base: base})
	}
	if err != nil {
		return work.Outcome{}, err
	}

	running, stop := context.WithCancel(ctx)
	var saving sync.WaitGroup
	defer saving.Wait()
	defer stop()
	if !t.order.Request.ReadOnly {
		saving.Go(func() { t.saveOften(ctx, running, files) })
	}
	return runner.RunTurn(ctx, turn, t.w.Lock.File, t.feed.Add), nil
}

// saveOften pushes the files whenever they have changed, while the turn is running.
func (t *turn) saveOften(ctx, running context.Context, saved string) {
	for wake.Sleep(running, t.order.Settings.SnapshotEvery) == nil {
		_, files, err := t.Pool.Peek(context.Background(), t.w.Path)
		if err == nil && files != saved {
			err = t.report(ctx, fleet.Report{}, files)
		}
		if err == nil {
			saved = files
		} else if ctx.Err() == nil {
			t.worker.say("%s: no snapshot was pushed: %v", t.action.ID, err)
		}
	}
}

// finish saves the turn's work here, and then sends it. Only then is it let go of.
func (t *turn) finish(ctx context.Context, outcome work.Outcome) error {
	report := fleet.Report{Outcome: &outcome, Outbox: workspace.TakeOutbox(t.w.Path), Live: t.feed.Window()}
	_, err := os.Lstat(filepath.Join(t.w.Path, work.CompletionFile))
	report.Final = err == nil

	owner := t.w.Claim.Owner + "/"
	snapshot, err := t.w.Snapshot(t.Saving, "")
	if err != nil {
		return fmt.Errorf("the work could not be saved, so it stays in %s: %w", t.w.Path, err)
	}
	report.Unmerged, report.Omitted = snapshot.Unmerged, snapshot.Omitted
	for i, omitted := range report.Omitted {
		report.Omitted[i].Tree, report.Omitted[i].Worker = "", t.worker.Name
		for j, path := range omitted.Paths {
			omitted.Paths[j] = secret.Hide(path)
		}
	}
	cause := context.Cause(ctx)
	cutShort := outcome.Ending == work.Interrupted && !errors.Is(cause, fleet.ErrCancelled)
	if cutShort { // it is only a snapshot, for the next lease
		report = fleet.Report{Outbox: report.Outbox, Spent: outcome.Usage}
	}
	if err = cause; !errors.Is(cause, fleet.ErrLost) {
		pushing, cancel := wake.Linger(ctx, lastPushLimit)
		defer cancel()
		err = t.report(pushing, report, snapshot.Tree)
	}
	if err != nil {
		err = fmt.Errorf("%w; the work stays %s", err, t.place(owner))
		t.worker.say("%s: %v", t.action.ID, err)
	} else if refs, _ := t.Repo.Refs(owner); !t.kept {
		// Any other ref holds what a tree cannot, such as edits in a submodule.
		_ = t.Checkout.DeleteRefs(slices.DeleteFunc(refs, func(ref string) bool { return ref != snapshot.Ref }))
	}
	if err == nil && cutShort {
		err = cmp.Or(cause, errors.New(outcome.Error))
	}
	return errors.Join(err, t.w.SetClaim(nil))
}

func (t *turn) place(ref string) string {
	return fmt.Sprintf("on the worker %s, under %s in %s", t.worker.Name, ref, t.Repo.Checkout)
}

// report sends the files, less any secret, which stays under a ref here.
func (t *turn) report(ctx context.Context, report fleet.Report, files string) error {
	report.Given, report.Outbox, report.Withheld = t.earlier.Given, t.earlier.Outbox+report.Outbox, map[string]string{}
	report.Spent = report.Spent.Plus(t.earlier.Spent)
	maps.Copy(report.Withheld, t.earlier.Withheld)
	fit, secrets, err := secret.Withhold(t.Env, t.given.Files, files)
	if err == nil && secrets != nil {
		var ref string
		_, ref, err = t.Repo.Keep(t.w.Claim.Owner, t.w.Claim.Base, files, "")
		for _, path := range secrets {
			report.Withheld[path], t.kept = t.place(ref), true
		}
	}
	if err != nil {
		return err
	}
	earlier := t.earlierLog[max(0, len(t.earlierLog)-earlierLogKept):]
	return t.send(ctx, report, fit, slices.Concat(earlier, readLog(t.OwnLogs().Turn(t.action.ID))))
}

// earlierLogKept bounds what a turn's log keeps of the leases before it.
const earlierLogKept = 4 << 20
