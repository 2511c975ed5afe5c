package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/status"
)

func (a *invocation) do() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "do TEXT",
		Short: "Run one job with no plan, and land it as a verified commit",
		Long: `Give one task to an agent in its own workspace, check the work, and land it as a
commit. Jobs can run together, and beside a build. A TEXT of - reads stdin.`,
		Example: `  ralph do "Add a --quiet flag"
  ralph do --detach "Port the tests to the new fixtures"
  ralph do --headless - <bug-report.txt`,
		Args:              takes(1, 1<<10),
		ValidArgsFunction: cobra.NoFileCompletions,
	})
	pickMode, flags := a.withModes(cmd, "do"), cmd.Flags()
	agentFlags(cmd)
	flags.StringArray("verify", nil, "a shell `CMD` that the work must pass (repeatable)")
	noVerify := flags.Bool("no-verify", false, "run none of the project's checks")
	flags.Int("max-attempts", 0, "give up after `N` attempts (default 3)")
	flags.String("branch", "", "land on the branch `NAME`, made from HEAD if new")
	detach := flags.Bool("detach", false, "go on in the background, outliving this terminal")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.headless = a.headless || a.json
		if _, err := pickMode("do"); err != nil {
			return err
		}
		if *noVerify && flags.Changed("verify") {
			return usagef("--verify and --no-verify contradict each other; give one")
		}
		words, err := messageOf(args)
		if err != nil {
			return err
		}
		p, err := a.open()
		if err != nil {
			return err
		}
		run, err := app.Job(p.Project, words, project.Flags{Config: overrides(flags), NoVerify: *noVerify})
		switch {
		case err != nil:
			return err
		case !*detach && !a.handsOff(run.Terms):
			return a.runJob(cmd.Context(), run)
		}
		if err := p.DetachJob(run.Plan); err != nil {
			return failedToDetach(err)
		}
		a.leave(run.Terms, &run.Plan, fmt.Sprintf("%s goes on in the background.\nWatch it:  ralph logs %[1]s -f\nCancel it: ralph jobs cancel %[1]s", run.Plan))
		return nil
	}
	return cmd
}

// jobsRun is what a detached job's process runs.
func (a *invocation) jobsRun() *cobra.Command {
	return a.onJob(&cobra.Command{Use: "run ID", Hidden: true}, func(ctx context.Context, p *status.Reader, id string) error {
		job, err := p.Job(id)
		if err != nil {
			return err
		}
		run, err := app.ResumeJob(job)
		if err != nil {
			return err
		}
		run.Wait = a.began != nil && !run.Detected()
		return a.runJob(ctx, run)
	})
}

func (a *invocation) runJob(ctx context.Context, run *app.Run) error {
	report, err := a.execute(ctx, run, "Running "+run.Plan)
	if err != nil {
		return err
	}
	job, err := a.project.JobStatus(run.Plan)
	if err != nil {
		return exitError{exitFailed, err}
	}
	out := a.progressStream()
	out.Printf("\n")
	render.Jobs(out, []status.JobStatus{job})

	code, problem := a.verdict(report)
	if a.headless {
		h := headless{OK: code == exitOK, Session: &job.ID, Result: job.Answer, Cost: job.Cost, Counts: &report.Status.Counts, Tasks: []status.TaskStatus{job.TaskStatus}}
		if !h.OK {
			h.Error = new(strings.TrimSpace(problem + "\n" + job.Reason))
		}
		a.answer(h)
	}
	switch {
	case code == exitOK:
		return nil
	case report.Push != nil:
		return exitError{code, errors.New(problem)}
	}
	return exitError{code: code} // its row has said why
}
