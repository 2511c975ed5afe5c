package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// children returns the commands below one that get an entry. The shells below
// `completion` would only say the same four times.
func children(cmd *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(cmd.Commands()), func(child *cobra.Command) bool {
		return !child.IsAvailableCommand() || cmd.Name() == "completion"
	})
}

// withSubcommands returns a command and all that are below it, in the order of help.
func withSubcommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range children(cmd) {
		all = append(all, withSubcommands(child)...)
	}
	return all
}

func synopsis(cmd *cobra.Command) string {
	if cmd.Name() == "completion" {
		var shells []string
		for _, shell := range cmd.Commands() {
			shells = append(shells, shell.Name())
		}
		return cmd.CommandPath() + " " + strings.Join(shells, "|")
	}
	return strings.TrimSuffix(cmd.UseLine(), " [flags]")
}

// A paragraph of a command's help is prose, or else is laid out in columns or
// indented, and must stay as it is.
type paragraph struct {
	text    string
	laidOut bool
}

func description(cmd *cobra.Command) (all []paragraph) {
	long := strings.TrimSpace(cmd.Long)
	if cmd.Name() == "completion" { // cobra's own text points at those shells' entries
		long = ""
	}
	if long == "" || strings.HasPrefix(cmd.Long, "\n") {
		long = strings.TrimSpace(cmd.Short + ".\n\n" + long)
	}
	for text := range strings.SplitSeq(long, "\n\n") {
		if strings.HasPrefix(text, "Modes of ") { // one for each line
			text = strings.ReplaceAll(text, "\n", ".\n") + "."
		}
		all = append(all, paragraph{text, strings.Contains(text, "  ")})
	}
	return all
}

// examples returns a command's examples, less the margin that help gives them.
func examples(cmd *cobra.Command) string {
	return strings.TrimPrefix(strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"), "\n")
}

type option struct{ spelling, meaning string }

func options(flags *pflag.FlagSet) (all []option) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(flag)
		spelling := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			spelling = "-" + flag.Shorthand + ", " + spelling
		}
		if !slices.Contains([]string{"0", "0s", "false", "[]"}, cmp.Or(flag.DefValue, "0")) {
			meaning += " (default: " + flag.DefValue + ")"
		}
		all = append(all, option{spelling, meaning})
	})
	return all
}
