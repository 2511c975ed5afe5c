package cli

import (
	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/mcp"
	"ralph/internal/version"
)

func mcpCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve ralph's tools to an agent, over MCP on stdin and stdout",
		Long: `Serve the Model Context Protocol on stdin and stdout, so that an agent can start
a build and be its operator. "ralph init --mcp" registers this in .mcp.json.`,
		Args: command.Takes(0, 0),
	}
	allowApprove := cmd.Flags().Bool("allow-approve", false, "let the agent approve work that waits at a gate")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := inv.Open()
		if err != nil {
			return err
		}
		return mcp.Serve(cmd.Context(), p, version.String(), *allowApprove)
	}
	return cmd
}
