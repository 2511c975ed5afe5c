package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/viz"
)

var vizFormats = []string{"text", "mermaid", "dot"}

func vizCmd(inv *command.Invocation) *cobra.Command {
	cmd := inv.WithJSON(&cobra.Command{
		Use:   "viz [PLAN]",
		Short: "Draw the graph of tasks",
		Long: `Draw the plan's graph, layer by layer, with each task's state and what would
unblock it. On a large plan, finished tasks fold away.`,
		Example: "  ralph viz --watch\n  ralph viz --format dot | dot -Tsvg >plan.svg",
	})
	inv.WithReading(cmd)
	format := cmd.Flags().String("format", "text", "the `FORMAT`: "+text.Or(vizFormats...))
	watch := cmd.Flags().BoolP("watch", "w", false, "draw again at each change, until q or Ctrl-C")
	all := cmd.Flags().Bool("all", false, "do not fold finished tasks away")
	command.Choices(cmd, "format", vizFormats...)

	draw := func(s status.Status, height int) string {
		switch {
		case inv.JSON:
			return graphJSON(s)
		case *format == "mermaid":
			return viz.Mermaid(s)
		case *format == "dot":
			return viz.DOT(s)
		}
		width := min(inv.Out.Width(), viz.DefaultWidth)
		return viz.Text(s, viz.Options{Width: width, Height: height, All: *all, Paint: inv.Out.PaintState})
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !slices.Contains(vizFormats, *format):
			return exit.Usagef("there is no format %q%s; use %s",
				*format, text.Suggest(*format, vizFormats), text.Or(vizFormats...))
		case inv.JSON && cmd.Flags().Changed("format"):
			return exit.Usagef("--json is a format of its own; give it or --format, not both")
		}
		plan := readPlan(inv, args)
		plan.draw = draw
		switch {
		case plan.err != nil:
			return plan.err
		case !*watch:
			inv.Caution(plan.status.Warnings...)
			inv.Out.Printf("%s", draw(plan.status, 0))
			return nil
		case inv.Out.Terminal && os.Getenv("TERM") != "dumb" && *format == "text" && !inv.JSON:
			return plan.watchOnScreen(cmd.Context())
		}
		return plan.watchInLines(cmd.Context())
	}
	return cmd
}

// graphJSON is `status --json` with the layers.
func graphJSON(s status.Status) string {
	var out strings.Builder
	_ = render.Into(&out).PrintJSON(struct { // plain data, into memory
		status.Status
		Layers [][]string `json:"layers"`
	}{s, viz.Layers(s)})
	return out.String()
}

// watchedPlan is the latest reading of a plan, and how to draw it.
type watchedPlan struct {
	inv    *command.Invocation
	draw   func(s status.Status, height int) string
	open   func() (*status.View, error)
	view   *status.View
	status status.Status
	err    error
}

// readPlan takes the first reading of the plan that the arguments name.
func readPlan(inv *command.Invocation, args []string) *watchedPlan {
	plan := &watchedPlan{inv: inv, open: func() (*status.View, error) { return inv.View(command.Optional(args)) }}
	if plan.view, plan.err = plan.open(); plan.err == nil {
		plan.status, plan.err = plan.view.Status()
	}
	return plan
}

// follow calls show at once, after each new reading and on a resize. It ends on
// a signal, when show fails, or with what quit receives.
func (plan *watchedPlan) follow(ctx context.Context, quit <-chan error, show func(resized bool) error) error {
	ctx, stop := plan.inv.Signals.Catch(ctx)
	resize := make(chan os.Signal, 1)
	signal.Notify(resize, syscall.SIGWINCH)
	defer signal.Stop(resize)
	views := status.Track(ctx, plan.view, plan.open)
	var err error
	for err == nil {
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
			return exit.Silently(exit.OK) // Main gives it the signal's code
		case <-ctx.Done():
			return exit.Silently(exit.OK)
		}
	}
	return exit.Silently(exit.Failed) // nobody is reading any more
}

// watchInLines prints each new picture below the last, and errors on stderr.
func (plan *watchedPlan) watchInLines(ctx context.Context) error {
	var shown, said, gap string
	return plan.follow(ctx, nil, func(bool) (err error) {
		if plan.err != nil {
			if message := text.Clean(plan.err.Error()); message != said {
				said = message
				plan.inv.Caution(message)
			}
			return nil
		}
		said = ""
		if picture := plan.draw(plan.status, 0); picture != shown {
			_, err = plan.inv.Out.WriteString(gap + picture)
			shown = picture
			if !plan.inv.JSON {
				gap = "\n"
			}
		}
		return err
	})
}

// watchOnScreen keeps one picture on the terminal's other screen.
func (plan *watchedPlan) watchOnScreen(ctx context.Context) error {
	quit := make(chan error, 1)
	// Raw mode keeps what is typed from echoing over the picture.
	if before, err := term.MakeRaw(syscall.Stdin); err == nil {
		defer func() { _ = term.Restore(syscall.Stdin, before) }()
		go func() { quit <- awaitQuitKey() }()
	}
	plan.inv.Out.Printf("\x1b[?1049h\x1b[?25l\x1b[?7l") // the other screen, no cursor, no wrapping
	defer plan.inv.Out.Printf("\x1b[?7h\x1b[?25h\x1b[?1049l")

	shown := ""
	return plan.follow(ctx, quit, func(resized bool) error {
		_, height, _ := term.GetSize(int(plan.inv.Out.Fd()))
		var picture string
		if plan.err == nil {
			picture = plan.draw(plan.status, height)
		} else {
			picture = plan.inv.Out.Folded("ralph: " + text.Line(plan.err.Error(), 0))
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
		_, err := plan.inv.Out.WriteString(frame)
		return err
	})
}

func awaitQuitKey() error {
	const ctrlC = 3
	key := make([]byte, 1)
	for {
		_, err := os.Stdin.Read(key)
		switch {
		case err != nil, key[0] == 'q':
			return nil
		case key[0] == ctrlC:
			return exit.Silently(exit.Interrupted)
		}
	}
}
