package cli

import (
	"os"

	"github.com/spf13/cobra"

	"ralph/internal/demo"
	"ralph/internal/recovery"
	"ralph/internal/text"
)

func (a *invocation) demo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Build a sample project with a scripted agent",
		Long: `Make a small repository in a temporary folder, and run the real engine on it.
The agent is a shell script, so this needs no key and costs nothing.`,
		Args: takes(0, 0),
	}
	a.withModes(cmd, "demo")
	pickLook := a.withPlain(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if a.dir, err = os.MkdirTemp("", "ralph-demo-"); err != nil {
			return err
		}
		if err := demo.Create(a.dir); err != nil {
			return err
		}
		pickLook()
		a.foreword = "This demo's agent is a shell script, not a model."
		out := a.progressStream()
		out.Hang("", "This demo runs the real engine with a scripted agent: a shell script, not a model. "+
			"It will claim success for work that fails its check, and two of its tasks will conflict.\n")

		p, err := a.open()
		if err != nil {
			return err
		}
		// The user's own settings could point the demo at a paid agent or a remote.
		p.Getenv = func(string) string { return "" }
		err = a.runBuild(cmd.Context(), "", buildOptions{})
		recovery.RemovePool(p.Project)
		out.Printf("\nThe sample repository is yours to look at or delete:\n  git -C %s log --stat\n  ralph -C %[1]s logs T2\n", text.Quote(a.dir))
		return err
	}
	return cmd
}
