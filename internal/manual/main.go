// Command manual writes what is generated from the commands, the config and the code's own
// tables. It is a program of its own so that ralph links none of it. From the repository's top:
//
//	go run ./internal/manual        # docs/reference.md and docs/config.schema.json
//	go run ./internal/manual DIR    # DIR/man and DIR/completions
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ralph/internal/cli"
	"ralph/internal/fleetcli"
)

const referenceFile = "docs/reference.md"

// top leads to the repository's.
var top = "./"

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 0:
		err = errors.Join(write(schemaFile, configSchema()), write(referenceFile, reference(programs())))
	case len(args) == 1 && !strings.HasPrefix(args[0], "-"):
		err = writeForPackages(args[0])
	default:
		err = errors.New("usage: go run ./internal/manual [DIR]")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

// programs returns the commands with what cobra adds to them when they run.
func programs() []*cobra.Command {
	roots := []*cobra.Command{cli.Commands(), fleetcli.Commands()}
	for _, root := range roots {
		root.InitDefaultCompletionCmd()
		root.InitDefaultVersionFlag()
	}
	return roots
}

func writeForPackages(dir string) error {
	for name, content := range manPages(programs()) {
		if err := write(filepath.Join(dir, "man", name), content); err != nil {
			return err
		}
	}
	for _, root := range programs() {
		var bash, zsh, fish strings.Builder
		path := func(shell, file string) string { return filepath.Join(dir, "completions", shell, file) }
		if err := errors.Join(
			root.GenBashCompletionV2(&bash, true), write(path("bash", root.Name()), bash.String()),
			root.GenZshCompletion(&zsh), write(path("zsh", "_"+root.Name()), zsh.String()),
			root.GenFishCompletion(&fish, true), write(path("fish", root.Name()+".fish"), fish.String()),
		); err != nil {
			return err
		}
	}
	return nil
}

func write(file, content string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(content), 0o644)
}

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
