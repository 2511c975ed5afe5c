package cli

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ralph/internal/status"
	"ralph/internal/text"
	"ralph/internal/viz"
)

var vizFormats = []string{"text", "mermaid", "dot"}

func (a *invocation) viz() *cobra.Command {
	cmd := a.reports(&cobra.Command{
		Use:     "viz [PLAN]",
		Short:   "Draw the graph of tasks",
		Long:    "Draw the plan's graph, layer by layer, with each task's state and what would\nunblock it. On a large plan, finished tasks fold away.",
		Example: "  ralph viz --watch\n  ralph viz --format dot | dot -Tsvg >plan.svg",
		Args:    takes(0, 1),
	})
	a.withReading(cmd)
	format := cmd.Flags().String("format", "text", "the `FORMAT`: "+text.Or(vizFormats...))
	watch := cmd.Flags().BoolP("watch", "w", false, "draw again at each change, until q or Ctrl-C")
	all := cmd.Flags().Bool("all", false, "do not fold finished tasks away")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(vizFormats, cobra.ShellCompDirectiveNoFileComp))

	draw := func(s status.Status, height int) string {
		switch {
		case a.json:
			return graphJSON(s)
		case *format == "mermaid":
			return viz.Mermaid(s)
		case *format == "dot":
			return viz.DOT(s)
		}
		return viz.Text(s, viz.Options{Width: min(a.out.Width(), viz.DefaultWidth), Height: height, All: *all, Paint: a.out.PaintState})
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !slices.Contains(vizFormats, *format):
			return usagef("there is no format %q%s; use %s", *format, text.Suggest(*format, vizFormats), text.Or(vizFormats...))
		case a.json && cmd.Flags().Changed("format"):
			return usagef("--json is a format of its own; give it or --format, not both")
		}
		plan := &watchedPlan{open: func() (*status.View, error) { return a.view(optional(args)) }}
		if plan.view, plan.err = plan.open(); plan.err == nil {
			plan.status, plan.err = plan.view.Status()
		}
		if plan.err != nil {
			return plan.err
		}
		switch {
		case !*watch:
			a.caution(plan.status.Warnings)
			a.out.Printf("%s", draw(plan.status, 0))
			return nil
		case a.out.Terminal && os.Getenv("TERM") != "dumb" && *format == "text" && !a.json:
			return a.watchOnScreen(cmd.Context(), plan, draw)
		}
		return a.watchInLines(cmd.Context(), plan, draw)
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
