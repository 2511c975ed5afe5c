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
	"ralph/internal/text"
)

// ErrInterrupted ends a chat that got SIGINT while it waited for piped input.
var ErrInterrupted = errors.New("interrupted")

// base is what every part of the dialogue works with.
type base struct {
	chat    *chat.Chat
	project *status.Reader
	ui      *ui
}

// repl reads each line, and hands it to the part whose job it is.
type repl struct {
	base
	proposals *proposals
	jobs      *jobs
	tasks     *tasks

	history *history
	role    role
}

// Run holds the dialogue until the user leaves, the input ends or ctx does.
func Run(ctx context.Context, p *status.Reader, c *chat.Chat, in *os.File, out *render.Stream) error {
	u := &ui{chat: c}
	b := base{c, p, u}
	r := &repl{base: b, proposals: &proposals{base: b, turns: &turns{base: b}}, jobs: &jobs{base: b}, role: roles[0]}
	r.tasks = &tasks{b, r.proposals, r.proposals.turns, r.jobs, interactive}
	r.history = loadHistory(filepath.Join(p.Repo.StateDir(), "history"))
	if out.Terminal && term.IsTerminal(int(in.Fd())) && os.Getenv("TERM") != "dumb" {
		u.console = newTerminal(in, out, newEditor(out, r.history, r.complete))
	} else {
		u.console, out.Colour = newPipe(in, out.File), false
	}
	u.out = out.Through(u.console)

	r.greet()
	r.jobs.watch()
	err := r.converse(ctx)
	r.sayWhatIsLeft()
	r.jobs.stop()
	return errors.Join(err, u.console.Close())
}

func (r *repl) greet() {
	terms, err := r.chat.Terms()
	folder := filepath.Base(r.project.Repo.Checkout)
	r.ui.say(render.Bold, "ralph in %s (agent: %s)", folder, cmp.Or(describeAgent(terms), "none"))
	r.ui.say(render.Dim, "Say what you want. Your files change only when you approve. /help has more.")
	cfg, _ := r.project.LoadConfig(r.chat.Flags) // the terms have met any fault in it
	for _, warning := range cfg.Warnings() {
		r.ui.say(render.Plain, "%s", text.Clean(warning))
	}
	r.ui.complain(err)
}

func (r *repl) converse(ctx context.Context) error {
	for ctx.Err() == nil {
		line, err := r.nextLine(ctx)
		if err == nil {
			err = r.handle(ctx, line)
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, ErrInterrupted):
			return err
		case errors.Is(err, errInterrupted):
			r.proposals.remind()
		default:
			r.ui.complain(err)
		}
		r.ui.out.Printf("\n")
	}
	return nil
}

// nextLine prompts until it has a task or a command.
func (r *repl) nextLine(ctx context.Context) (line string, err error) {
	line, r.ui.next = r.ui.next, ""
	for line == "" && err == nil {
		line, err = r.ui.read(ctx, request{prompt: "ralph:" + r.role.name + ">", main: true})
		if errors.Is(err, errInterrupted) {
			if line == "" {
				r.ui.say(render.Dim, "To leave, type /quit or press Ctrl-D.")
			}
			line, err = "", nil
		}
	}
	return line, err
}

func (r *repl) handle(ctx context.Context, line string) error {
	if r.history.add(line); isCommand(line) {
		return r.dispatch(ctx, line)
	}
	return r.tasks.start(ctx, r.role, line)
}

func (r *repl) sayWhatIsLeft() {
	if p, _ := r.chat.Proposal(); p != nil {
		r.ui.say(render.Yellow, "The proposal was not applied. To get it back:")
		r.ui.out.Printf("  git show --binary %.12s | git apply\n", p.Commit)
	}
	if running := r.jobs.running(); len(running) > 0 {
		r.ui.say(render.Plain, "Still running: %s. See: ralph jobs", strings.Join(running, ", "))
	}
}
