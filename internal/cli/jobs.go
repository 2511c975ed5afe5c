package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/control"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

func jobsCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(group("jobs", "List, show and cancel jobs", jobsShowCmd(inv), jobsCancelCmd(inv), jobsRunCmd(inv)))
	cmd.Long = `List this checkout's jobs, oldest first. A job's id also works in logs, diff,
approve, reject, undo, task retry and turn send.`
	cmd.RunE = func(*cobra.Command, []string) error {
		jobs, err := listJobs(inv)
		switch {
		case err != nil:
			return err
		case inv.JSON:
			return inv.Out.PrintJSON(jobs)
		case len(jobs) == 0:
			inv.Out.Printf("There are no jobs yet. Start one with: ralph do TEXT\n")
		}
		render.Jobs(inv.Out, jobs)
		return nil
	}
	return cmd
}

func listJobs(inv *command.Invocation) ([]status.JobStatus, error) {
	p, err := inv.Open()
	if err != nil {
		return nil, err
	}
	return p.Jobs()
}

type jobAction func(ctx context.Context, p *status.Reader, id string) error

// onJob makes a command whose argument is a job.
func onJob(inv *command.Invocation, cmd *cobra.Command, run jobAction) *cobra.Command {
	cmd.Args = command.Takes(1, 1)
	cmd.ValidArgsFunction = command.CompleteFirst(func() []cobra.Completion { return completeJobs(inv) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := inv.Open()
		if err != nil {
			return err
		}
		return run(cmd.Context(), p, args[0])
	}
	return cmd
}

func completeJobs(inv *command.Invocation) (ids []cobra.Completion) {
	jobs, _ := listJobs(inv) // outside a repository there is nothing to complete
	for _, job := range jobs {
		ids = append(ids, cobra.CompletionWithDesc(job.ID, text.Line(job.Title, 60)))
	}
	return ids
}

func jobsShowCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{Use: "show ID", Short: "Show what a job was asked, how it stands, and its answer"})
	return onJob(inv, cmd, func(_ context.Context, p *status.Reader, id string) error {
		job, err := p.JobStatus(id)
		if err != nil {
			return err
		} else if inv.JSON {
			return inv.Out.PrintJSON(job)
		}
		render.Job(inv.Out, job)
		return nil
	})
}

func jobsCancelCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{Use: "cancel ID", Short: "End a job now; its work is kept"})
	return onJob(inv, cmd, func(ctx context.Context, p *status.Reader, id string) error {
		if err := control.CancelJob(ctx, p, id); err != nil {
			return err
		}
		job, err := p.JobStatus(id)
		if err != nil {
			return err
		} else if inv.JSON {
			return inv.Out.PrintJSON(job)
		}
		inv.Out.Printf("Cancelled %s. Any work is kept; to carry on: ralph task retry %[1]s\n", job.ID)
		return nil
	})
}
