package cli

import (
	"os"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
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
		if err := demo.Create(inv.Dir); err != nil {
			return err
		}
		look := pickLook()
		look.Foreword = "This demo's agent is a shell script, not a model."
		out := inv.Progress()
		out.Hang("", "This demo runs the real engine with a scripted agent: a shell script, not a model. "+
			"It will claim success for work that fails its check, and two of its tasks will conflict.\n")

		p, err := inv.Open()
		if err != nil {
			return err
		}
		// The user's own settings could point the demo at a paid agent or a remote.
		p.Getenv = func(string) string { return "" }
		err = runBuild(cmd.Context(), inv, "", buildOptions{look: look})
		recovery.RemovePool(p.Project)
		out.Printf("\nThe sample repository is yours to look at or delete:\n"+
			"  git -C %s log --stat\n  ralph -C %[1]s logs T2\n", text.Quote(inv.Dir))
		return err
	}
	return cmd
}
