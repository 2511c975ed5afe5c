package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/show"
	"ralph/internal/project"
	"ralph/internal/status"
	"ralph/internal/text"
)

func auditCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "audit RANGE",
		Short: "Judge existing commits: do their tests prove them, and what was weakened?",
		Long: `Judge each commit of a range, as git log takes it, the way that a build judges
an agent's work. It needs no plan, agent or key, and leaves your checkout alone.

Where a commit changes tests, your checks are run in a workspace: its tests on
the code from before it, and the earlier tests on its code.

It exits 1 if any commit changes what tests expect, or has a finding of the guard.`,
		Example: `  ralph audit main..agent-branch
  ralph audit HEAD~20.. --verify 'make test' --json`,
	})
	cmd.Flags().StringArray("verify", nil, "a check that runs the tests: a shell `CMD` (repeatable)")
	return command.OnProject(inv, cmd, func(ctx context.Context, p *status.Reader, args []string) error {
		ctx, cancel := inv.Signals.CatchAny(ctx)
		defer cancel()
		audit, err := app.NewAudit(p.Project, args[0], project.Flags{Config: command.Overrides(cmd.Flags())})
		if err != nil {
			return err
		}
		inv.Caution(audit.Warnings...)
		if !inv.JSON && len(audit.Checks) > 0 {
			inv.Err.Hang("", text.Clean(fmt.Sprintf("Judging %s with: %s",
				text.Count(audit.Size(), "commit"), strings.Join(audit.Checks, "; "))))
		}
		audit.OnSetup(func(setup string) { inv.Err.Hang("", text.Clean("Setting up a workspace: "+setup)) })
		commits := []app.Audited{}
		err = audit.Run(ctx, func(c app.Audited) {
			commits = append(commits, c)
			if !inv.JSON {
				show.Audited(inv.Out, c)
			}
		})
		if ctx.Err() != nil {
			return exit.With(exit.Interrupted, fmt.Errorf("interrupted after %s", text.Count(len(commits), "commit")))
		}
		result := map[string]any{"checks": audit.Checks, "commits": commits}
		if err := inv.Reply(result, err, func() { show.AuditSummary(inv.Out, commits) }); err != nil {
			return err
		}
		if slices.ContainsFunc(commits, app.Audited.Fails) {
			return exit.Silently(exit.Failed)
		}
		return nil
	})
}
