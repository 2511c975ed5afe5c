package cli

import (
	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/config"
	"ralph/internal/text"
)

func trustCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "trust",
		Short: "Accept the repository's settings that loosen your own",
		Long: `Accept the settings in ` + config.File + ` that are ignored because they would
loosen your own. It holds for those exact values, in this checkout.
To read them first, run: ralph doctor`,
		Args: command.Takes(0, 0),
	})
	revoke := cmd.Flags().Bool("revoke", false, "take back all that you have accepted in this checkout")
	cmd.RunE = func(*cobra.Command, []string) error {
		p, err := inv.Open()
		if err == nil {
			err = p.RefuseInTurn()
		}
		if err != nil {
			return err
		}
		var cfg config.Config
		if *revoke {
			err = config.Distrust(p.Repo.Checkout, p.Getenv)
		} else if cfg, err = p.LoadConfig(nil); err == nil {
			err = config.Trust(p.Repo.Checkout, p.Getenv, cfg.Ignored)
		}
		switch {
		case err != nil:
			return err
		case inv.JSON:
			return inv.Out.PrintJSON(map[string]any{"accepted": append([]config.Ignored{}, cfg.Ignored...)})
		case *revoke:
			inv.Out.Printf("Nothing is accepted in this checkout now.\n")
		case len(cfg.Ignored) == 0:
			inv.Out.Printf("No setting is ignored, so there is nothing to accept.\n")
		}
		for _, s := range cfg.Ignored {
			inv.Out.Hang("Accepted ", text.Clean(s.Setting))
		}
		return nil
	}
	return cmd
}
