// Package fleetcli is the command line of ralph-fleet.
package fleetcli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"ralph/internal/fleet"
	"ralph/internal/fleet/temporal"
	"ralph/internal/text"
	"ralph/internal/version"
)

const exitNotReady = 2

// Main runs a command line and returns its exit code.
func Main(args []string) int {
	root := Commands()
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", fleet.Program, text.Clean(err.Error()))
		return exitNotReady
	}
	return 0
}

// Commands returns ralph-fleet's commands.
func Commands() *cobra.Command {
	root := &cobra.Command{
		Use: fleet.Program, Short: "Run ralph's turns and checks on many machines, through Temporal",
		Version: fmt.Sprintf("%s (protocol %d)", version.String(), fleet.Protocol), SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(workerCommand(), bridgeCommand())
	return root
}

func hostname() string {
	if name, err := os.Hostname(); err == nil {
		return name
	}
	return "unnamed"
}

func bridgeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "bridge", Short: "Serve one build over stdio; ralph starts this itself", Hidden: true, Args: cobra.NoArgs,
	}
	queue := cmd.Flags().String("queue", "", "the fleet's name")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return temporal.ServeBridge(cmd.Context(), *queue, "build@"+hostname(), os.Stdin, os.Stdout)
	}
	return cmd
}
