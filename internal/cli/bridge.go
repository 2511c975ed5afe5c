package cli

import (
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/config"
	"ralph/internal/delegate"
	"ralph/internal/proc"
	"ralph/internal/project"
)

func bridgeCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bridge [--project ID] -- COMMAND...",
		Short: "Run another orchestrator, and put its requests to the operator",
		Long: `Run a command. Each INTELLIGENCE_REQUEST line that it prints becomes a request
file, and each answer, error or timeout goes to its stdin as one
INTELLIGENCE_RESPONSE line. Its other output and its exit code pass through.`,
		Example: "  ralph bridge --project shop -- python3 orchestrate.py",
		Args:    command.Takes(1, 1<<20),
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.String("project", "", "keep requests in workspaces/`ID`/ (default: this folder's name)")
	flags.String("timeout", "", "wait this `LONG` for each answer (default 600s)")
	cmd.RunE = func(cmd *cobra.Command, argv []string) error {
		box, err := openInbox(inv)
		if err != nil {
			return err
		}
		given := config.Overrides{}
		for _, name := range []string{"project", "timeout"} {
			if flags.Changed(name) {
				given["delegation."+name], _ = flags.GetString(name)
			}
		}
		cfg, err := config.Load(box.Top, os.Getenv, given)
		if err != nil {
			return err
		}
		folder := project.RequestFolder(box.Top, cfg)
		box.Sweep(folder)

		signals := proc.CatchEnd(syscall.SIGQUIT)
		st, err := delegate.Bridge{
			Folder: folder, Timeout: cfg.Delegation.Timeout, Dir: inv.Abs("."), Stdout: inv.Out, Stderr: os.Stderr,
			Signals: signals, Notice: func(words string) { inv.Caution(words) },
		}.Run(cmd.Context(), argv)
		if err != nil {
			return err
		}
		return exit.Silently(proc.ExitOf(st).Code)
	}
	return cmd
}
