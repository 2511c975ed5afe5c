package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/chat"
	"ralph/internal/repl"
)

func (a *invocation) repl() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repl",
		Short: "Talk to the agent, and see each diff before it is applied",
		Long: `Say what you want, see the diff and whether the checks pass, and then decide.
This is what ` + "`ralph`" + ` alone does in a terminal. Type /help there for the commands.

With piped input, each line is a message, a command or an answer, and the whole
dialogue goes to stdout as plain text.`,
		Example: `  ralph repl --agent codex
  printf '%s\n' 'Add a --quiet flag' y y | ralph repl`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.chat,
	}
	agentFlags(cmd)
	cmd.Flags().StringArray("verify", nil, "a check to run on each proposal: a shell `CMD` (repeatable)")
	return cmd
}

// bare is `ralph` with no command.
func (a *invocation) bare(cmd *cobra.Command, args []string) error {
	if !a.atTerminal() {
		return usagef("with no command, ralph is a conversation and needs a terminal.\nTo pipe lines to it, use: ralph repl")
	}
	return a.chat(cmd, args)
}

func (a *invocation) chat(cmd *cobra.Command, _ []string) error {
	p, err := a.open()
	if err != nil {
		return err
	}
	// SIGINT is the REPL's own, and so is finding that nobody reads its output.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	c, err := chat.Start(ctx, p.Project, overrides(cmd.Flags()))
	if err != nil {
		return err
	}
	switch err := errors.Join(repl.Run(ctx, p, c, os.Stdin, a.out), c.Close()); {
	case ctx.Err() != nil:
		return exitError{code: 128 + int(syscall.SIGTERM)}
	case errors.Is(err, repl.ErrInterrupted):
		return exitError{code: 128 + int(syscall.SIGINT)}
	case err != nil:
		return exitError{exitFailed, err}
	}
	return nil
}
