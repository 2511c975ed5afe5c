package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/config"
	"ralph/internal/control"
	"ralph/internal/git"
	"ralph/internal/recovery"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/version"
)

func (a *invocation) init() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:   "init",
		Short: "Write " + config.File + " with the agent and checks that it finds",
		Args:  takes(0, 0),
	})
	agentName := cmd.Flags().String("agent", "", "the agent's `NAME` (default: the one installed)")
	mcp := cmd.Flags().Bool("mcp", false, "also register ralph's MCP server in "+control.MCPFile)
	yes := cmd.Flags().BoolP("yes", "y", false, "make the repository and its first commit, if need be, without asking")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := a.openOrFound(*yes)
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
		if a.json {
			return a.out.PrintJSON(map[string]any{"config": config.File, "written": written, "mcp_written": registered, "findings": findings})
		}
		if registered {
			a.out.Printf("Registered ralph in %s; restart your agent to load it.\n", control.MCPFile)
		} else if *mcp {
			a.out.Printf("%s has ralph already, and was left as it is.\n", control.MCPFile)
		}
		if _, err := exec.LookPath("ralph"); *mcp && err != nil {
			a.warn("ralph is not on the PATH, where your agent will look for it")
		}
		if written {
			a.out.Printf("Wrote %s.\n\n", config.File)
		} else {
			a.out.Printf("%s is there already, and was left as it is.\n\n", config.File)
		}
		printFindings(a.out, findings)
		if healthy(findings) {
			a.out.Printf("\nNext: ralph task add \"What to do\", then: ralph build\n")
		} else {
			a.out.Printf("\nNext: mend what is marked FAIL, then: ralph doctor\n")
		}
		return nil
	}
	return cmd
}

// openOrFound opens the project, after offering to make the repository and its
// first commit if it lacks either.
func (a *invocation) openOrFound(yes bool) (*status.Reader, error) {
	p, err := a.open()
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
		a.err.Printf("%s [y/n] ", offer)
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		if !strings.HasSuffix(answer, "\n") {
			a.err.Printf("\n")
		}
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
			return nil, errors.New("ralph needs a git repository with a commit; to make that: ralph init --yes, or: git init")
		}
	}
	if err := git.Found(a.abs("."), "First commit"); err != nil {
		return nil, err
	}
	return a.open()
}

func (a *invocation) doctor() *cobra.Command {
	return a.reports(&cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine and repository are ready for a build",
		Long:  "Check the machine and the repository, then run setup and the checks in a fresh\nworkspace, as a build would. No agent is started.",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var findings []app.Diagnosis
			shown := 0
			if p, err := a.open(); err != nil {
				findings = []app.Diagnosis{{Name: "repository", Detail: err.Error()}}
			} else {
				ctx, stop := a.signals.catch(cmd.Context())
				findings = app.Doctor(ctx, p.Project)
				if !a.json { // the trial may take minutes
					printFindings(a.out, findings)
					shown = len(findings)
				}
				barsTrial := func(f app.Diagnosis) bool { // a fleet's tools are on its workers
					return f.Name == "fleet" || !f.OK && f.Name != "agent" && f.Name != "hooks"
				}
				if !slices.ContainsFunc(findings, barsTrial) {
					if !a.json {
						a.err.Hang("...   trial     ", "running setup and the checks in a fresh workspace")
					}
					findings = append(findings, app.Trial(ctx, p.Project, stop))
					if a.signals.exitCode(exitOK) != exitOK {
						return errors.New("the trial was interrupted")
					}
				}
			}
			var err error
			if a.json {
				err = a.out.PrintJSON(map[string]any{"ok": healthy(findings), "findings": findings})
			} else {
				printFindings(a.out, findings[shown:])
			}
			if !healthy(findings) {
				return errors.New("not ready for a build: mend what is marked FAIL")
			}
			return err
		},
	})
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

func (a *invocation) clean() *cobra.Command {
	return a.reports(&cobra.Command{
		Use:   "clean",
		Short: "Remove idle workspaces, and the refs and logs of landed tasks",
		Long: `Remove idle workspaces, and the refs and logs of tasks that have landed.
Work that has not landed is always kept, and a running build is not disturbed.`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := a.open()
			if err != nil {
				return err
			}
			cleaned, err := recovery.Clean(cmd.Context(), p.Project)
			if err != nil {
				return err
			}
			if a.json {
				return a.out.PrintJSON(cleaned)
			}
			a.out.Printf("Removed %s, %s and %s.\n", text.Count(cleaned.Workspaces, "workspace"), text.Count(cleaned.Refs, "ref"), text.Count(cleaned.Logs, "log"))
			for _, kept := range cleaned.Kept {
				a.out.Hang("Kept ", text.Clean(kept))
			}
			return nil
		},
	})
}

func (a *invocation) version() *cobra.Command {
	return a.reports(&cobra.Command{
		Use:   "version",
		Short: "Print ralph's version",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return a.out.PrintJSON(map[string]string{"version": version.String()})
			}
			a.out.Printf("ralph %s\n", version.String())
			return nil
		},
	})
}
