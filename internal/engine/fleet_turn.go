package engine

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
	"ralph/internal/core"
	"ralph/internal/fleet"
	"ralph/internal/git"
	"ralph/internal/runner"
	"ralph/internal/text"
	"ralph/internal/workspace"
)

// holdsFilesOnly reports whether a step's workspace needs no furnishing, since
// nothing will run in it: it keeps a task's files for a worker's turn.
func (r *Run) holdsFilesOnly(j job) bool {
	worksHere := func(name string) bool { return r.operatorOf(name) != "" }
	return r.rules.Fleet && j.Step == core.StepOpen && !j.it.Visited && !worksHere(j.def.agent) && !slices.ContainsFunc(r.rules.Fallback, worksHere)
}

// turnOnFleet has a worker take a turn, or picks up one that a worker has, and
// leaves the desk as if the agent had worked there.
func (r *Run) turnOnFleet(ctx context.Context, j job, turn runner.Turn, ended *core.TurnEnded) core.Outcome {
	outcome, d := r.remoteTurn(ctx, j, turn, fleet.Cancel)
	if d.Files == "" {
		return outcome
	}
	if err := r.layOut(j, d); err != nil {
		_, ref, keepErr := r.Repo.Keep(r.scope.refs()+j.Task, j.it.Desk.Base, d.Files, "")
		if keepErr != nil {
			r.link.broken.CompareAndSwap(nil, &keepErr)
		}
		outcome.Ending, outcome.Error = core.Unstartable, fmt.Sprintf("the worker's files are in %s, but could not be put in the workspace: %v", ref, err)
	}
	ended.Unmerged, ended.Omitted = d.Unmerged, d.Omitted
	for _, path := range slices.Sorted(maps.Keys(d.Withheld))[:min(len(d.Withheld), findingsKept)] {
		finding := text.Line(path, 200) + ": looks like a secret or holds uncommitted text, so it is not in the work; it stays " + text.Line(d.Withheld[path], 600)
		ended.Withheld = append(ended.Withheld, finding)
		r.observer.Notice(j.Task + ": " + finding)
	}
	return outcome
}

// reviewOnFleet is a turn of which nothing is kept, and that no later run picks up.
func (r *Run) reviewOnFleet(ctx context.Context, j job) (outcome core.Outcome, err error) {
	turn, err := r.describeTurn(j, j.Agent)
	if err == nil {
		outcome, _ = r.remoteTurn(ctx, j, turn, fleet.Drop)
	}
	return outcome, err
}

// remoteTurn runs a turn on the files of the job's desk. End is how to cut it short.
func (r *Run) remoteTurn(ctx context.Context, j job, turn runner.Turn, end fleet.Op) (outcome core.Outcome, d delivery) {
	interrupted := core.Outcome{Ending: core.Interrupted, Error: "the turn was interrupted"}
	job := r.fleetJob(j.ID, cmp.Or(j.Agent, j.it.Turn.Agent))
	err := r.connectFleet(context.WithoutCancel(ctx))
	if err != nil && j.pickedUp {
		r.link.broken.CompareAndSwap(nil, new(fmt.Errorf("%s has a turn on a worker: %w", j.Task, err)))
	}
	if err == nil && !j.pickedUp {
		err = r.postTurn(ctx, j, &job, turn.Request)
	}
	if j.underWay(); err != nil && ctx.Err() != nil {
		return interrupted, d
	} else if err != nil {
		return unstartable(err), d
	}

	outcome = runner.Record(turn, func(log func(agent.Event)) core.Outcome {
		token, seen := 0, 0
		show := func(lease int, window fleet.Window) {
			if lease != token {
				token, seen = lease, 0
			}
			var events []agent.Event
			events, seen = window.After(seen)
			for _, e := range events {
				log(e)
				r.observer.Agent(j.Task, e.Clean())
			}
		}
		d, err = r.await(ctx, j, job, end, func(p fleet.Progress) { show(p.Token, p.Live.Open(r.sealOf(job))) })
		switch {
		case d.Done && d.Outcome != nil:
			show(d.Saved.Token, d.Live)
			if outcome = *d.Outcome; outcome.Ending == core.LoggedOut || outcome.Ending == core.Unstartable {
				outcome.Error = "on the worker " + d.Worker + ": " + outcome.Error
			}
			return outcome
		case d.failure != nil && ctx.Err() == nil:
			return unstartable(d.failure)
		}
		return interrupted
	})
	if d.Done {
		r.replaceLog(turn.Log, d.Log)
	}
	outcome.Usage = outcome.Usage.Plus(d.Spent)
	return outcome, d
}

func (r *Run) postTurn(ctx context.Context, j job, job *fleet.Job, request agent.Request) error {
	fit, err := r.link.screen.fit(j.it.Desk.Base, j.it.Desk.Tree)
	if err != nil {
		return err
	}
	if fit.withheld != nil { // they stay in the desk, since only changes come back
		r.observer.Notice(j.Task + "'s worker does not get what looks like a secret, which stays in the work here: " + fileList(fit.withheld))
	}
	if fit.inHistory != "" {
		r.warnOnce("history", text.Line(fit.inHistory, 200)+" looks like a secret, and is in a commit that "+r.link.depot.Name+" lacks. "+
			"Workers get neither it nor the branch's history. If it may be shared, push the branch.")
	}
	order := r.orderFor(j, fit.base)
	request.Prompt = r.link.masker.Mask(request.Prompt)
	order.Request = request
	return r.post(ctx, job, order, fit.base, fit.files)
}

// layOut makes a worker's changes in the task's desk, on top of any by a person.
// It is safe to repeat.
func (r *Run) layOut(j job, d delivery) error {
	w, err := r.openDesk(r.scope, j.it)
	if w == nil {
		return cmp.Or(err, errors.New("it is gone"))
	}
	defer w.Close()
	here, err := w.Snapshot(r.saving, j.it.Desk.Tree)
	files := d.Files
	if err == nil && here.Tree != d.Given {
		var changes []git.Change
		if changes, err = r.Repo.Changes(d.Given, d.Files); err == nil {
			files, err = r.Repo.Amend(here.Tree, changes)
		}
	}
	if err == nil && files != here.Tree {
		err = w.Lay(r.saving, here.Tree, files)
	}
	for name, said := range map[string]bool{workspace.Outbox: d.Outbox != "", completionFile: d.Final && j.def.round} {
		if file := filepath.Join(w.Path, name); err == nil && said {
			err = errors.Join(os.RemoveAll(file), os.WriteFile(file, []byte(d.Outbox), 0o600))
		}
	}
	return err
}
