package tui

import (
	"regexp"
	"strings"
)

// keysForCommands has the key that does in this view what a command does in a shell. TASK is the chosen one.
var keysForCommands = []struct{ command, key string }{
	{`diff TASK`, "d"}, {`logs TASK( -f)?`, "l"}, {`approve TASK`, "a"}, {`task retry TASK`, "R"},
	{`turn send TASK TEXT`, "t"}, {`tell TASK (ANSWER|ADVICE|HINT)`, "R"}, {`run mode auto`, "m"}, {`review`, "n"},
	{`status`, "/"},
}

// inKeys rewrites the commands that a reply suggests as keys. Resume is the command that builds the plan.
func inKeys(words, task, resume string) string {
	swap := func(command, key string) {
		suggestion := regexp.MustCompile(`(?m): ` + command + `$`)
		words = suggestion.ReplaceAllLiteralString(words, ": press "+key)
	}
	for _, k := range keysForCommands {
		swap("ralph "+strings.Replace(k.command, "TASK", regexp.QuoteMeta(strings.ToValidUTF8(task, "")), 1), k.key)
	}
	swap("(ralph build|"+regexp.QuoteMeta(strings.ToValidUTF8(resume, ""))+")", "B")
	return words
}
