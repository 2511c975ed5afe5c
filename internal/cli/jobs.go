package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/control"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

func (a *invocation) jobs() *cobra.Command {
	cmd := a.reports(group("jobs", "List, show and cancel jobs", a.jobsShow(), a.jobsCancel(), a.jobsRun()))
	cmd.Long = "List this checkout's jobs, oldest first. A job's id also works in logs, diff,\napprove, reject, undo, task retry and turn send."
	cmd.RunE = func(*cobra.Command, []string) error {
		jobs, err := a.listJobs()
		switch {
		case err != nil:
			return err
		case a.json:
			return a.out.PrintJSON(jobs)
		case len(jobs) == 0:
			a.out.Printf("There are no jobs yet. Start one with: ralph do TEXT\n")
		}
		render.Jobs(a.out, jobs)
		return nil
	}
	return cmd
}

func (a *invocation) listJobs() ([]status.JobStatus, error) {
	p, err := a.open()
	if err != nil {
		return nil, err
	}
	return p.Jobs()
}

// onJob makes a command whose argument is a job.
func (a *invocation) onJob(cmd *cobra.Command, run func(ctx context.Context, p *status.Reader, id string) error) *cobra.Command {
	cmd.Args = takes(1, 1)
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completeJobs(), cobra.ShellCompDirectiveNoFileComp
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := a.open()
		if err != nil {
			return err
		}
		return run(cmd.Context(), p, args[0])
	}
	return cmd
}

func (a *invocation) completeJobs() (ids []cobra.Completion) {
	jobs, _ := a.listJobs() // outside a repository there is nothing to complete
	for _, job := range jobs {
		ids = append(ids, cobra.CompletionWithDesc(job.ID, text.Line(job.Title, 60)))
	}
	return ids
}

func (a *invocation) jobsShow() *cobra.Command {
	cmd := a.reports(&cobra.Command{Use: "show ID", Short: "Show what a job was asked, how it stands, and its answer"})
	return a.onJob(cmd, func(_ context.Context, p *status.Reader, id string) error {
		job, err := p.JobStatus(id)
		if err != nil {
			return err
		} else if a.json {
			return a.out.PrintJSON(job)
		}
		render.Job(a.out, job)
		return nil
	})
}

func (a *invocation) jobsCancel() *cobra.Command {
	cmd := a.reports(&cobra.Command{Use: "cancel ID", Short: "End a job now; its work is kept"})
	return a.onJob(cmd, func(ctx context.Context, p *status.Reader, id string) error {
		if err := control.CancelJob(ctx, p, id); err != nil {
			return err
		}
		job, err := p.JobStatus(id)
		if err != nil {
			return err
		} else if a.json {
			return a.out.PrintJSON(job)
		}
		a.out.Printf("Cancelled %s. Any work is kept; to carry on: ralph task retry %[1]s\n", job.ID)
		return nil
	})
}
