package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ralph/internal/cli/exit"
	"ralph/internal/text"
)

// Takes checks a command's number of arguments against its usage line.
func Takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return exit.Usagef("an argument is missing: %s", cmd.UseLine())
		case len(args) > most && cmd.HasSubCommands() && most == 0:
			name := strings.TrimPrefix(cmd.CommandPath()+" ", "ralph ") + args[0]
			return exit.Usagef("there is no command %q%s", name, text.Suggest(args[0], Names(cmd)))
		case len(args) > most:
			return exit.Usagef("%q is one argument too many: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// Names lists the commands that help shows under parent.
func Names(parent *cobra.Command) (names []string) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	return names
}

// Optional is the first argument, or "".
func Optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// CompleteFirst completes a command's first argument, and no other.
func CompleteFirst(values func() []cobra.Completion) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return values(), cobra.ShellCompDirectiveNoFileComp
	}
}

var notRepeated = []string{"only", "max-iterations", "headless", "json", "auto", "detach", "directory"}

// SameCommand is a command line to suggest again: less its mode and what applied
// to this run alone, and right from any folder of the checkout.
func (inv *Invocation) SameCommand(cmd *cobra.Command, args []string) string {
	argv := append(strings.Fields(cmd.CommandPath()), args...)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch {
			case slices.Contains(notRepeated, flag.Name):
			case flag.Name == "prompt", flag.Name == "spec":
				argv = append(argv, "--"+flag.Name, inv.FromTop(value))
			case flag.Value.Type() != "bool":
				argv = append(argv, "--"+flag.Name, value)
			case value == "true":
				argv = append(argv, "--"+flag.Name)
			}
		}
	})
	return text.Quote(argv...)
}
