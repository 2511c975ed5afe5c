package agent

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"ralph/internal/agent/linebuf"
	"ralph/internal/mask"
	"ralph/internal/proc"
	"ralph/internal/text"
	"ralph/internal/work"
)

// Request is what an unattended turn asks of an agent.
type Request struct {
	Prompt      string     `json:"prompt"`
	Model       string     `json:"model,omitempty"`
	Session     string     `json:"session,omitempty"`     // resume exactly this conversation
	MovedFrom   string     `json:"moved_from,omitempty"`  // the folder where it last ran, if another; see Continue
	Permissions string     `json:"permissions,omitempty"` // Bypass or Edits
	ReadOnly    bool       `json:"read_only,omitempty"`
	Spent       work.Usage `json:"spent,omitzero"`       // by that conversation, for agents that report running totals
	Budget      float64    `json:"budget_usd,omitempty"` // for agents that can enforce one; 0 is none
}

// Exchange is ralph's side of one unattended turn. The caller starts Argv, feeds
// it Input, copies its output to Stdout and Stderr, asks for the Outcome and then
// calls Close. Apart from Input, it is for one goroutine.
type Exchange struct {
	Argv           []string
	Env            []string      // additions
	Input          <-chan []byte // closed when stdin should be
	Stdout, Stderr io.Writer

	agent      Agent
	format     *program // whose events these are; empty for text and ACP
	turn       *turn
	out, err   *linebuf.Writer
	stderrTail proc.Tail
	settled    *conclusion
}

// Open prepares a turn in dir. Events reach emit masked and bounded, but not yet cleaned.
func (a Agent) Open(r Request, dir string, emit func(Event)) (*Exchange, error) {
	decoder, p := decoders[a.Format], a.builtin()
	if decoder == nil || p == nil && len(a.Command) == 0 {
		return nil, fmt.Errorf("agent %q has no command in format %q", a.Name, a.Format)
	}
	if !a.CanResume() {
		r.Session = ""
	}
	t := &turn{request: r, dir: dir, emit: emit, input: make(chan []byte, maxOpenTools), tools: map[string]string{}}
	t.started = time.Now().Truncate(time.Millisecond) // as agents record it
	t.setWords("")
	if a.Format != formatACP && a.Format != API {
		t.input <- []byte(r.Prompt)
		close(t.input)
	}

	x := &Exchange{Input: t.input, agent: a, turn: t, out: decoder(t), err: plainLines(t, Notice)}
	x.format = cmp.Or(programFor(a.Format), &program{})
	behind := cmp.Or(a.underlying(), &program{})
	t.noise = behind.noise
	if behind.stderr != nil {
		x.err = linebuf.Plain(func(lines []byte) { behind.stderr(t, lines) })
	}
	x.stderrTail.Limit = 2 * maxError
	x.Stdout, x.Stderr = x.out, io.MultiWriter(x.err, &x.stderrTail)
	if a.Format == formatText {
		x.Stdout = io.MultiWriter(x.out, &t.words)
	}
	if p == nil {
		x.Argv, x.Env = a.Command, customEnv(r)
	} else {
		l := a.withTrust(p.unattended(r), dir)
		if p.prepare != nil {
			p.prepare(t, &l)
		}
		x.Argv, x.Env = a.argv(l), l.env
	}
	if behind.env != nil {
		x.Env = append(x.Env, behind.env(r)...)
	}
	return x, nil
}

// Close frees what the exchange holds.
func (x *Exchange) Close() {
	if x.turn.close != nil {
		x.turn.close()
	}
}

func (a Agent) argv(l launch) []string {
	return slices.Concat([]string{a.Path}, l.flags, a.Args, l.operands)
}

// customEnv tells a custom command what a built-in is told by flags.
func customEnv(r Request) []string {
	access := "write"
	if r.ReadOnly {
		access = "read"
	}
	env := []string{"RALPH_ACCESS=" + access} // read or write; custom agents only
	if r.Model != "" {
		env = append(env, "RALPH_MODEL="+r.Model) // the model, if one is set; custom agents only
	}
	return env
}

// Settle makes the agent's conclusion final, if it has given one. Call it before
// interrupting the agent, which may answer that with an error of its own.
func (x *Exchange) Settle() {
	x.settled = x.turn.conclusion
}

// Outcome says how the turn ended, once all its output has been written.
func (x *Exchange) Outcome(exit proc.Exit) work.Outcome {
	t := x.turn
	x.out.Flush()
	t.endMessage()
	x.err.Flush()
	x.format.complete(t)

	v := cmp.Or(x.settled, t.conclusion)
	if v == nil {
		v = x.concludeFromExit(exit)
	}
	if v.ending == work.Errored && v.cause == "" {
		v.cause = exit.String()
	}
	return work.Outcome{
		Ending:  v.ending,
		Error:   x.describe(v),
		Text:    tidy(t.words.Bytes(), maxText),
		Session: text.Line(t.session, maxGist),
		Usage:   t.usage,
		ResetAt: v.resetAt,
		Windows: t.windows,
	}
}

// describe says why a turn did not finish.
func (x *Exchange) describe(v *conclusion) string {
	cause := text.Head(strings.TrimSpace(text.Clean(mask.Output(v.cause))), 2*maxError)
	switch v.ending {
	case work.Finished:
		return ""
	case work.LoggedOut:
		return fmt.Sprintf("%s is not logged in: %s\n%s.", x.agent.Name, text.Line(cause, maxGist), x.agent.loginHint())
	case work.NoCredit:
		return fmt.Sprintf("%s has no credit: %s", x.agent.Name, cause)
	case work.UnknownModel:
		return fmt.Sprintf("%s has no such model: %s\nName one that it has, with model in the config or the plan, "+
			"or with --model.", x.agent.Name, text.Line(cause, 2*maxGist))
	case work.Limited:
		return fmt.Sprintf("%s is at its usage limit: %s", x.agent.Name, cause)
	case work.Unavailable:
		return fmt.Sprintf("%s cannot reach its model: %s", x.agent.Name, cause)
	case work.OverBudget:
		return x.agent.Name + " spent its share of --max-cost"
	}
	return fmt.Sprintf("%s failed: %s", x.agent.Name, cause)
}

// concludeFromExit is for a turn with no terminal event.
func (x *Exchange) concludeFromExit(exit proc.Exit) *conclusion {
	stderr := tidy(x.stderrTail.Bytes(), maxError)
	plain := x.agent.Format == formatText
	cause := exit.String()
	switch p := x.agent.underlying(); {
	case plain && exit.Code == 0:
		return &conclusion{ending: work.Finished}
	case p != nil && p.loginExit != 0 && exit.Code == p.loginExit:
		return &conclusion{ending: work.LoggedOut, cause: cause}
	case !plain && !x.turn.began && failure(0, stderr).hopeless():
		// No model has run yet, so these are the program's own words.
		return failure(0, stderr)
	case !plain:
		cause += " with no result"
	}
	if stderr != "" {
		cause += "\n" + stderr
	}
	return &conclusion{ending: work.Errored, cause: cause}
}

// LostSession reports whether a failed turn could not open the conversation that
// it was to resume.
func (x *Exchange) LostSession() bool {
	return x.turn.request.Session != "" && !x.turn.began
}

func tidy(output []byte, limit int) string {
	return text.Tail(strings.TrimSpace(text.Clean(mask.Output(string(output)))), limit)
}
