package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/launch"
	"ralph/internal/control"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/status"
)

func doCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "do TEXT",
		Short: "Run one job with no plan, and land it as a verified commit",
		Long: `Give one task to an agent in its own workspace, check the work, and land it as a
commit. Jobs can run together, and beside a build. A TEXT of - reads stdin.

A job starts from the branch's last commit, so it does not see uncommitted work.
Its id is job-N, and the first line of TEXT gives the commit's subject.`,
		Example: `  ralph do "Add a --quiet flag"
  ralph do --detach "Port the tests to the new fixtures"
  ralph do --headless - <bug-report.txt`,
		Args:              command.Takes(1, 1<<10),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	pickMode := inv.WithModes(cmd, "do")
	command.AgentFlags(cmd)
	flags := cmd.Flags()
	flags.StringArray("verify", nil, "a shell `CMD` that the work must pass (repeatable)")
	noVerify := flags.Bool("no-verify", false, "run none of the project's checks")
	flags.Int("max-attempts", 0, "give up after `N` attempts (default 3)")
	flags.String("branch", "", "land on the branch `NAME`, made from HEAD if new")
	detach := flags.Bool("detach", false, "go on in the background, outliving this terminal")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inv.Headless = inv.Headless || inv.JSON
		if _, err := pickMode("do"); err != nil {
			return err
		}
		if *noVerify && flags.Changed("verify") {
			return errVerifyOrNot
		}
		words, err := command.Message(args)
		if err != nil {
			return err
		}
		p, err := inv.Open()
		if err != nil {
			return err
		}
		run, err := app.Job(p.Project, words, project.Flags{Config: command.Overrides(flags), NoVerify: *noVerify})
		if err != nil {
			return err
		}
		if *detach || launch.HandsOff(inv, run.Terms) {
			return launch.DetachJob(inv, run)
		}
		return launch.Job(cmd.Context(), inv, run)
	}
	return cmd
}

// jobsRunCmd is what a detached job's process runs.
func jobsRunCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "run ID", Hidden: true}
	return onJob(inv, cmd, func(ctx context.Context, p *status.Reader, args []string) error {
		job, err := p.Job(args[0])
		if err != nil {
			return err
		}
		run, err := app.ResumeJob(job)
		if err != nil {
			return err
		}
		run.Wait = inv.Began != nil && !run.Detected()
		return launch.Job(ctx, inv, run)
	})
}

func jobsCmd(inv *command.Invocation) *cobra.Command {
	cmd := command.Group("jobs", "List, show and cancel jobs", jobsShowCmd(inv), jobsCancelCmd(inv), jobsRunCmd(inv))
	inv.WithJSON(cmd)
	cmd.Long = `List this checkout's jobs, oldest first. A job's id also works in tell, logs,
diff, verify, approve, reject, undo, attach, task retry and turn send. If a plan
has a task job-N too, write job:N for the job.

"task retry" carries on with one that is failed, interrupted or cancelled.`
	return command.OnProject(inv, cmd, func(_ context.Context, p *status.Reader, _ []string) error {
		jobs, err := p.Jobs()
		return inv.Reply(jobs, err, func() {
			if len(jobs) == 0 {
				inv.Out.Printf("There are no jobs yet. Start one with: ralph do TEXT\n")
			}
			render.Jobs(inv.Out, jobs)
		})
	})
}

// onJob makes a command whose argument is a job.
func onJob(inv *command.Invocation, cmd *cobra.Command, run command.ProjectAction) *cobra.Command {
	cmd.ValidArgsFunction = command.CompleteFirst(inv.CompleteJobs)
	return command.OnProject(inv, cmd, run)
}

func jobsShowCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{Use: "show ID", Short: "Show what a job was asked, how it stands, and its answer"})
	return onJob(inv, cmd, func(_ context.Context, p *status.Reader, args []string) error {
		job, err := p.JobStatus(args[0])
		return inv.Reply(job, err, func() { render.Job(inv.Out, job) })
	})
}

func jobsCancelCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{Use: "cancel ID", Short: "End a job now; its work is kept"})
	return onJob(inv, cmd, func(ctx context.Context, p *status.Reader, args []string) error {
		if err := control.CancelJob(ctx, p, args[0]); err != nil {
			return err
		}
		job, err := p.JobStatus(args[0])
		return inv.Reply(job, err, func() {
			inv.Out.Printf("Cancelled %s. Any work is kept; to carry on: ralph task retry %[1]s\n", job.ID)
		})
	})
}
