package cli

import (
	"context"
	"os"
	"slices"
	"time"

	"ralph/internal/app"
	"ralph/internal/cli/command"
	"ralph/internal/cli/exit"
	"ralph/internal/cli/launch"
	"ralph/internal/cli/show"
	"ralph/internal/core"
	"ralph/internal/render"
	"ralph/internal/source/planfile"
	"ralph/internal/talk"
	"ralph/internal/text"
)

// buildGoal has a plan written, unless the goal has one, and builds it once the person agrees.
func buildGoal(ctx context.Context, inv *command.Invocation, file string, opts buildOptions) error {
	p, err := inv.Open()
	if err != nil {
		return err
	}
	words := opts.goal
	if words == "-" {
		if words, err = command.Message([]string{words}); err != nil {
			return err
		}
	}
	goal, err := app.FindGoal(p.Project, words, file)
	if err != nil {
		return err
	}
	addArgs(inv, "--goal", goal.Text) // a ralph in the background has no stdin
	if goal.Planned {
		inv.Progress().Printf("This goal has its plan already, in %s.\n", text.Clean(goal.Plan))
	} else if err := writePlan(ctx, inv, goal, opts); err != nil {
		return err
	}
	if usual, _ := planfile.Find(p.Project, ""); file == "" && usual != goal.Plan {
		opts.Command += " " + text.Quote(goal.Plan)
	}
	if !goal.Planned || !opts.yes {
		if agreed, err := agreeOnPlan(inv, goal, opts); !agreed {
			return err
		}
	}
	// In the background, this is the build of a command that has just planned.
	if justPlanned := !goal.Planned || inv.Began != nil; justPlanned {
		if err := goal.Charge(&opts.Budget); err != nil {
			return err
		}
	}
	if until := opts.Budget.Until; !until.IsZero() && !time.Now().Before(until) {
		opts.detach = false // in the background, that time of day would be tomorrow's
	}
	addArgs(inv, "--yes")
	return runBuild(ctx, inv, p.Path(goal.Plan), opts)
}

// addArgs adds flags to the command line that is run again in the background.
func addArgs(inv *command.Invocation, flags ...string) {
	end := slices.Index(inv.Args, "--")
	if end < 0 {
		end = len(inv.Args)
	}
	inv.Args = slices.Concat(inv.Args[:end], flags, inv.Args[end:])
}

func writePlan(ctx context.Context, inv *command.Invocation, goal *app.Goal, opts buildOptions) error {
	flags := opts.Flags
	flags.Command += " " + text.Quote("--goal", goal.Text)
	if opts.yes {
		flags.Command += " --yes"
	}
	run, err := goal.Planning(flags)
	if err != nil {
		return err
	}
	report, err := launch.Execute(ctx, inv, run, "Planning "+text.Line(goal.Text, 60), launch.Look{})
	switch {
	case err != nil:
		return err
	case report.Result != core.Complete || inv.Signals.Caught():
		if err := launch.ConcludeOnFiles(inv, report, launch.LastWords(report), nil, report.Status.Resume); err != nil {
			return err
		}
		return exit.Silently(exit.Failed)
	}
	inv.Signals.Release()
	inv.Progress().Printf("\nWrote %s: %s.\n", text.Clean(goal.Plan), show.Effort(report))
	return nil
}

// agreeOnPlan shows the plan, and reports whether to build it now.
func agreeOnPlan(inv *command.Invocation, goal *app.Goal, opts buildOptions) (bool, error) {
	out := inv.Progress()
	file := inv.Project.Path(goal.Plan)
	for {
		data, err := os.ReadFile(file)
		if err != nil {
			return false, err
		}
		content, _ := text.Decode(data)
		out.Printf("\n")
		out.Hang("  ", text.Clean(content))
		inv.Caution(goal.Remarks()...)
		if opts.yes {
			return true, nil
		}
		if inv.Headless || !inv.AtTerminal() {
			break
		}
		key := inv.Key(out.Paint(render.Bold, "Build it?")+" [y]es  [e]dit, then build  [n]o", "yen")
		if key == 'y' {
			return true, nil
		}
		if key != 'e' {
			break
		}
		err = command.Lend(func() error { return talk.Edit(os.Stdin, inv.Project.Repo.Checkout, file) })
		if err == nil {
			_, err = app.Build(inv.Project.Project, file, opts.Flags) // only to find the faults of the edit
		}
		if err == nil {
			return true, nil
		}
		inv.Caution(err.Error())
	}
	words := "The plan is in " + text.Clean(goal.Plan) + ", and nothing was built."
	out.Printf("%s\n", words)
	inv.SayNext(opts.Command)
	if inv.Headless {
		inv.Answer(command.Answer{OK: true, Result: words + "\nNext: " + opts.Command})
	}
	return false, nil
}
