package command

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ralph/internal/agent"
	"ralph/internal/config"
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
	"push": "push", "push-work": "push_work",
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
