package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxArgument leaves room below Linux's limit of 128 KiB for one argument.
const maxArgument = 100 << 10

// Conversation is what an interactive session starts with.
type Conversation struct {
	Prompt  string // the instructions
	Opening string // the user's first message
	Model   string
	Session string // reopens this conversation
	Dir     string // where it takes place
	Plan    bool   // the talk is about what to build
}

// Interactive returns the command that hands the terminal to the agent, and its
// whole environment. A prompt that is too long for an argument is written to a
// file in dir, which must last as long as the conversation.
func (a Agent) Interactive(c Conversation, dir string) (argv, env []string, err error) {
	if len(a.Terminal) > 0 {
		message, err := c.message(dir)
		if err != nil {
			return nil, nil, err
		}
		for _, arg := range a.Terminal {
			argv = append(argv, strings.ReplaceAll(arg, "{prompt}", message))
		}
		return argv, append(Environ(), customEnv(Request{Model: c.Model})...), nil
	}
	if a.IsOperator() {
		return nil, nil, fmt.Errorf("agent %s answers requests, and cannot hold a conversation at this terminal; "+
			"name another with --agent", a.Name)
	}
	p := a.builtin()
	if p == nil {
		return nil, nil, fmt.Errorf("agent %s has no interactive form; "+
			`add interactive = ["PROGRAM", "{prompt}"] under [agents.%[1]s]`, a.Name)
	}
	l, err := p.conversation(c, dir)
	if err != nil {
		return nil, nil, err
	}
	l = a.withTrust(l, c.Dir)
	if c.Dir != "" && c.Dir != a.Checkout {
		l.add(p.stay...)
	}
	return a.argv(l), slices.Concat(Environ(), l.env), nil
}

func (p *program) conversation(c Conversation, dir string) (l launch, err error) {
	if p.interactive != nil {
		l = p.interactive(c)
	}
	if p.extension != "" && dir != "" {
		path := filepath.Join(dir, "ask.js")
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(path, []byte(p.extension), 0o600)); err != nil {
			return l, err
		}
		l.add("--extension", path)
	}
	p.choose(&l, c.Model, c.Session)
	if p.systemFlag != "" && c.Prompt != "" && c.Session == "" { // a resumed conversation keeps its old system prompt
		if fitsArgument(c.Prompt) {
			l.add(p.systemFlag, c.Prompt)
		} else {
			path, err := savePrompt(dir, c.Prompt)
			if err != nil {
				return l, err
			}
			l.add(p.systemFlag+"-file", path)
		}
		c.Prompt = ""
	}
	message, err := c.message(dir)
	if p.messageFlag != "" {
		l.option(p.messageFlag, message)
	} else if message != "" {
		l.operands = append(l.operands, "--", message)
	}
	return l, err
}

// message joins the prompt and the opening. If an argument cannot hold them, it points to a file in dir.
func (c Conversation) message(dir string) (string, error) {
	message := c.Prompt + c.Opening
	if c.Prompt != "" && c.Opening != "" {
		message = strings.TrimRight(c.Prompt, "\n") + "\n\n" + c.Opening
	}
	if fitsArgument(message) {
		return message, nil
	}
	path, err := savePrompt(dir, message)
	return "Read all of the file " + path + " and follow the instructions in it.", err
}

func fitsArgument(s string) bool {
	return len(s) <= maxArgument && !strings.Contains(s, "\x00")
}

func savePrompt(dir, prompt string) (path string, err error) {
	if dir != "" {
		_ = os.MkdirAll(dir, 0o700) // CreateTemp reports a failure
	}
	f, err := os.CreateTemp(dir, "prompt-*.md")
	if err == nil {
		_ = f.Close()
		err = os.WriteFile(f.Name(), []byte(prompt), 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("cannot save the prompt: %w", err)
	}
	return f.Name(), nil
}
