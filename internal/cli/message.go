package cli

import (
	"errors"
	"io"
	"os"
	"strings"

	"ralph/internal/cli/exit"
	"ralph/internal/text"
)

// messageOf returns the words that a command has for an agent: its arguments
// or, for a lone -, what is on stdin.
func messageOf(args []string) (string, error) {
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
	if strings.TrimSpace(message) == "" {
		return "", exit.Usagef("the message is empty")
	}
	return message, nil
}
