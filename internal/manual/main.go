// Command manual writes what is generated from the commands and the config. It
// is a program of its own so that ralph links none of it. From the repository's top:
//
//	go run ./internal/manual        # docs/reference.md
//	go run ./internal/manual DIR    # DIR/man and DIR/completions
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/cli"
	"ralph/internal/fleetcli"
)

const referenceFile = "docs/reference.md"

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 0:
		err = os.WriteFile(referenceFile, []byte(reference(programs())), 0o644)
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
