package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"ralph/internal/chat"
	"ralph/internal/mask"
	"ralph/internal/render"
	"ralph/internal/talk"
	"ralph/internal/text"
)

// ui says things to the user and asks them things, on any console.
type ui struct {
	console console
	out     *render.Stream // writes to the console
	chat    *chat.Chat     // keeps what was asked and decided, for replay
	next    string         // a command that was typed in place of an answer
}

func (u *ui) read(ctx context.Context, req request) (string, error) {
	line, err := u.console.read(ctx, req)
	if line = strings.TrimSpace(mask.Text(line)); err == nil && (line != "" || req.question) {
		err = u.chat.Record(req.prompt, line)
	}
	return line, err
}

// choice is one answer to a question. Its first letter chooses it too.
type choice struct{ word, meaning string }

var yesOrNo = []choice{{"yes", "go ahead"}, {"no", "do not"}}

// ask repeats a question until it has one of the choices, and returns that word.
func (u *ui) ask(ctx context.Context, question string, choices ...choice) (string, error) {
	var letters, help []string
	for _, c := range choices {
		letters = append(letters, c.word[:1])
		help = append(help, fmt.Sprintf("  %s  %s: %s", c.word[:1], c.word, c.meaning))
	}
	for {
		answer, err := u.read(ctx, request{prompt: question + " [" + strings.Join(letters, "/") + "]", question: true})
		if err != nil {
			return "", err
		}
		answer = strings.ToLower(answer)
		for _, c := range choices {
			if answer == c.word || answer == c.word[:1] {
				return c.word, nil
			}
		}
		if answer == "/quit" {
			return "", io.EOF
		}
		u.say(render.Dim, "Please answer %s.\n%s", text.Or(letters...), strings.Join(help, "\n"))
	}
}

func (u *ui) confirm(ctx context.Context, question string) (bool, error) {
	answer, err := u.ask(ctx, question, yesOrNo...)
	return answer == "yes", err
}

// askFeedback returns "" if the user has none, and has perhaps typed a command.
func (u *ui) askFeedback(ctx context.Context, otherwise string) (string, error) {
	u.say(render.Dim, "Say what to change for another round, or press Enter to %s.", otherwise)
	feedback, err := u.read(ctx, request{prompt: "Feedback:"})
	if err == nil && isCommand(feedback) {
		u.next, feedback = feedback, ""
	}
	return feedback, err
}

// say prints a message, whose arguments may be hostile.
func (u *ui) say(st render.Style, format string, args ...any) {
	u.out.HangStyled("", render.Plain, st, text.Clean(fmt.Sprintf(format, args...)))
}

// decided says what has been done, and keeps that for replay.
func (u *ui) decided(format string, args ...any) error {
	u.say(render.Green, format, args...)
	return u.chat.Record("", fmt.Sprintf(format, args...))
}

func (u *ui) complain(err error) {
	if err != nil {
		u.out.HangStyled("ralph: ", render.Red, render.Plain, strings.TrimSpace(text.Clean(err.Error())))
	}
}

// page shows what draw prints, through a pager if it is long.
func (u *ui) page(draw func(out *render.Stream) error) error {
	var all strings.Builder
	err := draw(u.out.Through(&all))
	u.console.page(all.String())
	return err
}

// interruptibly calls do with a context that Ctrl-C ends.
func (u *ui) interruptibly(ctx context.Context, label string, do func(context.Context) error) error {
	select {
	case <-u.console.interrupts(): // it was meant for something that is over
	default:
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	u.console.busy(label)
	defer u.console.busy("")
	done := make(chan error)
	go func() { done <- do(ctx) }()
	for {
		select {
		case <-u.console.interrupts():
			cancel()
		case err := <-done:
			if err != nil && ctx.Err() != nil {
				u.say(render.Yellow, "Interrupted.")
				return errInterrupted
			}
			return err
		}
	}
}

// show prints a change's files, and its diff as draw does.
func (u *ui) show(title string, c change, draw func(*render.Stream, string) error) error {
	return u.page(func(out *render.Stream) error {
		out.Printf("\n%s\n", out.Paint(render.Bold, title))
		render.Stats(out, c.files)
		out.Printf("\n")
		defer out.Printf("\n")
		return draw(out, c.patch)
	})
}

// edit runs the user's editor on files, in a folder.
func (u *ui) edit(dir string, files ...string) error {
	return u.console.lend(func(keyboard *os.File) error {
		if talk.Editor() == "" && keyboard == nil {
			return errors.New("there is no terminal to edit in; set EDITOR to a program that needs none")
		}
		return talk.Edit(keyboard, dir, files...)
	})
}

// editText returns words as the user has edited them.
func (u *ui) editText(checkout, name, words string) (string, error) {
	dir, err := os.MkdirTemp("", "ralph-edit-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, []byte(words+"\n"), 0o600); err != nil {
		return "", err
	}
	if err := u.edit(checkout, file); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file)
	return string(edited), err
}
