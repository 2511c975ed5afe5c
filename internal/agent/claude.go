package agent

import (
	"errors"
	"os"
	"strconv"
)

var claude = program{
	name:        "claude",
	npm:         "@anthropic-ai/claude-code",
	markers:     []string{"CLAUDECODE", "CLAUDE_CODE_SESSION", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"},
	login:       "Run `claude` and enter /login, or set ANTHROPIC_API_KEY",
	noise:       []string{"this workspace has not been trusted"},
	resumes:     true,
	ready:       func(permissions string) error { return claudeReady(permissions, os.Getuid()) },
	trust:       claudeTrust,
	unattended:  claudeUnattended,
	interactive: claudeInteractive,
}

func claudeReady(permissions string, uid int) error {
	if permissions == Edits || uid != 0 || os.Getenv("IS_SANDBOX") == "1" || os.Getenv("CLAUDE_CODE_BUBBLEWRAP") != "" {
		return nil
	}
	return errors.New("claude refuses to skip permissions as root.\n" +
		`Run ralph as another user, set permissions = "edits", or set IS_SANDBOX=1 if this machine is disposable`)
}

func claudeUnattended(r Request) launch {
	l := launch{flags: []string{"-p", "--output-format", "stream-json", "--verbose"}}
	switch {
	case r.ReadOnly:
		// Bash stays for commands that claude knows to be harmless, such as git diff.
		l.add("--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob,Bash", "--allowedTools", "Read,Grep,Glob")
	case r.Permissions == Edits:
		l.add("--permission-mode", "acceptEdits")
	default:
		l.add("--dangerously-skip-permissions")
	}
	l.option("--model", r.Model)
	l.option("--resume", r.Session)
	if r.Budget > 0 {
		l.option("--max-budget-usd", strconv.FormatFloat(r.Budget, 'f', -1, 32))
	}
	return l
}

func claudeInteractive(c Conversation, scratch scratchDir) (launch, error) {
	var l launch
	l.option("--model", c.Model)
	l.option("--resume", c.Session)
	message := c.Opening
	switch {
	case c.Session != "":
		message = c.message() // a resumed conversation keeps its old system prompt
	case !fitsArgument(c.Prompt):
		path, err := scratch.write(c.Prompt)
		if err != nil {
			return l, err
		}
		l.add("--append-system-prompt-file", path)
	case c.Prompt != "":
		l.add("--append-system-prompt", c.Prompt)
	}
	message, err := scratch.fit(message)
	l.operand(message)
	return l, err
}
