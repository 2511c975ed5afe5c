package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"ralph/internal/agent"
	"ralph/internal/fleet"
	"ralph/internal/git"
	"ralph/internal/mask"
	"ralph/internal/runner"
	"ralph/internal/secret"
	"ralph/internal/text"
	"ralph/internal/work"
	"ralph/internal/workspace"
)

// Run has a worker take a turn, or picks up one that a worker has, and leaves
// the task's workspace as if the agent had worked there.
func (x *Executor) Run(ctx context.Context, a work.Action) (result work.TurnResult) {
	var r jobResult
	if result.Outcome, r = x.turn(ctx, a, fleet.Cancel); r.Files == "" {
		return result
	}
	if err := x.layOut(a, r); err != nil {
		_, ref, keepErr := x.env.Keep(a.Task.ID, a.Task.Workspace.Base, r.Files)
		if keepErr != nil {
			x.broken.CompareAndSwap(nil, &keepErr)
		}
		result.Ending = work.Unstartable
		result.Error = fmt.Sprintf("the worker's files are in %s, but could not be put in the workspace: %v", ref, err)
	}
	result.Unmerged, result.Omitted = r.Unmerged, r.Omitted
	for _, path := range work.FirstFew(slices.Sorted(maps.Keys(r.Withheld))) {
		finding := secret.Finding(path, text.Line(r.Withheld[path], 600))
		result.Withheld = append(result.Withheld, finding)
		x.env.Notice(a.Task.ID + ": " + finding)
	}
	return result
}

// Read is a turn of which nothing is kept, and that no later run picks up.
func (x *Executor) Read(ctx context.Context, a work.Action) (work.Outcome, error) {
	outcome, _ := x.turn(ctx, a, fleet.Drop)
	return outcome, nil
}

// turn runs one on the files of the task's workspace. End is how to cut it short.
func (x *Executor) turn(ctx context.Context, a work.Action, end fleet.Op) (outcome work.Outcome, r jobResult) {
	interrupted := work.Outcome{Ending: work.Interrupted, Error: "the turn was interrupted"}
	turn, job := x.workspaces.Turn(a), x.job(a.ID, a.Agent)
	err := x.connect(context.WithoutCancel(ctx))
	if err != nil && a.Resumed {
		x.broken.CompareAndSwap(nil, new(fmt.Errorf("%s has a turn on a worker: %w", a.Task.ID, err)))
	} else if err == nil && !a.Resumed {
		err = x.postTurn(ctx, a, &job, turn.Request)
	}
	if a.Report(work.Started{}); err != nil && ctx.Err() != nil {
		return interrupted, r
	} else if err != nil {
		return work.CannotStart(err), r
	}

	outcome = runner.Record(turn, func(log func(agent.Event)) work.Outcome {
		token, seen := 0, 0
		show := func(lease int, window fleet.Window) {
			if lease != token {
				token, seen = lease, 0
			}
			var events []agent.Event
			events, seen = window.After(seen)
			for _, e := range events {
				log(e)
				x.env.Show(a.Task.ID, e.Clean())
			}
		}
		r, _ = x.await(ctx, a, job, end, func(p fleet.Progress) { show(p.Token, p.Live.Open(x.seal(job))) })
		switch {
		case r.Done && r.Outcome != nil:
			show(r.Saved.Token, r.Live)
			if outcome = *r.Outcome; outcome.Ending.NeedsSetup() || outcome.Ending == work.NoCredit {
				outcome.Error = "on the worker " + r.Worker + ": " + outcome.Error
			}
			return outcome
		case r.failure != nil && ctx.Err() == nil:
			return work.CannotStart(r.failure)
		}
		return interrupted
	})
	if r.Done {
		x.replaceLog(turn.Log, r.Log)
	}
	outcome.Usage = outcome.Usage.Plus(r.Spent)
	return outcome, r
}

func (x *Executor) postTurn(ctx context.Context, a work.Action, job *fleet.Job, request agent.Request) error {
	if err := x.refuseUsersCommits(ctx, a, a.Task.Workspace.Base); err != nil {
		return err
	}
	safe, err := x.filter.Strip(a.Task.Workspace.Base, a.Task.Workspace.Tree)
	if err != nil {
		return err
	}
	if safe.Withheld != nil { // they stay in the workspace, since only changes come back
		x.env.Notice(a.Task.ID + "'s worker does not get what looks like a secret, which stays in the work here: " +
			text.List(safe.Withheld))
	}
	if safe.InHistory != "" {
		x.warn("history", text.Line(safe.InHistory, 200)+" looks like a secret, and is in a commit that "+x.remote.Name+
			" lacks. Workers get neither it nor the branch's history. If it may be shared, push the branch.")
	}
	order := x.order(a, safe.Base)
	order.Request, order.Request.Prompt = request, mask.Text(request.Prompt)
	return x.post(ctx, job, order, safe.Base, safe.Files)
}

// layOut makes a worker's changes in the task's workspace, on top of any by a person. It is safe to repeat.
func (x *Executor) layOut(a work.Action, r jobResult) error {
	w, err := x.workspaces.Lock(a.Task)
	if w == nil {
		return cmp.Or(err, errors.New("it is gone"))
	}
	defer w.Close()
	here, err := w.Snapshot(x.env.Saving, a.Task.Workspace.Tree)
	files := r.Files
	if err == nil && here.Tree != r.Given {
		var changes []git.Change
		if changes, err = x.env.Repo.Changes(r.Given, r.Files); err == nil {
			files, err = x.env.Repo.Amend(here.Tree, changes)
		}
	}
	if err == nil && files != here.Tree {
		err = w.Lay(x.env.Saving, here.Tree, files)
	}
	marks := map[string]bool{workspace.Outbox: r.Outbox != "", work.CompletionFile: r.Final && a.Def.Round}
	for name, said := range marks {
		if file := filepath.Join(w.Path, name); err == nil && said {
			err = errors.Join(os.RemoveAll(file), os.WriteFile(file, []byte(r.Outbox), 0o600))
		}
	}
	return err
}
