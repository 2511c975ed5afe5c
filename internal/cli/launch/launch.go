// Package launch carries out a run for a command, in view or in the background, and gives it its exit code.
package launch

import (
	"context"
	"errors"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/show"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/tui"
)

// Look is how a run is shown.
type Look struct {
	Dashboard bool   // if the terminal allows
	Foreword  string // printed before the run, and so to be repeated in its dashboard
}

// Build runs a plan or the classic loop, and sums it up.
func Build(ctx context.Context, inv *command.Invocation, run *app.Run, look Look) error {
	report, err := Execute(ctx, inv, run, "Building "+run.Plan, look)
	if err != nil {
		return err
	}
	o := outcomeOf(report, &inv.Signals)
	summary, stuck := show.Summary(inv.Progress(), report)
	o.answer(inv, command.Answer{
		Session: &report.ID, Result: summary, Cost: report.Usage.Cost,
		Counts: &report.Status.Counts, Tasks: report.Status.Tasks,
	}, firstReason(stuck))
	endedEarly := report.Stop != nil || o.code == exit.Limit
	tasksSayWhy := o.code == exit.Waiting || !endedEarly
	return o.err(tasksSayWhy && report.Push == nil)
}

// Job runs a job, and says how it stands.
func Job(ctx context.Context, inv *command.Invocation, run *app.Run) error {
	report, err := Execute(ctx, inv, run, "Running "+run.Plan, Look{})
	if err != nil {
		return err
	}
	job, err := inv.Project.JobStatus(run.Plan)
	if err != nil {
		return exit.With(exit.Failed, err)
	}
	inv.Progress().Printf("\n")
	render.Jobs(inv.Progress(), []status.JobStatus{job})

	o := outcomeOf(report, &inv.Signals)
	o.answer(inv, command.Answer{
		Session: &job.ID, Result: job.Answer, Cost: job.Cost,
		Counts: &report.Status.Counts, Tasks: []status.TaskStatus{job.TaskStatus},
	}, job.Reason)
	return o.err(report.Push == nil)
}

// Execute starts a run and shows it until it ends.
func Execute(ctx context.Context, inv *command.Invocation, run *app.Run, title string, look Look) (app.Report, error) {
	run.Began = inv.Began
	if inv.Began != nil { // a detached run's output is a log for people
		inv.Headless = false
	}
	if err := meetOperator(inv, run, title); err != nil {
		return app.Report{}, err
	}
	ctx, stop := inv.Signals.Catch(ctx)
	defer run.Close()
	if err := start(ctx, stop, inv, run); err != nil {
		return app.Report{}, err
	}
	out := inv.Progress()
	out.Printf("%s", show.Terms(out, title, run.Terms))
	inv.Caution(run.Warnings...)
	live, backlog := out.Unblocking()
	observer := show.NewProgress(live, run.Wait)
	closeDashboard := func() {}
	if look.Dashboard && out == inv.Out && tui.Fits(out) {
		observer, closeDashboard = showDashboard(ctx, inv, run, live, look.Foreword)
	}
	report, err := run.Execute(ctx, stop, observer)
	_ = run.Close() // the kernel would do as much at exit
	inv.Signals.LeaveSoon(ctx)
	closeDashboard()
	backlog.Drain()
	if err != nil {
		return report, exit.With(exit.Failed, err)
	}
	return report, nil
}

// start readies a run. If that has to wait out an outage, which could last, one Ctrl-C is enough to end it.
func start(ctx context.Context, stop <-chan struct{}, inv *command.Invocation, run *app.Run) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	run.Tell = func(words string) {
		inv.Caution(words)
		go func() {
			select {
			case <-stop:
				cancel()
			case <-ctx.Done():
			}
		}()
	}
	err := run.Start(ctx)
	if err != nil && ctx.Err() != nil { // whatever failed was only cut short
		return errors.New("interrupted before any work began")
	}
	return err
}
