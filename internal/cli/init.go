package cli

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/config"
	"ralph/internal/control"
	"ralph/internal/git"
	"ralph/internal/status"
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
