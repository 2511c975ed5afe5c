package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/chat"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/repl"
)

func replCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repl",
		Short: "Talk to the agent, and see each diff before it is applied",
		Long: `Say what you want, see the diff and whether the checks pass, and then decide.
This is what ` + "`ralph`" + ` alone does in a terminal. Type /help there for the commands.

With piped input, each line is a message, a command or an answer, and the whole
dialogue goes to stdout as plain text. It exits 0 whatever became of the tasks;
for an exit code that judges the work, use "ralph do".`,
		Example: `  ralph repl --agent codex
  printf '%s\n' 'Add a --quiet flag' y y | ralph repl`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return converse(inv, cmd) },
	}
	command.AgentFlags(cmd)
	cmd.Flags().StringArray("verify", nil, "a check to run on each proposal: a shell `CMD` (repeatable)")
	return cmd
}

func converse(inv *command.Invocation, cmd *cobra.Command) error {
	p, err := inv.Open()
	if err != nil {
		return err
	}
	// SIGINT is the REPL's own, and so is finding that nobody reads its output.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	c, err := chat.Start(ctx, p.Project, command.Overrides(cmd.Flags()))
	if err != nil {
		return err
	}
	switch err := errors.Join(repl.Run(ctx, p, c, os.Stdin, inv.Out), c.Close()); {
	case ctx.Err() != nil:
		return exit.Silently(exit.Terminated)
	case errors.Is(err, repl.ErrInterrupted):
		return exit.Silently(exit.Interrupted)
	case err != nil:
		return exit.With(exit.Failed, err)
	}
	return nil
}
