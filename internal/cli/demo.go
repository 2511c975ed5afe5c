package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/show"
	"ralph/internal/demo"
	"ralph/internal/recovery"
	"ralph/internal/text"
)

func demoCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Build a sample project with a scripted agent",
		Long: `Make a small repository in a temporary folder, and run the real engine on it.
The agent is a shell script, so this needs no key and costs nothing.`,
	}
	inv.WithModes(cmd, "demo")
	pickLook := withPlain(inv, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if inv.Dir, err = os.MkdirTemp("", "ralph-demo-"); err != nil {
			return err
		}
		pause := 100 * time.Millisecond
		if inv.Progress().Terminal { // time to read
			pause = 1400 * time.Millisecond
		}
		if err := demo.Create(inv.Dir, pause); err != nil {
			return err
		}
		look := pickLook()
		look.Foreword = "A scripted agent: T2 will lie, T4 will cheat. s tells the story."
		out := inv.Progress()
		out.Hang("", "This demo runs the real engine with a scripted agent: a shell script, not a model. "+
			"It will claim success for work that fails its check, bend a test to make it pass, and run into a conflict.\n")

		p, err := inv.Open()
		if err != nil {
			return err
		}
		// The user's own settings could point the demo at a paid agent or a remote.
		p.Getenv = func(string) string { return "" }
		err = runBuild(cmd.Context(), inv, "", buildOptions{look: look})
		recovery.RemovePool(p.Project)
		if err == nil {
			err = show.DemoEnd(out, p)
		}
		out.Printf("\nThe sample repository is yours to look at or delete:\n  cd %s\n"+
			"  ralph logs T4   # all about the cheat\n  ralph serve     # this run in a browser\n"+
			"\nThen, in a project of your own: ralph init\n", text.Quote(inv.Dir))
		return err
	}
	return cmd
}
