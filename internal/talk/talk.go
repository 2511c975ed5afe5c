// Package talk hands a person's terminal to an agent's own interactive screen.
package talk

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"ralph/internal/agent"
	"ralph/internal/config"
	"ralph/internal/proc"
	"ralph/internal/project"
)

// Talk is a conversation that is ready to start.
type Talk struct {
	Agent       string
	AgentChosen bool // by ralph, since none was set
	Config      config.Config
	Dir         string
	Env         []string
	Removed     []string // variables

	program agent.Agent
}

// New prepares a conversation in the user's checkout. With no name it is with the configured agent.
func New(p *project.Project, flags config.Overrides, name string) (*Talk, error) {
	cfg, err := p.LoadConfig(flags)
	if err := errors.Join(err, p.RefuseInTurn()); err != nil {
		return nil, err
	}
	t := &Talk{
		Agent: cmp.Or(name, p.Agents(cfg).ChooseProgram()), AgentChosen: cfg.Agent == "",
		Config: cfg, Dir: p.Repo.Checkout, Env: []string{"RALPH_KIND=plan"},
	}
	if t.program, err = p.Agents(cfg).Find(t.Agent); err == nil {
		_, _, err = t.program.Interactive(agent.Conversation{}, "")
	}
	return t, err
}

// Announce tells a person what is about to run outside the sandbox. Keys are as for Config.TerminalNotes.
func Announce(cfg config.Config, name string, keys ...string) {
	if cfg.Sandbox == config.On {
		fmt.Fprintf(os.Stderr, "ralph: %s runs outside the sandbox here, which holds only unattended turns\n", name)
	}
	for _, note := range cfg.TerminalNotes(name, keys...) {
		fmt.Fprintln(os.Stderr, "ralph:", note)
	}
}

// CanResume reports whether the agent can go on with an earlier conversation.
func (t *Talk) CanResume() bool { return t.program.CanResume() }

// AgentExit is an interactive agent's failure.
type AgentExit struct {
	Agent string
	proc.Exit
}

func (e *AgentExit) Error() string { return fmt.Sprintf("%s failed (%s)", e.Agent, e.Exit) }

// Hold hands the terminal to the agent until it exits: with no permission
// bypass, no timeout and no log. If the agent fails, the error is an *AgentExit.
// Hold returns in ralph after a Ctrl-C or a SIGTERM too, so that the caller can
// keep what the conversation made.
func (t *Talk) Hold(c agent.Conversation) error {
	scratch, err := os.MkdirTemp("", "ralph-prompt-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	c.Model, c.Dir = cmp.Or(c.Model, t.Config.Model), t.Dir
	argv, env, err := t.program.Interactive(c, scratch)
	if err != nil {
		return err
	}
	Announce(t.Config, t.Agent, "interactive", "args")
	return OnTerminal(t.Agent, argv, append(agent.Without(env, t.Removed), t.Env...), t.Dir)
}

// timeToLeave is how long an agent may take to exit once ralph is told to end.
const timeToLeave = 3 * time.Second

// OnTerminal runs a program on the terminal, and then ends what it left running.
// A keeper cannot do that here: its programs have no terminal.
func OnTerminal(name string, argv, env []string, dir string) error {
	turn := "talk-" + rand.Text()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Dir = os.Stdin, os.Stdout, os.Stderr, dir
	cmd.Env = append(env, "PWD="+dir, proc.TurnVariable+"="+turn) //nolint:gocritic // env is ours to extend

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if modes, err := term.GetState(int(os.Stdin.Fd())); err == nil { // an agent that dies leaves the terminal raw
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), modes) }()
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot run %s: %w", name, err)
	}
	defer proc.Sweep(turn)
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()

	var overdue <-chan time.Time // set once ralph has been told to end
	for {
		select {
		case sig := <-signals:
			if overdue == nil && (sig == syscall.SIGTERM || sig == syscall.SIGHUP) { // the terminal sends it the others itself
				_ = cmd.Process.Signal(sig)
				overdue = time.After(timeToLeave)
			}
		case <-overdue:
			_ = cmd.Process.Kill()
		case err := <-exited:
			if overdue != nil {
				return &AgentExit{name, proc.Exit{Code: 128 + int(syscall.SIGTERM), Signal: syscall.SIGTERM}}
			}
			if cmd.ProcessState == nil || cmd.ProcessState.Success() {
				return err
			}
			status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
			return &AgentExit{name, proc.ExitOf(status)}
		}
	}
}
