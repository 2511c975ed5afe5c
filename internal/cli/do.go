package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/launch"
	"ralph/internal/project"
	"ralph/internal/status"
)

func doCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "do TEXT",
		Short: "Run one job with no plan, and land it as a verified commit",
		Long: `Give one task to an agent in its own workspace, check the work, and land it as a
commit. Jobs can run together, and beside a build. A TEXT of - reads stdin.`,
		Example: `  ralph do "Add a --quiet flag"
  ralph do --detach "Port the tests to the new fixtures"
  ralph do --headless - <bug-report.txt`,
		Args:              command.Takes(1, 1<<10),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	pickMode, flags := inv.WithModes(cmd, "do"), cmd.Flags()
	command.AgentFlags(cmd)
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
		words, err := messageOf(args)
		if err != nil {
			return err
		}
		p, err := inv.Open()
		if err != nil {
			return err
		}
		run, err := app.Job(p.Project, words, project.Flags{Config: command.Overrides(flags), NoVerify: *noVerify})
		switch {
		case err != nil:
			return err
		case !*detach && !launch.HandsOff(inv, run.Terms):
			return launch.Job(cmd.Context(), inv, run)
		}
		return launch.DetachJob(inv, run)
	}
	return cmd
}

// jobsRunCmd is what a detached job's process runs.
func jobsRunCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "run ID", Hidden: true}
	return onJob(inv, cmd, func(ctx context.Context, p *status.Reader, id string) error {
		job, err := p.Job(id)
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
