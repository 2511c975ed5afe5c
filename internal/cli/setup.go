package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/config"
	"ralph/internal/recovery"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/version"
)

func cleanCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "clean",
		Short: "Remove idle workspaces, and the refs and logs of landed tasks",
		Long: `Remove idle workspaces, and the refs and logs of tasks that have landed.
Work that has not landed is always kept, and a running build is not disturbed.`,
	})
	return command.OnProject(inv, cmd, func(ctx context.Context, p *status.Reader, _ []string) error {
		cleaned, err := recovery.Clean(ctx, p.Project)
		return inv.Reply(cleaned, err, func() {
			inv.Out.Printf("Removed %s, %s and %s.\n",
				text.Count(cleaned.Workspaces, "workspace"), text.Count(cleaned.Refs, "ref"), text.Count(cleaned.Logs, "log"))
			for _, kept := range cleaned.Kept {
				inv.Out.Hang("Kept ", text.Clean(kept))
			}
		})
	})
}

func versionCmd(inv *command.Invocation) *cobra.Command {
	return inv.WithJSON(&cobra.Command{
		Use:   "version",
		Short: "Print ralph's version",
		RunE: func(*cobra.Command, []string) error {
			v := version.String()
			return inv.Reply(map[string]string{"version": v}, nil, func() { inv.Out.Printf("ralph %s\n", v) })
		},
	})
}

func trustCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "trust",
		Short: "Accept the repository's settings that loosen your own",
		Long: `Accept the settings in ` + config.File + ` that are ignored because they would
loosen your own. It holds for those exact values, in this checkout.
To read them first, run: ralph doctor

Those are a weaker sandbox, more sandbox_paths or pass_env, a shared workspace,
a forge.url on another host than the remote's, and codex's path or args where it
would run outside the sandbox.

Once you have set them yourself, so are looser values of max_cost_usd, reserve,
best_of, permissions (or an agent's args), approval, guard, review, fetch_work,
fleet.remote, push, push_work and push_specs. With push = false, the repository
can turn on none of those three, nor a fleet.`,
	})
	revoke := cmd.Flags().Bool("revoke", false, "take back all that you have accepted in this checkout")
	return command.OnProject(inv, cmd, func(_ context.Context, p *status.Reader, _ []string) (err error) {
		if err := p.RefuseInTurn(); err != nil {
			return err
		}
		var cfg config.Config
		if *revoke {
			err = config.Distrust(p.Repo.Checkout, p.Getenv)
		} else if cfg, err = p.LoadConfig(nil); err == nil {
			err = config.Trust(p.Repo.Checkout, p.Getenv, cfg.Ignored)
		}
		return inv.Reply(map[string]any{"accepted": append([]config.Ignored{}, cfg.Ignored...)}, err, func() {
			if *revoke {
				inv.Out.Printf("Nothing is accepted in this checkout now.\n")
			} else if len(cfg.Ignored) == 0 {
				inv.Out.Printf("No setting is ignored, so there is nothing to accept.\n")
			}
			for _, s := range cfg.Ignored {
				inv.Out.Hang("Accepted ", text.Clean(s.Setting))
			}
		})
	})
}
