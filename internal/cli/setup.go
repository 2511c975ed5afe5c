package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/config"
	"ralph/internal/control"
	"ralph/internal/git"
	"ralph/internal/recovery"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/version"
)

func initCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "init",
		Short: "Write " + config.File + " with the agent and checks that it finds",
	})
	agentName := cmd.Flags().String("agent", "", "the agent's `NAME` (default: the one installed)")
	mcp := cmd.Flags().Bool("mcp", false, "also register ralph's MCP server in "+control.MCPFile)
	yes := cmd.Flags().BoolP("yes", "y", false, "make the repository and its first commit, if need be, without asking")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := openOrCreate(inv, *yes)
		if err != nil {
			return err
		}
		registered := false
		if *mcp {
			if registered, err = control.RegisterMCP(p.Project); err != nil {
				return err
			}
		}
		written, err := control.Init(p.Project, *agentName, *mcp)
		if err != nil {
			return err
		}
		findings := app.Doctor(cmd.Context(), p.Project)
		if inv.JSON {
			return inv.Out.PrintJSON(map[string]any{
				"config": config.File, "written": written, "mcp_written": registered, "findings": findings,
			})
		}
		if registered {
			inv.Out.Printf("Registered ralph in %s; restart your agent to load it.\n", control.MCPFile)
		} else if *mcp {
			inv.Out.Printf("%s has ralph already, and was left as it is.\n", control.MCPFile)
		}
		if _, err := exec.LookPath("ralph"); *mcp && err != nil {
			inv.Warn("ralph is not on the PATH, where your agent will look for it")
		}
		if written {
			inv.Out.Printf("Wrote %s.\n\n", config.File)
		} else {
			inv.Out.Printf("%s is there already, and was left as it is.\n\n", config.File)
		}
		printFindings(inv.Out, findings)
		if healthy(findings) {
			inv.Out.Printf("\nNext: %s\n", status.GoalCommand)
		} else {
			inv.Out.Printf("\nNext: mend what is marked FAIL, then: ralph doctor\n")
		}
		return nil
	}
	return cmd
}

// openOrCreate opens the project, after offering to make the repository and its
// first commit if it lacks either.
func openOrCreate(inv *command.Invocation, yes bool) (*status.Reader, error) {
	p, err := inv.Open()
	offer := "This is not a git repository. Make it one, and commit its files?"
	if err == nil {
		if head, err := p.Repo.Resolve("HEAD"); err != nil || head != "" {
			return p, err
		}
		offer = "This repository has no commit. Commit its files?"
	} else if !errors.Is(err, git.ErrNoRepository) {
		return nil, err
	}
	if !yes {
		inv.Err.Printf("%s [y/n] ", offer)
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		if !strings.HasSuffix(answer, "\n") {
			inv.Err.Printf("\n")
		}
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
			return nil, errors.New("ralph needs a git repository with a commit; to make that: ralph init --yes, or: git init")
		}
	}
	if err := git.CommitFirst(inv.Abs("."), "First commit"); err != nil {
		return nil, err
	}
	return inv.Open()
}

func cleanCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "clean",
		Short: "Remove idle workspaces, and the refs and logs of landed tasks",
		Long: `Remove idle workspaces, and the refs and logs of tasks that have landed.
Work that has not landed is always kept, and a running build is not disturbed.`,
	})
	return onProject(inv, cmd, func(ctx context.Context, p *status.Reader, _ []string) error {
		cleaned, err := recovery.Clean(ctx, p.Project)
		return reply(inv, cleaned, err, func() {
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
			return reply(inv, map[string]string{"version": v}, nil, func() { inv.Out.Printf("ralph %s\n", v) })
		},
	})
}

func doctorCmd(inv *command.Invocation) *cobra.Command {
	return inv.WithJSON(&cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine and repository are ready for a build",
		Long: `Check the machine and the repository, then run setup and the checks in a fresh
workspace, as a build would. No agent is started.`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd.Context(), inv) },
	})
}

func runDoctor(ctx context.Context, inv *command.Invocation) (err error) {
	var findings []app.Diagnosis
	note := func(more ...app.Diagnosis) { // at once, since the trial may take minutes
		if findings = append(findings, more...); !inv.JSON {
			printFindings(inv.Out, more)
		}
	}
	if p, err := inv.Open(); err != nil {
		note(app.Diagnosis{Name: "repository", Detail: err.Error()})
	} else {
		ctx, stop := inv.Signals.Catch(ctx)
		note(app.Doctor(ctx, p.Project)...)
		if !slices.ContainsFunc(findings, barsTrial) {
			if !inv.JSON {
				inv.Err.Hang("...   trial     ", "running setup and the checks in a fresh workspace")
			}
			trial := app.Trial(ctx, p.Project, stop)
			if inv.Signals.Code(exit.OK) != exit.OK {
				return errors.New("the trial was interrupted")
			}
			note(trial)
		}
	}
	if inv.JSON {
		err = inv.Out.PrintJSON(map[string]any{"ok": healthy(findings), "findings": findings})
	}
	if !healthy(findings) {
		return errors.New("not ready for a build: mend what is marked FAIL")
	}
	return err
}

// barsTrial is true of any fleet, whose tools are on its workers.
func barsTrial(f app.Diagnosis) bool {
	return f.Name == "fleet" || !f.OK && f.Name != "agent" && f.Name != "hooks" && f.Name != "push"
}

func healthy(findings []app.Diagnosis) bool {
	return !slices.ContainsFunc(findings, func(f app.Diagnosis) bool { return !f.OK })
}

func printFindings(out *render.Stream, findings []app.Diagnosis) {
	for _, f := range findings {
		mark, st := "ok", render.Green
		if !f.OK {
			mark, st = "FAIL", render.Red
		}
		out.HangStyled(fmt.Sprintf("%-4s  %-9s ", mark, f.Name), st, render.Plain, text.Clean(f.Detail))
	}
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
	return onProject(inv, cmd, func(_ context.Context, p *status.Reader, _ []string) (err error) {
		if err := p.RefuseInTurn(); err != nil {
			return err
		}
		var cfg config.Config
		if *revoke {
			err = config.Distrust(p.Repo.Checkout, p.Getenv)
		} else if cfg, err = p.LoadConfig(nil); err == nil {
			err = config.Trust(p.Repo.Checkout, p.Getenv, cfg.Ignored)
		}
		return reply(inv, map[string]any{"accepted": append([]config.Ignored{}, cfg.Ignored...)}, err, func() {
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
