package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ralph/internal/agent"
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
		if !ok {
			return
		}
		switch flag.Value.Type() {
		case "int":
			given[key], _ = flags.GetInt(flag.Name)
		case "float64":
			given[key], _ = flags.GetFloat64(flag.Name)
		case "bool":
			given[key], _ = flags.GetBool(flag.Name)
		case "stringArray":
			given[key] = flag.Value.(pflag.SliceValue).GetSlice()
		default:
			given[key] = flag.Value.String()
		}
	})
	return given
}

// notRepeated are the flags that set a mode, or apply to one run alone.
var notRepeated = []string{"only", "max-iterations", "headless", "json", "auto", "detach", "directory", "goal", "yes"}

// SameCommand is a command line to suggest again, which is right from any folder of the checkout.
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
			default: // it may overrule the config, as --push=false does
				argv = append(argv, "--"+flag.Name+"=false")
			}
		}
	})
	return text.Quote(argv...)
}
