package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/overview"
	"ralph/internal/delegate"
	"ralph/internal/git"
	"ralph/internal/mcp"
	"ralph/internal/project"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/status/inbox"
	"ralph/internal/text"
	"ralph/internal/version"
)

func delegateCmd(inv *command.Invocation) *cobra.Command {
	cmd := command.Group("delegate", "Answer ralph's prompts yourself, as its operator",
		delegateListCmd(inv), delegateAnswerCmd(inv))
	cmd.Long = `With the agent "operator", or inside a coding agent with no agent set, ralph
starts no agent. It writes each prompt to a request file and waits for you to do
the work in the request's workspace. It then checks and lands that as usual.`
	cmd.Example = `  ralph build --agent operator --detach
  ralph delegate list --wait
  ralph delegate answer ID --result 'Added the login endpoint.'`
	return cmd
}

// openInbox needs no repository, since a bridge needs none.
func openInbox(inv *command.Invocation) (inbox.Inbox, error) {
	p, err := inv.Open()
	if errors.Is(err, git.ErrNoRepository) {
		return inbox.Inbox{Top: inv.Abs(".")}, nil
	} else if err != nil {
		return inbox.Inbox{}, err
	}
	return inbox.Of(p), nil
}

// startingTime lets `ralph build & ralph delegate list --wait` find the build.
const startingTime = 2 * time.Second

func delegateListCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "list",
		Short: "List the open requests of all projects, and show the oldest one's prompt",
	})
	wait := cmd.Flags().Bool("wait", false, "wait until a request is open, or nothing runs that could make one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		box, err := openInbox(inv)
		if err != nil {
			return err
		}
		var found inbox.Requests
		if *wait {
			found, err = box.Wait(cmd.Context(), startingTime)
		} else {
			found, err = box.Look()
		}
		return inv.Reply(found, err, func() { printRequests(inv.Out, box.Top, found) })
	}
	return cmd
}

func printRequests(out *render.Stream, top string, found inbox.Requests) {
	if len(found.Requests) == 0 && found.Running {
		out.Printf("No request is open yet.\n\nNext: ralph delegate list --wait\n")
		return
	}
	if len(found.Requests) == 0 {
		out.Printf("No request is open, and nothing is running that could make one.\n")
		if found.Status != nil {
			out.Printf("\n")
			overview.Overview{Status: *found.Status, ForOperator: true}.Print(out)
		}
		return
	}
	for _, r := range found.Requests {
		out.Printf("%s  %s\n", out.Paint(render.Bold, r.ID), text.Line(render.Commas(r.Project, r.Agent, r.Task), 200))
		out.Printf("  workspace  %s\n", text.Clean(r.Metadata.Workspace))
		out.Printf("  file       %s\n", text.Clean(filepath.Join(top, r.Metadata.RequestFile)))
		if !r.Awaited {
			out.Printf("  %s\n", abandoned)
		}
	}
	first := found.Requests[0]
	out.Printf("\n%s\n\n", out.Paint(render.Bold, "The prompt of "+text.Line(cmp.Or(first.Task, first.ID), 200)))
	out.Printf("%s\n", text.Clean(first.Prompt))
	out.Printf("Next: do that, then: ralph delegate answer %s --result 'What you did'\n", first.ID)
}

const abandoned = "The process that asked has ended. A run of ralph uses the answer once you start it again."

func delegateAnswerCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "answer ID",
		Short: "Answer a request, once the work is in its workspace",
		Long: `Answer a request. With no flag, the response object is read from stdin:
{"result": ...} with any JSON, or {"error": "why"}, which costs the task an attempt.`,
		Example: `  ralph delegate answer ID --result 'Added the login endpoint.'
  echo '{"error": "The schema is missing."}' | ralph delegate answer ID`,
		ValidArgsFunction: command.CompleteFirst(func() []cobra.Completion { return completeRequests(inv) }),
	})
	cmd.Flags().String("file", "", "read the response object from `FILE`")
	cmd.Flags().String("result", "", "answer with this `TEXT` as the result")
	cmd.Flags().String("error", "", "give up, with this `TEXT` as the reason")
	cmd.MarkFlagsMutuallyExclusive("file", "result", "error")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		box, err := openInbox(inv)
		if err != nil {
			return err
		}
		answer, err := answerOf(inv, cmd)
		if err != nil {
			return err
		}
		request, err := box.Answer(args[0], answer)
		answered := map[string]any{"request_id": request.ID, "task_id": request.Task, "awaited": request.Awaited}
		return inv.Reply(answered, err, func() {
			inv.Out.Printf("Answered %s.\n", text.Line(cmp.Or(request.Task, request.ID), 200))
			if !request.Awaited {
				inv.Out.Printf("%s\n", abandoned)
			}
			inv.Out.Printf("Next: ralph delegate list --wait\n")
		})
	}
	return cmd
}

func answerOf(inv *command.Invocation, cmd *cobra.Command) (answer delegate.Answer, err error) {
	flags := cmd.Flags()
	result, _ := flags.GetString("result")
	why, _ := flags.GetString("error")
	file, _ := flags.GetString("file")
	from := os.Stdin
	switch {
	case flags.Changed("result"):
		return delegate.Said(result), nil
	case flags.Changed("error"):
		return delegate.Answer{Error: cmp.Or(why, "the operator gave up")}, nil
	case file != "" && file != "-":
		if from, err = os.Open(inv.Abs(file)); err != nil {
			return answer, fmt.Errorf("--file: %w", err)
		}
		defer from.Close()
	case term.IsTerminal(int(from.Fd())):
		return answer, exit.Usagef("the answer is missing: give --result TEXT, --error TEXT or --file FILE, or pipe it in")
	}
	if answer, err = delegate.ReadAnswer(from); err != nil {
		return answer, fmt.Errorf("the answer is malformed: %w,\n"+
			"or give plain words with --result TEXT. The request is still open", err)
	}
	return answer, nil
}

func completeRequests(inv *command.Invocation) (ids []cobra.Completion) {
	if box, err := openInbox(inv); err == nil {
		for _, request := range delegate.List(box.Top) {
			ids = append(ids, cobra.CompletionWithDesc(request.ID, text.Line(request.Task, 60)))
		}
	}
	return ids
}

func mcpCmd(inv *command.Invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve ralph's tools to an agent, over MCP on stdin and stdout",
		Long: `Serve the Model Context Protocol on stdin and stdout, so that an agent can start
a build and be its operator. "ralph init --mcp" registers this in .mcp.json.`,
	}
	allowApprove := cmd.Flags().Bool("allow-approve", false, "let the agent approve work that waits at a gate")
	return command.OnProject(inv, cmd, func(ctx context.Context, p *status.Reader, _ []string) error {
		if project.BelowTurn(p.Project) {
			return mcp.ServeNoTools(ctx, version.String())
		}
		return mcp.Serve(ctx, p, version.String(), *allowApprove)
	})
}
