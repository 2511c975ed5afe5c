package plancmd

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"ralph/internal/agent"
	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/show"
	"ralph/internal/planning"
	"ralph/internal/prompt"
	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/render"
	"ralph/internal/talk"
	"ralph/internal/text"
)

const specRemote = "origin"

// specCmd makes cmd the conversation that ends in a specification.
func specCmd(inv *command.Invocation, row string, cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	pickMode := inv.WithModes(cmd, row)
	command.AgentFlags(cmd)
	push := cmd.Flags().Bool("push", false, "push the branch once the specification is committed")
	noPush := cmd.Flags().Bool("no-push", false, "do not push, even if push_specs is set")
	cmd.MarkFlagsMutuallyExclusive("push", "no-push")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := text.Line(command.Optional(args), 0)
		if level := nearLevel(name, command.Names(cmd)); level != "" {
			return exit.Usagef("there is no level %q (did you mean `ralph plan %s`?)\nFor a specification by that name: %s",
				name, level, text.Quote("ralph", "plan", "spec", name))
		}
		picked, err := pickMode(row)
		if err != nil {
			return err
		}
		p, err := inv.Open()
		if err != nil {
			return err
		}
		instructions, err := prompt.Instructions(p.Repo.Checkout, picked.Prompt)
		if err != nil {
			return err
		}
		overrides := command.Overrides(cmd.Flags())
		if cmd.Flags().Changed("push") || *noPush {
			overrides["push_specs"] = *push
		}
		conversation, err := talk.New(p.Project, overrides, "")
		if err != nil {
			return err
		}
		inv.Caution(conversation.Config.Warnings()...)
		files := os.DirFS(p.Repo.Checkout)
		watch := planning.Watch(files, planning.SpecsDir)
		head, _ := p.Repo.Resolve("HEAD") // a new repository has none
		title := "Specifying " + cmp.Or(name, "a feature")
		target := cmp.Or(planning.SpecFile(name), planning.SpecsDir+"/")
		failure := holdConversation(inv, conversation, title, target, "spec", planning.SpecPrompt(files, name, instructions))

		changed := watch()
		committed, err := commitSpecs(inv, name, head, changed)
		if committed && conversation.Config.PushSpecs {
			pushSpecs(cmd.Context(), inv, head)
		}
		inv.SayNext(afterSpec(inv, changed, inv.SameCommand(cmd, args)))
		return cmp.Or(err, failure)
	}
	return cmd
}

// nearLevel returns the level that a name is probably a slip for, or "".
func nearLevel(name string, levels []string) string {
	if strings.EqualFold(name, "story") && levels != nil { // too far from its plural to pass for a slip
		return "stories"
	}
	return text.Nearest(name, levels)
}

// holdConversation shows a banner, and hands the terminal to the agent. It returns
// the error that the command should end with, once it has kept what was written.
func holdConversation(inv *command.Invocation, t *talk.Talk, title, target, level, instructions string) error {
	who := t.Agent
	if t.AgentChosen {
		who += show.AgentChosen(who)
	}
	rows := [][2]string{{"agent", who}, {"writes", target}, {"to finish", "leave the agent once that is saved"}}
	inv.Out.Printf("%s", show.Banner(inv.Out, title, rows))

	// People leave an agent by pressing Ctrl-C several times. One too many must
	// not end ralph before it has kept their work.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	err := t.Hold(agent.Conversation{Prompt: instructions, Opening: "Please begin the " + level + " session.", Plan: true})
	ended, exited := errors.AsType[*talk.AgentExit](err)
	switch {
	case !exited:
		return err
	case ended.Code == exit.Interrupted, ended.Signal == syscall.SIGTERM:
		return exit.Silently(ended.Code)
	}
	return exit.With(exit.Failed, err)
}

// commitSpecs reports whether the changed files are now in a commit that is
// newer than head: ralph's, or one that the agent made itself.
func commitSpecs(inv *command.Invocation, name, head string, changed []string) (bool, error) {
	subject := "ralph plan: Update specifications"
	if name != "" {
		subject = "ralph plan: Add " + name + " specification"
	}
	commit, err := commitFiles(inv, subject, changed)
	if err != nil {
		return false, err
	}
	now, _ := inv.Project.Repo.Resolve("HEAD")
	switch {
	case commit != "":
		show.List(inv.Out, "Committed as "+render.Short(commit), changed)
	case len(changed) > 0 && now != head:
		show.List(inv.Out, "Committed during the conversation", changed)
	default:
		inv.Out.Printf("\nNo changes detected in specs/\n")
		if i := slices.IndexFunc(changed, planning.IsSpec); i >= 0 {
			if err := app.RefuseIgnored(inv.Project.Project, changed[i]); err != nil {
				inv.Warn(err.Error())
			}
		}
		return false, nil
	}
	return true, nil
}

// pushSpecs only warns, since the commit is safe whatever happens here. Head is from before the conversation.
func pushSpecs(ctx context.Context, inv *command.Invocation, head string) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	_, hasRemote := remote.Named(inv.Project.Repo, specRemote)
	switch branch := inv.Project.CheckedOut(); {
	case !hasRemote:
		inv.Warn("not pushed, as there is no remote named " + specRemote)
	case branch == "":
		inv.Warn("not pushed, as HEAD is detached")
	default:
		switch err := publish.PushFolder(ctx, inv.Project.Repo, specRemote, branch, head, planning.SpecsDir); {
		case errors.Is(err, remote.ErrUnpushed), errors.Is(err, publish.ErrSecret):
			inv.Warn("not pushed, as " + err.Error())
		case err != nil:
			inv.Warn(err.Error() + "\nThe commit is safe. To try again: " + text.Quote("git", "push", specRemote, branch))
		default:
			inv.Out.Printf("Pushed %s to %s.\n", branch, specRemote)
		}
	}
}

func afterSpec(inv *command.Invocation, changed []string, otherwise string) string {
	for _, file := range changed {
		if _, err := fs.Stat(os.DirFS(inv.Project.Repo.Checkout), file); err == nil && planning.IsSpec(file) {
			return text.Quote("ralph", "plan", "subtasks", "--spec", inv.FromHere(file))
		}
	}
	return otherwise
}
