package cli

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
	"ralph/internal/planning"
	"ralph/internal/prompt"
	"ralph/internal/publish"
	"ralph/internal/remote"
	"ralph/internal/render"
	"ralph/internal/talk"
	"ralph/internal/text"
)

const specRemote = "origin"

// spec makes cmd the conversation that ends in a specification.
func (a *invocation) spec(row string, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = takes(0, 1), cobra.NoFileCompletions
	pickMode := a.withModes(cmd, row)
	agentFlags(cmd)
	noPush := cmd.Flags().Bool("no-push", false, "commit the specification, but do not push")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := text.Line(optional(args), 0)
		if level := nearLevel(name, commandNames(cmd)); level != "" {
			return usagef("there is no level %q (did you mean `ralph plan %s`?)\nFor a specification by that name: %s", name, level, text.Quote("ralph", "plan", "spec", name))
		}
		picked, err := pickMode(row)
		if err != nil {
			return err
		}
		p, err := a.open()
		if err != nil {
			return err
		}
		instructions, err := prompt.Instructions(p.Repo.Checkout, picked.prompt)
		if err != nil {
			return err
		}
		conversation, err := talk.New(p.Project, overrides(cmd.Flags()), "")
		if err != nil {
			return err
		}
		files := filesOf(p)
		watch := planning.Watch(files, planning.SpecsDir)
		head, _ := p.Repo.Resolve("HEAD") // a new repository has none
		failure := a.hold(conversation, "Specifying "+cmp.Or(name, "a feature"), cmp.Or(planning.SpecFile(name), planning.SpecsDir+"/"),
			"spec", planning.SpecPrompt(files, name, instructions))

		changed := watch()
		committed, err := a.commitSpecs(name, head, changed)
		if committed && conversation.Config.PushSpecs && !*noPush {
			a.pushSpecs(cmd.Context())
		}
		a.sayNext(a.afterSpec(changed, a.sameCommand(cmd, args)))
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

// hold shows a banner, and hands the terminal to the agent. It returns the
// error that the command should end with, once it has kept what was written.
func (a *invocation) hold(conversation *talk.Talk, title, target, level, instructions string) error {
	who := conversation.Agent
	if conversation.AgentChosen {
		who += " (none is set, and this one is installed)"
	}
	a.out.Printf("%s\n", a.out.Paint(render.Bold, text.Clean(title)))
	for _, row := range [][2]string{{"agent", who}, {"writes", target}, {"to finish", "leave the agent once that is saved"}} {
		a.out.Printf("  %s %s\n", a.out.Paint(render.Dim, row[0]+strings.Repeat(" ", 12-len(row[0]))), text.Clean(row[1]))
	}
	a.out.Printf("\n")

	// People leave an agent by pressing Ctrl-C several times. One too many must
	// not end ralph before it has kept their work.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	err := conversation.Hold(agent.Conversation{Prompt: instructions, Opening: "Please begin the " + level + " session.", Plan: true})
	exit, exited := errors.AsType[*talk.AgentExit](err)
	switch {
	case !exited:
		return err
	case exit.Code == 128+int(syscall.SIGINT), exit.Signal == syscall.SIGTERM:
		return exitError{code: exit.Code}
	}
	return exitError{exitFailed, err}
}

// commitSpecs reports whether the changed files are now in a commit that is
// newer than head: ralph's, or one that the agent made itself.
func (a *invocation) commitSpecs(name, head string, changed []string) (bool, error) {
	subject := "ralph plan: Update specifications"
	if name != "" {
		subject = "ralph plan: Add " + name + " specification"
	}
	commit, err := a.commitFiles(subject, changed)
	if err != nil {
		return false, err
	}
	now, _ := a.project.Repo.Resolve("HEAD")
	switch {
	case commit != "":
		printList(a.out, "Committed as "+render.Short(commit), changed)
	case len(changed) > 0 && now != head:
		printList(a.out, "Committed during the conversation", changed)
	default:
		a.out.Printf("\nNo changes detected in specs/\n")
		if i := slices.IndexFunc(changed, planning.IsSpec); i >= 0 {
			if err := app.RefuseIgnored(a.project.Project, changed[i]); err != nil {
				a.warn(err.Error())
			}
		}
		return false, nil
	}
	return true, nil
}

// pushSpecs only warns, since the commit is safe whatever happens here.
func (a *invocation) pushSpecs(ctx context.Context) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	_, hasRemote := remote.Named(a.project.Repo, specRemote)
	switch branch := a.project.CheckedOut(); {
	case !hasRemote:
		a.warn("not pushed, as there is no remote named " + specRemote)
	case branch == "":
		a.warn("not pushed, as HEAD is detached")
	default:
		if err := publish.Push(ctx, a.project.Repo, specRemote, branch); err != nil {
			a.warn(err.Error() + "\nThe commit is safe. To try again: " + text.Quote("git", "push", specRemote, branch))
			return
		}
		a.out.Printf("Pushed %s to %s.\n", branch, specRemote)
	}
}

func (a *invocation) afterSpec(changed []string, otherwise string) string {
	for _, file := range changed {
		if _, err := fs.Stat(filesOf(a.project), file); err == nil && planning.IsSpec(file) {
			return text.Quote("ralph", "plan", "subtasks", "--spec", a.fromHere(file))
		}
	}
	return otherwise
}
