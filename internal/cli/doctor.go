package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/render"
	"ralph/internal/text"
)

func doctorCmd(inv *command.Invocation) *cobra.Command {
	return inv.WithJSON(&cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine and repository are ready for a build",
		Long: `Check the machine and the repository, then run setup and the checks in a fresh
workspace, as a build would. No agent is started.`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd.Context(), inv) },
	})
}

func runDoctor(ctx context.Context, inv *command.Invocation) (err error) {
	var findings []app.Diagnosis
	note := func(more ...app.Diagnosis) { // at once, since the trial may take minutes
		findings = append(findings, more...)
		if !inv.JSON {
			printFindings(inv.Out, more)
		}
	}
	if p, err := inv.Open(); err != nil {
		note(app.Diagnosis{Name: "repository", Detail: err.Error()})
	} else {
		ctx, stop := inv.Signals.Catch(ctx)
		note(app.Doctor(ctx, p.Project)...)
		if !slices.ContainsFunc(findings, barsTrial) {
			if !inv.JSON {
				inv.Err.Hang("...   trial     ", "running setup and the checks in a fresh workspace")
			}
			trial := app.Trial(ctx, p.Project, stop)
			if inv.Signals.Caught() {
				return errors.New("the trial was interrupted")
			}
			note(trial)
		}
	}
	if inv.JSON {
		err = inv.Out.PrintJSON(map[string]any{"ok": healthy(findings), "findings": findings})
	}
	if !healthy(findings) {
		return errors.New("not ready for a build: mend what is marked FAIL")
	}
	return err
}

// barsTrial reports whether a finding makes it pointless to run setup and the checks here.
func barsTrial(f app.Diagnosis) bool {
	switch f.Name {
	case "fleet": // its tools are on its workers
		return true
	case "agent", "hooks", "push": // a trial uses none of these
		return false
	}
	return !f.OK
}

func healthy(findings []app.Diagnosis) bool {
	return !slices.ContainsFunc(findings, func(f app.Diagnosis) bool { return !f.OK })
}

func printFindings(out *render.Stream, findings []app.Diagnosis) {
	for _, f := range findings {
		mark, st := "ok", render.Green
		if !f.OK {
			mark, st = "FAIL", render.Red
		}
		out.HangStyled(fmt.Sprintf("%-4s  %-9s ", mark, f.Name), st, render.Plain, text.Clean(f.Detail))
	}
}
