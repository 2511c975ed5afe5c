// Package repl is the conversation that `ralph` holds: a thin face on an
// engine.Sitting. One dialogue serves a terminal and a pipe alike.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"ralph/internal/core"
	"ralph/internal/engine"
	"ralph/internal/text"
	"ralph/internal/view"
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
	*engine.Sitting
	console console
	out     *view.Stream
	history *history
	jobs    *jobWatch

	role  role
	pace  pace
	usage core.Usage
	title string // of the proposal: the first task to have a part in it
	seen  string // the proposal's commit, as it was last shown
	next  string // a command that was typed in place of an answer
}

// Run holds the dialogue until the user leaves, the input ends or ctx does.
func Run(ctx context.Context, sitting *engine.Sitting, in *os.File, out *view.Stream) error {
	r := &repl{Sitting: sitting, role: roles[0], pace: interactive}
	r.history = loadHistory(filepath.Join(sitting.Repo.StateDir(), "history"))
	if out.Terminal && term.IsTerminal(int(in.Fd())) && os.Getenv("TERM") != "dumb" {
		r.console = newTerminal(in, out, newEditor(out, r.history, r.complete))
	} else {
		r.console = newPipe(in, out.File)
	}
	r.out = out.Through(r.console)

	r.greet()
	r.jobs = watchJobs(sitting.Project, r.out)
	err := r.converse(ctx)
	r.takeLeave()
	r.jobs.stop()
	return errors.Join(err, r.console.Close())
}

func (r *repl) greet() {
	terms, err := r.Terms()
	r.say(view.Bold, "%s", view.Commas("ralph in "+filepath.Base(r.Repo.Checkout), describeAgent(terms)))
	r.say(view.Dim, "Say what you want. Your files change only when you approve. /help has more.")
	r.complain(err)
}

func (r *repl) converse(ctx context.Context) error {
	for ctx.Err() == nil {
		switch err := r.exchange(ctx); {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, ErrInterrupted):
			return err
		case errors.Is(err, errInterrupted):
			r.remind()
		default:
			r.complain(err)
		}
	}
	return nil
}

// exchange reads one line at the prompt, and does what it says.
func (r *repl) exchange(ctx context.Context) (err error) {
	line := r.next
	if r.next = ""; line == "" {
		line, err = r.read(ctx, request{prompt: "ralph:" + r.role.name + ">"})
	}
	if errors.Is(err, errInterrupted) {
		if line == "" {
			r.say(view.Dim, "To leave, type /quit or press Ctrl-D.")
		}
		return nil
	}
	if err != nil || line == "" {
		return err
	}
	r.history.add(line)
	defer r.out.Printf("\n")
	if isCommand(line) {
		return r.dispatch(ctx, line)
	}
	return r.task(ctx, r.role, line)
}

func (r *repl) takeLeave() {
	if p, _ := r.Proposal(); p != nil {
		r.say(view.Yellow, "The proposal was not applied. To get it back:")
		r.out.Printf("  git show --binary %.12s | git apply\n", p.Commit)
	}
	if running := r.jobs.running(); len(running) > 0 {
		r.say(view.Plain, "Still running: %s. See: ralph jobs", strings.Join(running, ", "))
	}
}

func (r *repl) read(ctx context.Context, req request) (string, error) {
	line, err := r.console.read(ctx, req)
	if line = strings.TrimSpace(line); err == nil && (line != "" || req.question) {
		err = r.Record(req.prompt, line)
	}
	return line, err
}

// choice is one answer to a question. Its first letter chooses it too.
type choice struct{ word, meaning string }

var yesOrNo = []choice{{"yes", "go ahead"}, {"no", "do not"}}

// ask repeats a question until it has one of the choices, and returns that word.
func (r *repl) ask(ctx context.Context, question string, choices ...choice) (string, error) {
	var letters, help []string
	for _, c := range choices {
		letters, help = append(letters, c.word[:1]), append(help, fmt.Sprintf("  %s  %s: %s", c.word[:1], c.word, c.meaning))
	}
	for {
		answer, err := r.read(ctx, request{prompt: question + " [" + strings.Join(letters, "/") + "]", question: true})
		if err != nil {
			return "", err
		}
		answer = strings.ToLower(answer)
		if i := slices.IndexFunc(choices, func(c choice) bool { return answer == c.word || answer == c.word[:1] }); i >= 0 {
			return choices[i].word, nil
		}
		if answer == "/quit" {
			return "", io.EOF
		}
		r.say(view.Dim, "Please answer %s.\n%s", text.Or(letters...), strings.Join(help, "\n"))
	}
}

func (r *repl) confirm(ctx context.Context, question string) (bool, error) {
	answer, err := r.ask(ctx, question, yesOrNo...)
	return answer == "yes", err
}

// askFeedback returns "" if the user has none, and has perhaps typed a command.
func (r *repl) askFeedback(ctx context.Context, otherwise string) (string, error) {
	r.say(view.Dim, "Say what to change for another round, or press Enter to %s.", otherwise)
	feedback, err := r.read(ctx, request{prompt: "Feedback:"})
	if err == nil && isCommand(feedback) {
		r.next, feedback = feedback, ""
	}
	return feedback, err
}

// say prints a message, whose arguments may be hostile.
func (r *repl) say(st view.Style, format string, args ...any) {
	r.out.HangStyled("", view.Plain, st, text.Clean(fmt.Sprintf(format, args...)))
}

// decided says what has been done, and keeps that for replay.
func (r *repl) decided(format string, args ...any) error {
	r.say(view.Green, format, args...)
	return r.Record("", fmt.Sprintf(format, args...))
}

func (r *repl) complain(err error) {
	if err != nil {
		r.out.HangStyled("ralph: ", view.Red, view.Plain, strings.TrimSpace(text.Clean(err.Error())))
	}
}

// page shows what draw prints, through a pager if it is long.
func (r *repl) page(draw func(out *view.Stream) error) error {
	var all strings.Builder
	err := draw(r.out.Through(&all))
	r.console.page(all.String())
	return err
}
