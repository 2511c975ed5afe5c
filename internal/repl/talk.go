package repl

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"ralph/internal/render"
	"ralph/internal/text"
)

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
		r.say(render.Dim, "Please answer %s.\n%s", text.Or(letters...), strings.Join(help, "\n"))
	}
}

func (r *repl) confirm(ctx context.Context, question string) (bool, error) {
	answer, err := r.ask(ctx, question, yesOrNo...)
	return answer == "yes", err
}

// askFeedback returns "" if the user has none, and has perhaps typed a command.
func (r *repl) askFeedback(ctx context.Context, otherwise string) (string, error) {
	r.say(render.Dim, "Say what to change for another round, or press Enter to %s.", otherwise)
	feedback, err := r.read(ctx, request{prompt: "Feedback:"})
	if err == nil && isCommand(feedback) {
		r.next, feedback = feedback, ""
	}
	return feedback, err
}

// say prints a message, whose arguments may be hostile.
func (r *repl) say(st render.Style, format string, args ...any) {
	r.out.HangStyled("", render.Plain, st, text.Clean(fmt.Sprintf(format, args...)))
}

// decided says what has been done, and keeps that for replay.
func (r *repl) decided(format string, args ...any) error {
	r.say(render.Green, format, args...)
	return r.Record("", fmt.Sprintf(format, args...))
}

func (r *repl) complain(err error) {
	if err != nil {
		r.out.HangStyled("ralph: ", render.Red, render.Plain, strings.TrimSpace(text.Clean(err.Error())))
	}
}

// page shows what draw prints, through a pager if it is long.
func (r *repl) page(draw func(out *render.Stream) error) error {
	var all strings.Builder
	err := draw(r.out.Through(&all))
	r.console.page(all.String())
	return err
}
