package command

import (
	"errors"
	"io"
	"os"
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

// Message returns the words that a command has for an agent: its arguments
// or, for a lone -, what is on stdin.
func Message(args []string) (string, error) {
	message := strings.Join(args, " ")
	if message == "-" {
		const most = 1 << 20
		data, err := io.ReadAll(io.LimitReader(os.Stdin, most+1))
		if err != nil {
			return "", err
		}
		if len(data) > most {
			return "", errors.New("the message is over 1 MB; put it in a file, and tell the agent where that is")
		}
		message, _ = text.Decode(data)
	}
	if text.Line(message, 0) == "" {
		return "", exit.Usagef("the message is empty")
	}
	return message, nil
}

var takesWords = text.Regexp(`\b(TEXT|TITLE|FEEDBACK)\b`)

// FlagError is the error for flags that cannot be parsed. A person's words may have been taken for some.
func FlagError(cmd *cobra.Command, err error) error {
	_, unknown := errors.AsType[*pflag.NotExistError](err)
	_, malformed := errors.AsType[*pflag.InvalidSyntaxError](err)
	if (unknown || malformed) && takesWords().MatchString(cmd.Use) {
		return exit.Usagef("%w\nIf that is part of your text, put -- before the text.", err)
	}
	return exit.Usagef("%w", err)
}
