// Package repl is the conversation that `ralph` holds: a thin face on an
// chat.Chat. One dialogue serves a terminal and a pipe alike.
package repl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"ralph/internal/chat"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/work"
)

// ErrInterrupted ends a sitting that got SIGINT while it waited for piped input.
var ErrInterrupted = errors.New("interrupted")

// pace is what becomes of a task.
type pace string

const (
	interactive pace = "interactive" // it is proposed, and the user decides
	dryRun      pace = "dry run"     // it joins a proposal that waits for /apply
	background  pace = "background"  // it lands as a job
)

// repl is one sitting's dialogue.
type repl struct {
	*chat.Chat
	project *status.Reader
	console console
	out     *render.Stream
	history *history
	jobs    *jobWatch

	role  role
	pace  pace
	usage work.Usage
	title string // of the proposal: the first task to have a part in it
	seen  string // the proposal's commit, as it was last shown
	next  string // a command that was typed in place of an answer
}

// Run holds the dialogue until the user leaves, the input ends or ctx does.
func Run(ctx context.Context, p *status.Reader, c *chat.Chat, in *os.File, out *render.Stream) error {
	r := &repl{Chat: c, project: p, role: roles[0], pace: interactive}
	r.history = loadHistory(filepath.Join(p.Repo.StateDir(), "history"))
	if out.Terminal && term.IsTerminal(int(in.Fd())) && os.Getenv("TERM") != "dumb" {
		r.console = newTerminal(in, out, newEditor(out, r.history, r.complete))
	} else {
		r.console, out.Colour = newPipe(in, out.File), false
	}
	r.out = out.Through(r.console)

	r.greet()
	r.jobs = watchJobs(p, r.out)
	err := r.converse(ctx)
	r.takeLeave()
	r.jobs.stop()
	return errors.Join(err, r.console.Close())
}

func (r *repl) greet() {
	terms, err := r.Terms()
	r.say(render.Bold, "ralph in %s (agent: %s)", filepath.Base(r.project.Repo.Checkout), cmp.Or(describeAgent(terms), "none"))
	r.say(render.Dim, "Say what you want. Your files change only when you approve. /help has more.")
	r.complain(err)
}

func (r *repl) converse(ctx context.Context) error {
	for ctx.Err() == nil {
		line, err := r.nextLine(ctx)
		if err == nil {
			err = r.obey(ctx, line)
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, ErrInterrupted):
			return err
		case errors.Is(err, errInterrupted):
			r.remind()
		default:
			r.complain(err)
		}
		r.out.Printf("\n")
	}
	return nil
}

// nextLine prompts until it has a task or a command.
func (r *repl) nextLine(ctx context.Context) (line string, err error) {
	line, r.next = r.next, ""
	for line == "" && err == nil {
		line, err = r.read(ctx, request{prompt: "ralph:" + r.role.name + ">", main: true})
		if errors.Is(err, errInterrupted) {
			if line == "" {
				r.say(render.Dim, "To leave, type /quit or press Ctrl-D.")
			}
			line, err = "", nil
		}
	}
	return line, err
}

func (r *repl) obey(ctx context.Context, line string) error {
	if r.history.add(line); isCommand(line) {
		return r.dispatch(ctx, line)
	}
	return r.task(ctx, r.role, line)
}

func (r *repl) takeLeave() {
	if p, _ := r.Proposal(); p != nil {
		r.say(render.Yellow, "The proposal was not applied. To get it back:")
		r.out.Printf("  git show --binary %.12s | git apply\n", p.Commit)
	}
	if running := r.jobs.running(); len(running) > 0 {
		r.say(render.Plain, "Still running: %s. See: ralph jobs", strings.Join(running, ", "))
	}
}
