package cli

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"ralph/internal/status"
	"ralph/internal/text"
)

// watchedPlan is the latest reading of a plan.
type watchedPlan struct {
	open   func() (*status.View, error)
	view   *status.View
	status status.Status
	err    error
}

// follow calls show at once, after each new reading and on a resize. It ends on
// a signal, when show fails, or with what quit receives.
func (a *invocation) follow(ctx context.Context, plan *watchedPlan, quit <-chan error, show func(resized bool) error) error {
	ctx, stop := a.signals.catch(ctx)
	resize := make(chan os.Signal, 1)
	signal.Notify(resize, syscall.SIGWINCH)
	defer signal.Stop(resize)
	views := status.Track(ctx, plan.view, plan.open)
	for err := error(nil); err == nil; {
		select {
		case view := <-views:
			if view != nil {
				plan.status, plan.err = view.Status()
				err = show(false)
			}
		case <-resize:
			err = show(true)
		case err := <-quit:
			return err
		case <-stop:
			return exitError{} // Main gives it the signal's code
		case <-ctx.Done():
			return exitError{}
		}
	}
	return exitError{code: exitFailed} // nobody is reading any more
}

// watchInLines prints each new picture below the last, and errors on stderr.
func (a *invocation) watchInLines(ctx context.Context, plan *watchedPlan, draw func(status.Status, int) string) error {
	var shown, said, gap string
	return a.follow(ctx, plan, nil, func(bool) (err error) {
		if plan.err != nil {
			if message := text.Clean(plan.err.Error()); message != said {
				said = message
				a.err.Hang("ralph: ", message)
			}
			return nil
		}
		said = ""
		if picture := draw(plan.status, 0); picture != shown {
			_, err = a.out.WriteString(gap + picture)
			if shown = picture; !a.json {
				gap = "\n"
			}
		}
		return err
	})
}

// watchOnScreen keeps one picture on the terminal's other screen.
func (a *invocation) watchOnScreen(ctx context.Context, plan *watchedPlan, draw func(status.Status, int) string) error {
	quit := make(chan error, 1)
	// Raw mode keeps what is typed from echoing over the picture.
	if before, err := term.MakeRaw(syscall.Stdin); err == nil {
		defer func() { _ = term.Restore(syscall.Stdin, before) }()
		go func() { quit <- awaitQuitKey() }()
	}
	a.out.Printf("\x1b[?1049h\x1b[?25l\x1b[?7l") // the other screen, no cursor, no wrapping
	defer a.out.Printf("\x1b[?7h\x1b[?25h\x1b[?1049l")

	shown := ""
	return a.follow(ctx, plan, quit, func(resized bool) error {
		_, height, _ := term.GetSize(int(a.out.Fd()))
		var picture string
		if plan.err == nil {
			picture = draw(plan.status, height)
		} else {
			picture = a.out.Folded("ralph: " + text.Line(plan.err.Error(), 0))
		}
		if picture == shown && !resized {
			return nil
		}
		shown = picture
		// Erasing after a line that fills the width would take its last character.
		lines := strings.Split(strings.TrimSuffix(picture, "\n"), "\n")
		frame := "\x1b[H\x1b[K" + strings.Join(lines, "\r\n\x1b[K")
		if len(lines) != height {
			frame += "\r\n\x1b[J"
		}
		_, err := a.out.WriteString(frame)
		return err
	})
}

func awaitQuitKey() error {
	const ctrlC = 3
	for key := make([]byte, 1); ; {
		switch _, err := os.Stdin.Read(key); {
		case err != nil, key[0] == 'q':
			return nil
		case key[0] == ctrlC:
			return exitError{code: 128 + int(syscall.SIGINT)}
		}
	}
}
