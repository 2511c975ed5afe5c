package cli

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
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
		Args:    command.Takes(0, 1),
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
		plan := &watchedPlan{inv: inv, draw: draw}
		plan.open = func() (*status.View, error) { return inv.View(command.Optional(args)) }
		if plan.view, plan.err = plan.open(); plan.err == nil {
			plan.status, plan.err = plan.view.Status()
		}
		if plan.err != nil {
			return plan.err
		}
		switch {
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
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // plain data, into memory
		status.Status
		Layers [][]string `json:"layers"`
	}{s, viz.Layers(s)})
	return out.String()
}
