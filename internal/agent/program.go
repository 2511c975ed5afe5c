package agent

import (
	"strconv"
	"strings"
	"time"

	"ralph/internal/agent/linebuf"
)

// The formats that belong to no built-in program.
const (
	formatText = "text"
	formatACP  = "acp"
)

// A costReport says when a program reports what a turn cost.
type costReport int

const (
	costNever    costReport = iota
	costIfPriced            // if it knows the model's price
	costAlways
)

// A program is what ralph knows about a built-in agent.
type program struct {
	name      string
	npm       string // its package
	login     string
	loginExit int      // the exit status that means no login, if there is one
	markers   []string // the variables that it sets for the commands that it runs
	noise     []string // parts of the stderr lines that tell a user nothing
	noEquals  bool     // it takes a flag's value only as the next argument
	cost      costReport

	grace        time.Duration // how long it may show no sign of work after a success, if not usualGrace
	hidesTools   bool          // it can wait for a command that its events do not show to be running
	hooksAtExit  bool          // it runs hooks after its result, in its own session
	countsAtExit bool          // it writes the records for account only as it exits

	state    func(home string) (folders, files []string) // where it keeps logins and conversations
	config   func(home string) string                    // its folder of settings and plugins, if it need not write there
	settings []string                                    // what it reads in a project, beside its instructions
	stay     []string                                    // the flags that keep it from moving to a worktree of its own

	resume   string // the flag or subcommand that continues a conversation
	resumes  bool   // it does so in an unattended turn too
	anywhere bool   // and in another folder than the one where the conversation began

	// An unattended turn has these flags, and those for its access.
	flags, readOnly, edits, bypass []string
	budgetFlag                     string   // if it can enforce one
	fromStdin                      []string // the operands that make it read the prompt there

	// In a conversation:
	messageFlag string // takes the first message; with none, that is an operand
	systemFlag  string // takes the instructions, or with "-file" their path; with none, they join the message
	extension   string // the source of one that has it ask before it uses a tool

	// These are optional.
	ready       func(permissions string) error
	env         func(Request) []string      // for unattended turns, a custom command's too
	stderr      func(t *turn, lines []byte) // reports them, and notes the retries that only they show
	prepare     func(t *turn, l *launch)    // adds the flags that its decoder counts on
	account     func(t *turn)               // completes the usage from its own records, once it has exited
	trust       func(l *launch, checkout, dir string)
	interactive func(Conversation) launch // what a conversation needs beside the usual flags
}

func (p *program) unattended(r Request) (l launch) {
	l.add(p.flags...)
	l.add(p.stay...)
	switch {
	case r.ReadOnly:
		l.add(p.readOnly...)
	case r.Permissions == Edits:
		l.add(p.edits...)
	default:
		l.add(p.bypass...)
	}
	p.choose(&l, r.Model, r.Session)
	if p.budgetFlag != "" && r.Budget > 0 {
		l.option(p.budgetFlag, strconv.FormatFloat(r.Budget, 'f', -1, 32))
	}
	l.operands = append(l.operands, p.fromStdin...)
	return l
}

// choose names the model and the conversation to continue, unless they are empty.
func (p *program) choose(l *launch, model, session string) {
	l.noEquals = p.noEquals
	l.option("--model", model)
	if strings.HasPrefix(p.resume, "-") {
		l.option(p.resume, session)
	} else if session != "" {
		l.operands = append(l.operands, p.resume, session)
	}
}

// A launch is the part of a command that ralph supplies. The user's own args go
// between the flags and the operands.
type launch struct {
	flags    []string
	operands []string
	env      []string
	noEquals bool
}

// option adds a flag unless its value is empty. The = form keeps a value that
// starts with a dash from being read as a flag.
func (l *launch) option(name, value string) {
	switch {
	case value == "":
	case l.noEquals:
		l.add(name, value)
	default:
		l.add(name + "=" + value)
	}
}

func (l *launch) add(flags ...string) {
	l.flags = append(l.flags, flags...)
}

// programs are in order of preference.
var programs = []*program{&claude, &cline, &codex, &gemini, &opencode, &copilot, &pi, &qwen, &api}

// decoders holds, for each format, what reads an agent's stdout into a turn.
var decoders = map[string]func(*turn) *linebuf.Writer{
	// With no protocol, all of stdout is the answer, and the exit status is the conclusion.
	formatText: func(t *turn) *linebuf.Writer { return plainLines(t, Say) },
	formatACP:  decodeACP,
	API:        decodeACP,
	"claude":   decodeClaude,
	"cline":    decodeCline,
	"codex":    decodeCodex,
	"gemini":   decodeGemini,
	"opencode": decodeOpencode,
	"copilot":  decodeCopilot,
	"pi":       decodePi,
	"qwen":     decodeQwen,
}

// Builtins names the agents that need no configuration, in order of preference.
func Builtins() (names []string) {
	for _, p := range programs {
		names = append(names, p.name)
	}
	return names
}

func programFor(name string) *program {
	for _, p := range programs {
		if p.name == name {
			return p
		}
	}
	return nil
}
