// Package fleetcli is the command line of ralph-fleet.
package fleetcli

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/fleet"
	"ralph/internal/fleet/temporal"
	"ralph/internal/proc"
	"ralph/internal/project"
	"ralph/internal/text"
	"ralph/internal/version"
	"ralph/internal/worker"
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

type workerOptions struct {
	dir, name         string
	agents            []string
	slots, checkSlots int
}

func workerCommand() *cobra.Command {
	var o workerOptions
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Take turns and checks from builds of this repository",
		Long: `Take turns and checks from builds that have runner = "temporal".

Run it in a clone of the repository. It finds the server by TEMPORAL_ADDRESS,
TEMPORAL_NAMESPACE, TEMPORAL_API_KEY and TEMPORAL_TLS_*, or in temporal.toml.
Whoever can write to its task queues can run commands on this machine.

Ctrl-C lets running jobs finish. A second one, or SIGTERM, saves their work and
hands them to other workers.`,
		Example: "  ralph-fleet worker --agent claude --slots 4",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.dir, "directory", "C", ".", "work in the clone at `DIR`")
	flags.StringVar(&o.name, "name", hostname(), "the `NAME` that builds show")
	flags.Lookup("name").DefValue = "the host's name"
	flags.StringSliceVar(&o.agents, "agent", nil, "offer the agent `NAME` (default: all that are here)")
	flags.IntVar(&o.slots, "slots", 3, "run `N` turns at once, over all agents")
	flags.IntVar(&o.checkSlots, "check-slots", -1, "run `N` checks at once")
	flags.Lookup("check-slots").DefValue = "as many as --slots"
	return cmd
}

func (o workerOptions) run(ctx context.Context) error {
	if o.checkSlots == -1 {
		o.checkSlots = o.slots
	}
	if o.slots < 0 || o.checkSlots < 0 || o.slots+o.checkSlots == 0 {
		return errors.New("--slots and --check-slots must be 0 or more, and one of them above 0")
	}
	if o.name == "" || o.name != text.Line(o.name, 60) {
		return errors.New("--name must be one line of 1 to 60 characters")
	}
	p, err := project.Open(o.dir)
	if err != nil {
		return err
	}
	defer p.Close()
	lines := log.New(os.Stderr, "", log.Ltime)
	say := func(format string, args ...any) { lines.Print(text.Clean(fmt.Sprintf(format, args...))) }
	worker, err := worker.New(p, o.name, o.agents, o.slots+o.checkSlots, say)
	if err != nil {
		return err
	}
	if o.slots > 0 && len(worker.Agents) == 0 {
		return errors.New("no agent is installed or defined here; add one, or run only checks: --slots 0 --check-slots N")
	}
	offer := fleet.Offer{Name: o.name, Agents: worker.Agents, Slots: o.slots, CheckSlots: o.checkSlots}
	conn, err := temporal.Connect(ctx, worker.Queue, offer)
	if err != nil {
		return err
	}
	defer conn.Close()
	// These would let an agent write to the queues.
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TEMPORAL_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	if err != nil {
		return err
	}

	ctx, stop := catchSignals(ctx, say)
	go worker.Tidy(ctx)
	say("%s serves %s on Temporal at %s", o.name, worker.Queue, conn.Server)
	say("ready for %s", offer.Capacity())
	(&temporal.Worker{Do: worker.Do, Say: say}).Serve(ctx, stop, conn)
	return nil
}

// catchSignals returns a channel that closes on the first Ctrl-C, and a context
// that ends on the second, or on SIGTERM or SIGHUP.
func catchSignals(ctx context.Context, say func(string, ...any)) (context.Context, <-chan struct{}) {
	caught := proc.CatchEnd()
	ctx, leave := context.WithCancel(ctx)
	stop := make(chan struct{})
	go func() {
		defer leave()
		if <-caught == os.Interrupt {
			say("letting running jobs finish (Ctrl-C again hands them back)")
			close(stop)
			<-caught
		}
		say("handing running jobs back")
	}()
	return ctx, stop
}
