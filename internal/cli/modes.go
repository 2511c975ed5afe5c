package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ralph/internal/engine"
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
	"build": {unattended: "build-auto.md"},
	"demo":  {unattended: "build-auto.md"},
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
func (a *app) withModes(cmd *cobra.Command, rows ...string) func(row string) (chosen, error) {
	var auto bool
	cmd.Long += "\n"
	for _, name := range rows {
		modes := modeTable[name].modes()
		cmd.Long += "\nModes of " + name + ": " + string(modes[0]) + " (default)"
		for _, m := range modes[1:] {
			cmd.Long += ", " + string(m)
		}
		if slices.Contains(modes, autoMode) && cmd.Flags().Lookup("auto") == nil {
			cmd.Flags().BoolVarP(&auto, "auto", "a", false, "run unattended, with live progress")
			cmd.Flags().BoolVar(&a.headless, "headless", false, "run unattended, and print one JSON object at the end")
		}
	}
	return func(name string) (chosen, error) {
		switch row := modeTable[name]; {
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

func (a *app) atTerminal() bool { return a.out.terminal && term.IsTerminal(int(os.Stdin.Fd())) }

// progressStream is where a run's live account goes.
func (a *app) progressStream() *stream {
	if a.headless {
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

	Counts  *engine.Counts      `json:"counts,omitempty"`
	Tasks   []engine.TaskStatus `json:"tasks,omitempty"`
	Preview *engine.Preview     `json:"dry_run,omitempty"`
}

func (a *app) answer(h headless) {
	a.answered = true
	_ = a.out.printJSON(h) // with stdout gone there is nobody to tell
}
