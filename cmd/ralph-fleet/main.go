// Command ralph-fleet runs ralph's turns and checks on other machines, through Temporal.
package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"ralph/internal/fleet"
	"ralph/internal/fleet/temporal"
	"ralph/internal/proc"
	"ralph/internal/text"
)

const exitNotReady = 2

func main() {
	proc.Main()
	root := &cobra.Command{
		Use: fleet.Program, Short: "Run ralph's turns and checks on many machines, through Temporal",
		Version: version(), SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(workerCommand(), bridgeCommand())
	if err := root.Execute(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", fleet.Program, text.Clean(err.Error()))
		os.Exit(exitNotReady)
	}
}

func version() string {
	release := "v0.0.0-dev"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		release = info.Main.Version
	}
	return fmt.Sprintf("%s (protocol %d)", release, fleet.Protocol)
}

func hostname() string {
	if name, err := os.Hostname(); err == nil {
		return name
	}
	return "unnamed"
}

func bridgeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "bridge", Short: "Serve one build over stdio; ralph starts this itself", Hidden: true, Args: cobra.NoArgs}
	queue := cmd.Flags().String("queue", "", "the fleet's name")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return temporal.ServeBridge(cmd.Context(), *queue, "build@"+hostname(), os.Stdin, os.Stdout)
	}
	return cmd
}
