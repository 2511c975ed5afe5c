package command

import (
	"slices"

	"github.com/spf13/cobra"

	"ralph/internal/cli/exit"
)

// Mode is how much the person takes part.
type Mode string

// The modes.
const (
	Interactive Mode = "interactive"
	Auto        Mode = "auto"
	Headless    Mode = "headless"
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

// Converses reports whether a row of the mode table is interactive by default.
func Converses(row string) bool { return modeTable[row].interactive != "" }

// Choice is the mode that a command runs in, and the prompt that goes with it.
type Choice struct {
	Mode   Mode
	Prompt string
}

// WithModes gives a command the flags and help of its rows, and returns the
// function that picks the mode once the flags are parsed.
func (inv *Invocation) WithModes(cmd *cobra.Command, rows ...string) func(row string) (Choice, error) {
	var auto bool
	flags := cmd.Flags()
	flags.BoolVarP(&auto, "auto", "a", false, "run unattended, with live progress")
	flags.BoolVar(&inv.Headless, "headless", false, "run unattended, and print one JSON object at the end")
	// Where they do not apply they are out of help and completions, and are
	// parsed only so that the refusal can say why.
	hidden := !slices.ContainsFunc(rows, func(name string) bool { return modeTable[name].unattended != "" })
	flags.Lookup("auto").Hidden, flags.Lookup("headless").Hidden = hidden, hidden

	cmd.Long += "\n"
	for _, name := range slices.Compact(rows) {
		modes := "auto (default), headless"
		if row := modeTable[name]; row.unattended == "" {
			modes = "interactive (default)"
		} else if row.interactive != "" {
			modes = "interactive (default), auto, headless"
		}
		cmd.Long += "\nModes of " + name + ": " + modes
	}
	return func(name string) (Choice, error) {
		const needsTerminal = "`ralph %s` is a conversation and needs a terminal"
		switch row := modeTable[name]; {
		case row.unattended == "" && (auto || inv.Headless):
			return Choice{}, exit.Usagef("`ralph %s` is only ever interactive, so it takes no --auto or --headless", name)
		case inv.Headless:
			return Choice{Headless, row.unattended}, nil
		case auto || row.interactive == "":
			return Choice{Auto, row.unattended}, nil
		case inv.AtTerminal():
			return Choice{Interactive, row.interactive}, nil
		case row.unattended != "":
			return Choice{}, exit.Usagef(needsTerminal+"; without one, add --auto or --headless", name)
		}
		return Choice{}, exit.Usagef(needsTerminal, name)
	}
}
