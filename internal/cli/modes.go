package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"ralph/internal/app"
	"ralph/internal/render"
	"ralph/internal/status"
	"ralph/internal/text"
)

// mode is how much the person takes part.
type mode string

const (
	interactiveMode mode = "interactive"
	autoMode        mode = "auto"
	headlessMode    mode = "headless"
)

// modeRow is a command's row in the mode table.
type modeRow struct {
	interactive string // the prompt for that mode, which is then the default
	unattended  string // the prompt for auto and headless
}

// modeTable decides each command's modes and prompts, and through them its
// flags, help and completions.
var modeTable = map[string]modeRow{
	"plan":                   {interactive: "spec-interactive.md"},
	"plan spec":              {interactive: "spec-interactive.md"},
	"plan vision":            {interactive: "vision-interactive.md"},
	"plan roadmap":           {"roadmap-interactive.md", "roadmap-auto.md"},
	"plan stories":           {"stories-interactive.md", "stories-auto.md"},
	"plan tasks --story":     {"tasks-interactive.md", "tasks-auto.md"},
	"plan tasks --milestone": {unattended: "tasks-milestone.md"},
	"plan subtasks":          {unattended: "subtasks-auto.md"},
	"build":                  {unattended: "build-auto.md"},
	"calibrate":              {unattended: "calibrate-KIND.md"},
	"do":                     {unattended: "build-auto.md"},
	"demo":                   {unattended: "build-auto.md"},
}

func (row modeRow) modes() (modes []mode) {
	if row.interactive != "" {
		modes = append(modes, interactiveMode)
	}
	if row.unattended != "" {
		modes = append(modes, autoMode, headlessMode)
	}
	return modes
}

// chosen is the mode that a command runs in, and the prompt that goes with it.
type chosen struct {
	mode   mode
	prompt string
}

// withModes gives a command the flags and help of its rows, and returns the
// function that picks the mode once the flags are parsed.
func (a *invocation) withModes(cmd *cobra.Command, rows ...string) func(row string) (chosen, error) {
	var auto bool
	flags := cmd.Flags()
	flags.BoolVarP(&auto, "auto", "a", false, "run unattended, with live progress")
	flags.BoolVar(&a.headless, "headless", false, "run unattended, and print one JSON object at the end")
	// Where they do not apply they are out of help and completions, and are
	// parsed only so that the refusal can say why.
	hidden := !slices.ContainsFunc(rows, func(name string) bool { return modeTable[name].unattended != "" })
	flags.Lookup("auto").Hidden, flags.Lookup("headless").Hidden = hidden, hidden

	cmd.Long += "\n"
	for _, name := range slices.Compact(rows) {
		modes := modeTable[name].modes()
		cmd.Long += "\nModes of " + name + ": " + string(modes[0]) + " (default)"
		for _, m := range modes[1:] {
			cmd.Long += ", " + string(m)
		}
	}
	return func(name string) (chosen, error) {
		switch row := modeTable[name]; {
		case row.unattended == "" && (auto || a.headless):
			return chosen{}, usagef("`ralph %s` is only ever interactive, so it takes no --auto or --headless", name)
		case a.headless:
			return chosen{headlessMode, row.unattended}, nil
		case auto || row.interactive == "":
			return chosen{autoMode, row.unattended}, nil
		case a.atTerminal():
			return chosen{interactiveMode, row.interactive}, nil
		case row.unattended != "":
			return chosen{}, usagef("`ralph %s` is a conversation and needs a terminal; without one, add --auto or --headless", name)
		}
		return chosen{}, usagef("`ralph %s` is a conversation and needs a terminal", name)
	}
}

// sameCommand is a command line to suggest again: less its mode and what applied
// to this run alone, and right from any folder of the checkout.
func (a *invocation) sameCommand(cmd *cobra.Command, args []string) string {
	argv := append(strings.Fields(cmd.CommandPath()), args...)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch {
			case slices.Contains([]string{"only", "max-iterations", "headless", "json", "auto", "detach", "directory"}, flag.Name):
			case flag.Name == "prompt", flag.Name == "spec":
				argv = append(argv, "--"+flag.Name, a.fromTop(value))
			case flag.Value.Type() != "bool":
				argv = append(argv, "--"+flag.Name, value)
			case value == "true":
				argv = append(argv, "--"+flag.Name)
			}
		}
	})
	return text.Quote(argv...)
}

func (a *invocation) atTerminal() bool { return a.out.Terminal && term.IsTerminal(int(os.Stdin.Fd())) }

// progressStream is where a run's live account goes.
func (a *invocation) progressStream() *render.Stream {
	if a.headless || a.stdio {
		return a.err
	}
	return a.out
}

// headless is the one object that a headless command prints.
type headless struct {
	OK      bool     `json:"ok"`
	Session *string  `json:"session_id"`
	Result  string   `json:"result"`
	Cost    *float64 `json:"cost_usd"`
	Error   *string  `json:"error"`

	Counts  *status.Counts      `json:"counts,omitempty"`
	Tasks   []status.TaskStatus `json:"tasks,omitempty"`
	Preview *app.Preview        `json:"dry_run,omitempty"`
}

func (a *invocation) answer(h headless) {
	a.answered = true
	_ = a.out.PrintJSON(h) // with stdout gone there is nobody to tell
}
