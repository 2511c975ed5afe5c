package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ralph/internal/agent"
	"ralph/internal/cli/exit"
	"ralph/internal/config"
	"ralph/internal/text"
)

// WithJSON gives a command --json.
func (inv *Invocation) WithJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&inv.JSON, "json", false, "print JSON")
	return cmd
}

// AgentFlags gives a command --agent and --model.
func AgentFlags(cmd *cobra.Command) {
	cmd.Flags().String("agent", "", "the agent's `NAME` (default: from the config, or the one installed)")
	cmd.Flags().String("model", "", "the model's `NAME`, as the agent knows it")
	Choices(cmd, "agent", agent.Names()...)
}

// Choices has a flag complete to these values, and never to a file.
func Choices(cmd *cobra.Command, flag string, values ...string) {
	Complete(cmd, flag, func([]string) []cobra.Completion { return values })
}

// Complete is Choices for values that are only known once the arguments are.
func Complete(cmd *cobra.Command, flag string, values func(args []string) []cobra.Completion) {
	complete := func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return values(args), cobra.ShellCompDirectiveNoFileComp
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails only for a flag that the command lacks
}

// configFlags maps flags to the config keys that they override.
var configFlags = map[string]string{
	"agent": "agent", "model": "model", "verify": "verify", "jobs": "max_parallel_turns",
	"max-cost": "max_cost_usd", "max-attempts": "max_attempts", "branch": "branch", "runner": "runner",
	"push": "push", "push-work": "push_work", "best-of": "best_of",
}

// Overrides returns the config keys that the given flags set.
func Overrides(flags *pflag.FlagSet) config.Overrides {
	given := config.Overrides{}
	flags.Visit(func(flag *pflag.Flag) {
		key, ok := configFlags[flag.Name]
		switch kind := flag.Value.Type(); {
		case !ok:
		case kind == "int":
			given[key], _ = flags.GetInt(flag.Name)
		case kind == "float64":
			given[key], _ = flags.GetFloat64(flag.Name)
		case kind == "bool":
			given[key], _ = flags.GetBool(flag.Name)
		case kind == "stringArray":
			given[key] = flag.Value.(pflag.SliceValue).GetSlice()
		default:
			given[key] = flag.Value.String()
		}
	})
	return given
}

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

var notRepeated = []string{"only", "max-iterations", "headless", "json", "auto", "detach", "directory", "goal", "yes"}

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
